"""Scalp maps: one number for each electrode, drawn on a head seen from above."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from unmix_lab.data import Array
from unmix_lab.plots import INK

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.image import AxesImage

PIXELS = 64
SHADES = ["#1f6fd0", "white", "#e0281e"]  # ends of middling lightness, which suit a dark page too


def scalp_map(
    ax: Axes,
    values: ArrayLike,
    positions: ArrayLike,
    *,
    title: str = "",
    limit: float | None = None,
) -> AxesImage:
    """Red where `values` are positive and blue where negative, with a dot for each electrode.

    Parameters
    ----------
    values : (electrodes,)
    positions : (electrodes, 2)
        Towards the right ear and towards the nose, from the top of the head, in any units.
    limit
        The size of value that gets the deepest colour. By default, the largest.
    """
    from matplotlib.colors import LinearSegmentedColormap
    from matplotlib.patches import Circle

    heights, places = np.asarray(values, dtype=float), np.asarray(positions, dtype=float)
    if heights.ndim != 1 or places.shape != (len(heights), 2):
        raise ValueError(
            f"A scalp map needs one value and one (x, y) for each electrode, but the values are "
            f"{heights.shape} and the positions {places.shape}. Pass one column of `mixing`."
        )
    places = places / (1.05 * np.linalg.norm(places, axis=1).max())
    axis = np.linspace(-1, 1, PIXELS)
    grid = np.stack(np.meshgrid(axis, axis), axis=-1)
    limit = limit or float(np.abs(heights).max()) or 1.0
    image = ax.imshow(
        interpolate(heights, places, grid),
        LinearSegmentedColormap.from_list("scalp", SHADES),
        vmin=-limit,
        vmax=limit,
        origin="lower",
        extent=(-1 - 1 / (PIXELS - 1), 1 + 1 / (PIXELS - 1)) * 2,
        interpolation="bilinear",
    )
    head = Circle((0, 0), 1, fill=False, color=INK, linewidth=1.2)
    ax.add_patch(head)
    image.set_clip_path(head)
    ax.plot([-0.14, 0, 0.14], [0.99, 1.15, 0.99], color=INK, linewidth=1.2)
    ax.plot(*places.T, ".", color=INK, markersize=2.5, markeredgewidth=0)
    ax.set(xlim=(-1.05, 1.05), ylim=(-1.05, 1.18), title=title)
    ax.set_axis_off()
    return image


def interpolate(values: Array, places: Array, points: Array) -> Array:
    """The values at `points` (..., 2) of a surface of cones that passes through every electrode."""

    def distances(others: Array) -> Array:
        return np.linalg.norm(others[..., None, :] - places, axis=-1)

    weights = np.linalg.lstsq(distances(places), values - values.mean(), rcond=None)[0]
    return distances(points) @ weights + values.mean()
