"""The exercise `canonical_directions`."""

from collections.abc import Callable

import numpy as np

from unmix.multiview.sharing import canonical_directions
from unmix_course.definitions import Cases, Exercise, Slip
from unmix_course.exercises import draw
from unmix_course.exercises.lab13.common import sorted_by_luck, white_rows
from unmix_lab.comparisons import PairedSigns
from unmix_lab.data import Array

Triple = tuple[Array, Array, Array]


def cases(rng: np.random.Generator) -> Cases:
    for n1, n2, n_samples in ((3, 3, 101), (4, 4, 90), (2, 4, 75), (4, 3, 83), (3, 5, 64)):
        k = min(n1, n2)
        r = np.c_[np.linspace(0.9, 0.2, k) * rng.uniform(0.93, 1.07, k)]
        Z1, Z2 = np.split(white_rows(rng, n1 + n2, n_samples), [n1])
        Z2[:k] = r * Z1[:k] + np.sqrt(1 - r**2) * Z2[:k]
        label = f"white views of {n1} and {n2} rows"
        while True:
            Z1, Z2 = draw.orthogonal(rng, n1) @ Z1, draw.orthogonal(rng, n2) @ Z2
            C = Z1 @ Z2.T / n_samples
            if k < 4 or not (sorted_by_luck(C @ C.T) or sorted_by_luck(C.T @ C)):
                break
        yield label, Z1, Z2


def _changed(change: Callable[[Array, Array, Array, int], Triple]) -> Callable[..., Triple]:
    return lambda Z1, Z2: change(*canonical_directions(Z1, Z2), Z1.shape[1])


def _every_direction(Z1: Array, Z2: Array) -> Triple:
    U, _, Qt = np.linalg.svd(Z1 @ Z2.T)
    return U.T, Qt, canonical_directions(Z1, Z2)[2]


EXERCISE = Exercise(
    reference=canonical_directions,
    contract="""Canonical correlation analysis of two white views.

    Z1: (n1, samples) and Z2: (n2, samples), each centred and white. Averages divide by T.
    Returns (W1, W2, r). With k = min(n1, n2), W1 is (k, n1), W2 is (k, n2) and r is (k,).
    The rows of W1 are orthonormal, and so are those of W2. Row j of W1 @ Z1 correlates with
    row j of W2 @ Z2 by r[j] >= 0, and with no other row of it. The largest r comes first.
    Row j may change its sign, if it does so in both W1 and W2. You may use np.linalg.
    """,
    results=("W1", "W2", "r"),
    points=2,
    cases=cases,
    comparison=PairedSigns(atol=1e-6),
    section="What two views have in common",
    hints=(
        "Start from the matrix whose entry (a, b) is the correlation of row a of Z1 with row b "
        "of Z2. The views are white, so that is just an average of products.",
        "You want W1 and W2 to turn that matrix into a diagonal one, from the left and from the "
        "right. Which factorisation does so with orthonormal vectors?",
        "np.linalg.svd returns its left vectors as columns, but its right vectors as rows. Read "
        "what its option full_matrices does to a matrix that is not square.",
    ),
    slips=(
        Slip(
            _changed(lambda W1, W2, r, T: (W1, W2, r * T)),
            "Your directions are right, but r is T times too large. A correlation is an average "
            "over the samples, and you took the sum.",
        ),
        Slip(
            _changed(lambda W1, W2, r, T: (W1, W2, r * T / (T - 1))),
            "You divided by T - 1, as np.cov does. These views have variance 1 when averages "
            "divide by T, so your correlations are slightly too large.",
        ),
        Slip(
            _changed(lambda W1, W2, r, T: (W1, W2, r**2)),
            "You returned the squares of the correlations. The singular values are the "
            "correlations themselves.",
        ),
        Slip(
            _changed(lambda W1, W2, r, T: (W1.T, W2, r)),
            "The directions of the first view are in the columns of your W1. They must be its "
            "rows.",
        ),
        Slip(
            _changed(lambda W1, W2, r, T: (W1, W2.T, r)),
            "The directions of the second view are in the columns of your W2. np.linalg.svd "
            "returns its last factor already transposed.",
        ),
        Slip(
            _changed(lambda W1, W2, r, T: (W1.T, W2.T, r)),
            "Both views' directions are in columns. They must be rows, so that W1 @ Z1 and "
            "W2 @ Z2 are the signals.",
        ),
        Slip(
            _changed(lambda W1, W2, r, T: (W1[::-1], W2[::-1], r[::-1])),
            "You put the weakest pair first. Unlike eigh, svd already puts the largest first.",
        ),
        Slip(
            _every_direction,
            "The view with more rows has directions that are left without a partner, and you kept "
            "them. There are only min(n1, n2) pairs.",
        ),
        Slip(
            _changed(lambda W1, W2, r, T: (W1, r, W2)),
            "You returned the three results in the order that svd uses. Here r comes last.",
        ),
    ),
)
