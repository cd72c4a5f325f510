"""Weighted prediction error, WPE (Nakatani and others, 2010), for chapter 12."""

import numpy as np
from numpy.typing import ArrayLike

from unmix.validation import Array, as_spectra, require_count

BLOCK_VALUES = 2**17  # of past frames at once, so that they stay in the cache


def past_frames(X: Array, delay: int, n_taps: int) -> Array:
    """X delayed by delay, ..., delay + n_taps - 1 frames, stacked as extra channels."""
    n_bins, n_channels, n_frames = X.shape
    past = np.zeros((n_bins, n_taps, n_channels, n_frames), X.dtype)
    for tap in range(n_taps):
        lag = delay + tap
        past[:, tap, :, lag:] = X[..., : max(n_frames - lag, 0)]
    return past.reshape(n_bins, -1, n_frames)


def unpredicted(X: Array, past: Array, weights: Array) -> Array:
    """What is left of X after the best weighted least-squares prediction from `past`."""
    weighted = past.conj()
    weighted *= weights
    R = weighted @ past.mT
    R += (1e-14 * np.trace(R, axis1=1, axis2=2).real + 1e-300)[:, None, None] * np.eye(R.shape[-1])
    return X - np.linalg.solve(R, weighted @ X.mT).mT @ past


def wpe(X: ArrayLike, *, delay: int = 2, n_taps: int = 10, n_iter: int = 3) -> Array:
    """Remove late echoes: in each bin, whatever earlier frames can predict.

    Parameters
    ----------
    X : (bins, microphones, frames)
        Windows of 30 to 60 ms suit it.
    delay
        The most recent frames are left out of the prediction, so that the voice itself stays.
    n_taps
        How many frames before those are used. X needs twice as many for each microphone.

    Returns
    -------
    (bins, microphones, frames)

    Examples
    --------
    >>> dry = np.random.default_rng(0).normal(size=(3, 4, 4000))
    >>> wet = dry + 0.4 * np.roll(dry, 3, axis=-1)
    >>> bool(np.std(wpe(wet) - dry) < np.std(wet - dry))
    True
    """
    X = as_spectra(X, min_channels=1)
    for name, value in [("delay", delay), ("n_taps", n_taps), ("n_iter", n_iter)]:
        require_count(value, name)
    if X.shape[2] < (needed := delay + 2 * n_taps * X.shape[1]):
        raise ValueError(
            f"X has {X.shape[2]} frames, and with fewer than {needed} the prediction would remove "
            "the voice too. Use a longer recording or a shorter hop, or lower n_taps."
        )
    dry = np.empty(X.shape, np.result_type(X, np.complex64))
    step = max(BLOCK_VALUES // (n_taps * X[0].size), 1)
    for start in range(0, len(X), step):
        wet = estimate = X[start : start + step].astype(complex)
        past = past_frames(wet, delay, n_taps)
        for _ in range(n_iter):
            power = np.mean(np.abs(estimate) ** 2, axis=1, keepdims=True)
            floor = 1e-10 * power.max(axis=-1, keepdims=True) + 1e-300
            estimate = unpredicted(wet, past, 1 / np.maximum(power, floor))
        dry[start : start + step] = estimate
    return dry
