"""Methods for views that run on one clock (chapter 13). The equations are in `sharing`."""

from dataclasses import replace

import numpy as np

from unmix.instantaneous.contrasts import densities_for
from unmix.instantaneous.maximum_likelihood import picard
from unmix.instantaneous.result import quietly
from unmix.metrics.scores import best_pairing
from unmix.multiview.clocks import Limits
from unmix.multiview.descent import Freedom, gauss_newton
from unmix.multiview.loss import Loss
from unmix.multiview.result import INSEPARABLE, UNSETTLED, MultiViewResult, assemble, warn_of_doubts
from unmix.multiview.sharing import group_components, regress_unmixing
from unmix.multiview.unknowns import pack
from unmix.multiview.views import WhiteViews
from unmix.validation import Array, Seed, Views, as_generator, require_between, require_count

MATCHING_ROUNDS = 5


def multiset_cca(X: Views, *, n_components: int | None = None) -> MultiViewResult:
    """Canonical correlation analysis of two or more views: the directions that agree best.

    It finds the space of the shared sources. It tells them apart only if their noise differs.

    Parameters
    ----------
    X : (views, channels, samples), or a list of (channels, samples)
    n_components
        The default is the lowest rank of any view.

    Examples
    --------
    >>> import unmix
    >>> views = unmix.evoked_views(max_delay=0, max_dilation=1)
    >>> multiset_cca(views.X).shared
    array([ True,  True,  True])
    """
    white = WhiteViews.of(X, n_components, spare=True)
    return _conclude(
        white, regress_unmixing(group_components(white.rows, white.n_sources), white.rows)
    )


def group_ica(X: Views, *, n_components: int | None = None, rng: Seed = 0) -> MultiViewResult:
    """GroupICA (Calhoun et al., 2001): PCA of all views together, one ICA, and regressions.

    The parameters are those of `multiset_cca`.

    Examples
    --------
    >>> import unmix
    >>> views = unmix.evoked_views(max_delay=0, max_dilation=1)
    >>> group_ica(views.X).unmixing.shape
    (5, 3, 3)
    """
    white = WhiteViews.of(X, n_components, spare=True)
    return _conclude(white, *_group_unmixing(white, as_generator(rng)))


def perm_ica(X: Views, *, n_components: int | None = None, rng: Seed = 0) -> MultiViewResult:
    """PermICA: one ICA for each view, with orders and signs matched to the mean of the views.

    The parameters are those of `multiset_cca`.

    Examples
    --------
    >>> import unmix
    >>> views = unmix.evoked_views(max_delay=0, max_dilation=1)
    >>> perm_ica(views.X).sources.shape
    (3, 3000)
    """
    white, generator = WhiteViews.of(X, n_components), as_generator(rng)
    W, settled = zip(*(_ica(Z, generator) for Z in white.rows), strict=True)
    unmixing = np.array(W)
    reference = unmixing[0] @ white.rows[0]
    for count in range(MATCHING_ROUNDS):
        before = unmixing.copy()
        for i, Z in enumerate(white.rows):
            R = reference @ Z.T @ unmixing[i].T  # in proportion to the correlations
            order = best_pairing(np.abs(R))
            unmixing[i] = np.copysign(1, np.diag(R[:, order]))[:, None] * unmixing[i, order]
        if count and np.array_equal(unmixing, before):
            break
        reference = np.mean(unmixing @ white.rows, axis=0)
        reference /= reference.std(axis=1, keepdims=True)
    return _conclude(white, unmixing, all(settled))


def multiview_ica(
    X: Views,
    *,
    n_components: int | None = None,
    noise: float = 1.0,
    tol: float = 1e-6,
    max_iter: int = 300,
    rng: Seed = 0,
) -> MultiViewResult:
    """MultiView ICA (Richard et al., 2020): maximum likelihood for xᵢ = Aᵢ (s + noiseᵢ).

    It starts from GroupICA. A source that looks sub-Gaussian there gets G = y⁴ / 4 in
    place of log cosh y.

    Parameters
    ----------
    X, n_components
        As for `multiset_cca`.
    noise
        σ in the loss. A smaller one weighs agreement more, and independence less.
    tol, max_iter
        Stop when a step lowers the loss by less than `tol`, or after `max_iter` steps.

    Examples
    --------
    >>> import unmix
    >>> views = unmix.evoked_views(max_delay=0, max_dilation=1)
    >>> multiview_ica(views.X).converged
    True
    """
    require_between(noise, 1e-3, 1e3, "noise")
    require_between(tol, 1e-12, 1, "tol")
    require_count(max_iter, "max_iter")
    white, generator = WhiteViews.of(X, n_components, spare=True), as_generator(rng)
    W, separated = _group_unmixing(white, generator)
    Y, unknowns = W @ white.rows, pack(W)
    loss = Loss(
        Z=np.ascontiguousarray(white.Z.transpose(1, 0, 2, 3)),
        times=np.arange(Y.shape[-1]),
        seen=np.ones(Y.shape, bool),
        noise=np.full(white.n_sources, float(noise)),
        densities=densities_for(Y.mean(axis=0)),
        is_warped=False,
    )
    no_warps = Freedom.of(unknowns.shape, Limits(0, 1), 0, tied=False)
    descent = gauss_newton(loss, unknowns, no_warps, tol, max_iter)
    result = assemble(white, descent.unknowns, descent.losses, succeeded=descent.settled)
    # Sources that are not shared may be Gaussian without harm to those that are.
    separated = separated or _ica(result.sources[result.shared], generator)[1]
    warn_of_doubts(result, {UNSETTLED: descent.settled, INSEPARABLE: separated})
    return replace(result, converged=result.converged and separated)


def _group_unmixing(white: WhiteViews, rng: np.random.Generator) -> tuple[Array, bool]:
    components = group_components(white.rows, white.n_sources)
    W, settled = _ica(components, rng)
    # This is `regress_unmixing` for white views, whose covariance is the identity.
    return W @ (components @ white.rows.mT) / components.shape[1], settled


def _ica(Z: Array, rng: np.random.Generator) -> tuple[Array, bool]:
    """Picard-O's unmixing matrix, and whether it can be trusted."""
    if len(Z) < 2:
        return np.eye(len(Z)), True
    result = quietly(picard, Z, orthogonal=True, tol=1e-4, rng=rng)
    return result.unmixing, result.converged


def _conclude(white: WhiteViews, W: Array, settled: bool = True) -> MultiViewResult:
    result = assemble(white, pack(W), [], succeeded=settled)
    warn_of_doubts(result, {UNSETTLED: settled}, stacklevel=4)
    return result
