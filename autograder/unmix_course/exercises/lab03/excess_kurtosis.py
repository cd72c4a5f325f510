"""The exercise `excess_kurtosis`."""

import numpy as np

from unmix.instantaneous.nongaussianity import (
    excess_kurtosis,
)
from unmix.instantaneous.whitening import center
from unmix_course.definitions import Cases, Exercise, Slip
from unmix_course.exercises.lab03.common import UNBIASED, WRONG_AXIS, moment, signals
from unmix_lab.comparisons import Comparison

ONE_MEAN = (
    "You took away one mean for the whole array. Each row has an offset of its own, so `mean` "
    "needs an axis."
)


def cases(rng: np.random.Generator) -> Cases:
    yield "three rows with different means and variances", signals(rng, 3, 61)
    yield "a peaked row and a flat one", signals(rng, 2, 100)
    yield "a single lopsided row", 3 * rng.exponential(size=(1, 45)) + 2
    yield "as many rows as samples", signals(rng, 7, 7)


EXERCISE = Exercise(
    reference=excess_kurtosis,
    contract="""The excess kurtosis of each row.

    Y: (signals, samples) floats. Rows have any mean and any variance above 0. Leave it unchanged.
    Returns (signals,). Every moment is a plain average: divide by T, not T - 1.
    Do not use scipy.stats.kurtosis, or anything that calls it.
    """,
    results=("the kurtosis",),
    points=2,
    cases=cases,
    comparison=Comparison(atol=1e-4),  # a value near 0 is what is left of a difference from 3
    section="Moments and kurtosis",
    forbidden=("scipy.stats.kurtosis",),
    hints=(
        "Shifting a row, or making it louder, must leave its kurtosis as it was. Which part of the "
        "formula takes care of each?",
        "Take each row's own mean away first: `keepdims` keeps the means lined up with the rows. "
        "You then need two averages along time, of the second power and of the fourth.",
    ),
    slips=(
        Slip(
            lambda Y: excess_kurtosis(Y) + 3,
            "This is the plain kurtosis, which is 3 for a Gaussian. The excess kurtosis is "
            "measured from there, so that a Gaussian scores 0.",
        ),
        Slip(
            lambda Y: moment(Y, 4) - 3,
            "Your formula holds only for mean 0 and variance 1. These rows have neither.",
        ),
        Slip(
            lambda Y: moment(Y, 4) / moment(Y, 2) ** 2 - 3,
            "You took the moments about zero, so an offset changes the result. Take them about "
            "each row's mean.",
        ),
        Slip(
            lambda Y: moment(Y, 4) / Y.var(axis=1) ** 2 - 3,
            "Your variance is taken about the mean, but your fourth moment is taken about zero.",
        ),
        Slip(
            lambda Y: moment(center(Y), 4) / Y.var(axis=1) - 3,
            "You divided by the variance only once. Doubling a signal multiplies its fourth moment "
            "by 16, and what you divide by must grow just as much.",
        ),
        Slip(
            lambda Y: moment(center(Y), 4) / Y.var(axis=1) ** 4 - 3,
            "You divided by the fourth power of the variance. In the formula, σ is the standard "
            "deviation, and the variance is already its square.",
        ),
        Slip(
            lambda Y: moment(center(Y), 4) - 3 * Y.var(axis=1) ** 2,
            "Your formula is the excess kurtosis only at variance 1. It grows with the signal, "
            "and kurtosis must describe shape alone.",
        ),
        Slip(lambda Y: moment(center(Y), 4) / Y.var(axis=1, ddof=1) ** 2 - 3, UNBIASED),
        Slip(
            lambda Y: (excess_kurtosis(Y) + 3) * Y.shape[1] - 3,
            "You added up the fourth powers, but did not divide by the number of samples.",
        ),
        Slip(lambda Y: excess_kurtosis(Y.T), WRONG_AXIS),
        Slip(lambda Y: moment(Y - Y.mean(), 4) / Y.var(axis=1) ** 2 - 3, ONE_MEAN),
        Slip(lambda Y: moment(Y - Y.mean(), 4) / moment(Y - Y.mean(), 2) ** 2 - 3, ONE_MEAN),
        Slip(
            lambda Y: excess_kurtosis(Y.ravel()),
            "You pooled all the rows into one signal. Each row needs a kurtosis of its own, so "
            "give every average an axis.",
        ),
    ),
)
