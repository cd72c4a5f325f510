"""The exercise `correlations`."""

import numpy as np
from numpy.linalg import norm

from unmix.instantaneous.whitening import center
from unmix.metrics.matching import correlations
from unmix_course.definitions import Cases, Exercise, Slip
from unmix_course.exercises import draw
from unmix_course.exercises.lab01.common import MATCHING
from unmix_lab.data import Array

MIXED_AVERAGES = (
    "One of your averages divides by T and another by T - 1, so they do not cancel. Either is fine "
    "if you keep to it. By default, `np.cov` divides by T - 1 and `np.std` by T."
)


def cases(rng: np.random.Generator) -> Cases:
    def signals(n: int, m: int, n_samples: int) -> tuple[Array, Array]:
        both = draw.recording(rng, n + m, n_samples)
        return both[:n], both[n:]

    yield "three sources and three estimates with offsets", *signals(3, 3, 41)
    yield "two sources and four estimates", *signals(2, 4, 30)
    yield "three sources and one estimate", *signals(3, 1, 25)
    S = draw.recording(rng, 2, 33)
    yield "scaled copies, one of them upside down", S, S[::-1] * [[-3.0], [0.4]]


def _cosines(S: Array, Y: Array) -> Array:
    return correlations(np.hstack([S, -S]), np.hstack([Y, -Y]))  # mirrored, so the means are 0


def _spreads(S: Array, Y: Array) -> Array:
    return np.outer(S.std(axis=1), Y.std(axis=1))


EXERCISE = Exercise(
    reference=correlations,
    contract="""The correlation of every source with every estimate.

    S: (n, samples) and Y: (m, samples) floats. Rows have any mean and scale, and none is constant.
    Returns R, of shape (n, m): R[i, j] is the correlation of S[i] with Y[j], from -1 to 1.
    Leave S and Y unchanged. Do not use np.corrcoef or scipy.stats.pearsonr.
    """,
    results=("R",),
    points=3,
    cases=cases,
    section=MATCHING,
    forbidden=("numpy.corrcoef", "scipy.stats.pearsonr"),
    hints=(
        "Take each row's own mean away first. A correlation is then the cosine of the angle "
        "between two rows: their dot product, divided by both their norms. The norm of a row is "
        "the square root of its sum of squares.",
        "Time runs along the last axis. With `keepdims=True`, a mean or a norm along that axis "
        "stays a column, and so lines up with the rows that it came from.",
        "If every row has mean 0 and norm 1, only the dot products are left to find, and one "
        "matrix product gives all of them. Which factor must be transposed to leave (n, m)?",
    ),
    slips=(
        Slip(
            lambda S, Y: correlations(Y, S),
            "Your matrix is transposed. It needs a row for each source and a column for each "
            "estimate.",
        ),
        Slip(
            _cosines,
            "You did not remove the means, so two unrelated signals look alike just because both "
            "have an offset.",
        ),
        Slip(
            lambda S, Y: S @ Y.T / S.shape[1] / _spreads(S, Y),
            "The means are still in your products. `std` removes them for its own use, but it "
            "does not change the signals that you multiply.",
        ),
        Slip(
            lambda S, Y: _cosines(center(S.T).T, center(Y.T).T),
            "You took means down the columns, across the signals. Each needs its mean over time.",
        ),
        Slip(
            lambda S, Y: _cosines(S - S.mean(), Y - Y.mean()),
            "You took away one mean for the whole array. Each row has an offset of its own, so "
            "`mean` needs an axis.",
        ),
        Slip(
            lambda S, Y: correlations(S, Y) * _spreads(S, Y) / (S.std(axis=1) * Y.std(axis=1)),
            "You multiplied the two lists of scales entry by entry, which pairs each source with "
            "one estimate only. R[i, j] needs the scales of S[i] and Y[j], for every i and j.",
        ),
        Slip(
            lambda S, Y: correlations(S, Y) * _spreads(S, Y),
            "These are covariances, which grow when a signal is made louder. A correlation "
            "divides out the scale of both signals.",
        ),
        Slip(
            lambda S, Y: correlations(S, Y) / _spreads(S, Y),
            "You divided by the variances, which are squares, so the result still depends on how "
            "loud the signals are.",
        ),
        Slip(
            lambda S, Y: correlations(S, Y) / _spreads(S, Y) / S.shape[1],
            "You divided by the sums of squares. Each of them needs a square root.",
        ),
        Slip(
            lambda S, Y: correlations(S, Y) * S.shape[1],
            "Your values are T times too large. A standard deviation is made from an average over "
            "time, but your products are only summed.",
        ),
        Slip(lambda S, Y: correlations(S, Y) / (1 - 1 / S.shape[1]), MIXED_AVERAGES),
        Slip(lambda S, Y: correlations(S, Y) * (1 - 1 / S.shape[1]), MIXED_AVERAGES),
        Slip(
            lambda S, Y: center(S) @ center(Y).T / np.outer(norm(S, axis=1), norm(Y, axis=1)),
            "You removed the means in the top of the fraction, but not in the bottom. The sums of "
            "squares are taken after the means have gone, too.",
        ),
        Slip(
            lambda S, Y: center(S) @ center(Y).T / norm(center(S)) / norm(center(Y)),
            "You divided by one number for all of S, and one for all of Y. Each row has a scale "
            "of its own, so `norm` or `sum` needs an axis.",
        ),
    ),
)
