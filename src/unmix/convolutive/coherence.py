"""Whether one matrix has unmixed every frequency, so that a mixture needs no filters."""

import numpy as np

from unmix.convolutive.filtering import Framing
from unmix.convolutive.framing import periodic_hann
from unmix.validation import Array

# How coherent the outputs may still be, bin by bin, as multiples of what chance gives.
MAX_COHERENCE = 1.7
MAX_OUT_OF_PHASE = 0.9
MAX_ABOVE_NOISE = 5
ABOVE_NOISE = 30  # times the power of a bin's quiet frames


def needs_filters(y: Array, rate: int) -> bool:
    """Whether the outputs of instantaneous ICA, (sources, samples), still share any sound."""
    size = Framing.lasting(0.016, rate).size
    frames = y[:, : y.shape[1] // size * size].reshape(len(y), -1, size).astype(np.float32)
    spectra = np.fft.rfft(frames * periodic_hann(size).astype(np.float32), norm="ortho")
    Y = np.ascontiguousarray(spectra.transpose(2, 0, 1))
    # Level the loud moments, so that many of them count and chance averages out.
    total = np.sum(np.abs(Y) ** 2, axis=1, keepdims=True)
    Y /= np.sqrt(total + 0.01 * total.mean())
    coherence, out_of_phase = _excess_coherence(Y)
    if coherence <= MAX_COHERENCE:
        return False
    if out_of_phase > MAX_OUT_OF_PHASE:
        return True
    # Unmixing makes the microphones' hiss coherent too, but in phase, and only in the pauses.
    is_loud = total > ABOVE_NOISE * np.quantile(total, 0.2, axis=-1, keepdims=True)
    return not is_loud.any() or _excess_coherence(Y * is_loud)[0] > MAX_ABOVE_NOISE


def _excess_coherence(Y: Array) -> tuple[float, float]:
    """The mean over pairs of outputs: of the whole cross-spectrum, and of its imaginary part."""
    power, cross = np.abs(Y) ** 2, np.vecdot(Y[:, None], Y[:, :, None])
    energy, pairs = power.sum(axis=-1), ~np.eye(Y.shape[1], dtype=bool)
    by_chance = np.sum(power @ power.mT, axis=0) + 1e-3 * energy.T @ energy + 1e-20
    whole, imaginary = np.sum(np.abs(cross) ** 2, axis=0), 2 * np.sum(cross.imag**2, axis=0)
    return float((whole / by_chance)[pairs].mean()), float((imaginary / by_chance)[pairs].mean())
