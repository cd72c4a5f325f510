"""The exercise `covariance`."""

import numpy as np

from unmix.instantaneous.whitening import (
    center,
    covariance,
)
from unmix_course.definitions import Cases, Exercise, Slip
from unmix_course.exercises import draw


def cases(rng: np.random.Generator) -> Cases:
    yield "three correlated channels", center(draw.recording(rng, 3, 25))
    yield "two channels", center(draw.recording(rng, 2, 20))
    yield "five channels", center(draw.recording(rng, 5, 31))
    yield "as many channels as samples", center(draw.recording(rng, 4, 4))


EXERCISE = Exercise(
    reference=covariance,
    contract="""The covariance matrix of rows that are already centred.

    X: (channels, samples) floats, each row with mean 0.
    Returns (channels, channels). Average over the T samples: divide by T, not T - 1.
    Do not use np.cov.
    """,
    results=("C",),
    points=2,
    cases=cases,
    section="The covariance matrix",
    forbidden=("numpy.cov",),
    hints=(
        "Entry (i, j) is the average over time of channel i times channel j.",
        "A sum over time of row i times row j is a dot product, and one matrix product gives all "
        "of them at once. Which factor must be transposed to leave (channels, channels)?",
    ),
    slips=(
        Slip(
            lambda X: X.T @ X / X.shape[1],
            "The transpose is on the wrong factor, so you compared instants with instants. The "
            "covariance compares channels with channels.",
        ),
        Slip(
            lambda X: X.T @ X / X.shape[0],
            "You treated rows as samples and columns as channels. In this course it is the other "
            "way round: time is the last axis.",
        ),
        Slip(
            lambda X: covariance(X) * X.shape[1],
            "You summed over time but did not average, so the result grows with the recording.",
        ),
        Slip(
            lambda X: covariance(X) * X.shape[1] / len(X),
            "You divided by the number of channels. `len(X)` and `X.shape[0]` count rows, and "
            "the average is over samples.",
        ),
        Slip(
            lambda X: covariance(X) / len(X),
            "You divided by the number of entries in X, as `X.size` counts them. The average is "
            "over the samples of one row.",
        ),
        Slip(
            lambda X: np.cov(X),
            "You divided by T - 1. That is the unbiased estimate, but this exercise asks for the "
            "plain average over T samples.",
        ),
        Slip(
            lambda X: X * X.T / X.shape[1],
            "`*` multiplies entry by entry. The sum over time needs the matrix product, `@`.",
        ),
        Slip(
            lambda X: np.corrcoef(X),
            "This is the correlation matrix. The covariance keeps each channel's scale.",
        ),
    ),
)
