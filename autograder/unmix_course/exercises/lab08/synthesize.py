"""The exercise `synthesize`."""

from collections.abc import Callable

import numpy as np

from unmix.convolutive.framing import analyze, overlap_add, synthesize
from unmix_course.definitions import Cases, Exercise, Slip
from unmix_course.exercises.lab08.common import framings
from unmix_lab.data import Array

LATE = "Your signal starts late, because the padding is still in front of it."
CONSTANT = (
    "You divided by one number. The squared windows add up to a constant only for some windows and "
    "hops, so divide sample by sample."
)
ODD = (
    "With an odd window, your frames come out one sample short. Lengths 8 and 9 both have 5 bins, "
    "so `irfft` has to be told the window's length."
)


def cases(rng: np.random.Generator) -> Cases:
    for i, (label, x, window, hop) in enumerate(framings(rng)):
        X = analyze(x, window, hop)
        if i == 0:
            yield label, X, window, hop, len(x)
        else:
            yield f"{label}, with X altered", X * rng.uniform(0, 2, X.shape), window, hop, len(x)


def _slip(
    taper: int = 1,
    weight: int | None = 2,
    start: Callable[[int, int], int] = lambda size, hop: size - hop,
    guard: float = 0,
) -> Callable[[Array, Array, int, int], Array]:
    """The frames get window**taper, and the divisor is the sum of window**weight."""

    def slip(X: Array, window: Array, hop: int, length: int) -> Array:
        frames = np.fft.irfft(X.T, len(window)) * window**taper
        total = overlap_add(frames, hop)
        if weight is not None:
            total = total / (overlap_add(np.ones_like(frames) * window**weight, hop) + guard)
        return total[start(len(window), hop) :][:length]

    return slip


def _divided(
    by: Callable[[Array, int], float | Array],
) -> Callable[[Array, Array, int, int], Array]:
    return lambda X, window, hop, n: _slip(weight=None)(X, window, hop, n) / by(window, hop)


def _even_at_once(X: Array, window: Array, hop: int, length: int) -> Array:
    np.multiply(np.fft.irfft(X.T), window)  # raises for an odd window
    return synthesize(X, window, hop, length)


def _even_in_turn(X: Array, window: Array, hop: int, length: int) -> Array:
    np.multiply(np.fft.irfft(X[:, 0]), window)  # the same, with other shapes in the message
    return synthesize(X, window, hop, length)


EXERCISE = Exercise(
    reference=synthesize,
    contract="""Turn spectra back into a signal: the inverse of `analyze`.

    X: (N // 2 + 1, M), complex, from `analyze` with this window and hop. Its values may have
    been altered since. window: (N,), with N even or odd. length: the signal's length, T.
    Undo each column's rfft, multiply by the window again, and overlap-add. Divide each sample
    by the overlap-added squares of the window, which are not 0 anywhere in the signal.
    Returns (length,), real, without the padding: N - hop samples in front, and the rest behind.
    Do not use scipy.signal.istft or ShortTimeFFT.
    """,
    results=("the signal",),
    points=3,
    cases=cases,
    section="Back to sound",
    forbidden=("scipy.signal.istft",),
    builds_on=("overlap_add",),
    hints=(
        "`np.fft.irfft` undoes `rfft`. Tell it the frame's length, and mind the axis: the frames "
        "are columns of X, and `overlap_add` wants rows.",
        "The divisor is a signal too. It is what `overlap_add` gives when every one of the M "
        "frames is the squared window.",
        "Sample 0 of the signal sits just after the zeros that `analyze` put in front. Cut both "
        "sums down before you divide, since the divisor can be 0 in the padding.",
    ),
    slips=(
        Slip(
            _slip(taper=0, weight=1),
            "You left out the second window, and divided by the sum of the windows. That undoes "
            "`analyze` only while X is untouched. Altered frames need to be faded out again.",
        ),
        Slip(
            _slip(taper=0),
            "You divided by the squared windows, but did not multiply the frames by the window "
            "again.",
        ),
        Slip(
            _slip(weight=1),
            "You divided by the sum of the windows. Each frame has been windowed twice by then, so "
            "it is their squares that add up.",
        ),
        Slip(
            _slip(weight=None),
            "You never divided by the summed squares of the window, so the level is wrong.",
        ),
        Slip(_divided(lambda window, hop: window @ window / hop), CONSTANT),
        Slip(_divided(lambda window, hop: window @ window), CONSTANT),
        Slip(_divided(lambda window, hop: 1.5), CONSTANT),
        Slip(
            lambda X, window, hop, length: _slip()(X, window, hop, X.shape[1] * hop),
            "Your signal is too long, because the padding is still behind it. Keep `length` "
            "samples.",
        ),
        Slip(
            lambda X, window, hop, length: _slip()(
                X, window, hop, (X.shape[1] + 1) * hop - len(window)
            ),
            "You cut N - hop samples off the end as well as the start. The padding behind depends "
            "on the signal's length, so keep `length` samples.",
        ),
        Slip(
            lambda X, window, hop, n: synthesize(X, window, hop, n)[
                : max(n + hop - len(window), 0)
            ],
            "Your signal stops N - hop samples too soon. It starts after the padding, so it ends "
            "`length` samples after that, and not at index `length`.",
        ),
        Slip(
            _slip(start=lambda size, hop: size // 2),
            "You removed half a window from the front. `analyze` put N - hop zeros there.",
        ),
        Slip(_slip(start=lambda size, hop: 0), LATE),
        Slip(_slip(start=lambda size, hop: 0, guard=1e-12), LATE),  # 0, not NaN, at sample 0
        Slip(_even_at_once, ODD),
        Slip(_even_in_turn, ODD),
    ),
)
