"""What an instantaneous ICA method returns."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from unmix.applications.components import remove_components
from unmix.instantaneous.blocks import project
from unmix.validation import Array, as_new_samples, require_index


class ConvergenceWarning(UserWarning):
    """The method ended without a separation that can be trusted."""


@dataclass(frozen=True)
class ICAResult:
    """A separation, with sources == unmixing @ (X - mean[:, None]).

    Attributes
    ----------
    sources : (sources, samples)
        Each has mean 0 and variance 1.
    unmixing : (sources, channels)
    mixing : (channels, sources)
        mixing @ sources + mean[:, None] rebuilds X, apart from any components left out.
    mean : (channels,)
    rank
        How many independent directions the channels span.
    converged
        False after a `ConvergenceWarning`: the iteration did not settle, or the sources are in
        doubt, as when they look too Gaussian to tell apart.
    n_iter
        How many updates were made.
    history : (n_iter,)
        What was compared with `tol` at each update. For FastICA, the rows' turn, 1 - |cos|.
    """

    _sources: Array | Callable[[], Array] = field(repr=False)
    unmixing: Array
    mixing: Array
    mean: Array
    rank: int
    converged: bool
    history: Array = field(repr=False)

    @cached_property
    def sources(self) -> Array:
        return self._sources() if callable(self._sources) else self._sources

    @property
    def n_iter(self) -> int:
        return len(self.history)

    def transform(self, X: ArrayLike) -> Array:
        """Unmix new (channels, samples) from the same sensors."""
        return project(self.unmixing, as_new_samples(X, self.mean), self.mean)

    def heard_at(self, channel: int = 0) -> Array:
        """The sources at the level and sign that each has in one channel: they add up to it."""
        require_index(channel, len(self.mean), "channel")
        return self.mixing[channel, :, None] * self.sources

    def reconstruct(self, *, without: Sequence[int] = ()) -> Array:
        """(channels, samples): mix the sources again, leaving some out, and add the means back.

        Whatever `n_components` dropped stays out too. To keep it, use `remove`.
        """
        kept = ~self._chosen(without)
        return self.mixing[:, kept] @ self.sources[kept] + self.mean[:, None]

    def remove(self, X: ArrayLike, sources: Sequence[int]) -> Array:
        """Subtract some sources from (channels, samples), and leave all the rest as it is."""
        chosen = self._chosen(sources)
        found = self.transform(X)  # first, since it checks X
        return remove_components(np.asarray(X), self.mixing, found, chosen)

    def _chosen(self, sources: Sequence[int]) -> Array:
        for index in np.ravel(sources):
            require_index(index, len(self.unmixing), "A source's index")
        return np.isin(np.arange(len(self.unmixing)), sources)


def quietly(method: Callable[..., ICAResult], *args: Any, **options: Any) -> ICAResult:
    """Run a method as one step of another, which has its own way to report doubts."""
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return method(*args, **options)
