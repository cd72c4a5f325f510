"""SI-SDR for signals as they come: its improvement, its best pairing and its course in time."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from unmix.metrics import sdr
from unmix.validation import Array, as_comparable, require_between, require_count

PERFECT_DB = 280  # an error further down than this is only rounding


def si_sdr(estimate: ArrayLike, reference: ArrayLike) -> float | Array:
    """The scale-invariant signal-to-distortion ratio in dB (Le Roux and others, 2019).

    Means are removed first.

    Parameters
    ----------
    estimate, reference : (samples,) or (sources, samples)
        Row i is scored against row i.

    Returns
    -------
    float, or (sources,)
        inf for a perfect estimate and -inf for a silent one. A silent reference is an error.

    Examples
    --------
    >>> s, noise = np.array([[1.0, -1, 1, -1], [1, 1, -1, -1]])
    >>> round(si_sdr(3 * (s + 0.1 * noise), s), 6)
    20.0
    """
    Y, S = as_comparable(estimate, reference)
    if len(Y) != len(S):
        raise ValueError(f"There are {len(Y)} estimates for {len(S)} references. Pass one each.")
    scores = _scores(Y, S)
    return float(scores[0]) if np.ndim(estimate) == 1 else scores


@dataclass(frozen=True)
class Score:
    """Scores in dB under the best pairing, one for each reference.

    Attributes
    ----------
    si_sdr : (references,)
    permutation
        permutation[j] is reference j's estimate.
    improvement
        `si_sdr` less the mixture's own, or None if no mixture was given.
    """

    si_sdr: Array
    permutation: Array
    improvement: Array | None


def score(
    estimates: ArrayLike, references: ArrayLike, *, mixture: ArrayLike | None = None
) -> Score:
    """Pair estimates with references so that the mean SI-SDR is highest.

    Parameters
    ----------
    estimates : (estimates, samples)
        At least as many as the references. The spare ones are left out.
    references : (references, samples)
    mixture : (samples,) or (microphones, samples)
        The recording. Its first channel is the baseline for the improvement.

    Examples
    --------
    >>> S = np.array([[1.0, -1, 1, -1], [1, 1, -1, -1]])
    >>> result = score(S[::-1] + 0.1 * S, S, mixture=S.sum(axis=0))
    >>> result.permutation, result.improvement.round(6)
    (array([1, 0]), array([20., 20.]))
    """
    Y, S = as_comparable(estimates, references)
    table = _scores(Y, S[:, None])
    permutation = best_pairing(table)
    scores, improvement = table[np.arange(len(S)), permutation], None
    if mixture is not None:
        microphone = as_comparable(mixture, S)[0][0]
        baseline = _scores(microphone, S)
        improvement = np.subtract(scores, baseline, out=np.zeros(len(S)), where=scores != baseline)
    return Score(scores, permutation, improvement)


def segmental_si_sdr(
    estimate: ArrayLike, reference: ArrayLike, length: int, *, floor: float = 1e-4
) -> Array:
    """The SI-SDR of each whole segment of `length` samples, for two 1-D signals.

    A segment in which the reference's variance is at most `floor` of its overall variance is
    silent, and scores NaN: summarise with `np.nanmedian`. If only the estimate is, it scores -inf.

    Examples
    --------
    >>> segmental_si_sdr([1, -1, 0, 1, 2, 3], [2, -2, 0, 0, 0, 0], 3)
    array([inf, nan])
    """
    Y, S = as_comparable(estimate, reference)
    require_count(length, "length")
    require_between(length, 3, S.shape[1], "length")
    require_between(floor, 1e-20, 1, "floor")
    if len(Y) != 1 or len(S) != 1:
        raise ValueError("Segmental scores take one estimate and one reference, each (samples,).")
    with np.errstate(divide="ignore", invalid="ignore"):
        scores = sdr.segment_scores(Y[0], S[0], length, floor)
    segments = [x[0, : len(scores) * length].reshape(-1, length) for x in (Y, S)]
    scores[
        (np.ptp(segments[0], axis=1) == 0) & (segments[1].var(axis=1) > floor * S.var())
    ] = -np.inf
    return np.where(scores > PERFECT_DB, np.inf, scores)


def best_pairing(table: Array) -> Array:
    """For each row of a table of scores, its own column, so that the total is highest."""
    from scipy.optimize import linear_sum_assignment  # slow to import

    if table.shape[1] < len(table):
        raise ValueError(
            f"{len(table)} references need as many estimates, but there are {table.shape[1]}."
        )
    return linear_sum_assignment(np.clip(table, -1e4, 1e4), maximize=True)[1]


def _scores(Y: Array, S: Array) -> Array:
    """Score rows that broadcast together, from their correlation: ρ² / (1 - ρ²) needs no copies."""
    with np.errstate(all="ignore"):
        sum_y, sum_s = (np.einsum("...t->...", X) / np.sqrt(X.shape[-1]) for X in (Y, S))
        yy, ss = np.vecdot(Y, Y) - sum_y**2, np.vecdot(S, S) - sum_s**2
        rho = (np.vecdot(Y, S) - sum_y * sum_s) / np.sqrt(yy) / np.sqrt(ss)
        scores = 10 * np.log10(rho**2 / (1 - rho**2))
        # Those differences lose digits to a large offset, and at either end of the scale.
        is_sound = (sum_y**2 < yy) & (sum_s**2 < ss) & (np.abs(scores) < 50)
    if not is_sound.all():
        Y, S = np.broadcast_arrays(Y, S)
        for pair in zip(*np.nonzero(~is_sound), strict=True):
            scores[pair] = _careful_score(Y[pair], S[pair])
    return scores


def _careful_score(y: Array, s: Array) -> float:
    if np.ptp(y) == 0:
        return -np.inf
    with np.errstate(divide="ignore"):
        value = float(sdr.si_sdr(y, s))
    return np.inf if value > PERFECT_DB else value
