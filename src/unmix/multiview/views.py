"""Checked and whitened views, which every multi-view method starts from."""

from dataclasses import dataclass

import numpy as np

from unmix.instantaneous.blocks import project
from unmix.instantaneous.whitener import (
    Whitening,
    count_components,
    keep_strongest,
    whiten_standardized,
)
from unmix.validation import Array, Views, as_views, count_epochs, require_samples

MAX_CURVATURE = 5e7  # entries in the Gauss-Newton matrices


@dataclass(frozen=True)
class WhiteViews:
    """Z is (views, components, epochs, length), and has as many components for every view."""

    Z: Array
    whitenings: list[Whitening]
    n_sources: int

    @classmethod
    def of(
        cls,
        X: Views,
        n_components: int | None,
        epoch_length: int | None = None,
        spare: bool = False,
    ) -> "WhiteViews":
        """With `spare`, keep more components than sources: the strongest need not be shared."""
        views = as_views(X)
        n_samples = views[0].shape[1]
        n_epochs = count_epochs(epoch_length, n_samples)
        whitenings = []
        for i, view in enumerate(views):
            try:
                whitenings.append(whiten_standardized(view))
                count_components(n_components, int(whitenings[-1].rank))
            except ValueError as error:
                raise ValueError(f"In view {i}: {error}") from None
        rank = min(int(whitening.rank) for whitening in whitenings)
        n_sources = n_components or rank
        size = min(rank, max(2 * n_sources, 8)) if spare else n_sources
        require_samples(n_samples, size)
        if n_sources * (len(views) * (size + 2)) ** 2 > MAX_CURVATURE:
            raise ValueError(
                f"{len(views)} views of {n_sources} sources are too many to fit at once. Lower "
                "n_components: the limit is about 120 for 5 views, and 20 for 50."
            )
        whitenings = [keep_strongest(whitening, size) for whitening in whitenings]
        Z = np.array(
            [project(w.matrix, view, w.mean) for w, view in zip(whitenings, views, strict=True)]
        )
        return cls(Z.reshape(len(views), size, n_epochs, -1), whitenings, n_sources)

    @property
    def rows(self) -> Array:
        """Z with its epochs joined: (views, components, samples)."""
        return self.Z.reshape(*self.Z.shape[:2], -1)
