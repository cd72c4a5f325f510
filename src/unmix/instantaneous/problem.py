"""The start and the end that all instantaneous methods share: checks, whitening, and the result."""

import warnings
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from unmix.instantaneous.blocks import project, shifted_blocks
from unmix.instantaneous.contrasts import CONTRASTS
from unmix.instantaneous.fixed_point import fixed_point_step
from unmix.instantaneous.result import ConvergenceWarning, ICAResult
from unmix.instantaneous.whitener import (
    Whitening,
    count_components,
    keep_strongest,
    leading_phase,
    whiten_standardized,
)
from unmix.validation import Array, as_matrix, as_signals, require_samples, require_two_signals


@dataclass(frozen=True)
class Problem:
    """A checked recording, and the whitening that leaves one component for each source."""

    X: Array
    whitening: Whitening
    on_disk: bool

    @classmethod
    def of(cls, values: ArrayLike, n_components: int | None) -> "Problem":
        X = as_signals(values, min_channels=2)
        whitening = whiten_standardized(X)
        n_sources = count_components(n_components, int(whitening.rank))
        require_samples(X.shape[1], n_sources)
        if n_components is None:
            require_two_signals(int(whitening.rank))
        return cls(X, keep_strongest(whitening, n_sources), isinstance(values, np.memmap))

    @classmethod
    def of_full_rank(cls, values: ArrayLike, method: str, max_channels: int) -> "Problem":
        """For a method that works on the channels themselves, and needs a source for each."""
        if (n_channels := len(as_signals(values))) > max_channels:
            raise ValueError(
                f"{method} takes up to {max_channels} channels, not {n_channels}. Keep fewer, or "
                "use picard."
            )
        problem = cls.of(values, None)
        if problem.n_sources < len(problem.X):
            raise ValueError(
                f"{method} needs channels of full rank, but these {len(problem.X)} have rank "
                f"{problem.n_sources}. Leave out those that are constant, or sums of others."
            )
        return problem

    @property
    def n_sources(self) -> int:
        return len(self.whitening.matrix)

    def white(self) -> Array:
        """All the white data, (sources, samples), in double precision."""
        return project(self.whitening.matrix, self.X, self.whitening.mean)

    def starting_rows(self, start: ArrayLike) -> Array:
        """A user's unmixing matrix, rewritten to act on the white data."""
        B, shape = as_matrix(start, "start"), self.whitening.matrix.shape
        if B.shape != shape:
            raise ValueError(f"start must be (sources, channels), {shape}, not {B.shape}.")
        W = B @ self.whitening.inverse
        if np.linalg.matrix_rank(W) < len(W):
            raise ValueError(
                "The rows of start give linearly dependent signals. Choose other rows."
            )
        return W

    def gaussian_distances(self, W: Array) -> Array:
        """How many standard errors each source is from a Gaussian, on E{y tanh y - tanh' y}."""
        W, signal = unit_rows(W), np.zeros(len(W))
        for _, block in shifted_blocks(self.X, self.whitening.mean, float):
            step = fixed_point_step(W, self.whitening.matrix @ block)
            signal += np.vecdot(step, W) * block.shape[1] / self.X.shape[1]
        return standard_errors(signal, self.X.shape[1], "logcosh")

    def result(
        self, W: Array, merits: Array | None, history: ArrayLike, doubts: list[str]
    ) -> ICAResult:
        """Order the rows by merit, fix their scales and signs, and warn of any doubts.

        The channels' units and order affect none of these rules. Without `merits`, the order and
        the signs stay as they are.
        """
        W = unit_rows(W)
        if merits is not None:
            W = W[np.argsort(-merits)]
            W *= leading_phase(self.whitening.loadings @ np.linalg.inv(W))[:, None]
        B, mean = W @ self.whitening.matrix, self.whitening.mean
        find_sources = partial(project, B, self.X, mean)
        sources = None if self.on_disk else find_sources()
        if doubts := doubts + ([] if sources is None else _outlier_doubts(sources)):
            warnings.warn(" ".join(doubts), ConvergenceWarning, stacklevel=3)
        return ICAResult(
            find_sources if sources is None else sources,
            unmixing=B,
            mixing=self.whitening.inverse @ np.linalg.inv(W),
            mean=mean,
            rank=int(self.whitening.rank),
            converged=not doubts,
            history=np.asarray(history, float),
        )


def unit_rows(W: Array) -> Array:
    """On white data, a row of length 1 gives a source of variance 1."""
    return W / np.linalg.norm(W, axis=1, keepdims=True)


def standard_errors(signal: Array, n_samples: int, contrast: str) -> Array:
    """E{y g(y) - g'(y)}, in units of its deviation over Gaussian records of this length."""
    return np.abs(signal) * np.sqrt(n_samples / CONTRASTS[contrast].signal_variance)


def distances_from_gaussian(Y: Array) -> Array:
    """`Problem.gaussian_distances`, for rows that already have mean 0 and variance 1."""
    signal = np.diag(fixed_point_step(np.eye(len(Y)), Y))
    return standard_errors(signal, Y.shape[1], "logcosh")


def count_gaussian(distances: Array) -> int:
    """How many sources could be Gaussian: a search among k such finds up to 2.5 + √k by chance."""
    k = np.arange(1, len(distances) + 1)
    return int(np.max(k, where=np.sort(distances) < 2.5 + np.sqrt(k), initial=0))


def gaussian_doubts(distances: Array) -> list[str]:
    """A warning's text if two or more sources look Gaussian, and otherwise nothing."""
    if (n := count_gaussian(distances)) < 2:
        return []
    return [
        f"{n} of the {len(distances)} sources look Gaussian: they are at most "
        f"{np.sort(distances)[n - 1]:.1f} standard errors from it, and chance alone gives up to "
        f"{2.5 + np.sqrt(n):.1f}. ICA cannot tell Gaussian sources apart, so these, the last in "
        "the result, are arbitrary mixtures. More samples help if they are not truly Gaussian."
    ]


def unsettled_doubts(method: str, measure: str, history: list[float], tol: float) -> list[str]:
    """A warning's text if the last entry of `history` is not below `tol`, and otherwise nothing."""
    if history[-1] < tol:
        return []
    return [
        f"{method} did not converge: after {len(history)} updates {measure} {history[-1]:.2g}, and "
        f"tol is {tol:g}. Raise max_iter, or, if the weakest directions hold only noise, lower "
        "n_components."
    ]


def _outlier_doubts(sources: Array) -> list[str]:
    """A warning's text if a single sample holds nearly all of some source's energy."""
    n_samples = sources.shape[1]
    glimpse = np.tanh(sources[:, :: n_samples // 64 + 1])  # such a source is faint elsewhere
    for row in np.flatnonzero(np.vecdot(glimpse, glimpse) < 0.15 * glimpse.shape[1]):
        at = max(sources[row].argmax(), sources[row].argmin(), key=lambda t: abs(sources[row, t]))
        if (share := sources[row, at] ** 2 / n_samples) > 0.9:
            return [
                f"Sample {at} alone holds {share:.0%} of the energy of source {row}. If it is a "
                "glitch, it has pushed out a real source: leave it out of the fit."
            ]
    return []
