"""The exercise `whiten`."""

from collections.abc import Callable

import numpy as np

from unmix.instantaneous.whitening import (
    center,
    covariance,
    principal_axes,
    whiten,
)
from unmix_course.definitions import Cases, Exercise, Slip
from unmix_course.exercises import draw
from unmix_course.exercises.lab02.common import WRONG_AXIS
from unmix_lab.comparisons import Whitened
from unmix_lab.data import Array


def cases(rng: np.random.Generator) -> Cases:
    for n, n_samples in ((3, 201), (2, 150), (4, 173), (5, 160), (3, 151), (4, 150), (6, 181)):
        yield f"{n} correlated channels with offsets", draw.recording(rng, n, n_samples)
    yield "a quiet recording, with variances near 0.001", 0.02 * draw.recording(rng, 3, 199)


def _whiten_slip(
    matrix: Callable[[Array, Array], Array] = lambda d, E: (E / np.sqrt(d)).T,
    fit_on: Callable[[Array], Array] = center,
    apply_to: Callable[[Array], Array] = center,
) -> Callable[[Array], tuple[Array, Array]]:
    def slip(X: Array) -> tuple[Array, Array]:
        d, E = principal_axes(covariance(fit_on(X)))
        V = matrix(np.maximum(d, 1e-15 * d[0]), E)
        return V @ apply_to(X), V

    return slip


def _across_channels(X: Array) -> Array:
    return center(X.T).T


EXERCISE = Exercise(
    reference=whiten,
    contract="""Centre and whiten.

    X: (channels, samples) floats, of full rank and not centred. Leave it unchanged.
    Returns (Z, V). V is (channels, channels), and Z = V @ center(X) has identity covariance.
    Any V that does this is right, whether the covariance divides by T or by T - 1.
    X may be very quiet, so do not add a small number to the eigenvalues.
    """,
    results=("Z", "V"),
    points=4,
    cases=cases,
    comparison=Whitened(),
    section="Whitening",
    builds_on=("center", "covariance", "principal_axes"),
    hints=(
        "Two moves: turn the cloud so that its principal axes lie along the coordinate axes, then "
        "stretch each axis until its variance is 1.",
        "The columns of E are the axes, so multiplying by its transpose gives the coordinates "
        "along them. Coordinate i then has variance d[i].",
        "Multiplying a signal by c multiplies its variance by c². Choose c for each row, build "
        "both moves into V, and apply V to the centred data.",
    ),
    slips=(
        Slip(
            _whiten_slip(lambda d, E: (E / d).T),
            "You divided by the eigenvalue, not by its square root. An eigenvalue is a variance, "
            "and scaling a signal by c scales its variance by c², so you overshot: a direction "
            "that had variance d now has 1/d.",
        ),
        Slip(
            _whiten_slip(lambda d, E: (E * np.sqrt(d)).T),
            "You multiplied by the square root of each eigenvalue, which stretches the long axes "
            "further. Whitening has to shrink them.",
        ),
        Slip(
            _whiten_slip(lambda d, E: E.T),
            "You rotated onto the principal axes but did not rescale. The rows are uncorrelated, "
            "and their variances are still the eigenvalues.",
        ),
        Slip(
            _whiten_slip(apply_to=np.asarray),
            "Your V is right, but you applied it to X as it came. Apply it to the centred X.",
            "Centering",
        ),
        Slip(
            _whiten_slip(fit_on=np.asarray, apply_to=np.asarray),
            "You never centred X, so the offsets were mistaken for variance and are still in Z.",
            "Centering",
        ),
        Slip(
            _whiten_slip(fit_on=np.asarray),
            "You took the covariance of X before centering it, so the offsets were mistaken for "
            "variance.",
            "Centering",
        ),
        Slip(_whiten_slip(apply_to=_across_channels), WRONG_AXIS, "Centering"),
        Slip(
            _whiten_slip(lambda d, E: (E * d @ E.T) ** -0.5),
            "You took the root of each entry of C. `**` and `np.sqrt` know nothing of matrices: "
            "the root of a covariance matrix acts on its eigenvalues.",
        ),
        Slip(
            _whiten_slip(lambda d, E: np.diag(d) ** -0.5 @ E.T),
            "Nothing in V is finite, so you have divided by zero. If you made a diagonal matrix "
            "and then took its power, that includes the zeros off its diagonal. If not, an "
            "eigenvalue has vanished, as it does when you centre along the wrong axis.",
        ),
        Slip(
            _whiten_slip(fit_on=_across_channels, apply_to=_across_channels),
            f"{WRONG_AXIS} Channels centred that way add up to zero, so one eigenvalue vanishes "
            "and whitening divides by it.",
            "Centering",
            features=("amplifies_sum", "partly_white"),
            fragile=True,
        ),
        Slip(
            _whiten_slip(lambda d, E: np.diag((E**2 @ d) ** -0.5)),
            "You scaled each channel to variance 1, but they are still correlated. Rotate onto "
            "the principal axes before you rescale.",
        ),
        Slip(
            lambda X: (whiten(X)[0], whiten(X)[1].T),
            "Z is white, but the V that you return is not the matrix that made it. It may be the "
            "transpose: Z = V @ center(X) must hold.",
        ),
        Slip(
            _whiten_slip(lambda d, E: (E / np.sqrt(d + 1e-5)).T),
            "Your weakest directions come out with variance below 1. Did you add a small number "
            "to the eigenvalues? No fixed number is small for every recording, and with full "
            "rank you need none.",
            "Rank and weak directions",
            features=("undershoots", "offset", "linked"),
        ),
        Slip(
            _whiten_slip(lambda d, E: E / np.sqrt(d)),
            "V stretches by the right amounts, but along the wrong directions. It must first turn "
            "the data with the transpose of E, and then rescale, so each row of V has its own "
            "scale. Check the transpose and the order of the factors. Dividing a matrix by a flat "
            "array scales its columns, not its rows.",
            features=("gains", "linked"),
        ),
    ),
)
