"""What a room does to sound (chapter 8)."""

import numpy as np
from numpy.typing import ArrayLike

from unmix.validation import Array, as_floats, as_numbers, as_signals, require_count

MAX_NOISE_SHARE = 0.4  # of the energy left at -25 dB, judging the noise by a response's last tenth


def source_images(H: Array, S: Array) -> Array:
    """images[i, j] is source j convolved with H[i, j], cut to the length of the source."""
    n_samples = S.shape[-1]
    size = n_samples + H.shape[-1] - 1  # any shorter, and the tail would wrap round to the start
    size = 2 ** int(np.ceil(np.log2(size)))
    return np.fft.irfft(np.fft.rfft(H, size) * np.fft.rfft(S, size), size)[..., :n_samples]


def energy_decay(h: Array) -> Array:
    """The energy still to come at each tap of a response, in dB below its total."""
    remaining = np.cumsum(h[::-1] ** 2)[::-1]
    return 10 * np.log10(remaining / remaining[0])


def room_images(responses: ArrayLike, sources: ArrayLike) -> Array:
    """Each source as each microphone hears it. Sum over axis 1 to get the recording.

    Parameters
    ----------
    responses : (microphones, sources, taps)
    sources : (sources, samples)

    Returns
    -------
    (microphones, sources, samples)

    Examples
    --------
    >>> room_images([[[0, 1, 0.5]]], [[1, 0, 0, 2, 0]]).round(6) + 0
    array([[[0. , 1. , 0.5, 0. , 2. ]]])
    """
    H = as_floats(as_numbers(responses, "responses"), "responses")
    S = as_floats(as_signals(sources, "sources"), "sources")
    if H.ndim != 3 or H.shape[1] != len(S):
        raise ValueError(f"responses must be (microphones, {len(S)} sources, taps), not {H.shape}.")
    n_echoes, n_samples = H.shape[-1] - 1, S.shape[1]
    step = 2 ** int(np.log2(max(8 * n_echoes, 2**14))) - 2 * n_echoes
    if n_samples < 3 * step:
        return source_images(H, S)
    # Many short transforms beat one long one. Each block starts with the sound that echoes into it.
    padded = np.pad(S, [(0, 0), (n_echoes, -n_samples % step)])
    blocks = np.lib.stride_tricks.sliding_window_view(padded, n_echoes + step, axis=1)[:, ::step]
    images = source_images(H[:, :, None], blocks)[..., n_echoes:]
    return images.reshape(*H.shape[:2], -1)[..., :n_samples]


def reverberation_time(response: ArrayLike, rate: int) -> float:
    """Seconds for the sound to fall by 60 dB, from the slope between -5 and -25 dB.

    A response that is cut off or drowned in noise before about -35 dB is an error.

    Examples
    --------
    >>> round(reverberation_time(10 ** (-3 * np.arange(16_000) / 8000), 16_000), 2)
    0.5
    """
    h = as_floats(as_numbers(response, "response"), "response")
    require_count(rate, "rate")
    if h.ndim != 1 or not h.any():
        raise ValueError("response must be one impulse response, (taps,), that is not silent.")
    decay = energy_decay(np.trim_zeros(h, "b"))
    taps = np.flatnonzero((decay <= -5) & (decay >= -25))
    if len(taps) < 2 or np.ptp(decay[taps]) == 0:
        raise ValueError("response has no steady decay from -5 to -25 dB to measure.")
    left = h[taps[-1] :] ** 2
    noise = np.mean(h[-len(h) // 10 :] ** 2)
    if len(left) < len(taps) / 10 or noise > MAX_NOISE_SHARE * left.mean():
        raise ValueError(
            "response ends, or sinks into noise, before it has decayed by about 35 dB. Cut off the "
            "noise after the decay, or measure for longer or with a louder sound."
        )
    seconds = (taps - taps.mean()) / rate
    slope = (seconds @ decay[taps]) / (seconds @ seconds)
    return float(-60 / slope)
