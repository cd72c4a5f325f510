"""The exercise `complex_step`."""

from collections.abc import Callable

import numpy as np

from unmix.convolutive.complex_fixed_point import Derivatives, complex_step
from unmix_course.definitions import Cases, Exercise, Slip
from unmix_course.exercises.draw import unit
from unmix_course.exercises.lab09.common import gaussian, white
from unmix_lab.data import Array
from unmix_lab.probes import log_derivatives, sqrt_derivatives, square_derivatives

Step = Callable[[Array, Array, Derivatives], Array]


def cases(rng: np.random.Generator) -> Cases:
    for label, n_bins, m, n, n_frames, derivatives in (
        ("two rows in three dimensions, with log", 4, 2, 3, 31, log_derivatives),
        ("square matrices, with sqrt", 3, 3, 3, 25, sqrt_derivatives),
        ("a single row, with kurtosis", 3, 1, 2, 40, square_derivatives),
        ("a single bin, with log", 1, 2, 4, 27, log_derivatives),
    ):
        yield label, gaussian(rng, n_bins, m, n), white(rng, n_bins, n, n_frames), derivatives


def _slip(
    first: Callable[[Array, Array], Array] = lambda gy, Z: gy @ Z.conj().mT,
    slope: Callable[[Array, Array, Array], Array] = lambda u, g, g_prime: g + u * g_prime,
    argument: Callable[[Array], Array] = lambda Y: np.abs(Y) ** 2,
    row: Callable[[Array], Array] = np.asarray,
    second: Callable[[Array], Array] = np.asarray,
) -> Step:
    def slip(W: Array, Z: Array, derivatives: Derivatives) -> Array:
        Y = row(W) @ Z
        g, g_prime = derivatives(argument(Y))
        factor = slope(np.abs(Y) ** 2, g, g_prime).mean(axis=-1, keepdims=True)
        return first(g * Y, Z) / Z.shape[-1] - factor * second(W)

    return slip


def _squared_outputs(W: Array, Z: Array, derivatives: Derivatives) -> Array:
    u = (W @ Z) ** 2
    return _slip(slope=lambda _, g, g_prime: g + u * g_prime, argument=np.square)(W, Z, derivatives)


EXERCISE = Exercise(
    reference=complex_step,
    contract="""One complex FastICA update of every row of W, in every bin.

    W: (bins, m, n), complex, with m <= n and rows of any length. Each row is a w^H, so the
    outputs are y = W @ Z. Z: (bins, n, frames), complex and white.
    derivatives: a function that takes an array of powers |y|^2 and returns the arrays (g, g').
    Returns (bins, m, n), in which each row is the conjugate transpose of
    E{z conj(y) g} - E{g + |y|^2 g'} w. E is the plain average over the frames.
    Do not normalise or decorrelate, before or after.
    """,
    results=("the new W",),
    points=3,
    cases=cases,
    section="The complex fixed point",
    hints=(
        "The conjugate transpose of a product conjugates every factor. Which of z, conj(y), g and "
        "g' are real, and so do not change?",
        "W already holds the conjugated vectors, so neither the outputs nor the second term needs "
        "another conjugate. In the row form, exactly one array is conjugated.",
        "The first term is one matrix product over the frames, of shape (bins, m, n), made into an "
        "average. The bracket in the second is one real number for each row of each bin.",
    ),
    slips=(
        Slip(
            lambda W, Z, derivatives: unit(complex_step(W, Z, derivatives)),
            "You scaled the new rows to length 1. That is a later step: return the bare update.",
        ),
        Slip(
            lambda W, Z, derivatives: complex_step(W, Z, derivatives).conj(),
            "You returned the new w, transposed but not conjugated. A row of W is w^H.",
        ),
        Slip(
            lambda W, Z, derivatives: complex_step(W.conj(), Z, derivatives).conj(),
            "You took each row of W for w itself. It is w^H: the conjugate is already in it.",
        ),
        Slip(
            _slip(row=np.conj),
            "You conjugated W to get the outputs. Its rows are conjugated already.",
        ),
        Slip(
            _slip(second=np.conj),
            "You conjugated W in the second term. That term needs w^H, which is the row as it is.",
        ),
        Slip(
            _slip(first=lambda gy, Z: gy @ Z.mT),
            "Your first term has no conjugate, so the phases of y and z add up. They must cancel.",
        ),
        Slip(
            _slip(first=lambda gy, Z: gy.conj() @ Z.mT),
            "Your first term conjugates y, as the formula for a column does, but your second term "
            "is a row. Take the conjugate transpose of both terms.",
        ),
        Slip(
            _slip(first=lambda gy, Z: (gy @ Z.mT).conj()),
            "You conjugated both y and z. Exactly one of them is, so that their phases cancel.",
        ),
        Slip(
            _slip(first=lambda gy, Z: gy @ Z.conj().mT * Z.shape[-1]),
            "Your first term is a sum over the frames, and swamps the second. Both are averages.",
        ),
        Slip(
            _slip(first=lambda gy, Z: gy @ Z.conj().mT * Z.shape[-1] / Z.shape[1]),
            "You divided the first term by the number of channels. The frames are the last axis.",
        ),
        Slip(
            _slip(slope=lambda u, g, g_prime: g_prime),
            "Your second term averages g' alone, as real FastICA does. Here it has two parts.",
        ),
        Slip(
            _slip(argument=np.abs),
            "You gave `derivatives` the magnitude of y. It takes the power, which is its square.",
        ),
        Slip(
            _squared_outputs,
            "You took y² for the power. It is complex: the power is the squared magnitude.",
        ),
        Slip(
            _slip(argument=np.asarray),
            "You gave `derivatives` the complex outputs. It takes their powers, which are real.",
        ),
    ),
)
