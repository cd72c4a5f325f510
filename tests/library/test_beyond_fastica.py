"""Each method separates what its theory says it should, and fails where it should."""

import numpy as np
import picard
import pytest
from scipy.optimize import approx_fprime
from scipy.signal import lfilter

import unmix
from unmix.instantaneous.algebraic import _strongest_cumulants
from unmix.instantaneous.contrasts import CONTRASTS, Contrast
from unmix.instantaneous.dependence import dependence_doubts
from unmix.instantaneous.diagonalization import cumulant_matrix, jacobi_angles, off_diagonal
from unmix.instantaneous.likelihood import negative_log_likelihood, relative_gradient, source_signs
from unmix.instantaneous.neural import network_loss
from unmix.instantaneous.problem import Problem
from unmix.instantaneous.quasi_newton import Averages
from unmix.instantaneous.result import quietly
from unmix.instantaneous.white_data import WhiteData
from unmix.instantaneous.whitening import whiten
from unmix_lab import load, recordings

A = np.array([[1, 0.6, -0.3], [0.5, 1, 0.4], [-0.4, 0.7, 1]])
BY_SHAPE = [unmix.infomax, unmix.picard, unmix.jade]
LINEAR = [*BY_SHAPE, unmix.sobi, unmix.online_ica, unmix.sparse_ica]


def draw(*kinds, n=6000, seed=0):
    rng = np.random.default_rng(seed)
    makers = {
        "super": lambda: rng.laplace(size=n),
        "sub": lambda: rng.uniform(-1, 1, n),
        "gauss": lambda: rng.normal(size=n),
    }
    S = np.array([makers[kind]() for kind in kinds])
    return S / S.std(axis=1, keepdims=True)


def colored(*poles):
    noise = draw(*["gauss"] * len(poles), n=20_000)
    S = np.array([lfilter([1], [1, -pole], row) for pole, row in zip(poles, noise, strict=True)])
    return S / S.std(axis=1, keepdims=True)


def worst_match(Y, S):
    return unmix.match_sources(Y, S).correlations.min()


@pytest.mark.parametrize("method", [*BY_SHAPE, unmix.online_ica, unmix.sparse_ica])
@pytest.mark.parametrize("kinds", [["super"] * 3, ["sub"] * 3, ["super", "sub", "gauss"]], ids=str)
def test_separates_non_gaussian_sources(method, kinds):
    result = method(A @ draw(*kinds))
    assert result.converged and unmix.amari_index(result.unmixing, A) < 0.05


@pytest.mark.parametrize("method", LINEAR)
def test_result_keeps_the_contract_in_any_units(method):
    X = A @ unmix.toy_sources(4000)
    moved = np.array([[1e-6], [1], [1e4]]) * (X + 100)
    result = method(moved)
    np.testing.assert_allclose(result.sources, result.transform(moved), atol=1e-6)
    np.testing.assert_allclose(result.sources.std(axis=1), 1)
    np.testing.assert_allclose(result.reconstruct(), moved)
    np.testing.assert_allclose(result.sources, method(X).sources, atol=0.05)


@pytest.mark.parametrize("method", [*BY_SHAPE, unmix.sparse_ica, unmix.online_ica])
def test_gaussian_sources_are_no_success(method):
    with pytest.warns(unmix.ConvergenceWarning, match="look Gaussian"):
        assert not method(A @ draw("gauss", "gauss", "gauss")).converged


@pytest.mark.parametrize("method", [unmix.infomax, unmix.picard])
def test_a_super_gaussian_density_fails_on_sub_gaussian_sources(method):
    with pytest.warns(unmix.ConvergenceWarning, match="extended=True"):
        result = method(A @ draw("sub", "sub", "sub"), extended=False)
    assert unmix.amari_index(result.unmixing, A) > 0.3


@pytest.mark.parametrize("method", [*BY_SHAPE, unmix.sobi, unmix.sparse_ica, unmix.neural_ica])
def test_too_few_iterations_are_no_success(method):
    with pytest.warns(unmix.ConvergenceWarning, match="max_iter"):
        assert not method(A @ unmix.toy_sources(), max_iter=1).converged


@pytest.mark.parametrize("orthogonal", [False, True])
def test_picard_finds_python_picards_optimum_on_real_eeg(orthogonal):
    X = load("eeg")["steps"][::8, ::2] * 1.0
    ours = unmix.picard(X, orthogonal=orthogonal, extended=orthogonal)
    Z = ours.sources  # started from our answer, the peer must stay there
    _, _, Y = picard.picard(Z, ortho=orthogonal, whiten=False, w_init=np.eye(8), tol=1e-6)
    assert ours.converged and worst_match(Y, Z) > 0.9999


def test_infomax_and_picard_share_an_optimum_and_picard_needs_fewer_steps():
    X = A @ draw("super", "sub", "super")
    slow, quick = unmix.infomax(X, tol=1e-6), unmix.picard(X)
    np.testing.assert_allclose(slow.unmixing, quick.unmixing, atol=1e-3)
    assert 5 * quick.n_iter < slow.n_iter


def test_relative_gradient_and_picards_averages_match_the_plain_formulas():
    problem = Problem.of(A @ draw("super", "sub", "super", n=500), None)
    Z, W, G = problem.white(), np.random.default_rng(0).normal(size=(3, 3)), CONTRASTS["logcosh"].G
    slope = approx_fprime(
        np.zeros(9), lambda e: negative_log_likelihood(W + e.reshape(3, 3) @ W, Z, G)
    )
    gradient = relative_gradient(W @ Z, np.tanh(W @ Z))
    np.testing.assert_allclose(gradient.ravel(), slope, atol=1e-5)
    at = Averages.of(W, WhiteData.of(problem, single=False), with_squares=True)
    np.testing.assert_allclose(at.tanh_y - np.eye(3), gradient, atol=1e-12)
    np.testing.assert_allclose(at.log_cosh, G(W @ Z).mean(axis=1))
    np.testing.assert_array_equal(at.signs, source_signs(W @ Z))


def test_jades_matrices_are_eigenmatrices_of_the_cumulant():
    Z, _ = whiten(A @ draw("super", "sub", "super"))
    for M in _strongest_cumulants(Z):
        Q = cumulant_matrix(Z, M)
        np.testing.assert_allclose(Q * np.sign(np.vdot(Q, M)), np.linalg.norm(M) * M, atol=1e-9)


def test_jade_is_upset_by_outliers_where_picard_is_not():
    X = A @ draw("super", "super", "super")
    X[:, :4] += 14 * np.random.default_rng(1).normal(size=(3, 4))
    results = unmix.jade(X), unmix.picard(X, extended=False)
    jade, ml = (unmix.amari_index(result.unmixing, A) for result in results)
    assert jade > 3 * ml


def test_jacobi_angle_is_the_best_of_all_angles():
    M = np.random.default_rng(0).normal(size=(4, 2, 2))
    M += M.mT
    angles = np.linspace(-np.pi / 4, np.pi / 4, 2001)
    left = [off_diagonal(unmix.rotation(a) @ M @ unmix.rotation(a).T) for a in angles]
    assert jacobi_angles(M)[0, 1] == pytest.approx(angles[np.argmin(left)], abs=1e-3)


def test_only_sobi_separates_gaussian_sources_with_different_spectra():
    X = A @ colored(0.7, 0, -0.6)
    result = unmix.sobi(X)
    assert result.converged and unmix.amari_index(result.unmixing, A) < 0.03
    with pytest.warns(unmix.ConvergenceWarning):
        assert unmix.amari_index(unmix.fastica(X).unmixing, A) > 0.15


@pytest.mark.parametrize("S", [draw("super", "sub", "super"), colored(0.8, 0.8, 0.8)])
def test_sobi_fails_on_equal_spectra_and_says_so(S):
    with pytest.warns(unmix.ConvergenceWarning, match="spectra too alike"):
        assert unmix.amari_index(unmix.sobi(A @ S).unmixing, A) > 0.1


def turning(S, radians):
    angle = np.linspace(0, radians, S.shape[1])
    return np.array(
        [np.cos(angle) * S[0] + np.sin(angle) * S[1], np.cos(angle) * S[1] - np.sin(angle) * S[0]]
    )


def test_online_ica_follows_a_slow_move_but_not_a_fast_one():
    S = recordings("english", "italian", seconds=10)
    slow = unmix.online_ica(turning(S, 1.5))
    assert slow.converged and worst_match(slow.tracked, S) > 0.97
    assert worst_match(unmix.fastica(turning(S, 1.5)).sources, S) < 0.93
    S = draw("super", "super", n=20_000)
    with pytest.warns(unmix.ConvergenceWarning, match="still mixtures.*too fast"):
        fast = unmix.online_ica(turning(S, 60))
    assert not fast.converged and worst_match(fast.tracked, S) < 0.7


def test_online_ica_warns_when_one_talker_passes_another():
    S = recordings("english", "italian", seconds=10)
    X = turning(S * [[1], [0]], 7) + [[0.6], [1]] * S[1]
    with pytest.warns(unmix.ConvergenceWarning, match="swapped"):
        assert worst_match(unmix.online_ica(X).tracked, S) < 0.8


def test_moving_mixtures_show_dependence_and_slow_waves_and_voices_do_not():
    voices = recordings("english", "italian", "french", seconds=3)
    waves = np.sqrt(2) * np.sin(np.arange(20_000) / [[300], [470]])
    assert not dependence_doubts(voices, 0.15, "") + dependence_doubts(waves, 0.15, "")
    assert dependence_doubts(turning(voices, 30), 1, "")


def test_online_ica_goes_on_from_a_start():
    S = draw("super", "sub", n=60_000)
    X = turning(S, 1.2)
    first = unmix.online_ica(X[:, :30_000], rate=0.2)
    second = unmix.online_ica(X[:, 30_000:], rate=0.2, start=first.unmixing)
    assert worst_match(np.hstack([first.tracked, second.tracked]), S) > 0.98


def test_sparse_ica_gains_on_a_sparse_matrix_and_a_heavy_penalty_harms_a_dense_one():
    B = np.eye(10) + np.diag(np.full(9, 0.5), 1)
    S = draw(*["super"] * 10, n=600)
    sparse, plain = (f(np.linalg.solve(B, S)) for f in (unmix.sparse_ica, unmix.picard))
    errors = [unmix.amari_index(r.unmixing, np.linalg.inv(B)) for r in (sparse, plain)]
    assert errors[0] < errors[1] / 3 and np.mean(sparse.unmixing == 0) > 0.6
    X = A @ S[:3]
    heavy, plain = unmix.sparse_ica(X, penalty=40), unmix.picard(X)
    assert unmix.amari_index(heavy.unmixing, A) > 2 * unmix.amari_index(plain.unmixing, A)


def test_back_propagation_matches_a_numerical_gradient():
    rng = np.random.default_rng(0)
    X, start = rng.normal(size=(2, 60)), rng.normal(size=4 + 18) / 2
    density = Contrast.by_row([CONTRASTS["logcosh"], CONTRASTS["cube"]])

    def loss(p):
        return network_loss(p[:4].reshape(2, 2), p[4:].reshape(3, 2, 3), X, density)

    numerical = approx_fprime(start, lambda p: loss(p)[0])
    np.testing.assert_allclose(np.append(*loss(start)[1:]), numerical, rtol=1e-4, atol=1e-5)


@pytest.mark.parametrize(("kind", "drive"), [("super", 0.5), ("sub", 0.9)])
def test_the_network_undoes_saturation_but_not_a_twist(kind, drive):
    S = draw(kind, kind)
    X = np.tanh(A[:2, :2] @ S * drive)
    result = unmix.neural_ica(X)
    assert result.converged
    assert worst_match(result.sources, S) > 0.98 > worst_match(unmix.picard(X).sources, S)
    np.testing.assert_allclose(result.transform(X), result.sources, atol=1e-9)
    twisted = (S[0] + 1j * S[1]) * np.exp(2j * np.hypot(*S))
    assert worst_match(quietly(unmix.neural_ica, [twisted.real, twisted.imag]).sources, S) < 0.7


def test_the_network_undoes_heavy_saturation_of_voices():
    S = recordings("english", "italian")
    result = unmix.neural_ica(np.tanh(0.6 * unmix.mix([[1, 0.6], [0.5, 1]], S)))
    assert result.converged and worst_match(result.sources, S) > 0.97


def test_the_network_says_when_it_has_failed():
    S = draw("super", "super", n=3000)
    with pytest.warns(unmix.ConvergenceWarning, match="still mixtures"):
        assert worst_match(unmix.neural_ica(np.tanh(2 * A[:2, :2] @ S), n_units=2).sources, S) < 0.9


def test_a_glitch_that_pushes_out_a_source_is_no_success():
    X = A @ draw("super", "super", "super")
    X[0, 123] = -1e4
    with pytest.warns(unmix.ConvergenceWarning, match="Sample 123 alone"):
        assert not unmix.fastica(X).converged
