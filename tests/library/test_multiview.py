"""Methods for views on one clock, against the `multiviewica` package and against known answers."""

import multiviewica
import numpy as np
import pytest
from scipy.linalg import subspace_angles
from scipy.optimize import approx_fprime
from sklearn.cross_decomposition import CCA

import unmix
from unmix.instantaneous.whitening import center, whiten
from unmix.multiview.sharing import canonical_directions, multiview_gradient, multiview_loss

METHODS = [unmix.group_ica, unmix.perm_ica, unmix.multiview_ica]


def views(seed, noise=0.7, n_channels=3, draw="laplace"):
    rng = np.random.default_rng(seed)
    S = rng.laplace(size=(3, 4000)) if draw == "laplace" else rng.uniform(-2, 2, (3, 4000))
    A = rng.normal(size=(4, n_channels, 3))
    return center(A @ (S + noise * rng.normal(size=(4, 3, 4000)))), A, S


def worst_match(Y, S):
    return unmix.match_sources(Y, S).correlations.min()


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (unmix.perm_ica, multiviewica.permica),
        (unmix.multiview_ica, multiviewica.multiviewica),
        (unmix.group_ica, multiviewica.groupica),
    ],
)
def test_sources_are_those_of_the_package(ours, theirs, seed):
    Z, _ = whiten(views(seed)[0])  # its GroupICA does not whiten each view, and ours does
    assert worst_match(ours(Z).sources, theirs(Z, random_state=0)[2]) > 0.998


def test_multiview_ica_reaches_the_packages_likelihood():
    X, _, _ = views(0)
    _, W, _ = multiviewica.multiviewica(X, tol=1e-6, random_state=0)
    result = unmix.multiview_ica(X)
    on_white = multiview_loss(W, X, 1.0) + np.linalg.slogdet(whiten(X)[1])[1].sum()
    assert result.converged and result.history[-1] == pytest.approx(on_white, abs=1e-5)


@pytest.mark.parametrize("draw", ["laplace", "uniform"])
@pytest.mark.parametrize("method", METHODS)
def test_separates_both_kinds_of_source_from_spare_channels(method, draw):
    X, A, S = views(1, noise=0.4, n_channels=6, draw=draw)
    result = method(X + 5, n_components=3)
    assert worst_match(result.sources, S) > 0.97 and result.shared.all()
    assert max(map(unmix.amari_index, result.unmixing, A)) < 0.1
    np.testing.assert_allclose(result.transform(X + 5), result.sources, atol=1e-8)


def test_cca_finds_the_shared_space_and_scikit_learns_correlations():
    X, _, S = views(2, noise=0.3)
    assert subspace_angles(unmix.multiset_cca(X).sources.T, S.T).max() < 0.15
    X[1, 0] = np.random.default_rng(0).normal(size=4000)
    U, V = CCA(3, tol=1e-12, max_iter=5000).fit_transform(X[0].T, X[1].T)
    expected = [np.corrcoef(u, v)[0, 1] for u, v in zip(U.T, V.T, strict=True)]
    np.testing.assert_allclose(canonical_directions(*whiten(X[:2])[0])[2], expected, atol=1e-4)
    np.testing.assert_allclose(unmix.multiset_cca(X[:2]).agreement, expected, atol=1e-4)


def test_multiview_ica_doubts_gaussian_sources_only_if_they_are_shared():
    rng = np.random.default_rng(0)
    A, noise = rng.normal(size=(3, 4, 4)), 0.3 * rng.normal(size=(3, 4, 2000))
    with pytest.warns(unmix.ConvergenceWarning, match="close to Gaussian"):
        assert not unmix.multiview_ica(A @ (rng.normal(size=(4, 2000)) + noise)).converged
    noise[:, :2] += rng.laplace(size=(2, 2000))
    result = unmix.multiview_ica(A @ noise)
    assert result.converged and result.shared.sum() == 2


def test_gradient_is_the_slope_of_the_loss():
    X, W = views(3)[0][..., :200], np.random.default_rng(0).normal(size=(4, 3, 3))
    numerical = approx_fprime(W.ravel(), lambda w: multiview_loss(w.reshape(W.shape), X, 0.8), 1e-7)
    np.testing.assert_allclose(multiview_gradient(W, X, 0.8).ravel(), numerical, atol=1e-3)


@pytest.mark.parametrize("method", [*METHODS, unmix.multiset_cca])
def test_unrelated_views_are_no_success(method):
    X = np.random.default_rng(0).laplace(size=(3, 2, 2000))
    with pytest.warns(unmix.ConvergenceWarning, match="No source is shared"):
        assert not method(X).converged
