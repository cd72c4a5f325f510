"""What several exercises of lab 9 share."""

import numpy as np

from unmix.convolutive.complex_fixed_point import bin_whiteners
from unmix_lab.data import Array


def gaussian(rng: np.random.Generator, *shape: int) -> Array:
    """Circular complex noise of power 1."""
    return (rng.standard_normal(shape) + 1j * rng.standard_normal(shape)) / np.sqrt(2)


def unitary(rng: np.random.Generator, n_bins: int, n: int) -> Array:
    return np.linalg.qr(gaussian(rng, n_bins, n, n)).Q


def white(rng: np.random.Generator, n_bins: int, n: int, n_frames: int) -> Array:
    """White mixtures of sources whose loudness comes and goes."""
    S = gaussian(rng, n_bins, n, n_frames) * rng.exponential(size=(n_bins, n, n_frames))
    X = unitary(rng, n_bins, n) @ S
    return bin_whiteners(X, 1e-9) @ X
