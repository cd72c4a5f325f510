"""The exercise `plain_iva`."""

from collections.abc import Callable

import numpy as np

from unmix.convolutive.auxiliary import iva_weights, plain_iva, update_rows, weighted_covariances
from unmix_course.definitions import Cases, Exercise, Slip
from unmix_course.exercises.lab12.common import complex_noise, matrices
from unmix_lab.data import Array


def cases(rng: np.random.Generator) -> Cases:
    def mixture(n_bins: int, n: int, n_frames: int) -> Array:
        loudness = rng.uniform(0.1, 2, (n, n_frames))
        return matrices(rng, n_bins, n) @ (loudness * complex_noise(rng, n_bins, n, n_frames))

    yield "two sources and three updates", mixture(9, 2, 31), 3, 1e-6
    yield "three sources and two updates", mixture(8, 3, 40), 2, 1e-6
    hushed = mixture(7, 2, 25)
    hushed[..., ::4] *= 0.2  # so that some frames are sure to be below the floor
    yield "a high floor", hushed, 4, 0.8
    paused = mixture(8, 2, 33)
    paused[..., :3] = 0
    yield "a recording that starts with silence", paused, 3, 1e-4


def _iva_slip(
    power: Callable[[Array, Array], Array] = lambda X, Y: np.abs(Y) ** 2,
    data: Callable[[Array, Array], Array] = lambda X, Y: X,
) -> Callable[[Array, int, float], Array]:
    def slip(X: Array, n_iter: int, floor: float) -> Array:
        W = plain_iva(X, 0, floor)
        for _ in range(n_iter):
            weights = iva_weights(power(X, W @ X), floor)
            W = update_rows(W, weighted_covariances(data(X, W @ X), weights))
        return W

    return slip


def _real_rows(X: Array, n_iter: int, floor: float) -> Array:
    W = plain_iva(X, 0, floor)
    for _ in range(n_iter):
        U = weighted_covariances(X, iva_weights(np.abs(W @ X) ** 2, floor))
        for n in range(W.shape[1]):
            # Bring row n to the top, where it is updated first, and keep only that row.
            W[:, n] = update_rows(np.roll(W, -n, axis=1), np.roll(U, -n, axis=1))[:, 0].real
    return W.real


EXERCISE = Exercise(
    reference=plain_iva,
    contract="""Independent vector analysis.

    X: (bins, channels, frames), complex. Leave it unchanged, and do not centre or whiten it.
    Returns W, (bins, channels, channels), complex, so that the outputs are W @ X.
    Start from the identity in every bin, and make exactly n_iter updates, with no other scaling.
    Each takes its weights from the current outputs, with this `floor`, and updates every row once.
    """,
    results=("W",),
    points=3,
    cases=cases,
    section="Independent vector analysis",
    builds_on=("weighted_covariances", "update_rows", "iva_weights"),
    hints=(
        "One update calls each of three earlier functions once. Which needs the result of which?",
        "The weights come from the outputs, which change with W. The covariances are always those "
        "of the microphones.",
        "`np.tile` can stack one identity matrix for each bin. Make it complex from the start.",
    ),
    slips=(
        Slip(
            _iva_slip(power=lambda X, Y: np.abs(X) ** 2),
            "Your weights never change. Either they come from the microphones, or the outputs are "
            "worked out only once, before the loop.",
        ),
        Slip(
            _iva_slip(power=lambda X, Y: np.abs(Y)),
            "You passed magnitudes to `iva_weights`. A power is a squared magnitude.",
        ),
        Slip(
            _iva_slip(data=lambda X, Y: Y),
            "You took the covariances of the outputs. W acts on the microphones, so only the "
            "weights come from the outputs.",
        ),
        Slip(
            _real_rows,
            "Your W is real. If the identity that you start from is real, NumPy throws away the "
            "imaginary part of every row that is written into it.",
        ),
        Slip(
            lambda X, n_iter, floor: plain_iva(X, 1, floor),
            "Only one update has any effect. Either `return` is inside the loop, or the new W is "
            "not carried into the next turn.",
        ),
        Slip(
            lambda X, n_iter, floor: plain_iva(X, n_iter - 1, floor),
            "You made one update too few.",
        ),
        Slip(
            lambda X, n_iter, floor: plain_iva(X, n_iter, floor) @ X,
            "You returned the outputs. Return the matrices that make them.",
        ),
        Slip(
            lambda X, n_iter, floor: plain_iva(X, n_iter + 1, floor),
            "You made one update too many.",
        ),
        Slip(
            lambda X, n_iter, floor: plain_iva(X, 0, floor),
            "W is still the identity. `update_rows` leaves its input unchanged, so you must keep "
            "what it returns.",
        ),
        Slip(
            _iva_slip(power=lambda X, Y: Y**2),
            "You squared the complex outputs themselves. A power is a squared magnitude.",
        ),
        Slip(
            _iva_slip(power=lambda X, Y: Y),
            "You passed the complex outputs to `iva_weights`. It needs their power, which is the "
            "squared magnitude.",
        ),
        Slip(
            lambda X, n_iter, floor: plain_iva(X, n_iter, 1e-6),
            "You used a small floor of your own. Pass on the `floor` that you were given.",
        ),
    ),
)
