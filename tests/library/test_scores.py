import mir_eval
import numpy as np
import pytest
from numpy.testing import assert_allclose

import unmix
from unmix_lab import recordings

S = recordings("english", "italian", "french", seconds=1)
NOISE = np.random.default_rng(0).normal(size=S.shape)
Y = (S + 0.3 * np.roll(S, (1, 7), axis=(0, 1)) + 0.1 * NOISE)[[1, 2, 0]]


@pytest.mark.filterwarnings("ignore::FutureWarning")
@pytest.mark.parametrize("n", [1, 3])
def test_bss_eval_matches_mir_eval(n):
    ours = unmix.bss_eval(Y[:n], S[:n])
    for mine, theirs in zip(
        vars(ours).values(), mir_eval.separation.bss_eval_sources(S[:n], Y[:n]), strict=True
    ):
        assert_allclose(mine, theirs, atol=1e-6)


def test_bss_eval_limits():
    result = unmix.bss_eval([S[0], 0 * S[0]], S[:2])
    assert result.sdr.tolist() == result.sar.tolist() == [np.inf, -np.inf]
    assert_allclose(unmix.bss_eval(1e-9 * Y, 1e6 * S).sdr, unmix.bss_eval(Y, S).sdr)
    assert np.isfinite(unmix.bss_eval(Y[:2], S[[0, 0]]).sdr).all()
    with pytest.raises(ValueError, match="too short"):
        unmix.bss_eval(Y[:, :1000], S[:, :1000])
    with pytest.raises(ValueError, match="silent"):
        unmix.bss_eval(Y, 0 * S)


def test_bss_eval_of_an_estimate_with_no_source_in_it_and_of_huge_values():
    early = np.arange(S.shape[1]) < S.shape[1] // 2
    late = np.arange(S.shape[1]) > S.shape[1] // 2 + 8
    result = unmix.bss_eval([S[0] * early, S[1] * late], S[:2] * early, taps=8)
    assert result.sdr.tolist() == result.sir.tolist() == [np.inf, -np.inf]
    assert_allclose(
        unmix.bss_eval(1e152 * Y, 1e152 * S, taps=8).sdr, unmix.bss_eval(Y, S, taps=8).sdr
    )


def test_score_pairs_and_subtracts_the_mixture():
    mixture = S.sum(axis=0)
    result = unmix.score(np.vstack([NOISE[0], Y]), S, mixture=mixture)
    assert result.permutation.tolist() == [3, 1, 2]
    assert_allclose(
        result.improvement, unmix.si_sdr(Y[[2, 0, 1]], S) - unmix.si_sdr([mixture] * 3, S)
    )
    assert unmix.score(S[0], S[0], mixture=S[0]).improvement.tolist() == [0]


@pytest.mark.parametrize("decibels", [-120, -45, 0, 49, 51, 200])
@pytest.mark.parametrize("offset", [0, 0.9, 1e4])
def test_si_sdr_is_exact_at_any_level_and_offset(decibels, offset):
    t = 2 * np.pi * np.arange(5000) / 50
    estimate = np.sin(t) + 10 ** (-decibels / 20) * np.cos(t)
    precision = 1e-8 if abs(decibels) < 100 else 0.01  # there, the inputs' own rounding shows
    found = unmix.si_sdr(estimate + offset * estimate.std(), np.sin(t) - 0.6)
    assert found == pytest.approx(decibels, abs=precision)


def test_no_segment_aborts_a_segmental_score():
    t = 2 * np.pi * np.arange(450) / 50
    reference, estimate = np.sin(t), np.sin(t) + 0.1 * np.cos(t)
    reference[100:200], estimate[200:300], estimate[300:400] = 0, 0, reference[300:400]
    assert_allclose(unmix.segmental_si_sdr(estimate, reference, 100), [20, np.nan, -np.inf, np.inf])
