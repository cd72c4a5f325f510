"""The exercise `deflate`."""

import numpy as np

from unmix.instantaneous.fixed_point import (
    deflate,
)
from unmix_course.definitions import Cases, Exercise, Slip
from unmix_course.exercises import draw
from unmix_course.exercises.draw import unit
from unmix_lab.comparisons import UpToSign
from unmix_lab.data import Array


def cases(rng: np.random.Generator) -> Cases:
    for k, n in ((2, 4), (1, 3), (3, 5), (2, 3), (0, 3)):
        Q = draw.orthogonal(rng, n)
        yield f"{n} dimensions with {k} already found", draw.offsets(rng, n)[:, 0] @ Q, Q[:k]


def _remainder(w: Array, found: Array) -> Array:
    return (w @ deflate(w, found)) * deflate(w, found)


EXERCISE = Exercise(
    reference=deflate,
    contract="""Turn w away from the directions that are already found.

    w: (n,), and need not have length 1. Leave it unchanged.
    found: (k, n), with orthonormal rows, 0 <= k < n.
    Returns (n,): what is left of w without its parts along those rows, scaled to length 1.
    Something is always left, and either sign is right.
    """,
    results=("the result",),
    points=1,
    cases=cases,
    comparison=UpToSign(),
    section="Deflation",
    hints=(
        "The part of w along a unit vector is that vector times their dot product.",
        "Take away one such part for each row of `found`, and only then look at the length.",
    ),
    slips=(
        Slip(_remainder, "The direction is right, but you did not scale it to length 1."),
        Slip(
            lambda w, found: _remainder(unit(w), found),
            "You used the length that w had at first. Removing parts shortens it, so scale last.",
        ),
        Slip(
            lambda w, found: deflate(w, found) if len(found) else w,
            "When `found` is empty there is nothing to remove, but w must still be scaled to "
            "length 1. Is your scaling inside the loop, or after an early `return`?",
        ),
        Slip(
            lambda w, found: deflate(w, found[-1:]),
            "You removed only the part along the last row. Every row of `found` must take its "
            "part from what the others have left.",
        ),
        Slip(
            lambda w, found: unit(w - found.sum(axis=0)),
            "You subtracted the rows themselves. Weight each by how much of it w holds.",
        ),
        Slip(
            lambda w, found: unit(w * np.prod(1 - found**2, axis=0)),
            "You multiplied w by a row entry by entry, as `*` does. How much of that row w holds "
            "is a single number: their dot product.",
        ),
        Slip(
            lambda w, found: deflate(w, found) / (w @ deflate(w, found)),
            "The direction is right, but you divided by the square of the length.",
        ),
    ),
)
