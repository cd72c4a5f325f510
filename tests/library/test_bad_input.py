"""Bad input raises ValueError, and the message names the cause."""

from functools import partial
from types import FunctionType

import numpy as np
import pytest

import unmix

X = unmix.toy_sources(500)
FITTED = unmix.fastica(X)


def spoiled(value):
    copy = X.copy()
    copy[1, 7] = value
    return copy


def second_view(method):
    return lambda signals: method([X, signals])


SEPARATORS = ("infomax", "picard", "jade", "sobi", "online_ica", "sparse_ica", "neural_ica")
SYNCHRONOUS = ("multiset_cca", "group_ica", "perm_ica", "multiview_ica")
TAKES_SIGNALS = {
    "fastica": unmix.fastica,
    "fit_whitening": unmix.fit_whitening,
    "moments": unmix.moments,
    "negentropy": unmix.negentropy,
    "mix": lambda signals: unmix.mix(np.eye(3), signals),
    "match_sources": lambda signals: unmix.match_sources(signals, X),
    "si_sdr": lambda signals: unmix.si_sdr(X, signals),
    "transform": FITTED.transform,
    "remove": lambda signals: FITTED.remove(signals, [0]),
    **{name: getattr(unmix, name) for name in (*SEPARATORS, "count_sources", "wavelet_denoise")},
    **{name: second_view(getattr(unmix, name)) for name in SYNCHRONOUS},
    "mvicad": second_view(partial(unmix.mvicad, max_delay=5)),
    "mvicad2": second_view(partial(unmix.mvicad2, max_delay=5, max_dilation=1.1)),
    "warp_epochs": lambda signals: unmix.warp_epochs(signals, 1, 1),
    "find_heartbeats": lambda signals: unmix.find_heartbeats(signals, 50),
    "separate": lambda signals: unmix.separate(signals, 1000),
    "stft": lambda signals: unmix.stft(signals, 16),
    "room_images": lambda signals: unmix.room_images(np.ones((2, 3, 4)), signals),
    "score": lambda signals: unmix.score(signals, X),
    "segmental_si_sdr": lambda signals: unmix.segmental_si_sdr(signals, X, 50),
    "bss_eval": lambda signals: unmix.bss_eval(signals, X),
    "write_audio": lambda signals: unmix.write_audio("never/written.wav", signals, 8000),
    "write_tracks": lambda signals: unmix.write_tracks("never", signals, 8000),
}
BAD_SIGNALS = {
    "transposed": (X.T, r"\(samples, channels\)|must be \(3, samples\)"),
    "NaN": (spoiled(np.nan), r"\[1, 7\] is nan"),
    "infinite": (spoiled(np.inf), r"\[1, 7\] is inf"),
    "masked": (np.ma.masked_greater(X, 2), "masked"),
    "empty": (X[:, :0], "empty"),
    "ragged": ([X[0], X[1, :-1]], "differ in length"),
    "a file name": ("party.wav", "array of numbers"),
    "nothing": (None, "array of numbers"),
}


@pytest.mark.parametrize("kind", BAD_SIGNALS)
@pytest.mark.parametrize("function", TAKES_SIGNALS)
def test_bad_signals(function, kind):
    signals, cause = BAD_SIGNALS[kind]
    with pytest.raises(ValueError, match=cause):
        TAKES_SIGNALS[function](signals)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: unmix.fastica(X[0]), "one channel"),
        (lambda: unmix.fastica(X[:1]), "one channel"),
        (lambda: unmix.fastica(X[:, :12]), "too few samples"),
        (lambda: unmix.fastica(X[:, :3]), "too few samples"),
        (lambda: unmix.fastica(X[[0, 0]]), "these channels are the same signal"),
        (lambda: unmix.fastica(0 * X), "silent or constant"),
        (lambda: unmix.fastica(1e200 * X), "too large"),
        (lambda: unmix.fastica(1e-200 * X), "too small"),
        (lambda: unmix.fastica(1j * X), "complex"),
        (lambda: unmix.fastica([X, X]), r"\(channels, samples\)"),
        (lambda: unmix.fastica(np.broadcast_to(0.0, (5000, 10**6))), "limit is 4096"),
        (lambda: unmix.fastica(X, n_components=0), "n_components must be"),
        (lambda: unmix.fastica(X, n_components=2.5), "n_components must be"),
        (lambda: unmix.fastica(X, algorithm="parallel"), "'symmetric', 'deflation'"),
        (lambda: unmix.fastica(X, contrast="tanh"), "'logcosh'"),
        (lambda: unmix.fastica(X, tol=0), "tol must be"),
        (lambda: unmix.fastica(X, max_iter=0), "max_iter must be"),
        (lambda: unmix.fastica(X, rng="seven"), "rng must be"),
        (lambda: unmix.fastica(X, start=np.eye(2)), r"\(3, 3\)"),
        (lambda: unmix.fastica(X, start=np.ones((3, 3))), "dependent"),
        (lambda: unmix.neural_ica(np.broadcast_to(0.0, (33, 10**6))), "up to 32 channels"),
        (lambda: unmix.sparse_ica(np.broadcast_to(0.0, (51, 10**6))), "up to 50 channels"),
        (lambda: unmix.complex_fastica(unmix.stft(X[[0, 0]], 16)), "same signal"),
        (lambda: unmix.complex_fastica(unmix.stft(X[[0, 1, 1]], 16)), "rank 2"),
        (lambda: unmix.wpe(unmix.stft(X, 64)), "35 frames"),
        (lambda: FITTED.heard_at(3), "from 0 to 2"),
        (lambda: unmix.fit_whitening(X, method="svd"), "'pca', 'zca'"),
        (lambda: unmix.fit_whitening(X, regularization=-1), "regularization must be"),
        (lambda: unmix.moments([X[0], 0 * X[0]]), "Row 1 of Y is silent"),
        (lambda: unmix.mix(np.eye(2), X), "2 columns, but there are 3 sources"),
        (lambda: unmix.match_sources(X[:2], X), "need as many estimates"),
        (lambda: unmix.si_sdr(X[0], 0 * X[0]), "silent"),
        (lambda: unmix.si_sdr(X[0], X[0, :-1]), "lengths differ"),
        (lambda: unmix.amari_index(np.eye(2), np.eye(3)), "shapes"),
        (lambda: unmix.amari_index([[1, 0], [1, 0]], np.eye(2)), "lost"),
    ],
)
def test_other_mistakes(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()


@pytest.mark.parametrize("name", [*SEPARATORS, "fastica"])
@pytest.mark.parametrize(
    ("signals", "cause"),
    [
        (X[0], "one channel"),
        (X[:, :12], "too few samples"),
        (X[[0, 0]], "same signal"),
        (0 * X, "silent"),
    ],
    ids=["one channel", "short", "equal channels", "silent"],
)
def test_nothing_to_separate(name, signals, cause):
    with pytest.raises(ValueError, match=cause):
        getattr(unmix, name)(signals)


@pytest.mark.parametrize(
    "function", [unmix.complex_fastica, unmix.wpe, partial(unmix.istft, size=16, length=500)]
)
def test_bad_spectra(function):
    spectra = unmix.stft(X, 16)
    for bad, cause in [(spectra * np.nan, "NaN"), (spectra[:0], "empty"), ("a.wav", "numbers")]:
        with pytest.raises(ValueError, match=cause):
            function(bad)


def test_every_public_function_is_tried_here_or_takes_no_signals():
    elsewhere = {
        "diagnose",
        "complex_fastica",
        "find_order",
        "wpe",
        "istft",
        "read_audio",
        "amari_index",
    }
    no_signals = {
        "evoked_views",
        "simulate_ecg",
        "toy_sources",
        "rotation",
        "score_views",
        "reverberation_time",
    }
    functions = {name for name in unmix.__all__ if isinstance(getattr(unmix, name), FunctionType)}
    assert functions - elsewhere - no_signals <= set(TAKES_SIGNALS)
