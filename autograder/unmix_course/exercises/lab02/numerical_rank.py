"""The exercise `numerical_rank`."""

import numpy as np

from unmix.instantaneous.whitening import (
    numerical_rank,
)
from unmix_course.definitions import Cases, Exercise, Slip
from unmix_course.exercises import draw
from unmix_course.exercises.lab02.common import with_variances
from unmix_lab.data import Array


def cases(rng: np.random.Generator) -> Cases:
    def case(label: str, d: list[float], scale: float, floor: float) -> tuple[str, Array, float]:
        d = [*rng.uniform(0.5, 0.7, rng.integers(6)), *d]  # so that the answers differ by seed
        return label, with_variances(rng, scale * np.array(d) * rng.uniform(1, 1.3)), floor

    spare = [1e-13] * rng.integers(1, 4)  # as good as zero, but not at the mercy of rounding
    strong = list(draw.scales(rng, int(rng.integers(2, 5))))
    yield case("channels that repeat one another", [*strong, *spare], 1, 1e-10)
    yield case("EEG in volts, with variances near 1e-12", [*strong, 0.2, 1e-13], 1e-12, 1e-10)
    yield case("16-bit samples, with variances near 1e8", [*strong, *spare, *spare], 1e8, 1e-10)
    yield case("a weak direction that is real", [1, 0.3, 1e-7, *spare], 1, 1e-10)
    # 0.0099 is so near the floor that it counts if anything less stands in for the largest.
    yield case("a high floor of 0.01", [1, 0.9, 0.8, 0.7, 0.012, 0.0099, 1e-3], 50, 0.01)
    yield "uncorrelated channels, the first all but silent", np.diag([1e-14, *strong]), 1e-10
    yield case("quiet channels of full rank", [1, 0.5, 1e-3], 1e-9, 1e-6)


def _count_above(values: Array, threshold: float) -> int:
    return int(np.count_nonzero(values > threshold))


EXERCISE = Exercise(
    reference=numerical_rank,
    contract="""How many directions in a covariance matrix hold more than rounding error.

    C: (n, n), symmetric. floor: a small positive number.
    Returns how many eigenvalues of C are greater than `floor` times the largest one.
    Do not use np.linalg.matrix_rank.
    """,
    results=("the rank",),
    points=2,
    cases=cases,
    section="Rank and weak directions",
    forbidden=("numpy.linalg.matrix_rank",),
    hints=(
        "The draft has two faults. If two channels are copies, what is on the diagonal of C? And "
        "what happens to C when the same recording is stored in other units?",
        "The diagonal holds the variance along each channel. You need the variance along each "
        "principal axis: `np.linalg.eigvalsh` gives those.",
        "`floor` is a share of the largest eigenvalue, not a variance.",
    ),
    slips=(
        Slip(
            lambda C, floor: _count_above(np.diag(C), floor),
            "This still behaves like the draft, which has two faults: what it counts, and what it "
            "compares that with.",
            is_draft=True,
        ),
        Slip(
            lambda C, floor: _count_above(np.linalg.eigvalsh(C), floor),
            "Your floor is absolute, so the rank changes with the units. Compare each eigenvalue "
            "with a share of the largest one.",
        ),
        Slip(
            lambda C, floor: _count_above(np.diag(C), floor * np.diag(C).max()),
            "You counted the channels' own variances, on the diagonal. A copied channel has plenty "
            "of variance and adds no direction: only the eigenvalues show that.",
        ),
        Slip(
            lambda C, floor: _count_above(np.linalg.eigvalsh(C), floor * np.trace(C)),
            "You compared with the sum of the eigenvalues. The floor is a share of the largest.",
        ),
        Slip(
            lambda C, floor: _count_above(np.linalg.eigvalsh(C), floor * C.max()),
            "Your threshold is too low. Is it a share of the largest eigenvalue? The largest entry "
            "of C is smaller than that, and so is the mean of the eigenvalues.",
        ),
        Slip(
            lambda C, floor: len(C),
            "You count every direction. Is the floor a share of the largest eigenvalue? "
            "`eigvalsh` lists the smallest first. Compare variances, not their roots, and "
            "remember that `len` counts False as well as True.",
        ),
        Slip(
            lambda C, floor: _count_above(d := np.linalg.eigvals(C).real, floor * d[0]),
            "You took the first eigenvalue for the largest, but `eig` and `eigvals` list them in "
            "no particular order.",
        ),
        Slip(
            lambda C, floor: numerical_rank(C, 1e-10),
            "You used a fixed threshold. Use the `floor` that the caller gives.",
        ),
        Slip(
            lambda C, floor: len(C) - numerical_rank(C, floor),
            "You counted the directions below the floor. The rank counts those above it.",
        ),
    ),
)
