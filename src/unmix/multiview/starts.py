"""Starting points from the scan: first against one view's ICA, later against the shared sources."""

from collections.abc import Iterator
from itertools import cycle

import numpy as np

from unmix.instantaneous.fixed_point import find_rotation, symmetric_decorrelation
from unmix.multiview.clocks import Limits, average, correlation_where, others
from unmix.multiview.levels import Level
from unmix.multiview.scan import Grid
from unmix.multiview.unknowns import pack
from unmix.validation import Array

N_REFERENCES = 3
SLOPE_BLURS = (0.5, 2, 1) * 4  # in strides, one for each guess


def first_guess(
    level: Level, grid: Grid, n_sources: int, rng: np.random.Generator
) -> tuple[Array, int]:
    """Unmix one view by ICA, and find its sources in the others. Returns unknowns, and that view.

    A few of the smoothest views are tried, and the one that the others explain best is kept. So
    the order of the views does not matter.
    """
    start = _random_rotation(len(level.Z), rng)
    views = np.argsort(np.linalg.slogdet(level.whitening)[1])[:N_REFERENCES]
    guesses = {int(view): _from_view(level, grid, view, start, n_sources) for view in views}
    best = max(guesses, key=lambda view: guesses[view][1])
    return guesses[best][0], best


def slope_guesses(
    level: Level, limits: Limits, tied: bool, n_sources: int, rng: np.random.Generator
) -> Iterator[tuple[Array, int]]:
    """Guesses for a short record: like `first_guess`, but on the slopes, from each view in turn.

    A few slow waves are correlated by chance, which misleads the ICA, and any one of them can be
    warped to look like another, which misleads the scan. Slopes stress the quick details.
    """
    n_components, n_views = level.Z.shape[:2]
    views = cycle(rng.permutation(n_views).tolist())
    for blur in SLOPE_BLURS:
        slopes, view = level.slopes(blur), next(views)
        grid, start = Grid.of(slopes, limits, tied), _random_rotation(n_components, rng)
        yield level.adopt(_from_view(slopes, grid, view, start, n_sources)[0], slopes), view


def _random_rotation(size: int, rng: np.random.Generator) -> Array:
    return symmetric_decorrelation(rng.normal(size=(size, size)))


def _from_view(
    level: Level, grid: Grid, view: int, start: Array, n_sources: int
) -> tuple[Array, float]:
    """The unknowns for those of a view's sources that the others explain best, and how well."""
    rows = level.rows[view]
    W, _ = find_rotation(rows, start, 1e-3, 30)
    unknowns, shares = grid.search(W @ rows)
    unknowns[view] = pack(W[None])[0]
    best = np.argsort(-shares.sum(axis=0))[:n_sources]
    return unknowns[:, best], shares[:, best].sum()


def second_guess(level: Level, grid: Grid, unknowns: Array) -> Array | None:
    """Scan against the shared sources. Returns None unless that finds something clearly better."""
    Y, seen = level.aligned(unknowns)
    rest, rest_seen = others(Y, seen), seen.sum(axis=0) > seen
    proposal, _ = grid.search(average(Y, seen))

    def unexplained(Y: Array, seen: Array) -> Array:
        left = 1 - np.maximum(correlation_where(Y, rest, seen & rest_seen), 0) ** 2
        return left.mean(axis=1, keepdims=True) * np.ones_like(left) if grid.tied else left

    better = unexplained(*level.aligned(proposal)) < 0.9 * unexplained(Y, seen)
    return np.where(better[..., None], proposal, unknowns) if better.any() else None
