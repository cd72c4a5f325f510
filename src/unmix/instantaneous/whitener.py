"""Whitening for recordings as they come: any units, any offset, any rank (chapter 2)."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from unmix.instantaneous.blocks import FEW_ROWS, project, shifted_blocks
from unmix.instantaneous.whitening import covariance, numerical_rank, principal_axes
from unmix.validation import (
    Array,
    as_new_samples,
    as_signals,
    require_between,
    require_choice,
    require_count,
    require_finite,
)

FLOOR = 1e-12  # eigenvalues below this share of the largest are rounding error


@dataclass(frozen=True)
class Whitening:
    """A fitted whitening, Z = matrix @ (X - mean). A batch adds leading axes to every field.

    Attributes
    ----------
    matrix : (components, channels)
    inverse : (channels, components)
        Takes Z back to the centred channels.
    mean, std : (channels,)
        A constant channel has a `std` of 0.
    rank : int
        How many independent directions the channels span.
    """

    matrix: Array
    inverse: Array
    mean: Array
    std: Array
    rank: Array

    @property
    def loadings(self) -> Array:
        """The correlation of each channel with each component, as (channels, components)."""
        return self.inverse / np.where(self.std > 0, self.std, 1)[..., None]

    def transform(self, X: ArrayLike) -> Array:
        """Whiten (channels, samples) with the fitted mean and matrix."""
        return project(self.matrix, as_new_samples(X, self.mean), self.mean)


def fit_whitening(
    X: ArrayLike,
    *,
    method: str = "pca",
    n_components: int | None = None,
    regularization: float = 0.0,
) -> Whitening:
    """Find the matrix that gives the centred channels identity covariance.

    Directions that hold only rounding error are dropped. The rank is judged on the correlation
    matrix, so it does not depend on the channels' units. In a batch, an item whose rank is lower
    than the others' gets rows of zeros.

    Parameters
    ----------
    X : (..., channels, samples), real or complex
    method
        "pca" gives one row for each principal axis, the strongest first. "zca" turns those back
        onto the channels' axes, so it always has one row a channel.
    n_components
        Keep this many of the strongest axes. The default is the rank.
    regularization
        Add this share of the largest eigenvalue to each before dividing, so that weak
        directions are amplified less. Their variance then stays below 1.

    Examples
    --------
    >>> X = np.random.default_rng(0).laplace(size=(3, 500))
    >>> X -= X.mean(axis=0)  # an average reference costs one dimension
    >>> whitening = fit_whitening(X)
    >>> Z = whitening.transform(X)
    >>> int(whitening.rank), np.allclose(np.cov(Z, bias=True), np.eye(2))
    (2, True)
    """
    X = as_signals(X, allow_complex=True, allow_batch=True)
    require_choice(method, ("pca", "zca"), "method")
    require_between(regularization, 0, 1, "regularization")
    base = whiten_standardized(X)
    n_kept = count_components(n_components, int(base.rank.max()))

    # C = inverse @ inverseᴴ, so the left singular vectors of `inverse` are the axes of C.
    # Rotating onto them keeps Z white, however unequal the channels' scales are.
    E, root, turn = np.linalg.svd(base.inverse, full_matrices=False)
    V = turn @ base.matrix
    if base.rank.min() < X.shape[-2]:
        V = V @ E @ E.conj().mT  # ignore whatever lies outside the span of the data
    inverse = base.inverse @ turn.conj().mT

    live = np.arange(root.shape[-1]) < base.rank[..., None]
    d = np.where(live, root**2, 1)
    shrink = np.sqrt(d / (d + regularization * d[..., :1]))
    phase = leading_phase(E)
    V = ((live * phase * shrink)[..., None] * V)[..., :n_kept, :]
    inverse = (inverse / (phase * shrink)[..., None, :])[..., :n_kept]

    if method == "zca":
        E = (E / phase[..., None, :])[..., :n_kept]
        V, inverse = E @ V, inverse @ E.conj().mT
    return replace(base, matrix=V, inverse=inverse)


def whiten_standardized(X: Array) -> Whitening:
    """PCA whitening of the channels scaled to unit variance, which no change of units alters."""
    mean, C = mean_and_covariance(X)
    variance = np.einsum("...ii->...i", C).real

    # Stored samples are rounded in proportion to their size, offset included.
    precision = np.finfo(X.dtype if X.dtype.kind in "fc" else float).eps
    rounding = float(precision) ** 2 * (variance + np.abs(mean) ** 2)
    variance = np.where(variance > 16 * rounding, variance, np.inf)  # else constant: ignore it
    gain = variance**-0.5
    std = np.where(gain > 0, np.sqrt(variance), 0)

    R = gain[..., :, None] * C * gain[..., None, :]
    rank = np.asarray(numerical_rank(R, FLOOR + 4 * np.max(rounding / variance)))
    d, E = principal_axes(R)
    n_kept = int(rank.max())
    if n_kept == 0:
        raise ValueError("Every channel is silent or constant, or too small to square.")
    live = np.arange(n_kept) < rank[..., None]
    root = np.sqrt(np.where(live, d[..., :n_kept], 1))[..., None, :]
    E = E[..., :n_kept] * live[..., None, :]
    V = (gain[..., None] * E / root).conj().mT
    return Whitening(V, std[..., None] * E * root, mean, std, rank)


def keep_strongest(whitening: Whitening, n_kept: int) -> Whitening:
    """Cut the result of `whiten_standardized`, for one recording, down to `n_kept` components.

    Standardising makes the hiss of a dead channel as strong as a signal. So components that lie
    in faint channels, which share nothing with any other, are the first to go.
    """
    if n_kept == len(whitening.matrix):
        return whitening
    L = whitening.loadings
    shared = np.abs(L @ L.T - np.eye(len(L))).max(axis=1) > 0.15
    dead = ~shared & (whitening.std < 0.1 * whitening.std.max())
    is_hiss = np.sum(L[dead] ** 2, axis=0) > 0.5
    kept = np.argsort(is_hiss, kind="stable")[:n_kept]
    return replace(whitening, matrix=whitening.matrix[kept], inverse=whitening.inverse[:, kept])


def count_components(n_components: int | None, rank: int, name: str = "n_components") -> int:
    """How many components to keep: as asked, or else as many as the data hold."""
    if n_components is None:
        return rank
    require_count(n_components, name)
    if n_components > rank:
        raise ValueError(
            f"{name} is {n_components}, but the channels have rank {rank}. There are only as many "
            "components as channels, and constant, duplicated, interpolated or average-referenced "
            f"channels add none. Ask for {rank} or fewer."
        )
    return n_components


def leading_phase(columns: Array) -> Array:
    """The sign, or complex phase, of each column's largest entry."""
    largest = np.abs(columns).argmax(axis=-2, keepdims=True)
    return np.sign(np.take_along_axis(columns, largest, axis=-2)[..., 0, :])


def mean_and_covariance(X: Array) -> tuple[Array, Array]:
    """Both in one pass over X, in double precision."""
    # Measuring from the first sample keeps a huge offset out of the sums.
    origin = X[..., 0].astype(np.result_type(X, np.float64))
    total, products = np.zeros_like(origin), np.zeros(1)
    with np.errstate(invalid="ignore", over="ignore"):
        for _, block in shifted_blocks(X, origin, origin.dtype):
            total += block.sum(axis=-1)
            if X.shape[-2] <= FEW_ROWS:
                products = products + np.vecdot(block[..., None, :, :], block[..., None, :])
            else:
                products = products + block.shape[-1] * covariance(block)
    if not np.isfinite(products).all():
        require_finite(X)
        raise ValueError("X holds values too large to square. Divide it by its largest value.")
    shift = total / X.shape[-1]
    return origin + shift, products / X.shape[-1] - covariance(shift[..., None])
