"""How many sources stand above the noise (chapter 5)."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from unmix.instantaneous.repairs import gaussian_loss, model_variances
from unmix.instantaneous.whitener import Whitening, fit_whitening, mean_and_covariance
from unmix.instantaneous.whitening import principal_axes
from unmix.validation import Array, as_signals, require_samples

N_FOLDS = 5


@dataclass(frozen=True)
class SourceCount:
    """The number of sources that each criterion prefers.

    Attributes
    ----------
    aic, bic, cross_validation
    rank
        No count exceeds this.
    losses
        For each criterion, its value for each sample with 0, 1, ..., rank - 1 sources.
    """

    aic: int
    bic: int
    cross_validation: int
    rank: int
    losses: dict[str, Array] = field(repr=False)


def count_sources(X: ArrayLike) -> SourceCount:
    """Count the principal components that white noise does not explain (Wax and Kailath, 1985).

    The model is k sources plus noise of one level in every channel, so the channels need the same
    units, and must outnumber the sources. A count of rank - 1 means "at least that many". Data
    with no noise at all are counted by their rank. Uneven or slow noise raises the counts.
    Constant, copied and interpolated channels are left out, as they have no noise of their own.

    Parameters
    ----------
    X : (channels, samples)

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> X = rng.normal(size=(8, 3)) @ rng.laplace(size=(3, 2000)) + rng.normal(0, 0.1, (8, 2000))
    >>> count_sources(X).bic
    3
    """
    X = as_signals(X, min_channels=2)
    whitening = fit_whitening(X)
    if 1 < whitening.rank < len(X) and not (is_new := _are_new(whitening)).all():
        whitening = fit_whitening(X := X[is_new])
    span = whitening.inverse / np.linalg.norm(whitening.inverse, axis=0)
    axes = _without_interpolated(span)
    rank, n_samples = axes.shape[1], X.shape[1]
    require_samples(n_samples, max(rank // 5, 2))

    # Folds are stretches of time, since neighbouring samples are alike.
    folds = np.array_split(X, N_FOLDS, axis=1)
    means, covariances = map(np.array, zip(*map(mean_and_covariance, folds), strict=True))
    weights = np.array([fold.shape[1] for fold in folds]) / n_samples

    def scatter(of: Array, about: Array) -> Array:
        """The covariance of some folds about the mean of some folds. Each is given as weights."""
        shifts = means - about @ means / about.sum()
        products = covariances + shifts[:, :, None] * shifts[:, None]
        return axes.T @ np.tensordot(of / of.sum(), products, 1) @ axes

    k = np.arange(rank)
    n_parameters = k * rank - k * (k - 1) / 2 + 1
    fitted = _losses(scatter(weights, weights), scatter(weights, weights))
    splits = zip(weights - np.diag(weights), np.diag(weights), strict=True)
    held_out = [_losses(scatter(rest, rest), scatter(fold, rest)) for rest, fold in splits]
    losses = {
        "aic": fitted + n_parameters / n_samples,
        "bic": fitted + n_parameters * np.log(n_samples) / 2 / n_samples,
        "cross_validation": weights @ np.array(held_out),
    }
    counts = [int(np.argmin(loss)) for loss in losses.values()]
    is_average_referenced = rank > 1 and np.abs(span.sum(axis=0)).max() < 1e-6
    if rank < len(X) - is_average_referenced:  # noise would have filled the missing directions
        counts = [rank if count == rank - 1 else count for count in counts]
    return SourceCount(counts[0], counts[1], counts[2], rank, losses)


def _are_new(whitening: Whitening) -> Array:
    """Which channels are neither constant nor a multiple of an earlier one."""
    correlations = np.tril(whitening.loadings @ whitening.loadings.T, -1)
    return (whitening.std > 0) & (np.abs(correlations).max(axis=1) < 1 - 1e-11)


def _without_interpolated(axes: Array) -> Array:
    """As many orthonormal axes again, that ignore each channel which is a mean of others.

    Such a channel makes up at least half of a direction in which the data do not vary. An average
    reference spreads its direction over all the channels, and leaves the noise level as it is.
    """
    n_channels, rank = axes.shape
    if not rank < n_channels < 2 * rank:  # with more missing than that, there is no noise
        return axes
    empty, kept = np.eye(n_channels) - axes @ axes.T, np.ones(n_channels)
    while np.diag(empty).max() > 0.5:
        k = np.diag(empty).argmax()
        empty, kept[k] = empty - np.outer(empty[k], empty[k]) / empty[k, k], 0
    return principal_axes(np.diag(kept) - empty)[1][:, :rank]


def _losses(fitted: Array, observed: Array) -> Array:
    """For each number of sources, how badly a model of one covariance suits another."""
    d, E = principal_axes(fitted)
    d, variances = np.maximum(d, 1e-15 * d[0]), np.vecdot(E.T @ observed, E.T)
    return np.array([gaussian_loss(variances, model_variances(d, k)) for k in range(len(d))])
