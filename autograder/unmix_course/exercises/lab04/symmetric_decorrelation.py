"""The exercise `symmetric_decorrelation`."""

from collections.abc import Callable

import numpy as np

from unmix.instantaneous.fixed_point import (
    symmetric_decorrelation,
)
from unmix.instantaneous.whitening import principal_axes
from unmix_course.definitions import Cases, Exercise, Slip
from unmix_course.exercises import draw
from unmix_course.exercises.draw import unit
from unmix_lab.comparisons import OrthonormalRows
from unmix_lab.data import Array


def _at_angles(rng: np.random.Generator, sign: int) -> Array:
    """Three rows whose dot products with each other all have this sign."""
    while True:
        W = draw.mixing(rng, 3)
        if np.min(sign * (W @ W.T)[np.triu_indices(3, 1)]) > 0.1:
            return W


def cases(rng: np.random.Generator) -> Cases:
    # W W^T is positive in the first and its inverse in the second, so each root of entries is
    # finite somewhere, and can be told from other ways to get NaN. There is no 2 x 2 case: its
    # eigenvectors often form a symmetric matrix, which hides a wrong transpose.
    yield "3 rows at acute angles", _at_angles(rng, 1)
    yield "3 rows at obtuse angles", _at_angles(rng, -1)
    yield "5 rows of different lengths", draw.mixing(rng, 5)
    yield "short rows, as an update leaves them", 0.03 * draw.mixing(rng, 4)


def _power(C: Array, exponent: float) -> Array:
    d, E = principal_axes(C)
    return E * d**exponent @ E.T


def _from_eigh(combine: Callable[[Array, Array, Array], Array]) -> Callable[[Array], Array]:
    """A slip that has E and the diagonal matrix D^(-1/2) right, and combines them with W."""

    def slip(W: Array) -> Array:
        d, E = np.linalg.eigh(W @ W.T)
        return combine(E, np.diag(d**-0.5), W)

    return slip


STAR = "You used `*`, which multiplies entry by entry, where a matrix product needs `@`."
ENTRYWISE = (
    "You took the root of each entry. `**` and `np.sqrt` know nothing of matrices: the power of a "
    "symmetric matrix acts on its eigenvalues."
)


EXERCISE = Exercise(
    reference=symmetric_decorrelation,
    contract="""The matrix with orthonormal rows that is nearest to W.

    W: (n, n). The eigenvalues of W W^T are all different, and lie between 1e-4 and 100.
    Returns (W W^T)^(-1/2) W, where the power is a matrix power. Any method that is right to four
    decimal places will do, except scipy.linalg.polar.
    """,
    results=("the result",),
    points=2,
    cases=cases,
    comparison=OrthonormalRows(atol=2e-4),
    section="Symmetric decorrelation",
    forbidden=("scipy.linalg.polar",),
    hints=(
        "W times its transpose is symmetric, so `np.linalg.eigh` can take it apart.",
        "To raise a symmetric matrix to a power, raise its eigenvalues to that power and put it "
        "together again, with the eigenvectors on both sides.",
    ),
    slips=(
        Slip(unit, "You scaled each row to length 1, but the angles between them are unchanged."),
        Slip(lambda W: (W @ W.T) ** -0.5 @ W, ENTRYWISE),
        Slip(lambda W: np.linalg.inv(np.sqrt(W @ W.T)) @ W, ENTRYWISE),
        Slip(lambda W: np.sqrt(np.linalg.inv(W @ W.T)) @ W, ENTRYWISE),
        Slip(
            lambda W: np.full_like(W, np.nan),
            "No entry of your result is finite. Either you raised a whole diagonal matrix to a "
            "negative power, which makes its zeros infinite, or you took the root of a negative "
            "number. W W^T has no negative eigenvalues, but `W` and `W * W.T` can have.",
        ),
        Slip(_from_eigh(lambda E, root, W: (E @ root @ E.T) * W), STAR),
        Slip(_from_eigh(lambda E, root, W: (E * root * E.T) @ W), STAR),
        Slip(_from_eigh(lambda E, root, W: E * root * E.T * W), STAR),
        Slip(
            lambda W: _power(W @ W.T, -1) @ W,
            "You took the inverse without the square root, so long rows become too short.",
        ),
        Slip(
            lambda W: _power(W @ W.T, 0.5) @ W,
            "You took the square root without the inverse, so long rows become longer still.",
        ),
        Slip(
            lambda W: _power(W @ W.T, -0.5),
            "You returned the inverse square root itself. It has still to be applied to W.",
        ),
        Slip(
            lambda W: _power(W.T @ W, -0.5) @ W,
            "The transpose is on the wrong factor: you took the dot products of the columns of W, "
            "and used them to correct its rows.",
        ),
        Slip(
            _from_eigh(lambda E, root, W: E.T @ root @ E @ W),
            "Your eigenvalues are right, but they act along the wrong axes. The eigenvectors are "
            "the columns of E. Either the transpose is on the wrong side, or you reordered the "
            "eigenvalues without moving those columns.",
            features=("stretches",),
        ),
        Slip(
            lambda W: np.linalg.svd(W).U @ np.linalg.svd(W).Vh.T,
            "You transposed the third result of `svd`, but it comes already transposed.",
        ),
        Slip(
            lambda W: np.linalg.qr(W.T).Q.T,
            "This is Gram-Schmidt, or QR, which keeps the first row's direction and makes the "
            "others give way. The symmetric method favours no row.",
            features=("sizes",),
        ),
        Slip(
            lambda W: np.linalg.svd(W).Vh,
            "You turned the rows onto the eigenvectors' axes and rescaled, but never turned back. "
            "A matrix power has the eigenvectors on both sides.",
            features=("sizes",),
        ),
    ),
)
