"""BSS Eval (Vincent, Gribonval and Févotte, 2006), without filtering any signal (chapter 11).

An estimate is projected onto delayed copies of the references. The energy of each projection is a
quadratic form in their correlations, so only those are ever computed.
"""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike

from unmix.metrics.scores import best_pairing
from unmix.validation import Array, as_comparable, require_count

ROUNDING = 1e-13  # a share of the energy below this is zero
MAX_UNKNOWNS = 8192
BLOCKS_AT_ONCE = 64


@dataclass(frozen=True)
class BSSEval:
    """Ratios in dB, one for each reference. permutation[j] is reference j's estimate.

    Attributes
    ----------
    sdr, sir, sar
        The target against all error, against the other sources, and all sources against the rest.
    """

    sdr: Array
    sir: Array
    sar: Array
    permutation: Array


def bss_eval(
    estimates: ArrayLike, references: ArrayLike, *, taps: int = 512, pair: bool = True
) -> BSSEval:
    """Score estimates, forgiving any filter of up to `taps` samples. Estimates come first.

    The pairing is the one with the highest mean SIR. An error that is absent scores inf, as SIR
    does with one source. An estimate that is silent, or holds none of its reference, scores -inf.
    A silent reference is an error.

    Parameters
    ----------
    estimates : (estimates, samples)
        At least as many as the references.
    references : (references, samples)
    pair
        If False, the estimates are already in the references' order.

    Examples
    --------
    >>> S = np.random.default_rng(0).normal(size=(2, 100_000))
    >>> result = bss_eval(S[::-1] + 0.1 * S, S)
    >>> result.permutation, result.sir.round()
    (array([1, 0]), array([20., 20.]))
    """
    Y, S = map(_in_range, as_comparable(estimates, references))
    require_count(taps, "taps")
    n = len(S)
    if n * taps > MAX_UNKNOWNS:
        raise ValueError(f"References times taps may be at most {MAX_UNKNOWNS}. Lower taps.")
    if S.shape[1] <= n * taps:
        raise ValueError(
            f"The signals are too short: with {S.shape[1]} samples, {n} filters of {taps} taps can "
            "explain anything. Use longer signals, or lower taps."
        )
    energy = np.vecdot(Y, Y)
    table = _correlations(S, [S, Y], taps)  # [i, k, lag]: reference i, delayed, against signal k
    among, against = table[:, :n], table[:, n:].swapaxes(1, 2)

    two_sided = np.concatenate([among.swapaxes(0, 1)[..., :0:-1], among], axis=-1)
    gram = sliding_window_view(two_sided, taps, axis=-1)[..., ::-1]  # [i, k, lag of i, lag of k]
    target = np.array([_explained(gram[j, j], against[j]) for j in range(n)])
    sources = _explained(gram.swapaxes(1, 2), against.reshape(n * taps, -1)) if n > 1 else target[0]

    def ratio(wanted: Array, unwanted: Array) -> Array:
        with np.errstate(divide="ignore", invalid="ignore"):
            decibels = 10 * np.log10(wanted / np.where(unwanted > ROUNDING * energy, unwanted, 0))
        return np.where(wanted > ROUNDING * energy, decibels, -np.inf)

    sir = ratio(target, sources - target)
    permutation = best_pairing(sir if pair else np.eye(n, len(Y)))
    pairs = np.arange(n), permutation
    sar = ratio(sources, energy - sources)[permutation]
    return BSSEval(ratio(target, energy - target)[pairs], sir[pairs], sar, permutation)


def _in_range(X: Array) -> Array:
    """No ratio depends on a row's level, but its sums of squares could overflow or vanish."""
    peaks = np.maximum(X.max(axis=1), -X.min(axis=1))
    peaks[peaks == 0] = 1
    return X if 1e-100 < peaks.min() <= peaks.max() < 1e100 else X / peaks[:, None]


def _correlations(S: Array, others: list[Array], n_lags: int) -> Array:
    """Σₜ S[i, t] other[k, t + lag] for the first lags, from spectra summed over short blocks."""
    size = 8 * 2 ** int(np.ceil(np.log2(n_lags)))
    hop, total = size - n_lags, np.zeros(1)
    for start in range(0, S.shape[1], BLOCKS_AT_ONCE * hop):
        part = np.concatenate([x[:, start : start + BLOCKS_AT_ONCE * hop + n_lags] for x in others])
        n_blocks = min(-(-part.shape[1] // hop), BLOCKS_AT_ONCE)
        part = np.pad(part, [(0, 0), (0, n_blocks * hop + n_lags - part.shape[1])])
        blocks = sliding_window_view(part, size, axis=1)[:, ::hop]
        early, late = np.fft.rfft(blocks[: len(S), :, :hop], size), np.fft.rfft(blocks)
        total = total + np.vecdot(early.mT[:, None], late.mT)
    return np.fft.irfft(total, size)[..., :n_lags]


def _explained(gram: Array, correlations: Array) -> Array:
    """cᵀ G⁻¹ c for each column c: the energy of a least-squares fit."""
    from scipy.linalg import LinAlgError, cho_factor, eigh, solve_triangular  # slow to import

    size = len(correlations)
    try:
        matrix = np.array(gram, order="C").reshape(size, size).T  # LAPACK works in this copy
        root, _ = cho_factor(matrix, lower=True, overwrite_a=True, check_finite=False)
        return np.sum(
            solve_triangular(root, correlations, lower=True, check_finite=False) ** 2, axis=0
        )
    except LinAlgError:  # the delayed copies are dependent, as for a pure tone
        d, E = eigh(gram.reshape(size, size))
        kept = d > 1e-14 * d[-1]
        return np.sum((E[:, kept].T @ correlations) ** 2 / d[kept, None], axis=0)
