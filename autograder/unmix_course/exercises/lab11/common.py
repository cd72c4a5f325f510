"""What several exercises of lab 11 share."""

import numpy as np

from unmix_lab.comparisons import Comparison
from unmix_lab.data import Array

IN_DECIBELS = Comparison(atol=0.01)
QUIET = "signals so quiet that a small added number (a fixed epsilon) would swamp them"
TWICE = (
    "Your score is twice what it should be. A ratio of energies takes 10 log10, and 20 is for a "
    "ratio of amplitudes."
)
HALF = (
    "Your score is half what it should be. A norm or a standard deviation is an amplitude: square "
    "it to get an energy."
)
NATURAL_LOG = "You took the natural logarithm, `np.log`. Decibels use base 10."
NO_LOG = "You returned the ratio of energies itself. Turn it into decibels."
UPSIDE_DOWN = "Your ratio is upside down. A smaller error should give a higher score."
EPSILON = (
    "You added a small fixed number to an energy. No number is small for every recording, so "
    "your score changes with the units. No input here is silent or perfect, so you need none."
)


def standard(rng: np.random.Generator, n_samples: int) -> Array:
    """Noise with mean 0 and variance 1 exactly."""
    x = rng.laplace(size=n_samples)
    return (x - x.mean()) / x.std()


def decibels(wanted: Array, unwanted: Array, epsilons: tuple[float, float] = (0, 0)) -> Array:
    return 10 * np.log10((wanted @ wanted + epsilons[0]) / (unwanted @ unwanted + epsilons[1]))
