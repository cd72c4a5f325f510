"""What must not matter: scale, offset, channel order, number types, and spare channels."""

from functools import cache, partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import unmix
from unmix.instantaneous.result import quietly
from unmix_lab import RATE, recordings, responses

A = np.array([[1, 0.6, -0.3], [0.5, 1, 0.4], [-0.4, 0.7, 1]])
X = A @ unmix.toy_sources(2000)
VIEWS = unmix.evoked_views(
    3, 3, n_epochs=20, epoch_length=100, max_delay=0, max_dilation=1, independent=True
).X
WARPED = unmix.evoked_views(3, 3, n_epochs=10, epoch_length=200, max_delay=8, max_dilation=1.05).X
ROOM = unmix.room_images(responses(0.15), recordings("english", "italian", seconds=3)).sum(axis=1)

# Each takes (channels, samples) to sources. The multi-view methods get it as their second view.
SINGLE = ["fastica", "infomax", "picard", "jade", "sobi", "online_ica", "sparse_ica", "neural_ica"]
METHODS = {name: (X, partial(quietly, getattr(unmix, name))) for name in SINGLE}
METHODS |= {
    method.__name__: (VIEWS[1], lambda view, method=method: method([VIEWS[0], view, VIEWS[2]]))
    for method in (unmix.multiset_cca, unmix.group_ica, unmix.perm_ica, unmix.multiview_ica)
}
METHODS["mvicad2"] = (
    WARPED[1],
    lambda view: unmix.mvicad2(
        [WARPED[0], view, WARPED[2]], max_delay=8, max_dilation=1.05, epoch_length=200
    ),
)
NEED_FULL_RANK = ("sparse_ica", "neural_ica")
gains = st.floats(-9, 9).map(lambda exponent: 10**exponent)


@cache
def clean_sources(name):
    data, method = METHODS[name]
    return method(data).sources


def assert_same_sources(name, data):
    match = unmix.match_sources(METHODS[name][1](data).sources, clean_sources(name))
    assert match.correlations.min() > (0.99 if name == "neural_ica" else 0.999)


@pytest.mark.parametrize("name", METHODS)
@settings(max_examples=4)
@given(st.tuples(gains, gains, gains), st.floats(-1e6, 1e6), st.permutations(range(3)))
def test_units_offsets_and_channel_order_change_no_source(name, units, offset, order):
    assert_same_sources(name, (np.array(units)[:, None] * (METHODS[name][0] + offset))[order])


@pytest.mark.parametrize("name", METHODS)
def test_integers_and_single_precision_change_no_source(name):
    data = METHODS[name][0]
    assert_same_sources(name, np.round(30_000 * data / np.abs(data).max()).astype(np.int16))
    assert_same_sources(name, data.astype(np.float32))


def test_extended_precision_changes_no_source():
    assert_same_sources("fastica", X.astype(np.longdouble))


@pytest.mark.parametrize("name", METHODS)
def test_copied_interpolated_and_constant_channels_add_no_source(name):
    data = METHODS[name][0]
    padded = np.vstack([data, data[0], data[1:].mean(axis=0), np.ones(data.shape[1])])
    if name in NEED_FULL_RANK:
        with pytest.raises(ValueError, match="rank 3"):
            METHODS[name][1](padded)
    else:
        assert_same_sources(name, padded)


@pytest.mark.parametrize("name", ["fastica", "infomax", "picard", "online_ica", "sparse_ica"])
def test_another_seed_gives_the_same_order_and_signs(name):
    first, second = (getattr(unmix, name)(X, rng=seed).sources for seed in (1, 2))
    np.testing.assert_allclose(first, second, atol=0.05)


@pytest.mark.parametrize("name", SINGLE)
def test_a_silent_stretch_gives_finite_sources(name):
    assert np.isfinite(METHODS[name][1](np.hstack([0 * X, 0 * X, 0 * X, X])).sources).all()


@settings(max_examples=3)
@given(gains, st.floats(-10, 10))
def test_separate_follows_the_level_and_ignores_an_offset(gain, offset):
    tracks = unmix.separate(gain * (ROOM + offset), RATE) / gain
    assert unmix.score(tracks, separated()).si_sdr.min() > 25
    np.testing.assert_allclose(
        np.sort(tracks.std(axis=1)), np.sort(separated().std(axis=1)), rtol=0.02
    )


@cache
def separated():
    return unmix.separate(ROOM, RATE)


@given(gains, gains, st.floats(-100, 100))
def test_scores_ignore_levels_and_offsets(gain, other, offset):
    S = unmix.toy_sources(2000)
    expected = unmix.score(X, S)
    moved = unmix.score(gain * (X[::-1] + offset), other * (S + offset))
    np.testing.assert_allclose(moved.si_sdr, expected.si_sdr, atol=1e-6)
    np.testing.assert_array_equal(moved.permutation, 2 - expected.permutation)


@given(gains, st.floats(-1e4, 1e4))
def test_denoising_and_counting_follow_the_units(gain, offset):
    noisy = np.vstack([X, X[::-1] / 2]) + np.random.default_rng(0).normal(0, 0.1, (6, 2000))
    moved = gain * (noisy + offset)
    np.testing.assert_allclose(
        unmix.wavelet_denoise(moved) / gain - offset, unmix.wavelet_denoise(noisy), atol=1e-6
    )
    assert unmix.count_sources(moved).bic == 3


@given(st.integers(1, 300), st.integers(2, 64), st.data())
def test_the_stft_goes_there_and_back(length, size, data):
    hop, x = data.draw(st.integers(1, size - 1)), np.random.default_rng(length).normal(size=length)
    np.testing.assert_allclose(
        unmix.istft(unmix.stft(x, size, hop), size, hop, length=length), x, atol=1e-8
    )


@given(st.floats(-20, 20), st.floats(0.8, 1.25))
def test_a_warp_goes_there_and_back(delay, dilation):
    s = np.exp(-(((np.arange(400) - 200) / 30) ** 2))
    back = unmix.warp_epochs(unmix.warp_epochs(s, delay, dilation), -dilation * delay, 1 / dilation)
    np.testing.assert_allclose(back[0], s, atol=1e-3)
