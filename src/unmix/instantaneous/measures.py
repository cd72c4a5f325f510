"""Moments and negentropy of signals as they come (chapter 3)."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from unmix.instantaneous.contrasts import CONTRASTS
from unmix.instantaneous.nongaussianity import contrast_gap, excess_kurtosis
from unmix.instantaneous.whitening import center
from unmix.validation import Array, as_floats, as_signals, require_choice, require_varying


@dataclass(frozen=True)
class Moments:
    """The first four moments, from plain (1/T) averages.

    Attributes
    ----------
    mean, variance, skewness, excess_kurtosis : (rows,)
    """

    mean: Array
    variance: Array
    skewness: Array
    excess_kurtosis: Array


def moments(Y: ArrayLike) -> Moments:
    """The mean, variance, skewness and excess kurtosis of each row.

    Parameters
    ----------
    Y : (signals, samples), or (samples,) for one signal

    Examples
    --------
    >>> moments([[1, -1, 1, -1]]).excess_kurtosis
    array([-2.])
    """
    Y = _varying_signals(Y)
    variance = Y.var(axis=-1)
    unit = center(Y) / np.sqrt(variance)[:, None]
    skewness = np.mean(unit * unit**2, axis=-1)
    return Moments(Y.mean(axis=-1), variance, skewness, excess_kurtosis(unit))


def negentropy(Y: ArrayLike, *, contrast: str = "logcosh") -> Array:
    """Approximate each row's negentropy, in nats: J(y) ≈ k (E{G(y)} - E{G(ν)})².

    k is the constant of Hyvärinen's (1998) maximum-entropy expansion; for "cube" this gives
    kurtosis² / 48. The expansion is accurate near a Gaussian. Further away the value still ranks
    directions, but it is no longer the true negentropy.

    Parameters
    ----------
    Y : (signals, samples), or (samples,) for one signal
        Rows may have any mean and variance.
    contrast : "logcosh", "exp" or "cube"

    Returns
    -------
    (signals,)

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> negentropy([rng.normal(size=100_000), rng.laplace(size=100_000)]).round(2)
    array([0.  , 0.11])
    """
    require_choice(contrast, CONTRASTS, "contrast")
    chosen = CONTRASTS[contrast]
    gap = contrast_gap(_varying_signals(Y), chosen.G, chosen.gaussian_mean)
    return gap / (2 * chosen.gaussian_variance)


def _varying_signals(values: ArrayLike) -> Array:
    Y = as_floats(as_signals(values, "Y"), "Y")
    require_varying(Y, "Y")
    return Y
