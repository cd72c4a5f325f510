"""The exercise `amari`."""

import numpy as np

from unmix.metrics.matching import amari
from unmix_course.definitions import Cases, Exercise, Slip
from unmix_course.exercises import draw
from unmix_lab.comparisons import Comparison
from unmix_lab.data import Array

ROWS_ONLY = (
    "You measured only the rows. They show whether each track holds one voice, but not whether "
    "every voice has a track of its own."
)
SIGNED_MAXIMUM = (
    "You picked the largest entry while the signs were still there, so 0.1 beats -1. The signs "
    "must go before the entries are compared."
)


def cases(rng: np.random.Generator) -> Cases:
    def separation(n: int, leak: float) -> Array:
        P = np.eye(n) + leak * rng.uniform(0.3, 1, (n, n)) * rng.choice([-1, 1], (n, n))
        return np.roll(P * draw.scales(rng, n), 1, axis=0)

    yield "a fair separation with one track upside down", separation(3, 0.2) * [[1], [-2], [1]]
    same_voice = np.array([[1, 0.1], [2, -0.3]]) * rng.uniform(0.8, 1.2, (2, 2))
    yield "two tracks that hold the same voice", same_voice
    yield "a perfect separation in another order", separation(4, 0)
    yield "five sources that are still mixed", draw.mixing(rng, 5)
    yield "a good separation of four sources", separation(4, 0.05)
    tied = separation(3, 0.2)
    tied[:2, :2] = np.abs(tied).max() * rng.uniform(1.1, 1.5) * np.array([[1, 1], [1, -1]])
    yield "two tracks that each hold two voices equally loud", tied


def _row_leak(size: Array) -> float:
    """The rows' leaks, averaged so that equal entries give 1."""
    return float(np.mean(size.sum(axis=1) / size.max(axis=1) - 1)) / (len(size) - 1)


def _over_signed_maximum(P: Array) -> Array:
    return np.array([np.abs(M).sum(axis=1) / M.max(axis=1) for M in (P, P.T)])


def _without_ties(P: Array) -> float:
    shares = np.abs([P, P.T]) / np.abs([P, P.T]).max(axis=-1, keepdims=True)
    return float(shares[shares < 1].sum()) / (2 * len(P) * (len(P) - 1))


def _maxima_misaligned(P: Array) -> float:
    size = np.abs(P)
    ratios = [size.sum(axis=0) / size.max(axis=axis) for axis in (0, 1)]
    return float(np.mean(ratios) - 1) / (len(P) - 1)


EXERCISE = Exercise(
    reference=amari,
    contract="""The Amari index: 0 for a perfect separation, and at most 1.

    P: (n, n) floats of either sign, with n >= 2 and no row or column all zeros. Leave it unchanged.
    To find the leak of a row or a column, add up its absolute values, divide by the largest of
    them, and subtract 1.
    Returns one number: the sum of all 2n leaks, divided by 2 n (n - 1).
    """,
    results=("the index",),
    points=2,
    cases=cases,
    comparison=Comparison(atol=1e-6),  # a perfect separation's 0 leaves no room for rounding
    section="The Amari index",
    hints=(
        "Follow the draft by hand on the row [-0.1, -1]. Which entry does it take for the wanted "
        "voice? Which would you take?",
        "In the last example, each track is nearly clean, and yet one voice has been lost. No "
        "single row shows that. What does?",
        "Signs must go before anything is sorted or added. And the columns of P are the rows of "
        "its transpose, so one piece of code can serve for both.",
    ),
    slips=(
        Slip(
            _row_leak,
            "This still behaves like the draft, which has two faults: how it treats negative "
            "entries, and which leaks it never looks at.",
            is_draft=True,
        ),
        Slip(
            lambda P: (_row_leak(P) + _row_leak(P.T)) / 2,
            "You kept the signs, so a voice that is upside down is not seen as the strongest, and "
            "leaks of opposite sign cancel. Only the sizes of the entries matter.",
        ),
        Slip(lambda P: (_over_signed_maximum(P).mean() - 1) / (len(P) - 1), SIGNED_MAXIMUM),
        Slip(lambda P: (abs(_over_signed_maximum(P)).mean() - 1) / (len(P) - 1), SIGNED_MAXIMUM),
        Slip(lambda P: _row_leak(np.abs(P)), ROWS_ONLY),
        Slip(lambda P: _row_leak(np.abs(P)) / 2, ROWS_ONLY),
        Slip(
            lambda P: amari(P) * (len(P) * (len(P) - 1)) ** 2,
            "You multiplied by n (n - 1) where you meant to divide. Python works from left to "
            "right, so a divisor with several factors needs brackets.",
        ),
        Slip(
            lambda P: 2 * amari(P),
            "Your index is twice what it should be. With the rows and the columns, there are 2n "
            "leaks to average.",
        ),
        Slip(
            lambda P: amari(P) * (len(P) - 1),
            "You averaged the leaks, but one leak can be as large as n - 1. Scale the index so "
            "that it never exceeds 1.",
        ),
        Slip(
            lambda P: amari(P) + 1 / (len(P) - 1),
            "You counted the strongest entry of each row and column as part of its leak, so even "
            "a perfect separation does not score 0.",
        ),
        Slip(
            _without_ties,
            "You left out every entry that equals the largest. When two voices are equally loud, "
            "only one of them is the wanted voice, and the other has leaked in.",
        ),
        Slip(
            _maxima_misaligned,
            "You divided each column by the largest entry of a row. NumPy lines up a 1-D array "
            "with the columns of a table, so the rows' maxima need `keepdims=True`.",
        ),
    ),
)
