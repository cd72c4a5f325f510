import numpy as np
import pytest
import scipy.signal
from numpy.testing import assert_allclose

import unmix
from unmix.convolutive import filtering, separation
from unmix.convolutive.coherence import needs_filters
from unmix_lab import RATE, recordings, responses

pytestmark = pytest.mark.filterwarnings("error")
VOICES = ["english", "italian", "french", "russian"]


def scene(n=2, microphones=None, reverberation=0.3, seconds=8):
    sources = recordings(*VOICES[:n], seconds=seconds, start=2)
    images = unmix.room_images(responses(reverberation, n, microphones), sources)
    return images.sum(axis=1), images[0]


def gain(x, references, rate=RATE, **options):
    tracks = unmix.separate(x, rate, **options)
    return unmix.score(tracks, references, mixture=x).improvement.mean()


X, REFERENCES = scene()


@pytest.mark.parametrize(
    ("n", "microphones", "at_least"), [(2, 2, 15), (3, 3, 13), (4, 4, 10), (2, 4, 13)]
)
def test_the_default_in_a_room(n, microphones, at_least):
    assert gain(*scene(n, microphones), n_sources=n) > at_least


@pytest.mark.parametrize(
    ("method", "at_least"), [("fdica", 8), ("auxica", 8), ("auxiva", 5), ("ilrma", 5)]
)
def test_each_taught_method(method, at_least):
    assert gain(*scene(reverberation=0.15), method=method) > at_least


def test_tracks_are_images_at_the_first_microphone_loudest_first():
    images = unmix.room_images(responses(0.15), recordings(*VOICES[:2], seconds=8) * [[0.4], [1]])
    tracks = unmix.separate(images.sum(axis=1), RATE)
    assert np.all((tracks - images[0, ::-1]).std(axis=1) < 0.2 * images[0, ::-1].std(axis=1))


@pytest.mark.parametrize(("n", "microphones", "seconds"), [(2, 2, 2), (4, 4, 10), (2, 8, 5)])
def test_no_room_at_all(n, microphones, seconds):
    S = recordings(*VOICES[:n], seconds=seconds)
    x = np.random.default_rng(0).uniform(0.2, 1, (microphones, n)) @ S
    assert unmix.score(unmix.separate(x, RATE), S).si_sdr.min() > 30


def test_hiss_is_not_taken_for_a_room_nor_muffled_crosstalk_for_hiss():
    S = recordings(*VOICES[:2], seconds=3)
    x = [[1, 0.8], [0.7, 1]] @ S + np.random.default_rng(0).normal(0, 0.02, S.shape)
    assert unmix.score(unmix.separate(x, RATE), S).si_sdr.min() > 20
    muffled = scipy.signal.convolve(S, [[0.2, 0.3, 0.2]], "same")
    assert needs_filters(unmix.fastica(S + muffled[::-1]).sources, RATE)


@pytest.mark.parametrize("method", ["auto", "auxica"])
def test_gaussian_sources_get_a_warning(method):
    x = [[1, 0.6], [0.5, 1]] @ np.random.default_rng(0).normal(size=(2, 8000))
    with pytest.warns(unmix.ConvergenceWarning, match="look Gaussian"):
        unmix.separate(x, RATE, method=method)


@pytest.mark.parametrize("rate", [8000, 44_100])
def test_other_rates_and_empty_bins(rate):
    x, references = (scipy.signal.resample_poly(s, rate, RATE, axis=1) for s in (X, REFERENCES))
    assert gain(x, references, rate) > 14


@pytest.mark.parametrize("method", separation.METHODS)
def test_silence_and_empty_bins_give_finite_tracks(method):
    spectrum = np.fft.rfft(X[:, :40_000]) * (np.arange(20_001) < 5000)
    x = np.pad(np.fft.irfft(spectrum), [(0, 0), (30_000, 777)])
    tracks = unmix.separate(x, RATE, method=method)
    assert tracks.shape == x.shape and np.abs(tracks).max() < 3 * np.abs(x).max()


def test_units_offsets_and_spare_channels_do_not_matter():
    plain = gain(X, REFERENCES)
    for x in (1e-9 * X, X * [[1], [1e5]] + 1e6, (X * 2000).astype(np.int16), X[[0, 1, 1]]):
        assert gain(x, REFERENCES) == pytest.approx(plain, abs=0.5)


def test_eight_microphones_and_the_shortest_clip():
    rng = np.random.default_rng(0)
    H = rng.normal(size=(8, 8, 30)) * 0.8 ** np.arange(30)
    x = unmix.room_images(H, rng.laplace(size=(8, 8000))).sum(axis=1)
    assert np.isfinite(unmix.separate(x, RATE)).all()
    assert_allclose(unmix.separate(X, RATE, n_sources=1)[0], X[0] - X[0].mean(), atol=1e-12)


def test_blocks_change_nothing_and_an_excerpt_little(monkeypatch):
    x, references = scene(seconds=24)
    whole, shares = unmix.separate(x, RATE), []
    monkeypatch.setattr(filtering, "BLOCK_SAMPLES", 1)
    assert_allclose(unmix.separate(x, RATE, on_progress=shares.append), whole, atol=1e-4)
    assert shares == sorted(shares) and shares[-1] == 1
    monkeypatch.setattr(separation, "FIT_SECONDS", 18)
    assert gain(x, references) > 14


@pytest.mark.parametrize(
    ("x", "options", "cause"),
    [
        (X.T, {}, r"\(samples, channels\)"),
        (X[0], {}, "one channel"),
        (X[[0, 0]], {}, "same signal"),
        (0 * X, {}, "silent"),
        (np.vstack([0 * X[0], X]), {}, "first channel is silent"),
        (X[:, :4000], {}, "too short"),
        (np.where(X > 1, np.nan, X), {}, "NaN"),
        (np.tile(X, (5, 1)), {}, "limit is 8"),
        (X, {"n_sources": 3}, "rank 2"),
        (X, {"method": "iva"}, "'auxiva'"),
        (X, {"window": 4096}, "in seconds"),
    ],
)
def test_bad_input(x, options, cause):
    with pytest.raises(ValueError, match=cause):
        unmix.separate(x, RATE, **options)
