"""Infomax and Picard, for recordings as they come (chapter 6). The maths is in `likelihood`."""

import numpy as np
from numpy.typing import ArrayLike

from unmix.instantaneous.fixed_point import symmetric_decorrelation
from unmix.instantaneous.likelihood import natural_step, source_signs
from unmix.instantaneous.problem import Problem, gaussian_doubts, unit_rows, unsettled_doubts
from unmix.instantaneous.quasi_newton import Picard
from unmix.instantaneous.result import ICAResult
from unmix.instantaneous.search import Search
from unmix.instantaneous.white_data import WhiteData
from unmix.validation import Array, Seed, as_generator, require_between, require_count

ROUGH_UPDATES = 20


def picard(
    X: ArrayLike,
    *,
    n_components: int | None = None,
    orthogonal: bool = False,
    extended: bool = True,
    tol: float = 1e-5,
    max_iter: int = 1000,
    start: ArrayLike | None = None,
    rng: Seed = 0,
) -> ICAResult:
    """Maximum-likelihood ICA by preconditioned L-BFGS (Ablin, Cardoso and Gramfort, 2018).

    It stays fast on real data, where the sources are not quite independent.

    Parameters
    ----------
    X : (channels, samples)
    n_components, start, rng
        As for `fastica`. Without `start`, a few updates of FastICA give one.
    orthogonal
        Keep the sources uncorrelated. With `extended`, the answers are then FastICA's.
    extended
        Choose each source's density, G = y² / 2 ± log cosh y, so that sub-Gaussian sources
        separate too. Otherwise G = log cosh y.
    tol, max_iter
        Stop when no entry of the relative gradient exceeds `tol`, or after `max_iter` updates.
        The result's `history` has the largest entry before each update.

    Examples
    --------
    >>> import unmix
    >>> A = [[1, 1, 1], [0.5, 2, 1], [1.5, 1, 2]]
    >>> unmix.amari_index(picard(unmix.mix(A, unmix.toy_sources())).unmixing, A) < 0.05
    True
    """
    require_between(tol, 1e-12, 1, "tol")
    require_count(max_iter, "max_iter")
    problem = Problem.of(X, n_components)
    data = WhiteData.of(problem, single=tol >= 1e-6)
    if start is None:
        W = as_generator(rng).standard_normal((problem.n_sources,) * 2)
        W = Search("logcosh", 1e-2, None).symmetric(W, data, ROUGH_UPDATES).W
    else:
        W = unit_rows(problem.starting_rows(start))
    W = symmetric_decorrelation(W) if orthogonal else W
    W, history = Picard(data, orthogonal, extended).run(W, tol, max_iter)
    distances = problem.gaussian_distances(W)
    doubts = unsettled_doubts("Picard", "the gradient is still", history, tol)
    doubts += gaussian_doubts(distances) + _density_doubts(problem, W, distances, extended)
    return problem.result(W, distances, history, doubts)


def infomax(
    X: ArrayLike,
    *,
    n_components: int | None = None,
    extended: bool = True,
    tol: float = 1e-4,
    max_iter: int = 2000,
    rng: Seed = 0,
) -> ICAResult:
    """Extended Infomax, by the natural gradient (Lee, Girolami and Sejnowski, 1999).

    Every step uses all the samples. `picard` finds the same answer in far fewer steps.

    Parameters
    ----------
    X, n_components, tol, max_iter, rng
        As for `picard`.
    extended
        Choose each source's density, G = y² / 2 ± log cosh y. Otherwise all are super-Gaussian.

    Examples
    --------
    >>> import unmix
    >>> A = [[1, 1, 1], [0.5, 2, 1], [1.5, 1, 2]]
    >>> unmix.amari_index(infomax(unmix.mix(A, unmix.toy_sources())).unmixing, A) < 0.05
    True
    """
    require_between(tol, 1e-12, 1, "tol")
    require_count(max_iter, "max_iter")
    problem = Problem.of(X, n_components)
    Z = problem.white().astype(np.float32 if tol >= 1e-5 else float)
    W = symmetric_decorrelation(as_generator(rng).standard_normal((len(Z),) * 2))
    signs, rate, previous, history = np.ones(len(Z)), 0.5, np.zeros_like(W), []
    for _ in range(max_iter):
        rows = W.astype(Z.dtype)
        if extended:
            signs = source_signs(rows @ Z)
        gradient = (rows - natural_step(rows, Z, signs.astype(Z.dtype), 1.0)) @ np.linalg.inv(W)
        history.append(float(np.abs(gradient).max()))
        if history[-1] < tol:
            break
        # A gradient that has turned back means that the last step overshot.
        rate *= 0.5 if np.vdot(gradient, previous) < 0 else 1.1
        W, previous = W - min(rate, 0.5 / history[-1]) * gradient @ W, gradient
    distances = problem.gaussian_distances(W)
    doubts = unsettled_doubts("Infomax", "the gradient is still", history, tol)
    doubts += gaussian_doubts(distances) + _density_doubts(problem, W, distances, extended)
    return problem.result(W, distances, history, doubts)


def _density_doubts(problem: Problem, W: Array, distances: Array, extended: bool) -> list[str]:
    if extended:
        return []
    n_wrong = np.sum((source_signs(unit_rows(W) @ problem.white()) < 0) & (distances > 4))
    if n_wrong < 2:
        return []
    return [
        f"{n_wrong} of the results are sub-Gaussian, and a super-Gaussian density leaves such "
        "sources mixed. Use extended=True."
    ]
