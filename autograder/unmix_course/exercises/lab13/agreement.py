"""The exercise `agreement`."""

import numpy as np

from unmix.instantaneous.whitening import center
from unmix.multiview.sharing import agreement
from unmix_course.definitions import Cases, Exercise, Slip
from unmix_course.exercises import draw
from unmix_course.exercises.draw import unit
from unmix_lab.comparisons import Comparison
from unmix_lab.data import Array


def cases(rng: np.random.Generator) -> Cases:
    for label, m, n, n_samples, last_sign in (
        ("4 views of 3 sources", 4, 3, 101, 1),
        ("3 views of 3 sources, the last view upside down", 3, 3, 80, -1),
        ("5 views of one source", 5, 1, 75, 1),
        ("2 views of opposite signs", 2, 4, 61, -1),
        ("6 views of 2 sources", 6, 2, 53, 1),
    ):
        Y = draw.sources(rng, n, n_samples) + rng.standard_normal((m, n, n_samples))
        Y *= draw.scales(rng, m)[:, None, None] * rng.uniform(0.7, 1.4, (m, n, 1))
        Y[-1] *= last_sign
        yield label, center(Y)


def _mean_of_pairs(Y: Array) -> Array:
    return (np.vecdot(unit(Y), unit(Y).sum(axis=0)) - 1) / (len(Y) - 1)


EXERCISE = Exercise(
    reference=agreement,
    contract="""How well each view agrees with the rest, source by source.

    Y: (views, sources, samples), with at least two views. Rows are centred, and of any variance.
    Returns (views, sources). Entry [i, j] is the correlation, with its sign, between Y[i, j] and
    the plain sum of row j over all the other views.
    """,
    results=("the agreement",),
    points=2,
    cases=cases,
    comparison=Comparison(atol=1e-6),
    section="Is it really shared?",
    hints=(
        "The sum of the other views is the sum of all the views, less this one.",
        "For centred signals, the correlation is the cosine of the angle between them: a dot "
        "product along time, divided by both lengths.",
    ),
    slips=(
        Slip(
            lambda Y: np.vecdot(unit(Y), unit(Y.sum(axis=0))),
            "Your sum includes the view itself, so each view is partly compared with its own "
            "noise. Leave it out.",
        ),
        Slip(
            lambda Y: np.abs(agreement(Y)),
            "You dropped the sign. A view that is upside down cancels the others in the average, "
            "so its agreement must be negative.",
        ),
        Slip(
            _mean_of_pairs,
            "You averaged the correlations with each other view. Add the other views first, so "
            "that their noise averages out, and then take one correlation.",
        ),
        Slip(
            lambda Y: agreement(unit(Y)),
            "You gave all the views the same variance before adding them. Add them as they are.",
        ),
        Slip(
            lambda Y: np.mean(Y * (Y.sum(axis=0) - Y), axis=-1),
            "That is a covariance, which grows with the signals. A correlation divides it by both "
            "standard deviations.",
        ),
        Slip(
            lambda Y: agreement(Y) * (1 - 1 / Y.shape[-1]),
            "Your correlations are slightly too small. You divided by T in the covariance, but by "
            "T - 1 in the standard deviations.",
        ),
        Slip(
            lambda Y: agreement(Y) / (1 - 1 / Y.shape[-1]),
            "Your correlations are slightly too large. np.cov divides by T - 1, but np.std "
            "divides by T.",
        ),
        Slip(
            lambda Y: agreement(Y).T,
            "Your table is transposed. It needs a row for each view.",
        ),
        Slip(
            lambda Y: np.vecdot(unit(Y), unit(Y.mean(axis=0) - Y)),
            "You took the view away from the mean of all the views, which holds only 1/m of it. "
            "Take it away from their sum.",
        ),
        Slip(
            lambda Y: agreement(Y) * Y.shape[-1],
            "Your correlations are T times too large. Standard deviations go with the mean of the "
            "products, and lengths with their sum.",
        ),
        Slip(
            lambda Y: np.ones(Y.shape[:2]),
            "Every entry is 1, so you compared each signal with itself. np.corrcoef returns a "
            "table, whose diagonal does just that.",
        ),
    ),
)
