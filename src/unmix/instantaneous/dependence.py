"""Whether outputs are still mixtures, for methods that can fail with no other sign.

Rows are compared within short stretches. A moving mixture changes little there, and talkers who
merely pause at the same time do not count as dependent. Whatever rows also share with one another's
distant stretches, as slow waves do, is subtracted.
"""

import numpy as np

from unmix.instantaneous.whitening import center
from unmix.validation import Array

STRETCH = 100  # samples
MAX_PRODUCTS = 2**21  # stretches times sources², which bounds the work
MAX_CORRELATION = 0.35
STANDARD_ERRORS = 4
MIN_STRETCHES = 30


def dependence_doubts(Y: Array, size_limit: float, remedy: str) -> list[str]:
    """A warning's text if two rows of variance 1 correlate, or their sizes do beyond the limit.

    Passing proves nothing: some mixtures show neither sign, and a short record shows none.
    """
    n_stretches = Y.shape[1] // STRETCH
    if n_stretches < MIN_STRETCHES:
        return []
    stretches = Y[:, : n_stretches * STRETCH].reshape(len(Y), -1, STRETCH).swapaxes(0, 1)
    # Neighbours must stay together, so a long record is thinned in pairs.
    step = max(n_stretches * len(Y) ** 2 // MAX_PRODUCTS, 1)
    first, second = (
        stretches[at : n_stretches - 1 + at : step].astype(np.float32) for at in (0, 1)
    )
    if (found := _size_correlation(first)) > size_limit:
        what, limit = "the sizes of two outputs", size_limit
    elif (found := _local_correlation(first, second)) > MAX_CORRELATION:
        what, limit = "two outputs", MAX_CORRELATION
    else:
        return []
    return [
        f"The outputs are still mixtures: within short stretches, {what} correlate by {found:.2f}, "
        f"and separate sources stay below {limit:g}. {remedy}"
    ]


def _size_correlation(stretches: Array) -> float:
    """The largest correlation of |yᵢ| with |yⱼ|, which shows even uncorrelated mixtures."""
    sizes = center(np.abs(stretches))
    together, apart = sizes @ sizes.mT, sizes @ _distant(sizes).mT
    norms = np.sqrt(np.vecdot(sizes, sizes).sum(axis=0))
    return _largest_clear(together, apart, np.outer(norms, norms))


def _local_correlation(first: Array, second: Array) -> float:
    """The largest root-mean-square correlation that lasts from one stretch to the next."""
    a, b = center(first), center(second)
    levels = np.sqrt(np.sqrt(np.vecdot(a, a)) * np.sqrt(np.vecdot(b, b)))[:, :, None] + 1e-6
    a, b = a / np.sqrt(levels), b / np.sqrt(levels)  # so that a stretch counts by its power
    together = (a @ a.mT) * (b @ b.mT)
    apart = (a @ _distant(a).mT) * (b @ _distant(b).mT)
    return _largest_clear(together, apart, np.sum(levels * levels.mT, axis=0)) ** 0.5


def _distant(stretches: Array) -> Array:
    return np.roll(stretches, 3 * len(stretches) // 8, axis=0)


def _largest_clear(together: Array, apart: Array, scale: Array) -> float:
    """The most by which a pair's sum over (stretches, n, n) beats `apart`, if it is not chance."""
    excess = np.abs(together.sum(axis=0)) - np.abs(apart.sum(axis=0))
    error = np.sqrt(len(together) * (together - apart).var(axis=0))
    is_clear = (excess > STANDARD_ERRORS * error) & ~np.eye(len(scale), dtype=bool)
    return float(np.max(excess / (scale + 1e-9), where=is_clear, initial=0))
