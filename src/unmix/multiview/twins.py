"""Sources that have the same warps in every view. Only independence can tell such twins apart.

Any mixture of twins agrees across the views as well as they do. The loss then mixes them to suit
the noise, and a blur makes them more Gaussian. So they get one more ICA, on their sharp averages.
"""

import numpy as np

from unmix.instantaneous.maximum_likelihood import picard
from unmix.instantaneous.result import quietly
from unmix.multiview.clocks import MIN_AGREEMENT, align, average, positions, view_agreement
from unmix.multiview.unknowns import DELAY, DILATION, ROW, WARP
from unmix.validation import Array

MAX_GAP = 1.0  # samples


def separate_twins(views: Array, unknowns: Array, rng: np.random.Generator) -> tuple[Array, bool]:
    """The new unknowns, and whether every group of twins could be separated.

    `views` is white, (views, components, epochs, length), and the rows of W act on it.
    """
    length = views.shape[-1]
    ends = positions(unknowns[DELAY], unknowns[DILATION], np.array([0.1, 0.9]) * length)
    gaps = np.sqrt(np.mean((ends[:, :, None] - ends[:, None]) ** 2, axis=(0, -1)))
    shared = view_agreement(*align(views, unknowns)).min(axis=0) > MIN_AGREEMENT
    linked = (gaps < MAX_GAP) & np.outer(shared, shared) | np.eye(len(gaps), dtype=bool)
    groups = np.unique(np.linalg.matrix_power(linked, len(linked)), axis=0)  # twins of twins too
    unknowns, separated = unknowns.copy(), True
    for group in groups[groups.sum(axis=1) > 1]:
        twins = unknowns[:, group]
        ica = quietly(picard, average(*align(views, twins)), n_components=int(group.sum()), rng=rng)
        separated &= ica.converged
        if ica.converged:
            twins[ROW], twins[WARP] = ica.unmixing @ twins[ROW], twins[WARP].mean(1, keepdims=True)
            unknowns[:, group] = twins
    return unknowns, separated
