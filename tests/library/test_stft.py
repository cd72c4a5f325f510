import numpy as np
import pytest
import scipy.signal
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import unmix
from unmix.convolutive.framing import analyze, periodic_hann, synthesize
from unmix_lab import RATE, responses


@given(st.integers(2, 700), st.integers(2, 129), st.data())
def test_inverts_exactly_for_any_length_size_and_hop(length, size, data):
    hop = data.draw(st.integers(1, size - 1))
    x = np.random.default_rng(length).normal(size=(2, length))
    x[0] = np.eye(1, length)  # an impulse at sample 0
    assert_allclose(unmix.istft(unmix.stft(x, size, hop), size, hop, length=length), x, atol=1e-9)


def test_matches_scipy():
    x = np.random.default_rng(0).normal(size=1000)
    peer = scipy.signal.ShortTimeFFT(scipy.signal.get_window("hann", 64), 16, 1, phase_shift=None)
    assert_allclose(unmix.stft(x, 64), peer.stft(x), atol=1e-12)
    assert unmix.stft(x.astype(np.float32), 64).dtype == np.complex64


@pytest.mark.parametrize(("size", "hop"), [(1024, 256), (1001, 300), (64, 63)])
def test_a_long_signal_has_no_seams_between_blocks(size, hop):
    x, window = np.random.default_rng(0).normal(size=(3, 100_001)), periodic_hann(size)
    X = unmix.stft(x, size, hop)
    assert_allclose(X, analyze(x, window, hop), atol=1e-12)
    X *= np.random.default_rng(1).random(X.shape)
    whole = synthesize(X, window, hop, 100_001)
    assert_allclose(unmix.istft(X, size, hop, length=100_001), whole, atol=1e-12)


def test_bad_framing():
    with pytest.raises(ValueError, match="less than size"):
        unmix.stft(np.ones(100), 16, 16)
    with pytest.raises(ValueError, match="same values"):
        unmix.istft(unmix.stft(np.ones(100), 16), 16, length=200)


@pytest.mark.parametrize(("n_taps", "length"), [(33, 33), (1, 70_000), (3000, 70_001)])
def test_room_images_are_convolutions(n_taps, length):
    rng = np.random.default_rng(0)
    H, S = rng.normal(size=(3, 2, n_taps)), rng.normal(size=(2, length))
    assert_allclose(unmix.room_images(H, S)[2, 1], np.convolve(H[2, 1], S[1])[:length], atol=1e-11)


@pytest.mark.parametrize("seconds", [0.3, 0.6])
def test_the_shipped_room_rings_about_as_long_as_it_was_made_to(seconds):
    assert unmix.reverberation_time(responses(seconds)[0, 0], RATE) == pytest.approx(
        seconds, rel=0.25
    )


def test_reverberation_time_refuses_a_decay_that_noise_or_the_end_hides():
    ring, hiss = np.random.default_rng(0).normal(size=(2, 3 * RATE))
    h = ring * 10 ** (-3 * np.arange(3 * RATE) / (0.5 * RATE))
    assert unmix.reverberation_time(h + 1e-3 * hiss, RATE) == pytest.approx(0.5, rel=0.05)
    for spoiled in (h + 1e-2 * hiss, h[:2000], h[:1000]):
        with pytest.raises(ValueError, match="35 dB"):
            unmix.reverberation_time(spoiled, RATE)
