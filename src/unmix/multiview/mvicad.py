"""Multi-view ICA with delays and dilations (chapter 14). The loss is in `loss`."""

from collections.abc import Callable

import numpy as np

from unmix.multiview.clocks import Limits
from unmix.multiview.descent import gauss_newton, staged_lbfgs
from unmix.multiview.fitting import Fit
from unmix.multiview.result import (
    INCONCLUSIVE,
    INSEPARABLE,
    UNSETTLED,
    MultiViewResult,
    assemble,
    warn_of_doubts,
)
from unmix.multiview.twins import separate_twins
from unmix.multiview.views import WhiteViews
from unmix.validation import (
    Seed,
    Views,
    as_generator,
    require_between,
    require_choice,
    require_count,
)

OPTIMIZERS = {"gauss-newton": gauss_newton, "l-bfgs-b": staged_lbfgs}
MIN_EPOCH_LENGTH = 16


def mvicad2(
    X: Views,
    *,
    max_delay: float,
    max_dilation: float,
    epoch_length: int | None = None,
    n_components: int | None = None,
    shared_warp: bool = False,
    delay_penalty: float = 0.0,
    dilation_penalty: float = 0.0,
    optimizer: str = "gauss-newton",
    tol: float = 1e-3,
    max_iter: int = 100,
    on_stage: Callable[[str, MultiViewResult], object] | None = None,
    rng: Seed = 0,
) -> MultiViewResult:
    """Find sources that all views share, though each view sees each one delayed and dilated.

    View i is Aᵢ (zᵢ + noise), where zᵢⱼ(t) = sⱼ(ρᵢⱼ (t - τᵢⱼ)) (Heurtebise et al., 2025). A warp
    common to all views cannot be known, so the results are on view 0's clock. Look at the
    result's `shared` before you trust a warp.

    Parameters
    ----------
    X : (views, channels, samples), or a list of (channels, samples)
    max_delay, max_dilation
        Bounds on the warps about the true clock: `max_delay` samples either way, and from
        1 / `max_dilation` to `max_dilation`. Between views, a warp may reach twice as far.
    epoch_length
        The record is epochs of this length, end to end, all warped alike. None means one epoch.
    n_components
        How many sources to find. The default is the lowest rank of any view.
    shared_warp
        Give all the sources of a view one warp.
    delay_penalty, dilation_penalty
        Pull each source's warps towards their mean over the views. A warp that is as far from
        that mean as its bound allows adds half the penalty to the loss.
    optimizer
        "gauss-newton", or "l-bfgs-b", which moves the warps, then the unmixing, then both.
    tol, max_iter
        The last stage ends when a step gains less than `tol`, or after `max_iter` steps.
        L-BFGS-B, whose steps are small, gets 20 times as many.
    on_stage
        Called with a stage's name, "scan", "coarse" or "fine", and the result so far.
    rng
        A seed or generator, for the starting points.

    Warns
    -----
    ConvergenceWarning
        If the descent does not settle, no source is shared, or a shared one ends on a bound.
        A record of only a few slow waves is fitted from several starts, and warns if they differ.
        It also warns if sources have the same warps and look Gaussian.

    Examples
    --------
    >>> import unmix
    >>> views = unmix.evoked_views()
    >>> result = mvicad2(views.X, max_delay=30, max_dilation=1.15, epoch_length=600)
    >>> result.shared, unmix.score_views(result, views).delay_error < 0.5
    (array([ True,  True,  True]), True)
    """
    require_between(max_dilation, 1, 2, "max_dilation")
    require_between(delay_penalty, 0, 1e9, "delay_penalty")
    require_between(dilation_penalty, 0, 1e9, "dilation_penalty")
    require_choice(optimizer, OPTIMIZERS, "optimizer")
    require_between(tol, 1e-12, 1, "tol")
    require_count(max_iter, "max_iter")
    white = WhiteViews.of(X, n_components, epoch_length, spare=True)
    length = white.Z.shape[-1]
    require_between(length, MIN_EPOCH_LENGTH, np.inf, "epoch_length")
    require_between(max_delay, 0, length / 2, "max_delay, in samples and up to half an epoch,")

    def report(stage: str) -> None:
        if on_stage:
            on_stage(
                stage, assemble(white, fit.solution, fit.history, epoch_length, succeeded=False)
            )

    limits = Limits.between_views(max_delay, max_dilation, length)
    penalties = (
        delay_penalty / (max_delay or 1) ** 2,
        dilation_penalty / (max_dilation - 1 or 1) ** 2,
    )
    fit = Fit(white.Z, limits, shared_warp, penalties, OPTIMIZERS[optimizer], report)
    generator = as_generator(rng)
    conclusive = fit.start(white.n_sources, generator)
    settled, rivals = fit.finish(tol, max_iter)
    unknowns, separated = separate_twins(white.Z, fit.solution, generator)
    checks = {UNSETTLED: settled, INCONCLUSIVE: conclusive, INSEPARABLE: separated}
    result = assemble(
        white,
        unknowns,
        fit.history,
        epoch_length,
        succeeded=all(checks.values()),
        at_bound=fit.freedom.at_bound(fit.unknowns),
        ambiguous=rivals.close,
    )
    warn_of_doubts(result, checks)
    return result


def mvicad(
    X: Views,
    *,
    max_delay: float,
    epoch_length: int | None = None,
    n_components: int | None = None,
    rng: Seed = 0,
) -> MultiViewResult:
    """Multi-view ICA with delays alone (Heurtebise et al., 2023): `mvicad2` with no dilations.

    Examples
    --------
    >>> import unmix
    >>> views = unmix.evoked_views(max_dilation=1)
    >>> result = mvicad(views.X, max_delay=30, epoch_length=600)
    >>> unmix.score_views(result, views).delay_error < 0.5
    True
    """
    return mvicad2(
        X,
        max_delay=max_delay,
        max_dilation=1,
        epoch_length=epoch_length,
        n_components=n_components,
        rng=rng,
    )
