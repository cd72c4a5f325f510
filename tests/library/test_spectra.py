"""The steps of a separation, against peers and against their own plain equations."""

import numpy as np
import pyroomacoustics
import pytest
from nara_wpe.wpe import wpe as peer_wpe
from numpy.testing import assert_allclose

import unmix
from unmix.convolutive import auxiliary, methods
from unmix.convolutive.aligners import moving_sum, optimal_orders
from unmix.convolutive.ambiguities import apply_order, best_orders, project_back
from unmix.convolutive.complex_fixed_point import NONLINEARITIES
from unmix.convolutive.pairs import best_two_rows, update_two_rows
from unmix.convolutive.white_bins import WhiteBins
from unmix_lab import RATE, recordings, responses


def gaussian(*shape, seed=0):
    real, imaginary = np.random.default_rng(seed).normal(size=(2, *shape))
    return real + 1j * imaginary


def bursts(n, n_bins=12, n_frames=1500):
    """(X, A) for circular sources whose loudness changes over time, alike in all bins."""
    S = gaussian(n_bins, n, n_frames) * np.random.default_rng(1).exponential(size=(n, n_frames))
    A = gaussian(n_bins, n, n, seed=2) + 2 * np.eye(n)
    return A @ S, A


def worst_amari(W, A):
    return max(map(unmix.amari_index, W, A))


@pytest.mark.parametrize("nonlinearity", NONLINEARITIES)
@pytest.mark.parametrize("algorithm", ["symmetric", "deflation"])
def test_complex_fastica_separates_every_bin(algorithm, nonlinearity):
    X, A = bursts(3)
    W = unmix.complex_fastica(X, algorithm=algorithm, nonlinearity=nonlinearity, n_iter=40)
    assert worst_amari(W, A) < (0.15 if nonlinearity == "kurtosis" else 0.05)
    assert_allclose((W @ X) @ (W @ X).conj().mT / 1500, [np.eye(3)] * 12, atol=1e-3)


@pytest.mark.parametrize("units", [[1, 1e-6], [1e-60, 1e-60], [1e30, 1e30]])
def test_complex_fastica_takes_any_units(units):
    X, A = bursts(2)
    assert worst_amari(unmix.complex_fastica(X * np.c_[units]) * units, A) < 0.05


@pytest.mark.parametrize("algorithm", ["symmetric", "deflation"])
def test_empty_bins_stay_finite(algorithm):
    X, _ = bursts(2)
    X[5:] = 0
    assert np.isfinite(unmix.complex_fastica(X, algorithm=algorithm)).all()


@pytest.mark.parametrize("name", NONLINEARITIES)
def test_second_derivatives(name):
    u, derivatives = np.linspace(0.1, 5, 20), NONLINEARITIES[name]
    slope = (derivatives(u + 1e-6)[0] - derivatives(u - 1e-6)[0]) / 2e-6
    assert_allclose(derivatives(u)[1], slope, rtol=1e-5)


@pytest.mark.parametrize("n", [2, 3])
def test_stored_products_give_the_plain_equations(n):
    bins, W = WhiteBins(bursts(n)[0]), gaussian(12, n, n).astype(np.complex64)
    power = np.abs(W @ bins.Z) ** 2
    assert_allclose(bins.power(W), power, rtol=1e-3, atol=1e-4)
    assert_allclose(bins.mean_power(W)[0], power.mean(axis=0), rtol=1e-3)
    for weights in (1 / (1 + power), 1 / (1 + power[:1])):
        expected = auxiliary.weighted_covariances(bins.Z, weights)
        assert_allclose(bins.covariances(weights), expected, atol=1e-5)


def test_the_two_source_shortcuts_agree_with_the_general_update():
    X, W = bursts(2)[0], gaussian(12, 2, 2)
    U = auxiliary.weighted_covariances(X, 1 / (1 + np.abs(X) ** 2))
    general = auxiliary.update_rows(W, U)
    assert_allclose(
        project_back(update_two_rows(W, U), update_two_rows(W, U)), project_back(general, general)
    )
    assert_allclose(np.abs(update_two_rows(W, U)), np.abs(general))
    for _ in range(300):
        general = auxiliary.update_rows(general, U)
    P = np.abs(best_two_rows(U) @ np.linalg.inv(general))
    assert (P[:, 0, 1] / P[:, 0, 0]).max() < 1e-3 and (P[:, 1, 0] / P[:, 1, 1]).max() < 1e-3


@pytest.mark.parametrize("n", [2, 3])
def test_iva_follows_pyroomacoustics_step_for_step(n):
    X, _ = bursts(n)
    theirs = pyroomacoustics.bss.auxiva(
        X.transpose(2, 0, 1), n_iter=6, model="gauss", return_filters=True
    )[1]
    bins = WhiteBins(X)
    for W in (
        auxiliary.plain_iva(X, 6, 1e-12),
        methods.fit_iva(bins, bins.V_inverse, 6, list) @ bins.V,
    ):
        assert worst_amari(W, np.linalg.inv(theirs)) < 1e-3


def test_factors_never_raise_the_itakura_saito_cost():
    rng = np.random.default_rng(0)
    power, spectra, gains = rng.exponential(size=(9, 30)), rng.random((9, 2)), rng.random((2, 30))
    costs = []
    for _ in range(10):
        spectra, gains = auxiliary.refine_factors(power, spectra, gains)
        costs.append(np.sum(power / (spectra @ gains) + np.log(spectra @ gains)))
    assert np.all(np.diff(costs) < 0)


def test_wpe_matches_nara_wpe():
    X = unmix.stft(unmix.room_images(responses(0.6, 1, 2), recordings("english")).sum(axis=1), 512)[
        10:40
    ]
    assert_allclose(
        unmix.wpe(X, delay=3, n_taps=5),
        [peer_wpe(one_bin, taps=5, delay=3) for one_bin in X],
        atol=1e-3 * np.abs(X).max(),
    )


def test_helpers_of_the_aligners():
    table = np.random.default_rng(0).normal(size=(20, 6, 6))
    assert np.array_equal(optimal_orders(table), best_orders(table))
    assert_allclose(moving_sum(table, 7)[3:-3], [table[i : i + 7].sum(axis=0) for i in range(14)])


def test_each_aligner_does_what_its_chapter_says():
    images = unmix.room_images(responses(0.15), recordings("english", "italian", seconds=8))
    x, gains = images.sum(axis=1), {}
    X, references = unmix.stft(x, 2048), unmix.stft(images[0], 2048)
    W = unmix.complex_fastica(X)
    for method in ("none", "greedy", "neighbor", "direction", "clustering", "harmonic", "oracle"):
        order = unmix.find_order(X, W, RATE, method=method, references=references)
        y = unmix.istft(apply_order(project_back(W @ X, W), order), 2048, length=x.shape[1])
        gains[method] = unmix.score(y, images[0], mixture=x).improvement.mean()
    assert gains["none"] < 2 and gains["oracle"] > 12
    assert min(gains["greedy"], gains["neighbor"]) > gains["none"] and gains["direction"] > 6
    assert min(gains["clustering"], gains["harmonic"]) > gains["oracle"] - 2
