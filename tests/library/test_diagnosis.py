"""Chapter 5's tools find the trouble that was put there, and no other."""

import tracemalloc

import numpy as np
import pytest
import pywt
from scipy.stats import multivariate_normal
from sklearn.decomposition import PCA

import unmix
from unmix.instantaneous import white_data
from unmix.instantaneous.repairs import fill_missing, gaussian_loss, shrink_together
from unmix_lab import recordings

RNG = np.random.default_rng(0)
A = np.array([[1, 0.6, -0.3], [0.5, 1, 0.4], [-0.4, 0.7, 1]])
X = A @ RNG.laplace(size=(3, 8000))


@pytest.mark.parametrize(
    ("recording", "trouble", "words"),
    [
        (X - X.mean(axis=0), "rank", "average reference"),
        (np.vstack([X, np.ones(8000)]), "rank", "constant: [3]"),
        (X[[0, 0]], "rank", "nothing to separate"),
        (np.vstack([X[:2], X[0] + 1e-3 * X[2]]), "conditioning", "magnify"),
        (X[:, :25], "length", "Record for longer"),
        (np.where(np.arange(8000) % 100, X, [[0], [np.nan], [0]]), "missing values", "channel 1"),
    ],
)
def test_diagnosis_names_one_trouble(recording, trouble, words):
    diagnosis = unmix.diagnose(recording)
    assert diagnosis.troubles == [trouble] and words in " ".join(str(diagnosis).split())
    assert f"✗ {trouble.capitalize()}." in diagnosis._repr_html_()
    assert "cannot see" not in str(diagnosis)


def test_voices_pass_and_gaussian_sources_do_not():
    assert unmix.diagnose(A @ recordings("english", "italian", "french")).troubles == []
    S = np.vstack([RNG.laplace(size=(2, 8000)), RNG.normal(size=(4, 8000))])
    diagnosis = unmix.diagnose(RNG.normal(size=(6, 6)) @ S)
    assert diagnosis.troubles == ["Gaussian sources", "stability"] and diagnosis.n_gaussian == 4
    assert diagnosis.stability[:2].min() > 0.99 > diagnosis.stability[2:].max()


@pytest.mark.parametrize("n_sources", [1, 4, 7])
def test_counts_agree_with_the_truth_and_with_scikit_learn(n_sources):
    rng = np.random.default_rng(n_sources)
    clean = rng.normal(size=(10, n_sources)) @ rng.laplace(size=(n_sources, 3000))
    noisy = clean + rng.normal(0, 0.3, clean.shape)
    count = unmix.count_sources(noisy + 50)
    assert count.bic == count.cross_validation == n_sources <= count.aic
    assert unmix.count_sources(clean).bic == n_sources
    folds = np.array_split(noisy.T, 5)
    rest = [np.vstack(folds[:i] + folds[i + 1 :]) for i in range(5)]
    peer = np.mean([PCA(n_sources).fit(r).score(f) for r, f in zip(rest, folds, strict=True)])
    assert count.losses["cross_validation"][n_sources] == pytest.approx(-peer, abs=2e-3)


def test_channels_with_no_noise_of_their_own_add_no_source():
    rng = np.random.default_rng(0)
    noisy = rng.normal(size=(7, 3)) @ rng.laplace(size=(3, 2000)) + rng.normal(0, 0.1, (7, 2000))
    for recording in (
        noisy[[0, 1, 2, 3, 4, 5, 6, 6]],
        noisy[[0, 1, 2, 3, 3]],
        np.vstack([noisy, 5 - 3 * noisy[0], np.ones(2000)]),
        np.vstack([noisy[:2].mean(axis=0), noisy]),
        noisy[:5] - noisy[:5].mean(axis=0),
    ):
        assert unmix.count_sources(recording).bic == 3


def test_gaussian_loss_is_the_log_density():
    model = np.array([3.0, 2, 0.5])
    expected = -multivariate_normal(cov=np.diag(model)).logpdf(X.T).mean()
    assert gaussian_loss(np.mean(X**2, axis=1), model) == pytest.approx(expected)


def test_a_missing_channel_is_rebuilt_from_the_others():
    mixing = RNG.normal(size=(5, 3))
    whole, missing = mixing @ X, np.array([0, 1, 0, 0, 1], bool)
    np.testing.assert_allclose(fill_missing(whole * ~missing[:, None], mixing, missing), whole)


def test_denoising_helps_keeps_directions_and_can_do_nothing():
    t = np.arange(4001)
    clean = np.outer([1, -2, 0.5], np.sign(np.sin(t / 90)) + np.sin(t / 300))
    noisy = clean + RNG.normal(0, 0.4, clean.shape)
    assert np.std(unmix.wavelet_denoise(noisy) - clean) < 0.12
    np.testing.assert_allclose(unmix.wavelet_denoise(noisy, strength=0), noisy, atol=1e-12)
    assert np.linalg.matrix_rank(unmix.wavelet_denoise(np.outer([1, -2], noisy[0]))) == 1
    np.testing.assert_allclose(shrink_together(X[:1], 0.7), pywt.threshold(X[:1], 0.7))


def test_denoising_ignores_silence_and_leaves_a_noiseless_channel_alone():
    rng = np.random.default_rng(0)
    clean = np.repeat(rng.normal(size=(2, 10)), 200, axis=1)
    noisy = np.pad(clean + rng.normal(size=clean.shape) * [[0.3], [0]], [(0, 0), (0, 3000)])
    error = unmix.wavelet_denoise(noisy)[:, :2000] - clean
    assert error[0].std() < 0.1 and not error[1].any()


def test_a_memory_map_is_never_copied_and_gives_the_same_sources(tmp_path, monkeypatch):
    monkeypatch.setattr(white_data, "MAX_KEPT_VALUES", 100_000)
    recording = RNG.normal(size=(10, 10)) @ RNG.laplace(size=(10, 200_000))
    np.save(tmp_path / "long.npy", recording)
    tracemalloc.start()
    result = unmix.fastica(np.load(tmp_path / "long.npy", mmap_mode="r"))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < recording.nbytes / 5
    np.testing.assert_allclose(result.sources, unmix.fastica(recording).sources, atol=1e-4)
