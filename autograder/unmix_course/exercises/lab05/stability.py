"""The exercise `stability`."""

from collections.abc import Callable

import numpy as np

from unmix.instantaneous.repairs import stability
from unmix_course.definitions import Cases, Exercise, Slip
from unmix_course.exercises import draw
from unmix_course.exercises.draw import unit
from unmix_lab.data import Array


def cases(rng: np.random.Generator) -> Cases:
    for label, m, n, n_runs, wobble in (
        ("3 rows, and 4 runs that shuffle, flip and stretch them", 3, 3, 4, 0.2),
        ("2 rows in 5 dimensions", 2, 5, 3, 0.3),
        ("runs that have little to do with W", 4, 4, 7, 3.0),
        ("a single run", 3, 4, 1, 0.3),
    ):
        W = draw.orthogonal(rng, n)[:m]
        runs = np.array([np.roll(W, i + 1, axis=0) for i in range(n_runs)])
        runs += wobble * rng.normal(size=runs.shape) / np.sqrt(n)
        runs *= rng.permutation(draw.scales(rng, m) * (-1) ** np.arange(m))[:, None]
        yield label, W, runs
    W = draw.orthogonal(rng, 3)
    merged = np.array([[W[0] + 0.8 * W[1], W[2], -W[2]], [W[2], 0.3 * W[2] - W[0], W[0] + W[1]]])
    yield "runs that merge two rows of W into one", W, merged + rng.normal(0, 0.03, merged.shape)


def _reduced(reduce: Callable[[Array], Array]) -> Callable[[Array, Array], Array]:
    """`reduce` gets the signed cosines, as (runs, rows of W, rows of the run)."""
    return lambda W, runs: reduce(W @ unit(runs).mT)


EXERCISE = Exercise(
    reference=stability,
    contract="""How faithfully each row of W comes back in other runs of ICA.

    W: (m, n), with rows of length 1.
    runs: (number of runs, m, n). Their rows have any order, sign and length, but are not zero.
    Returns (m,). For each row of W, take the largest |cos| of its angle with any row of a run,
    and average that over the runs. Two rows of W may choose the same partner.
    """,
    results=("the result",),
    points=2,
    cases=cases,
    section="Outputs that mean nothing",
    hints=(
        "ICA leaves three things free, and the draft is fooled by each of them.",
        "For one run, make a table of cosines: every row of W against every row of the run. A "
        "dot product is a cosine only if both vectors have length 1.",
        "In each table, find the entry of largest size for each row of W. Average only then.",
    ),
    slips=(
        Slip(
            lambda W, runs: np.vecdot(W, runs).mean(axis=0),
            "This still behaves like the draft, which expects every run to return the rows in the "
            "same order, with the same signs and with length 1.",
            is_draft=True,
        ),
        Slip(
            lambda W, runs: np.abs(np.vecdot(W, unit(runs))).mean(axis=0),
            "You compare row i with row i. Another run may find the same sources in another order.",
        ),
        Slip(
            lambda W, runs: np.abs(np.vecdot(W, runs)).mean(axis=0),
            "Signs no longer fool you, but order and length still do. A run's rows may come in "
            "any order, and at any length.",
        ),
        Slip(
            _reduced(lambda cos: cos.max(axis=2).mean(axis=0)),
            "You miss a row that comes back flipped, because its cosine is near -1. Drop the "
            "signs before you look for the largest.",
        ),
        Slip(
            _reduced(lambda cos: np.abs(cos.max(axis=2)).mean(axis=0)),
            "You drop the sign only after choosing the partner, when a flipped row has already "
            "lost.",
        ),
        Slip(
            lambda W, runs: np.abs(W @ runs.mT).max(axis=2).mean(axis=0),
            "Your dot products are not cosines, because the rows of a run can have any length.",
        ),
        Slip(
            _reduced(lambda cos: np.abs(cos).max(axis=1).mean(axis=0)),
            "You found a partner for each row of the run. Find one for each row of W.",
        ),
        Slip(
            _reduced(lambda cos: np.abs(cos).mean(axis=0).max(axis=1)),
            "You averaged over the runs before choosing the partner. Each run has its own order, "
            "so choose first.",
        ),
        Slip(
            _reduced(lambda cos: np.abs(cos).max(axis=(0, 2))),
            "You kept the best run, so one lucky run hides all the others. Average over them.",
        ),
        Slip(
            lambda W, runs: stability(W, runs) * len(runs),
            "You added up the runs' scores. Average them, so that a perfect row scores 1.",
        ),
        Slip(
            lambda W, runs: (W @ runs.mT).max(axis=2).mean(axis=0),
            "Order no longer fools you, but sign and length still do. A run's rows may be "
            "flipped, and of any length.",
        ),
        Slip(
            lambda W, runs: (np.abs(W @ runs.mT).max(axis=2) / np.linalg.norm(runs, axis=2)).mean(
                axis=0
            ),
            "You divide by the lengths only after choosing the partner, so a long row can beat a "
            "near one. Make the cosines first.",
        ),
    ),
)
