"""The exercise `noncircularity`."""

import numpy as np

from unmix.convolutive.complex_fixed_point import noncircularity
from unmix_course.definitions import Cases, Exercise, Slip
from unmix_course.exercises.lab09.common import gaussian
from unmix_lab.comparisons import Comparison
from unmix_lab.data import Array


def cases(rng: np.random.Generator) -> Cases:
    def ellipses(n_bins: int, n: int, n_frames: int) -> Array:
        Y = gaussian(rng, n_bins, n, n_frames) + 0.6
        squeezed = Y.real + 1j * rng.uniform(0.2, 0.8, (n_bins, n, 1)) * Y.imag
        return 3 * gaussian(rng, n_bins, n, 1) * squeezed

    yield "tilted, flattened clouds", ellipses(4, 2, 31)
    yield "as many bins as channels and frames", ellipses(5, 5, 5)
    quiet = ellipses(2, 3, 20)  # a fixed power, so that no added constant passes by luck
    yield "a quiet recording", quiet * np.sqrt(3e-6 / _power(quiet))[..., None]
    on_line = gaussian(rng, 3, 1, 1) * rng.standard_normal((3, 1, 17))
    on_circle = gaussian(rng, 3, 1, 1) * np.exp(2j * np.pi * np.arange(17) / 17)
    yield "one channel on a line and one on a circle", np.concatenate([on_line, on_circle], axis=1)


def _power(Y: Array) -> Array:
    return np.mean(np.abs(Y) ** 2, axis=-1)


EXERCISE = Exercise(
    reference=noncircularity,
    contract="""How far each signal is from having no preferred phase.

    Y: (bins, channels, frames), complex. No signal is all zeros, but some are very quiet.
    Returns (bins, channels), real: |E{y^2}| / E{|y|^2}, where E is the plain average over the
    frames. Do not remove the mean, and add no small constant to the divisor.
    """,
    results=("the result",),
    points=2,
    cases=cases,
    comparison=Comparison(atol=1e-6),
    section="Circular signals",
    hints=(
        "For a complex number, y² and |y|² are different things. Only one of them has a phase.",
        "On top, square, then average, and only then take the magnitude, so that the phases get a "
        "chance to cancel. Underneath, the magnitude comes first.",
    ),
    slips=(
        Slip(
            lambda Y: np.ones(Y.shape[:-1]),
            "You always get 1, so your top and bottom are the same. Either the top loses its phase "
            "before the average (a magnitude or a conjugate too early), or the bottom keeps it.",
        ),
        Slip(
            lambda Y: np.mean(Y**2, axis=-1) / _power(Y),
            "The average of y² is complex, and its phase tells how the cloud is tilted. We want "
            "only its size.",
        ),
        Slip(
            lambda Y: np.exp(-1j * np.angle(np.mean(Y**2, axis=-1))),
            "Underneath, you averaged y², which is complex. The power is the average of |y|².",
        ),
        Slip(
            lambda Y: np.abs(np.mean(Y**2, axis=-1).real) / _power(Y),
            "You kept only the real part of the average of y², which misses a cloud that is "
            "stretched along a diagonal. Take the magnitude.",
        ),
        Slip(
            lambda Y: noncircularity(Y) * _power(Y),
            "You did not divide by the power, so a louder signal looks less circular.",
        ),
        Slip(
            lambda Y: np.abs(Y.mean(axis=-1)) ** 2 / _power(Y),
            "You squared the average. Square each value first, and then average.",
        ),
        Slip(
            lambda Y: noncircularity(Y) * _power(Y) / np.abs(Y).mean(axis=-1) ** 2,
            "Underneath, you squared the average magnitude. Square first, and then average.",
        ),
        Slip(
            lambda Y: noncircularity(Y) * _power(Y) / Y.var(axis=-1),
            "You divided by the variance, which removes the mean. Divide by the plain power.",
        ),
        Slip(
            lambda Y: noncircularity(Y) * _power(Y) / np.abs(Y).mean(axis=-1),
            "Underneath, you averaged the magnitudes. The power is the average of their squares.",
        ),
        Slip(
            lambda Y: noncircularity(Y.mT),
            "You averaged over the channels. Spectra have three axes, and the frames are the last.",
        ),
    ),
)
