from functools import cache

import numpy as np
import pytest
import scipy.stats
from numpy.testing import assert_allclose

import unmix

each_contrast = pytest.mark.parametrize("name", unmix.CONTRASTS)


def test_moments_match_scipy():
    Y = 3 + 1e-3 * np.random.default_rng(0).gamma([[1], [9]], size=(2, 999))
    ours = unmix.moments(Y)
    assert_allclose(ours.mean, Y.mean(axis=1))
    assert_allclose(ours.variance, Y.var(axis=1))
    assert_allclose(ours.skewness, scipy.stats.skew(Y, axis=1))
    assert_allclose(ours.excess_kurtosis, scipy.stats.kurtosis(Y, axis=1))


def test_toy_sources_have_their_known_kurtoses():
    kurtoses = unmix.moments(unmix.toy_sources(400_000)).excess_kurtosis
    assert_allclose(kurtoses, [-1.5, -1.2, 3], rtol=0.04)


@each_contrast
def test_derivatives_match_finite_differences(name):
    contrast, u, h = unmix.CONTRASTS[name], np.linspace(-4, 4, 33), 1e-4
    g, g_prime = contrast.derivatives(u)
    below, at, above = (contrast.G(u + step) for step in (-h, 0, h))
    assert_allclose(g, (above - below) / (2 * h), atol=1e-6)
    assert_allclose(g_prime, (above - 2 * at + below) / h**2, atol=1e-4)


@each_contrast
def test_gaussian_mean_matches_quadrature(name):
    contrast = unmix.CONTRASTS[name]
    assert_allclose(contrast.gaussian_mean, scipy.stats.norm.expect(contrast.G), rtol=1e-8)


@each_contrast
def test_signal_variance_matches_simulation(name):
    contrast = unmix.CONTRASTS[name]
    Y = scipy.stats.zscore(np.random.default_rng(0).normal(size=(2000, 1000)), axis=1)
    g, g_prime = contrast.derivatives(Y)
    assert_allclose(1000 * (Y * g - g_prime).mean(axis=1).var(), contrast.signal_variance, rtol=0.1)


@cache
def nearly_gaussian():
    """Evenly spread quantiles of a symmetric density, and its negentropy."""
    shape = scipy.stats.gennorm(1.8)
    half = shape.ppf((np.arange(100_000) + 0.5) / 200_000)
    return np.append(half, -half), scipy.stats.norm(scale=shape.std()).entropy() - shape.entropy()


@each_contrast
def test_negentropy_is_close_to_the_truth_near_a_gaussian(name):
    y, truth = nearly_gaussian()
    assert_allclose(unmix.negentropy(5 + 3 * y, contrast=name), truth, rtol=0.25)


def test_cube_negentropy_is_kurtosis_squared_over_48():
    Y = unmix.toy_sources()
    assert_allclose(unmix.negentropy(Y, contrast="cube"), scipy.stats.kurtosis(Y, axis=1) ** 2 / 48)


def test_log_cosh_does_not_overflow():
    assert_allclose(unmix.CONTRASTS["logcosh"].G(np.array([-1e4, 1e4])), 1e4 - np.log(2))
