"""The short-time Fourier transform for signals as they come (chapter 8)."""

import numpy as np
from numpy.typing import ArrayLike

from unmix.convolutive.framing import analyze, periodic_hann, synthesize
from unmix.validation import Array, as_numbers, as_signals, require_count, require_finite

BLOCK_VALUES = 2**17  # of frames at once, so that they stay in the cache


def stft(x: ArrayLike, size: int, hop: int | None = None) -> Array:
    """The STFT with a periodic Hann window. Single precision stays single.

    Parameters
    ----------
    x : (channels, samples) or (samples,)
    size
        The window's length in samples. Bin k is at k / size of the sample rate.
    hop
        Samples from one frame to the next: less than `size`, and by default a quarter of it.

    Returns
    -------
    (size // 2 + 1 bins, channels, frames), or (bins, frames)

    Examples
    --------
    >>> x = np.random.default_rng(0).normal(size=(2, 1001))
    >>> X = stft(x, 256)
    >>> X.shape, np.allclose(istft(X, 256, length=1001), x)
    ((129, 2, 19), True)
    """
    signals = as_signals(x, "x")
    require_finite(signals, "x")
    window, hop = _framing(size, hop, signals.dtype == np.float32)
    X = analyze_in_blocks(signals.astype(window.dtype, copy=False), window, hop)
    return X[:, 0] if np.ndim(x) == 1 else X


def istft(X: ArrayLike, size: int, hop: int | None = None, *, length: int) -> Array:
    """Undo `stft`, exactly and with no delay. `length` is the signal's, in samples.

    Examples
    --------
    >>> istft(stft([1.0, 2, 3, 4, 5], 4), 4, length=5).round(9)
    array([1., 2., 3., 4., 5.])
    """
    spectra = as_numbers(X, "X", allow_complex=True)
    require_finite(spectra)
    window, hop = _framing(size, hop, spectra.dtype == np.complex64)
    require_count(length, "length")
    expected = (size // 2 + 1, count_frames(length, size, hop))
    if spectra.ndim < 2 or (len(spectra), spectra.shape[-1]) != expected:
        raise ValueError(
            f"X is {spectra.shape}, but this size, hop and length give {expected[0]} bins and "
            f"{expected[1]} frames. Pass the same values as to stft."
        )
    return synthesize_in_blocks(spectra, window, hop, length)


def analyze_in_blocks(x: Array, window: Array, hop: int) -> Array:
    """`analyze` for (channels, samples). Each block drops the frames that its padding spoils."""
    margin, step = _blocking(len(x), len(window), hop)
    n_frames = count_frames(x.shape[1], len(window), hop)
    X = np.empty((len(window) // 2 + 1, len(x), n_frames), np.result_type(x, np.complex64))
    for start in range(0, n_frames, step):
        first = max(start - margin, 0)
        block = analyze(x[:, first * hop : (start + step) * hop], window, hop)
        X[..., start : start + step] = block[..., start - first :][..., :step]
    return X


def synthesize_in_blocks(X: Array, window: Array, hop: int, length: int) -> Array:
    """`synthesize`, for one stretch of samples at a time, from all the frames that cover it."""
    margin, step = _blocking(X[0, ..., 0].size, len(window), hop)
    x = np.empty((*X.shape[1:-1], length), np.result_type(X.real, window))
    for start in range(0, -(-length // hop), step):
        stretch = x[..., start * hop : (start + step) * hop]
        frames = X[..., start : start + step + margin]
        stretch[:] = synthesize(frames, window, hop, stretch.shape[-1])
    return x


def count_frames(length: int, size: int, hop: int) -> int:
    """How many frames hold any of a signal."""
    return -(-(length + size - hop) // hop)


def _blocking(n_channels: int, size: int, hop: int) -> tuple[int, int]:
    """How many frames neighbouring blocks must share, and how many more each takes."""
    margin = count_frames(0, size, hop)
    return margin, max(BLOCK_VALUES // (n_channels * size), 16 * margin)


def _framing(size: int, hop: int | None, is_single: bool) -> tuple[Array, int]:
    require_count(size, "size")
    hop = max(size // 4, 1) if hop is None else hop
    require_count(hop, "hop")
    if hop >= size:
        raise ValueError(
            f"hop is {hop}, and must be less than size, {size}. The window is zero at its start, "
            "so frames that do not overlap lose samples."
        )
    return periodic_hann(size).astype(np.float32 if is_single else np.float64), hop
