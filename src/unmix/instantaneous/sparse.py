"""ICA for sources that each need only a few channels (chapter 6)."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from unmix.instantaneous.likelihood import soft_threshold, solve_pairs
from unmix.instantaneous.maximum_likelihood import picard
from unmix.instantaneous.problem import Problem, gaussian_doubts, unsettled_doubts
from unmix.instantaneous.quasi_newton import MIN_CURVATURE, Averages, Picard
from unmix.instantaneous.result import ICAResult, quietly
from unmix.instantaneous.white_data import WhiteData
from unmix.validation import Array, Seed, require_between, require_count

MAX_CHANNELS = 50


def sparse_ica(
    X: ArrayLike,
    *,
    penalty: float | None = None,
    tol: float = 1e-3,
    max_iter: int = 5000,
    rng: Seed = 0,
) -> ICAResult:
    """Maximum likelihood plus an L1 penalty on the unmixing matrix B.

    The loss is -log likelihood + penalty Σ |Bᵢⱼ| / |B̂ᵢⱼ|, where B̂ is `picard`'s answer. So large
    weights hardly shrink, and those that the data do not support become exactly zero (Zou, 2006).
    If most of the true weights are zero, that is worth many samples. The likelihood is replaced by
    its quadratic approximation about B̂.

    Parameters
    ----------
    X : (channels, samples)
        Of full rank, with up to 50 channels. There is one source for each.
    penalty
        A weight goes if it is within about √penalty standard errors of zero. The default is
        log(samples) / 2.
    tol, max_iter
        Stop when no weight moves by `tol` standard errors, or after `max_iter` steps.
    rng
        For `picard`.

    Examples
    --------
    >>> X = np.random.default_rng(0).laplace(size=(4, 2000))
    >>> X[1] += 0.5 * X[0]
    >>> int(np.count_nonzero(sparse_ica(X, penalty=10).unmixing))
    5
    """
    require_between(tol, 1e-12, 1, "tol")
    require_count(max_iter, "max_iter")
    problem = Problem.of_full_rank(X, "sparse_ica", MAX_CHANNELS)
    n, n_samples = problem.X.shape
    penalty = np.log(n_samples) / 2 if penalty is None else penalty
    require_between(penalty, 0, 1000, "penalty")

    # Picard's result has unit variances. A few more steps restore the scales of the likelihood.
    data = WhiteData.of(problem, single=True)
    W = problem.starting_rows(quietly(picard, problem.X, rng=rng).unmixing)
    W, _ = Picard(data, orthogonal=False, extended=True).run(W, 1e-5, 100)
    plain = W @ problem.whitening.matrix
    covariance = _covariance(plain, Averages.of(W, data, with_squares=True)) / n_samples
    errors = np.sqrt(np.diag(covariance))
    correlation = covariance / np.outer(errors, errors)
    sparse, history = _lasso(plain.ravel() / errors, correlation, penalty, tol, max_iter)
    B = (sparse * errors).reshape(n, n)
    if np.linalg.matrix_rank(W := B @ problem.whitening.inverse) < n:
        raise ValueError(f"A penalty of {penalty:g} wipes out a whole source. Lower it.")

    distances = problem.gaussian_distances(W)
    doubts = unsettled_doubts("Sparse ICA", "the weights still move by", history, tol)
    result = problem.result(W, distances, history, doubts + gaussian_doubts(distances))
    return replace(result, unmixing=np.where(B[np.argsort(-distances)] == 0, 0, result.unmixing))


def _covariance(B: Array, at: Averages) -> Array:
    """The inverse of the loss's curvature, over the entries of B."""
    h = at.curvatures(at.signs, extended=True)
    units = np.eye(B.size).reshape(-1, *B.shape)
    return np.array([(solve_pairs(unit @ B.T, h, MIN_CURVATURE) @ B).ravel() for unit in units])


def _lasso(
    plain: Array, correlation: Array, penalty: float, tol: float, max_iter: int
) -> tuple[Array, list[float]]:
    """Alternate a step that suits the likelihood with one that suits the penalty (ADMM)."""
    follow = np.linalg.solve(correlation + np.eye(len(plain)), correlation)
    sparse, owed, history = plain, np.zeros_like(plain), []
    for _ in range(max_iter):
        fitted = plain + follow @ (sparse - owed - plain)
        sparse, before = soft_threshold(fitted + owed, penalty / np.abs(plain)), sparse
        owed += fitted - sparse
        history.append(float(np.abs([fitted - sparse, sparse - before]).max()))
        if history[-1] < tol:
            break
    return sparse, history
