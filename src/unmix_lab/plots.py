"""The course's colours and its recurring pictures.

Figures are 6.4 inches wide with large type, so that they stay legible on a phone. matplotlib is
imported late, so that a lab can be set up and checked without it.
"""

from __future__ import annotations

from collections.abc import Sequence
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from unmix_lab.data import RATE, Array
from unmix_lab.usage import UsageError, row_labels

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# Source i, and whatever estimates it, is always COLORS[i]. From Okabe and Ito's palette, which
# readers with colour blindness can tell apart.
COLORS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7"]
MIXTURE = "#6b7280"  # anything still mixed
INK = "#1f2937"  # curves and marks that belong to no source
GUIDE = "#a3aab5"  # reference lines
WIDTH = 6.4
MAX_POINTS = 6000


def use_style() -> None:
    """Apply the course's look to every later figure."""
    if not find_spec("matplotlib"):
        print("matplotlib is missing, so there will be no plots or players. `check` still works.")
        return
    import matplotlib.pyplot as plt

    plt.rcParams.update(
        {
            "axes.prop_cycle": f"cycler(color={COLORS})",
            "axes.spines.right": False,
            "axes.spines.top": False,
            "axes.titlesize": "medium",
            "figure.constrained_layout.use": True,
            "figure.dpi": 140,
            "figure.figsize": (WIDTH, 3.0),
            "font.size": 12.5,
            "legend.frameon": False,
            "lines.linewidth": 1.8,
        }
    )


def panels(
    columns: int = 1, rows: int = 1, *, height: float = 3.0, **options: Any
) -> tuple[Figure, Any]:
    """`plt.subplots` at the course's width."""
    import matplotlib.pyplot as plt

    return plt.subplots(rows, columns, figsize=(WIDTH, height), **options)


def waveforms(
    signals: ArrayLike,
    labels: str | Sequence[str],
    *,
    colors: Sequence[str] = COLORS,
    rate: float | None = RATE,
    axes: Sequence[Axes] | None = None,
) -> None:
    """Rows of (signals, samples) above one another. With `rate=None`, time is in samples."""
    rows = _as_rows(signals)
    labels = row_labels(labels, len(rows))
    if axes is None:
        height = 0.7 + 0.85 * len(rows)
        figure, grid = panels(1, len(rows), height=height, sharex=True, sharey=True, squeeze=False)
        axes = grid[:, 0]
        figure.supylabel("Amplitude", fontsize="medium")
    time = np.arange(rows.shape[1]) / (rate or 1)
    for i, (ax, row, label) in enumerate(zip(axes, rows, labels, strict=True)):
        ax.plot(time, row, color=colors[i % len(colors)], linewidth=0.5 if len(row) > 3000 else 1.2)
        ax.set_title(label, loc="left", pad=2)
        ax.set_xlim(time[0], time[-1])
    axes[-1].set_xlabel("Time (s)" if rate else "Sample")


def scatter(
    ax: Axes,
    signals: ArrayLike,
    symbol: str,
    *,
    title: str = "",
    limit: float | None = None,
    color: str = MIXTURE,
) -> None:
    """Two signals against each other, one dot an instant, with the axes named `symbol`₁ and ₂."""
    pair = _as_rows(signals)
    if pair.shape[1] > MAX_POINTS:
        pair = pair[:, np.random.default_rng(0).choice(pair.shape[1], MAX_POINTS, replace=False)]
    limit = limit or 1.1 * float(np.quantile(np.abs(pair), 0.999))
    ax.plot(pair[0], pair[1], ".", color=color, markersize=2.5, markeredgewidth=0, alpha=0.4)
    ax.set(xlim=(-limit, limit), ylim=(-limit, limit), aspect="equal", title=title)
    ax.set(xlabel=f"${symbol}_1$", ylabel=f"${symbol}_2$")


def spectrogram(
    ax: Axes, X: ArrayLike, hop: int, *, title: str = "", top: float = 4, peak: float | None = None
) -> Any:
    """One signal's STFT, (bins, frames), up to `top` kHz. The darkest 60 dB end at `peak`."""
    size = np.abs(np.asarray(X))
    level = 20 * np.log10(size / (peak or size.max()) + 1e-9)
    extent = (0, size.shape[1] * hop / RATE, 0, RATE / 2000)
    image = ax.imshow(
        level, "Greys", vmin=-60, vmax=0, origin="lower", aspect="auto", extent=extent
    )
    ax.set(title=title, xlabel="Time (s)", ylabel="Frequency (kHz)", ylim=(0, top))
    return image


def arrow(ax: Axes, tip: ArrayLike, color: str = INK, label: str = "") -> None:
    """An arrow from the origin, with its label just beyond the tip."""
    x, y = np.asarray(tip, dtype=float)
    style = {"arrowstyle": "-|>", "color": color, "linewidth": 2, "shrinkA": 0, "shrinkB": 0}
    ax.annotate("", (x, y), (0, 0), arrowprops=style, annotation_clip=False)
    if label:
        reach = 11 / np.hypot(x, y)
        ax.annotate(
            label,
            (x, y),
            (reach * x, reach * y),
            textcoords="offset points",
            color=color,
            horizontalalignment="center",
            verticalalignment="center",
        )


def _as_rows(signals: ArrayLike) -> Array:
    rows = np.atleast_2d(signals)
    if rows.ndim > 2 or len(rows) > rows.shape[1]:
        raise UsageError(
            f"Signals must be (signals, samples), with time as the last axis, not {rows.shape}."
        )
    return rows
