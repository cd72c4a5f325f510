"""The exercise `complex_deflate`."""

from itertools import compress, product

import numpy as np

from unmix.convolutive.complex_fixed_point import complex_deflate
from unmix_course.definitions import Cases, Exercise, Slip
from unmix_course.exercises.draw import unit
from unmix_course.exercises.lab09.common import gaussian, unitary
from unmix_lab.comparisons import UpToPhase
from unmix_lab.data import Array

FAULTS = (
    "Your overlap has no conjugate, so a complex row's overlap with itself is not 1.",
    "Your length adds up squares, which can cancel. It needs squared magnitudes.",
    "You remove only the latest row, so w can return to an earlier source.",
)


def cases(rng: np.random.Generator) -> Cases:
    for label, n_bins, k, n in (
        ("one found row in three dimensions", 4, 1, 3),
        ("two found rows in four dimensions", 3, 2, 4),
        ("three found rows in five dimensions", 2, 3, 5),
        ("room for just one more row", 3, 2, 3),
        ("no rows found yet", 5, 0, 2),
    ):
        yield label, 2 * gaussian(rng, n_bins, 1, n), unitary(rng, n_bins, n)[:, :k]


def _leftover(w: Array, found: Array) -> Array:
    return w - w @ np.linalg.pinv(found) @ found


def _draft_with(
    plain_overlap: bool, plain_length: bool, latest_only: bool, *, in_turn: bool = False
) -> Slip:
    """The draft, with some of its faults still in it.

    With a wrong overlap, removing the rows `in_turn` differs from removing them all at once.
    """

    def slip(w: Array, found: Array) -> Array:
        rows = found[:, -1:] if latest_only else found
        rest = w
        for part in rows.swapaxes(0, 1)[:, :, None] if in_turn else [rows]:
            rest = rest - rest @ part.mT @ part if plain_overlap else _leftover(rest, part)
        return rest / np.sqrt(rest @ rest.mT) if plain_length else unit(rest)

    left = list(compress(FAULTS, (plain_overlap, plain_length, latest_only)))
    if len(left) == len(FAULTS):
        message = "This still behaves like the draft. Look at the overlap, the length and the rows."
        return Slip(slip, message, is_draft=True)
    return Slip(slip, " ".join(left))


EXERCISE = Exercise(
    reference=complex_deflate,
    contract="""In each bin, make a row orthogonal to the rows found so far, and of length 1.

    w: (bins, 1, n), complex, of any length. Leave it unchanged.
    found: (bins, k, n), complex, with 0 <= k < n. In each bin its rows are orthonormal.
    Returns (bins, 1, n): w without its part along each found row, scaled to length 1.
    Each bin's row may have any phase.
    """,
    results=("the result",),
    points=2,
    cases=cases,
    comparison=UpToPhase(),
    section="Keeping the rows apart",
    hints=(
        "Try the draft's formulas on the row (1, i) by hand. What is its length? What is its "
        "overlap with itself? Then ask what happens when two rows have been found.",
        "Doubling w, or multiplying it by i, must do the same to the part that you remove. So the "
        "conjugate in the overlap belongs on the found row, and not on w.",
    ),
    slips=(
        *(_draft_with(*faults) for faults in product((True, False), repeat=3) if any(faults)),
        *(_draft_with(True, plain_length, False, in_turn=True) for plain_length in (True, False)),
        Slip(
            lambda w, found: unit(w - w.conj() @ found.mT @ found),
            "The conjugate in your overlap is on w. It belongs on the found row. (`np.vdot` and "
            "`np.vecdot` conjugate their first argument.)",
        ),
        Slip(
            lambda w, found: complex_deflate(w, found.conj()),
            "You removed the parts along the conjugates of the found rows. Conjugate a found row "
            "to measure the overlap, but subtract a multiple of the row itself.",
        ),
        Slip(
            lambda w, found: (rest := _leftover(w, found)) / np.linalg.norm(rest),
            "You took one length for all the bins together. Each bin's row needs its own.",
        ),
        Slip(
            lambda w, found: _leftover(unit(w), found),
            "You divided by the length that w had at first. Removing parts shortens it, so measure "
            "what is left.",
        ),
        Slip(_leftover, "The direction is right, but you did not scale what is left to length 1."),
    ),
)
