"""The exercise `best_gains`."""

import numpy as np

from unmix.instantaneous.whitening import center
from unmix.metrics.matching import best_gains
from unmix_course.definitions import Cases, Exercise, Slip
from unmix_course.exercises import draw
from unmix_course.exercises.lab01.common import MATCHING
from unmix_lab.data import Array

EQUAL_LOUDNESS = (
    "You made each estimate as loud as its source. That cannot turn an estimate the right way up, "
    "and it is too much gain for a noisy one. Minimise J instead."
)


def cases(rng: np.random.Generator) -> Cases:
    def signals(gains: list[float], n_samples: int, noise: float) -> tuple[Array, Array]:
        n = len(gains)
        S = draw.sources(rng, n, n_samples) + draw.offsets(rng, n) / 4
        errors = noise * (rng.standard_normal(S.shape) + 0.5)
        return S, (S + errors) * (gains * rng.uniform(0.9, 1.1, n))[:, None]

    yield "three noisy estimates, one upside down", *signals([3, -0.4, 1.6], 41, 0.7)
    yield "exact copies at other levels", *signals([-2, 0.25], 30, 0)
    yield "as many estimates as samples", *signals([0.5, -3, 2, 6, -0.2], 5, 0.5)
    yield "a single poor estimate", *signals([-4], 27, 1.5)


def _length_ratios(S: Array, Y: Array) -> Array:
    return np.linalg.norm(S, axis=1) / np.linalg.norm(Y, axis=1)


EXERCISE = Exercise(
    reference=best_gains,
    contract="""The gain that brings each estimate closest to its source.

    S, Y: (n, samples) floats, already paired: Y[i] estimates S[i]. No row is all zeros.
    Returns c, of shape (n,): c[i] makes the sum over time of (S[i] - c[i] * Y[i])**2 smallest.
    Take the rows as they are: do not remove their means, and leave them unchanged.
    """,
    results=("c",),
    points=2,
    cases=cases,
    section=MATCHING,
    hints=(
        "Multiply out the square. The sums over time are just numbers, so J is a parabola in c.",
        "A parabola that opens upwards is lowest where its derivative is zero. Test your formula: "
        "if y is -2 times s, it must give -0.5.",
        "Each sum runs over time within one pair of rows. Row i of S never meets any other row "
        "of Y, so you need no table of all the pairs.",
    ),
    slips=(
        Slip(
            lambda S, Y: best_gains(Y, S),
            "Your gain brings the source closest to the estimate. It is the estimate that gets "
            "scaled, so see which signal c multiplies in J.",
        ),
        Slip(
            lambda S, Y: 1 / best_gains(S, Y),
            "Your fraction is upside down. An estimate that is twice as loud as its source needs "
            "a gain of 1/2, and you give it 2.",
        ),
        Slip(
            lambda S, Y: best_gains(S, Y) * np.linalg.norm(Y, axis=1),
            "You divided by the square root of the estimate's sum of squares, so your gain stays "
            "the same when the estimate gets louder. See what multiplies c² in J.",
        ),
        Slip(_length_ratios, EQUAL_LOUDNESS),
        Slip(lambda S, Y: _length_ratios(center(S), center(Y)), EQUAL_LOUDNESS),
        Slip(
            lambda S, Y: best_gains(S, Y) / _length_ratios(S, Y),
            "You divided out the levels of both signals, as a correlation does. A gain has to "
            "depend on them: an estimate twice as loud needs half the gain.",
        ),
        Slip(
            lambda S, Y: best_gains(center(S), center(Y)),
            "You removed the means, which fits an offset as well as a gain. J has no offset in it.",
        ),
        Slip(
            lambda S, Y: np.mean(S / Y, axis=1),
            "You averaged the ratios of the samples. Wherever the estimate passes near zero, the "
            "ratio is huge and swamps the rest. Minimise J instead.",
        ),
        Slip(
            lambda S, Y: best_gains(S, Y) * np.mean(Y**2, axis=1) / Y.var(axis=1),
            "You divided by the variance of the estimate, which removes its mean. J takes the "
            "rows as they are, so see what multiplies c² in it.",
        ),
        Slip(
            lambda S, Y: -best_gains(S, Y),
            "Every gain has the wrong sign. Check the signs in your derivative: if y is the same "
            "as s, the gain must be 1.",
        ),
        Slip(
            lambda S, Y: best_gains(S, Y) * np.sum(Y**2, axis=1) / np.sum(Y**2),
            "The bottom of your fraction adds up all the estimates together. Each gain depends on "
            "its own pair of rows only, so that sum needs an axis too.",
        ),
    ),
)
