"""One job for each public function, beside a peer's where there is one. `scale` sets the length."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import fast_bss_eval
import mne.preprocessing
import multiviewica
import nara_wpe.wpe
import numpy as np
import picard
import pyroomacoustics
import scipy.io.wavfile
import scipy.signal
import scipy.stats
from sklearn.decomposition import PCA, FastICA

import rooms
import unmix
from unmix_lab import RATE, recordings, responses

Call = Callable[[], Any]
Job = tuple[str, Call] | tuple[str, Call, str, Call]  # the input in words, ours, and a peer's


def job(size: str, function: Callable[..., Any], *args: Any, **options: Any) -> tuple[str, Call]:
    return size, partial(function, *args, **options)


def one_matrix(scale: int) -> dict[str, Job]:
    rng, n_samples = np.random.default_rng(scale), 10_000 * scale
    S = scipy.signal.lfilter([1, 0.3], [1], rng.laplace(size=(8, n_samples)))
    A = rng.normal(size=(8, 8))
    X, size = A @ S, "8 × 10,000"
    names = "jade sobi online_ica sparse_ica diagnose count_sources wavelet_denoise negentropy"
    white = unmix.fit_whitening(X).transform(X).T
    jobs: dict[str, Job] = {name: job(size, getattr(unmix, name), X) for name in names.split()}
    ecg = unmix.simulate_ecg(10 * scale)
    return jobs | {
        "fastica": (
            *job(size, unmix.fastica, X),
            *job("scikit-learn", FastICA(random_state=0).fit_transform, X.T),
        ),
        "picard": (
            *job(size, unmix.picard, X),
            *job(
                "python-picard",
                picard.picard,
                X,
                ortho=False,
                extended=True,
                tol=1e-5,
                random_state=0,
            ),
        ),
        "infomax": (
            *job(size, unmix.infomax, X),
            *job("MNE", mne.preprocessing.infomax, white, rng=0, verbose=False),
        ),
        "fit_whitening": (
            *job(size, unmix.fit_whitening, X),
            *job("scikit-learn", PCA(whiten=True).fit, X.T),
        ),
        "moments": (*job(size, unmix.moments, X), *job("SciPy", scipy.stats.describe, X, axis=1)),
        "neural_ica": job("2 × 10,000", unmix.neural_ica, np.tanh(X[:2] / X.std() / 2)),
        "mix": job(size, unmix.mix, A, S),
        "match_sources": job(size, unmix.match_sources, X, S),
        "amari_index": job("8 × 8", unmix.amari_index, *rng.normal(size=(2, 8 * scale, 8 * scale))),
        "rotation": job("one angle", unmix.rotation, 1.0),
        "toy_sources": job("10,000", unmix.toy_sources, n_samples),
        "simulate_ecg": job("10 s", unmix.simulate_ecg, 10 * scale),
        "find_heartbeats": job("10 s", unmix.find_heartbeats, ecg.X, 250),
    }


def in_rooms(scale: int, folder: Path) -> dict[str, Job]:
    S, H = recordings("english", "italian", seconds=3 * scale), responses(0.3)
    images = unmix.room_images(H, S)
    x, truth, size = images.sum(axis=1), images[0], "2 × 3 s"
    transform = scipy.signal.ShortTimeFFT(scipy.signal.get_window("hann", 1024), 256, RATE)
    X, theirs, length = unmix.stft(x, 1024), transform.stft(x), x.shape[1]
    W, y = unmix.complex_fastica(X), unmix.separate(x, RATE)
    unmix.write_audio(path := folder / "room.wav", x, RATE, overwrite=True)
    decay = np.resize(H[0, 0], H.shape[-1] * scale) * 0.01 ** np.repeat(range(scale), H.shape[-1])
    rt60 = partial(pyroomacoustics.experimental.measure_rt60, decay_db=20)
    return {
        "separate": (
            *job(size, unmix.separate, x, RATE),
            *job("ssspy FDICA", rooms.PEERS["ssspy FDICA"], x),
        ),
        "stft": (*job(size, unmix.stft, x, 1024), *job("SciPy", transform.stft, x)),
        "istft": (
            *job(size, unmix.istft, X, 1024, length=length),
            *job("SciPy", transform.istft, theirs),
        ),
        "wpe": (*job(size, unmix.wpe, X), *job("nara_wpe", nara_wpe.wpe.wpe, X, taps=10, delay=2)),
        "complex_fastica": job(size, unmix.complex_fastica, X),
        "find_order": job(size, unmix.find_order, X, W, RATE),
        "room_images": (
            *job(size, unmix.room_images, H, S),
            *job("SciPy", scipy.signal.oaconvolve, H, S[None], axes=-1),
        ),
        "reverberation_time": (
            *job("0.3 s", unmix.reverberation_time, decay, RATE),
            *job("pyroomacoustics", rt60, decay, RATE),
        ),
        "bss_eval": (
            *job(size, unmix.bss_eval, y, truth),
            *job("fast_bss_eval", fast_bss_eval.bss_eval_sources, truth, y),
        ),
        "score": (
            *job(size, unmix.score, y, truth),
            *job("fast_bss_eval", fast_bss_eval.numpy.si_sdr, truth, y, zero_mean=True),
        ),
        "si_sdr": (
            *job(size, unmix.si_sdr, y, truth),
            *job("fast_bss_eval", fast_bss_eval.numpy.si_sdr_loss, y, truth, zero_mean=True),
        ),
        "segmental_si_sdr": job("3 s", unmix.segmental_si_sdr, y[0], truth[0], 512),
        "read_audio": (
            *job(size, unmix.read_audio, path),
            *job("SciPy", scipy.io.wavfile.read, path),
        ),
        "write_audio": job(size, unmix.write_audio, folder / "out.wav", x, RATE, overwrite=True),
        "write_tracks": job(
            size, unmix.write_tracks, folder / "truth", truth, RATE, overwrite=True
        ),
    }


def many_views(scale: int) -> dict[str, Job]:
    rng, size = np.random.default_rng(scale), "5 × 3 × 3,000"
    S = rng.laplace(size=(3, 3000 * scale))
    X = rng.normal(size=(5, 3, 3)) @ (S + rng.normal(size=(5, *S.shape)))
    warped, delayed = (unmix.evoked_views(n_epochs=5 * scale, max_dilation=r) for r in (1.15, 1))
    fit = partial(unmix.mvicad2, warped.X, max_delay=30, max_dilation=1.15, epoch_length=600)
    peers = {
        "group_ica": multiviewica.groupica,
        "perm_ica": multiviewica.permica,
        "multiview_ica": multiviewica.multiviewica,
    }
    jobs: dict[str, Job] = {
        name: (*job(size, getattr(unmix, name), X), *job("multiviewica", peer, X, random_state=0))
        for name, peer in peers.items()
    }
    return jobs | {
        "multiset_cca": job(size, unmix.multiset_cca, X),
        "mvicad": job(size, unmix.mvicad, delayed.X, max_delay=30, epoch_length=600),
        "mvicad2": (size, fit),
        "evoked_views": job(size, unmix.evoked_views, n_epochs=5 * scale),
        "score_views": job(size, unmix.score_views, fit(), warped),
        "warp_epochs": job("3 × 3,000", unmix.warp_epochs, S, 5, 1.1, 600),
    }
