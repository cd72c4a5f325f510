"""Wavelet denoising that keeps the mixing matrix (chapter 5)."""

import numpy as np
from numpy.typing import ArrayLike

from unmix.instantaneous.repairs import shrink_together
from unmix.validation import Array, as_floats, as_signals, require_between, require_count

MAD_OF_GAUSSIAN = 0.6745  # the median of |ν|


def wavelet_denoise(X: ArrayLike, *, strength: float = 1.0, levels: int = 6) -> Array:
    """Remove white noise by shrinking Haar wavelet coefficients (Donoho and Johnstone, 1994).

    All channels are shrunk by one factor at each time and scale. Shrinking each on its own would
    bend the columns of the mixing matrix. The transform is taken at every shift, so that it
    leaves no steps. It suits sources that are smooth or spiky, and not ones that look like noise.
    It takes the finest details for noise, so it harms a recording that is nearly clean. A channel
    with no noise at all, such as a trigger, is left as it is.

    Parameters
    ----------
    X : (channels, samples)
    strength
        The threshold, in units of what noise alone seldom exceeds. 0 changes nothing.
    levels
        Changes slower than about 2 ** `levels` samples are left alone.

    Examples
    --------
    >>> clean = np.repeat([[0.0, 2, -1, 1]], 500, axis=1)
    >>> noisy = clean + np.random.default_rng(0).normal(0, 0.3, clean.shape)
    >>> bool(np.std(wavelet_denoise(noisy) - clean) < 0.1)
    True
    """
    X = as_floats(as_signals(X))
    require_between(strength, 0, 100, "strength")
    require_count(levels, "levels")
    levels = min(levels, X.shape[1].bit_length() - 1)
    margin = 2**levels
    noise = _noise_levels(X)
    noisy = noise > 0
    threshold = strength * (np.sqrt(noisy.sum()) + 1)

    def denoise(smooth: Array, level: int) -> Array:
        if level == levels:
            return smooth
        later = np.roll(smooth, -(2**level), axis=1)
        mean = denoise((smooth + later) / 2, level + 1)
        detail = shrink_together((smooth - later) / 2, threshold / 2 ** ((level + 1) / 2))
        return (mean + detail + np.roll(mean - detail, 2**level, axis=1)) / 2

    padded = np.pad(X[noisy] / noise[noisy, None], [(0, 0), (margin, margin)], "symmetric")
    cleaned = X.copy()
    cleaned[noisy] = noise[noisy, None] * denoise(padded, 0)[:, margin:-margin]
    return cleaned


def _noise_levels(X: Array) -> Array:
    """Each channel's, from the finest details. Where all channels are flat, none is measured."""
    steps = np.abs(np.diff(X))
    moves = np.pad(steps.any(axis=0), 1, constant_values=True)
    if not moves.all():
        steps = steps[:, moves[:-2] & moves[2:]]
    if steps.size == 0:
        return np.zeros(len(X))
    return np.median(steps, axis=1) / MAD_OF_GAUSSIAN / np.sqrt(2)
