"""Random ingredients for cases: lopsided enough to expose errors, tame enough for any method."""

import numpy as np

from unmix_lab.data import Array


def unit(W: Array) -> Array:
    """The rows, each scaled to length 1."""
    return W / np.linalg.norm(W, axis=-1, keepdims=True)


def orthogonal(rng: np.random.Generator, n: int) -> Array:
    """An orthogonal matrix with no entry near 0, and so unlike the identity or a permutation.

    It is never close to its own transpose, so that a missing transpose shows.
    """
    while True:
        Q = np.linalg.qr(rng.standard_normal((n, n))).Q * rng.choice([-1, 1], n)
        if np.abs(Q).min() > 0.4 / n**2 and np.abs(Q - Q.T).max() > 0.3:
            return Q


def scales(rng: np.random.Generator, n: int) -> Array:
    """n well-separated values between about 0.5 and 4, largest first."""
    return np.geomspace(3.5, 0.55, n) * rng.uniform(0.93, 1.07, n)


def mixing(rng: np.random.Generator, n: int) -> Array:
    """A well-conditioned square matrix that is neither symmetric nor orthogonal."""
    return orthogonal(rng, n) * scales(rng, n) @ orthogonal(rng, n)


def sources(rng: np.random.Generator, n: int, n_samples: int) -> Array:
    """Independent rows of about unit variance, by turns super- and sub-Gaussian."""
    S = rng.laplace(scale=np.sqrt(0.5), size=(n, n_samples))
    S[1::2] = rng.uniform(-np.sqrt(3), np.sqrt(3), size=S[1::2].shape)
    return S


def offsets(rng: np.random.Generator, n: int) -> Array:
    """A column of n clearly different, clearly non-zero means."""
    sizes = rng.permutation(np.linspace(2, 6, n)) * rng.uniform(0.9, 1.1, n)
    return (sizes * rng.choice([-1, 1], n))[:, None]


def recording(rng: np.random.Generator, n: int, n_samples: int) -> Array:
    """Correlated channels with unequal scales and non-zero means."""
    return mixing(rng, n) @ sources(rng, n, n_samples) + offsets(rng, n)
