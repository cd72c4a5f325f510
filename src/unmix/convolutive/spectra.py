"""The steps of a separation, one at a time, for spectra as they come (chapters 9 and 10)."""

import numpy as np
from numpy.typing import ArrayLike

from unmix.convolutive.aligners import as_activity, merged_orders, neighbor_orders, optimal_orders
from unmix.convolutive.ambiguities import apply_order, arrival_delays, power_ratios
from unmix.convolutive.complex_fixed_point import NONLINEARITIES
from unmix.convolutive.harmonic import harmonic_orders
from unmix.convolutive.methods import fit_fastica
from unmix.convolutive.white_bins import WhiteBins
from unmix.instantaneous.whitener import FLOOR
from unmix.instantaneous.whitening import numerical_rank
from unmix.validation import (
    Array,
    Seed,
    as_generator,
    as_spectra,
    require_choice,
    require_count,
    require_two_signals,
)

ALIGNMENTS = ("harmonic", "clustering", "neighbor", "greedy", "direction", "oracle", "none")


def complex_fastica(
    X: ArrayLike,
    *,
    algorithm: str = "symmetric",
    nonlinearity: str = "log",
    n_iter: int = 20,
    rng: Seed = 0,
) -> Array:
    """Run complex FastICA in every bin. Each bin's outputs come in their own order and scale.

    Parameters
    ----------
    X : (bins, microphones, frames)
    algorithm : "symmetric" or "deflation"
    nonlinearity : "log", "sqrt" or "kurtosis"
    n_iter
        Updates in each bin. Under deflation, for each row.

    Returns
    -------
    W : (bins, sources, microphones)
        The whitening is included, so the outputs are W @ X, each of mean power 1.

    Examples
    --------
    >>> import unmix
    >>> S = np.random.default_rng(0).laplace(size=(2, 8000))
    >>> X = unmix.stft(unmix.mix([[1, 0.5], [0.3, 1]], S), 64)
    >>> complex_fastica(X).shape
    (33, 2, 2)
    """
    X = as_spectra(X).astype(complex, copy=False)
    require_choice(algorithm, ("symmetric", "deflation"), "algorithm")
    require_choice(nonlinearity, NONLINEARITIES, "nonlinearity")
    require_count(n_iter, "n_iter")
    levels = _microphone_levels(X)
    is_tame = max(levels.max() / 10, 1e-9) < levels.min() < 1e9  # or single precision would fail
    bins = WhiteBins(X if is_tame else X / levels[:, None])
    W = fit_fastica(bins, algorithm, NONLINEARITIES[nonlinearity], n_iter, as_generator(rng))
    return W @ (bins.V if is_tame else bins.V / levels)


def find_order(
    X: ArrayLike,
    W: ArrayLike,
    rate: int,
    *,
    method: str = "harmonic",
    references: ArrayLike | None = None,
) -> Array:
    """Find which output of each bin belongs to which source.

    Parameters
    ----------
    X : (bins, microphones, frames)
    W : (bins, sources, microphones)
    rate
        The recording's samples per second.
    method
        "neighbor" matches each bin's envelopes to the bin below, and "greedy" does so the
        strongest pair first. "clustering" matches power ratios to their centroids. "direction"
        sorts by the delay from microphone 0 to 1, which needs them close together. "harmonic"
        combines several cues. "oracle" uses the truth, and "none" leaves the order alone.
    references : (bins, sources, frames)
        For the oracle: the spectra of the true images at microphone 0.

    Returns
    -------
    order : (bins, sources)
        order[f, n] is the output of bin f that holds source n.

    Examples
    --------
    >>> import unmix
    >>> S = np.random.default_rng(0).laplace(size=(2, 8000))
    >>> X = unmix.stft(unmix.mix([[1, 0.5], [0.3, 1]], S), 64)
    >>> find_order(X, complex_fastica(X), 8000).shape
    (33, 2)
    """
    X, W = as_spectra(X), as_spectra(W, "W", is_signal=False)
    require_choice(method, ALIGNMENTS, "method")
    require_count(rate, "rate")
    if (len(W), W.shape[2]) != X.shape[:2]:
        raise ValueError(f"W must be ({len(X)}, sources, {X.shape[1]}) to fit X, not {W.shape}.")
    Y, A = W @ X, np.linalg.pinv(W)
    if method != "oracle":
        return blind_orders(Y, A, rate / 2 / (len(X) - 1), method)
    if references is None or np.shape(references) != Y.shape:
        raise ValueError(f"The oracle needs references of shape {Y.shape}: the true spectra.")
    images = A[:, 0, :, None] * Y
    return optimal_orders((as_spectra(references, "references") @ images.conj().mT).real)


def _microphone_levels(X: Array) -> Array:
    """Each microphone's level over all bins, after checking that each adds something."""
    C = np.vecdot(X[:, None], X[:, :, None]).mean(axis=0) / X.shape[2]
    levels = np.sqrt(np.diag(C).real)
    unit = np.where(levels > 0, levels, 1)
    rank = int(numerical_rank(C / np.outer(unit, unit), FLOOR))
    require_two_signals(rank)
    if rank < len(C):
        raise ValueError(
            f"The {len(C)} microphones have rank {rank}. Leave out those that are silent, or "
            "copies or sums of others."
        )
    return levels


def blind_orders(Y: Array, A: Array, bin_hz: float, method: str) -> Array:
    """`find_order` from the outputs and the mixing matrices, without the checks."""
    if method == "harmonic":
        power = np.abs(Y).astype(np.float32) ** 2
        return harmonic_orders(power / (power.mean(axis=-1, keepdims=True) + 1e-30), A, bin_hz)
    if method == "clustering":
        activity = as_activity(power_ratios(Y, A))
        order = merged_orders(activity)
        for _ in range(2):  # as `cluster_orders`, for any number of sources
            order = optimal_orders(apply_order(activity, order).mean(axis=0) @ activity.mT)
        return order
    if method == "direction":
        return np.argsort(arrival_delays(A, bin_hz * np.maximum(np.arange(len(A)), 1)), axis=1)
    if method == "none":
        return np.tile(np.arange(Y.shape[1]), (len(Y), 1))
    return neighbor_orders(as_activity(np.abs(Y)), greedy=method == "greedy")
