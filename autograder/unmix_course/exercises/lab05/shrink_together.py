"""The exercise `shrink_together`."""

import numpy as np

from unmix.instantaneous.repairs import shrink_together
from unmix_course.definitions import Cases, Exercise, Slip
from unmix_lab.data import Array

QUIET = "values near 1e-6, where a small constant added to a length can matter"


def cases(rng: np.random.Generator) -> Cases:
    for label, n, lengths, scale in (
        ("3 channels, with columns longer and shorter than the threshold", 3, [3, 0.5, 1.2, 2], 2),
        ("a square array", 4, [0.8, 4, 1.5, 0.3], 0.4),
        ("a column of zeros", 2, [2, 0, 0.6, 1.4, 3], 3),
        (QUIET, 3, [0.4, 2.5, 0.8, 1.6, 5], 1e-6),
        ("a single channel", 1, [0.5, 3, 1.3, 2, 0.2, 4], 0.5),
    ):
        D = rng.uniform(0.4, 1, (n, len(lengths))) * rng.choice([-1, 1], (n, len(lengths)))
        threshold = scale * rng.uniform(0.9, 1.1)
        yield label, D / _lengths(D) * lengths * scale, threshold


def _lengths(D: Array) -> Array:
    return np.linalg.norm(D, axis=0)


def _directions(D: Array) -> Array:
    return D / np.maximum(_lengths(D), 1e-300)


EXERCISE = Exercise(
    reference=shrink_together,
    contract="""Shrink all the channels by one factor at each position.

    D: (channels, positions) floats. Leave it unchanged. threshold: a positive number.
    Returns an array like D. Each column keeps its direction, and its Euclidean length goes down
    by `threshold`. A column that is no longer than that becomes zero.
    D may be as quiet as 1e-6, and a column may be all zeros already.
    """,
    results=("the result",),
    points=2,
    cases=cases,
    section="Noise",
    hints=(
        "Try the draft on the columns (3, 0.5) and (4, 3), with a threshold of 1. Which way does "
        "the first point now? How long is the second, and how long should it be?",
        "A column keeps its direction if all its entries are multiplied by the same number. Find "
        "that number from the old length and the new one.",
        "The new length is never negative. Take care not to divide by a length of zero.",
    ),
    slips=(
        Slip(
            lambda D, threshold: D * (np.abs(D) > threshold),
            "This still behaves like the draft, which has two faults: it judges each entry on its "
            "own, and it does not shorten what it keeps.",
            is_draft=True,
        ),
        Slip(
            lambda D, threshold: shrink_together(D.reshape(1, -1), threshold).reshape(D.shape),
            "You shrink each entry on its own, which turns the columns towards the loudest "
            "channel.",
        ),
        Slip(
            lambda D, threshold: D * (_lengths(D) > threshold),
            "You remove the short columns, but leave the long ones alone. Shorten those too.",
        ),
        Slip(
            lambda D, threshold: shrink_together(D.T, threshold).T,
            "You shortened the rows. The direction of a source lies across the channels, down a "
            "column.",
        ),
        Slip(
            lambda D, threshold: shrink_together(D, threshold) / _lengths(D) * _lengths(D),
            "A column of zeros has length 0, and you divided by that. It should stay zero.",
        ),
        Slip(
            lambda D, threshold: D - threshold * _directions(D),
            "A short column overshoots zero, and comes out pointing backwards. Stop it at zero.",
            fragile=True,
        ),
        Slip(
            lambda D, threshold: shrink_together(D, threshold) * _lengths(D),
            "You multiplied each column by its new length, but did not divide by its old one.",
        ),
        Slip(
            lambda D, threshold: shrink_together(D, threshold * np.sqrt(len(D))),
            "You measured a column by its root mean square. Its length comes from the sum of the "
            "squares, not their mean.",
            fragile=True,
        ),
        Slip(
            lambda D, threshold: shrink_together(D.reshape(-1, 1), threshold).reshape(D.shape),
            "You took one length for the whole array. Each column has its own, so give the norm "
            "an axis.",
        ),
        Slip(
            lambda D, threshold: np.where(
                _lengths(D) > threshold, shrink_together(D, threshold), D
            ),
            "The long columns are right, but you leave the short ones as they were. They become "
            "zero.",
        ),
    ),
)
