"""MVICAD2 recovers known warps, says when it has not, and has the gradient of its loss."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter1d
from scipy.optimize import approx_fprime
from scipy.signal import sawtooth

import unmix
from unmix.instantaneous.contrasts import CONTRASTS
from unmix.multiview.loss import Loss, determinant_curvature
from unmix.multiview.sharing import multiview_loss
from unmix.multiview.unknowns import pack
from unmix.multiview.warps import invert_warp, relative_warps, warp
from unmix_lab import load

BOUNDS = {"max_delay": 30, "max_dilation": 1.15, "epoch_length": 600}


def fit(views, **options):
    return unmix.mvicad2(views.X, **BOUNDS | options)


def seen_through(S, delays, dilations, seed, noise=0.0):
    rng = np.random.default_rng(seed)
    delays, dilations = np.ones(len(S)) * delays, np.ones(len(S)) * dilations
    Z = np.array([unmix.warp_epochs(S, *pair) for pair in zip(delays, dilations, strict=True)])
    A = rng.normal(size=(len(Z), len(S), len(S)))
    X = A @ (Z + noise * rng.normal(size=Z.shape))
    return unmix.EvokedViews(X, A, S, delays, dilations, S.shape[1])


def tutorial(seed, hiss=0.2):
    rng, t = np.random.default_rng(seed), np.arange(2000) / 100
    sine = np.sin(2 * np.pi * 5 * t) + hiss * rng.normal(size=2000)
    S = np.array([sine, sawtooth(2 * np.pi * 2 * t), np.sign(rng.normal(size=2000))])
    return seen_through(S, [[5], [-3]], [[1], [1 / 0.95]], seed)


@pytest.mark.parametrize("seed", range(4))
def test_recovers_evoked_views(seed):
    views = unmix.evoked_views(rng=seed)
    result = fit(views)
    scores = unmix.score_views(result, views)
    assert scores.amari < 2e-4 and scores.delay_error < 0.3 and scores.dilation_error < 1e-3
    assert result.converged and result.shared.all() and scores.correlations.min() > 0.99
    assert not (result.at_bound.any() or result.ambiguous.any() or result.delays[0].any())


@pytest.mark.parametrize("seed", [1000, 1036])  # one start from the plain views fails on these
def test_recovers_a_single_epoch(seed):
    views = unmix.evoked_views(n_epochs=1, rng=seed)
    result = fit(views)
    scores = unmix.score_views(result, views)
    assert result.converged and scores.amari < 2e-3 and scores.delay_error < 1.5


def test_a_short_record_on_which_the_starts_disagree_is_no_success():
    with pytest.warns(unmix.ConvergenceWarning, match="different starts disagree"):
        result = fit(unmix.evoked_views(2, n_epochs=1, noise=0.03, rng=1))
    assert result.shared.all() and not result.converged


def test_gaussian_sources_with_the_same_warps_are_no_success():
    S = gaussian_filter1d(np.random.default_rng(0).normal(size=(2, 1000)), 1)
    views = seen_through(S, [[0], [5], [-3]], [[1], [1], [1]], 0, noise=0.05)
    with pytest.warns(unmix.ConvergenceWarning, match="close to Gaussian"):
        assert not unmix.mvicad(views.X, max_delay=10).converged


def test_both_optimizers_reach_one_answer():
    views = unmix.evoked_views(3, 2, rng=1)
    quick, staged = fit(views), fit(views, optimizer="l-bfgs-b")
    np.testing.assert_allclose(staged.delays, quick.delays, atol=0.1)
    np.testing.assert_allclose(staged.sources, quick.sources, atol=0.03)


@pytest.mark.parametrize("shared_warp", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_solves_periodic_and_white_sources_with_one_warp_a_view(seed, shared_warp):
    views = tutorial(seed)
    result = unmix.mvicad2(views.X, max_delay=10, max_dilation=1.1, shared_warp=shared_warp)
    assert unmix.score_views(result, views).amari < 5e-3
    np.testing.assert_allclose(result.delays[1], -3 - 5 * 0.95, atol=0.05)
    assert not shared_warp or np.ptp(result.delays[1]) == 0


def test_flags_the_delay_of_a_pure_sine_and_takes_the_smallest():
    t = np.arange(2000)
    S = np.array([np.sin(2 * np.pi * t / 20), np.random.default_rng(0).laplace(size=2000)])
    views = seen_through(S, [[0, 0], [3, -6]], [[1], [1]], 0, noise=0.05)
    result = unmix.mvicad(views.X, max_delay=15)
    sine, noise = unmix.score_views(result, views).order
    assert result.ambiguous[1, sine] and not result.ambiguous[:, noise].any()
    assert result.delays[1, sine] == pytest.approx(3, abs=0.1)


def test_a_long_record_of_sub_and_super_gaussian_sources():
    rng = np.random.default_rng(0)
    slow = gaussian_filter1d(rng.normal(size=(2, 30_000)), 3)
    S = np.array([np.tanh(10 * slow[0]), 20 * slow[1] ** 3])
    views = seen_through(S, rng.uniform(-9, 9, (3, 2)), rng.uniform(0.96, 1.04, (3, 2)), 0, 0.05)
    scores = unmix.score_views(unmix.mvicad2(views.X, max_delay=10, max_dilation=1.05), views)
    assert scores.amari < 1e-4 and scores.delay_error < 0.05


def test_views_with_their_own_channel_counts_units_and_offsets():
    views = unmix.evoked_views(3, n_channels=12, rng=2)
    rng, counts = np.random.default_rng(0), (12, 5, 8)
    X = [
        1e-6 * (x + rng.normal(0, 0.005, x.shape))[:n] + 1
        for x, n in zip(views.X, counts, strict=True)
    ]
    result = unmix.mvicad2(X, n_components=3, **BOUNDS)
    assert [W.shape for W in result.unmixing] == [(3, n) for n in counts]
    truth = replace(views, mixing=[A[:n] for A, n in zip(views.mixing, counts, strict=True)])
    assert unmix.score_views(result, truth).amari < 5e-4


def test_transform_applies_a_fit_to_new_epochs():
    views = unmix.evoked_views(n_epochs=8, rng=3)
    result = unmix.mvicad2(views.X[..., :3000], **BOUNDS)
    np.testing.assert_allclose(result.transform(views.X[..., :3000]), result.sources, atol=1e-9)
    truth = unmix.warp_epochs(views.sources[:, 3000:], views.delays[0], views.dilations[0], 600)
    new = result.transform(views.X[..., 3000:])
    assert unmix.match_sources(new, truth).correlations.min() > 0.99
    np.testing.assert_allclose(np.nanmean(result.aligned(views.X[..., 3000:]), axis=0), new)


def test_a_source_of_each_views_own_is_not_shared():
    views = unmix.evoked_views(4, 2, rng=4)
    private = gaussian_filter1d(np.random.default_rng(0).laplace(size=(4, 1, 3000)), 2)
    X = np.random.default_rng(1).normal(size=(4, 3, 3)) @ np.hstack([views.X, 0.2 * private])
    assert unmix.mvicad2(X, **BOUNDS).shared.tolist() == [True, True, False]


def test_flags_a_warp_that_ends_on_its_bound():
    views = unmix.evoked_views(max_dilation=1, rng=5)
    with pytest.warns(unmix.ConvergenceWarning, match="bound"):
        result = fit(views, max_delay=10, max_dilation=1)
    np.testing.assert_array_equal(result.at_bound, np.isclose(np.abs(result.delays), 20))
    assert result.at_bound.any()


def test_penalties_pull_the_warps_together():
    views = unmix.evoked_views(rng=6)
    free, held = fit(views), fit(views, delay_penalty=30, dilation_penalty=30)
    assert held.delays.std(0).sum() < 0.8 * free.delays.std(0).sum()
    assert held.dilations.std(0).sum() < 0.8 * free.dilations.std(0).sum()


@pytest.mark.parametrize("first", range(5))
def test_real_eeg_gives_back_injected_delays_whoever_comes_first(first):
    X = np.roll(load("evoked")["microvolts"], -first, axis=0)
    injected = np.array([0, 9, -7, 4.5, -11])
    late = [unmix.warp_epochs(x, delay, 1, 504) for x, delay in zip(X, injected, strict=True)]
    own, result = (
        unmix.mvicad(v, max_delay=12, epoch_length=504, n_components=1) for v in (X, late)
    )
    assert result.shared[0] and np.abs((result.delays - own.delays)[:, 0] - injected).max() < 0.5


def small_loss(rng, size=4):
    Z = gaussian_filter1d(rng.normal(size=(size, 3, 2, 40)), 1.5)
    seen = rng.random((3, 2, 80)) < 0.8
    densities = [CONTRASTS["logcosh"], CONTRASTS["cube"]]
    loss = Loss(Z, np.arange(40), seen, np.array([0.5, 0.8]), densities, 0.3, (0.02, 5.0))
    warps = rng.uniform(-3, 3, (3, 2)), rng.uniform(0.9, 1.1, (3, 2))
    return loss, pack(rng.normal(size=(3, 2, size)), *warps)


@pytest.mark.parametrize("size", [2, 4])
def test_analytic_gradient_matches_a_numerical_one(size):
    loss, unknowns = small_loss(np.random.default_rng(size), size)
    numerical = approx_fprime(unknowns.ravel(), lambda u: loss(u.reshape(3, 2, -1)).value, 1e-8)
    np.testing.assert_allclose(loss(unknowns).gradient.ravel(), numerical, atol=1e-4)


def test_curvature_is_exact_for_the_unmixing():
    rng = np.random.default_rng(0)
    loss, unknowns = small_loss(rng)
    change = pack(rng.normal(size=(3, 2, 4)), 0, 0)
    here = loss(unknowns, curvature=True)
    numerical = (loss(unknowns + 1e-7 * change).gradient - here.gradient) / 1e-7
    blocks = np.einsum("jakbl,bjl->ajk", here.blocks.reshape(2, 3, 6, 3, 6), change)
    ours = blocks[..., :4] + determinant_curvature(unknowns[..., :4], change[..., :4])
    np.testing.assert_allclose(ours, numerical[..., :4], atol=1e-4)


def test_without_warps_the_loss_is_multiview_icas():
    rng = np.random.default_rng(0)
    X, W = rng.normal(size=(3, 2, 50)), rng.normal(size=(3, 2, 2))
    Z, densities = X.transpose(1, 0, 2)[:, :, None], [CONTRASTS["logcosh"]] * 2
    loss = Loss(Z, np.arange(50), np.ones(X.shape, bool), np.full(2, 0.7), densities)
    assert loss(pack(W)).value == pytest.approx(multiview_loss(W, X, 0.7))


def test_warps_invert_and_change_clocks():
    s = np.exp(-(((np.arange(400) - 200) / 30) ** 2))
    first, second = warp(s, 7, 1.1), warp(s, -12, 0.93)
    np.testing.assert_allclose(warp(first, *invert_warp(7, 1.1)), s, atol=1e-3)
    delays, dilations = relative_warps(np.array([7, -12]), np.array([1.1, 0.93]), 0)
    np.testing.assert_allclose(warp(first, delays[1], dilations[1]), second, atol=1e-3)


def test_a_rotation_of_the_truth_scores_badly():
    views = unmix.evoked_views(n_sources=2)
    result = fit(views)
    turn = unmix.rotation(0.6)
    turned = replace(result, unmixing=turn @ result.unmixing, sources=turn @ result.sources)
    assert unmix.score_views(turned, views).amari > 0.3


X = unmix.evoked_views(3, 2).X


@pytest.mark.parametrize(
    ("views", "options", "cause"),
    [
        ([X[0], X[1, :, :2400]], {}, "differ in length"),
        (X[:1], {}, "single view"),
        (X[0], {}, "single view"),
        (np.where(np.arange(3000) == 7, np.nan, X), {}, r"X\[0\]\[0, 7\] is nan"),
        (X, {"epoch_length": 700}, "does not divide"),
        (X.transpose(0, 2, 1), {}, "transpose"),
        (X, {"n_components": 3}, "view 0.*rank 2"),
        (X * [[[1]], [[0]], [[1]]], {}, "view 1.*silent"),
        (X, {"max_delay": 400}, "half an epoch"),
        (X, {"max_dilation": 0.9}, "max_dilation"),
    ],
)
def test_bad_input_names_its_cause(views, options, cause):
    with pytest.raises(ValueError, match=cause):
        unmix.mvicad2(views, **BOUNDS | options)
