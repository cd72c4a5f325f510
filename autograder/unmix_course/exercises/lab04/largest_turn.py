"""The exercise `largest_turn`."""

import numpy as np

from unmix.instantaneous.fixed_point import (
    largest_turn,
)
from unmix_course.definitions import Cases, Exercise, Slip
from unmix_course.exercises import draw
from unmix_course.exercises.lab04.common import largest_change
from unmix_lab.comparisons import Comparison

ENTRY_SIGNS = (
    "You dropped the sign of every entry. That hides flips, but real turns too, such as "
    "(0.6, 0.8) to (0.6, -0.8). Only a whole row may flip."
)


def cases(rng: np.random.Generator) -> Cases:
    for label, n, angles, signs in (
        ("three rows that turn by different angles", 3, [0.2, 0.6, 0.4], [1, 1, 1]),
        ("rows that all flip, and hardly turn", 3, [0.05, 0.02, 0.03], [-1, -1, -1]),
        ("one row that flips and another that turns", 2, [0.1, 0.5], [-1, 1]),
        ("two rows in four dimensions", 4, [0.9, 0.3], [-1, 1]),
        ("two rows that turn so far that they nearly change places", 2, [1.2, -1.2], [1, 1]),
    ):
        Q = draw.orthogonal(rng, n)
        old, aside = Q[: len(angles)], np.roll(Q, 1, axis=0)[: len(angles)]
        angle = np.c_[angles] * rng.uniform(0.8, 1.2)
        yield label, np.c_[signs] * (np.cos(angle) * old + np.sin(angle) * aside), old


EXERCISE = Exercise(
    reference=largest_turn,
    contract="""How far the rows turned in one update. A flip of sign is no turn.

    W_new, W_old: (m, n), with rows of length 1.
    Returns one number. Row i has turned by 1 - |cos a|, where a is the angle between row i of
    W_new and row i of W_old. Give the largest of these turns.
    """,
    results=("the turn",),
    points=1,
    cases=cases,
    comparison=Comparison(atol=1e-6),
    section="Knowing when to stop",
    hints=(
        "The cosine of the angle between two unit vectors is their dot product.",
        "You need m dot products: each new row with its own old row. What does a flip do to one?",
    ),
    slips=(
        Slip(
            largest_change,
            "This still behaves like the draft. It compares entries, and a flip changes them all. "
            "Compare directions.",
            is_draft=True,
        ),
        Slip(
            lambda W_new, W_old: largest_change(abs(W_new), abs(W_old)),
            ENTRY_SIGNS,
        ),
        Slip(
            lambda W_new, W_old: np.max(1 - np.vecdot(W_new, W_old)),
            "A flipped row has a cosine of -1, which you count as the largest turn of all.",
        ),
        Slip(
            lambda W_new, W_old: min(map(largest_turn, W_new[:, None], W_old[:, None])),
            "You found the row that turned least: the largest cosine belongs to the smallest turn.",
        ),
        Slip(
            lambda W_new, W_old: np.mean(1 - abs(np.vecdot(W_new, W_old))),
            "You averaged the turns, so rows that have settled can hide one that has not. Give "
            "the largest.",
        ),
        Slip(
            lambda W_new, W_old: np.max(1 - abs(W_new @ W_old.T)),
            "You compared every new row with every old row, and different rows are far apart even "
            "when nothing turns. Only the pairs of a row with its own old self count.",
        ),
        Slip(
            lambda W_new, W_old: np.max(1 - abs(W_new @ W_old.T).max(axis=1)),
            "You matched each row with whichever is nearest, which hides a large turn. Row i must "
            "be compared with row i.",
        ),
        Slip(
            lambda W_new, W_old: largest_turn(W_new.T, W_old.T),
            "You paired up the columns. The directions are the rows.",
        ),
        Slip(
            lambda W_new, W_old: largest_turn(abs(W_new), abs(W_old)),
            ENTRY_SIGNS,
        ),
        Slip(
            lambda W_new, W_old: np.max(1 - np.cos(np.vecdot(W_new, W_old))),
            "You took the cosine of the dot product. For rows of length 1, the dot product is "
            "already the cosine.",
        ),
        Slip(
            lambda W_new, W_old: np.arccos(1 - largest_turn(W_new, W_old)),
            "You returned the angle itself. The turn is 1 - |cos a|, which needs only its cosine.",
        ),
    ),
)
