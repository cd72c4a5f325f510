"""What a multi-view method returns."""

import warnings
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from unmix.instantaneous.blocks import project
from unmix.instantaneous.result import ConvergenceWarning
from unmix.instantaneous.whitener import leading_phase
from unmix.multiview.clocks import MIN_AGREEMENT, align, average, unwarp, view_agreement
from unmix.multiview.unknowns import DELAY, DILATION, ROW
from unmix.multiview.views import WhiteViews
from unmix.validation import Array, Views, as_new_samples, as_views, count_epochs

UNSETTLED = (
    "The fit did not settle. If some sources are only noise, or Gaussian, lower n_components. "
    "Otherwise raise max_iter, where the method has one."
)
INCONCLUSIVE = (
    "The record holds only a few slow waves, and fits from different starts disagree, so the "
    "sources may be mixed and the warps wrong. Add epochs, narrow max_delay and max_dilation, or "
    "lower n_components."
)
INSEPARABLE = (
    "Some shared sources have the same timing in every view, and ICA could not tell them apart, "
    "so they may be mixed. Usually they are too close to Gaussian. More samples help if they are "
    "not truly Gaussian."
)


@dataclass(frozen=True)
class MultiViewResult:
    """Shared sources, and how each view sees them. The best agreed source comes first.

    `unmixing`, `mixing` and `mean` are lists where the views have different channel counts.

    Attributes
    ----------
    sources : (sources, samples)
        The mean of the aligned views, on view 0's clock.
    unmixing : (views, sources, channels)
        Acts on the centred views.
    mixing : (views, channels, sources)
    mean : (views, channels)
    delays, dilations : (views, sources)
        A view sees s(dilation * (t - delay)), where t restarts in each epoch.
    view_agreement : (views, sources)
        The correlation of each view's aligned source with the mean of the other views'.
    shared : (sources,)
        Whether every view agrees on the source. Trust no warp of a source that is not shared.
    at_bound : (views, sources)
        The delay or the dilation ended on its bound, so the best one may lie beyond.
    ambiguous : (views, sources)
        A quite different delay fits almost as well, as it does for a periodic source.
    epoch_length
        As given. None means one continuous record.
    converged
        False if the method did not settle on one answer, could not tell some shared sources
        apart, or found nothing that is shared.
    history : (n_iter,)
        The loss after each step. It jumps wherever a new stage begins.
    """

    sources: Array = field(repr=False)
    unmixing: Any = field(repr=False)
    mixing: Any = field(repr=False)
    mean: Any = field(repr=False)
    delays: Array
    dilations: Array
    view_agreement: Array = field(repr=False)
    shared: Array
    at_bound: Array = field(repr=False)
    ambiguous: Array = field(repr=False)
    epoch_length: int | None
    converged: bool
    history: Array = field(repr=False)

    @property
    def agreement(self) -> Array:
        """How far the views agree on each source, which is its lowest `view_agreement`."""
        return self.view_agreement.min(axis=0)

    @property
    def n_iter(self) -> int:
        """How many steps were taken."""
        return len(self.history)

    def aligned(self, X: Views) -> Array:
        """(views, sources, samples): each view unmixed and unwarped, NaN where it saw nothing."""
        Y, seen = self._align(X)
        return np.where(seen, Y, np.nan)

    def transform(self, X: Views) -> Array:
        """The shared sources of new epochs from the same views, or of a record that starts at 0."""
        return average(*self._align(X))

    def _align(self, X: Views) -> tuple[Array, Array]:
        views = as_views(X)
        if len(views) != len(self.mean):
            raise ValueError(f"X has {len(views)} views, but {len(self.mean)} were fitted.")
        Y = np.array(
            [
                project(W, as_new_samples(view, mean, f"X[{i}]"), mean)
                for i, (view, W, mean) in enumerate(
                    zip(views, self.unmixing, self.mean, strict=True)
                )
            ]
        )
        epochs = Y.reshape(*Y.shape[:2], count_epochs(self.epoch_length, Y.shape[-1]), -1)
        return unwarp(epochs, self.delays, self.dilations, np.arange(epochs.shape[-1]))


def assemble(
    white: WhiteViews,
    unknowns: Array,
    history: list[float],
    epoch_length: int | None = None,
    *,
    succeeded: bool,
    at_bound: Array | bool = False,
    ambiguous: Array | bool = False,
) -> MultiViewResult:
    """Measure the agreement, fix order, sign and scale, and go back to the views' own channels."""
    Y, seen = align(white.Z, unknowns)
    agreement = view_agreement(Y, seen)
    sources = average(Y, seen)
    gains = leading_phase(sources.T) / sources.std(axis=-1)
    order = np.argsort(-agreement.min(axis=0))
    W = (gains[:, None] * unknowns[ROW])[:, order]
    shared = agreement.min(axis=0) > MIN_AGREEMENT
    whitenings = white.whitenings
    return MultiViewResult(
        sources=(gains[:, None] * sources)[order],
        unmixing=_stack([w @ each.matrix for w, each in zip(W, whitenings, strict=True)]),
        mixing=_stack(
            [each.inverse @ a for a, each in zip(np.linalg.pinv(W), whitenings, strict=True)]
        ),
        mean=_stack([each.mean for each in whitenings]),
        delays=unknowns[DELAY][:, order],
        dilations=unknowns[DILATION][:, order],
        view_agreement=agreement[:, order],
        shared=shared[order],
        at_bound=np.broadcast_to(at_bound, agreement.shape)[:, order],
        ambiguous=np.broadcast_to(ambiguous, agreement.shape)[:, order],
        epoch_length=epoch_length,
        converged=bool(succeeded and shared.any()),
        history=np.array(history),
    )


def warn_of_doubts(result: MultiViewResult, checks: dict[str, bool], stacklevel: int = 3) -> None:
    """Say why the result may not be trusted. `checks` maps a warning to whether it passed."""
    doubts = [warning for warning, passed in checks.items() if not passed]
    if not result.shared.any():
        doubts.append(
            f"No source is shared by all views: the best agreement is {result.agreement[0]:.2f}. "
            "Look in view_agreement for a view that is unlike the rest, and check that the views "
            "are lined up in time."
        )
    if result.at_bound[:, result.shared].any():
        doubts.append("A warp ended on its bound: see at_bound. Raise max_delay or max_dilation.")
    if doubts:
        warnings.warn(" ".join(doubts), ConvergenceWarning, stacklevel=stacklevel)


def _stack(arrays: list[Array]) -> Array | list[Array]:
    return np.array(arrays) if len({array.shape for array in arrays}) == 1 else arrays
