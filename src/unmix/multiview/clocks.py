"""Reading views on a common clock, many signals at once."""

from dataclasses import dataclass

import numpy as np

from unmix.multiview.sharing import agreement
from unmix.multiview.unknowns import DELAY, DILATION, ROW
from unmix.validation import Array

# Row p holds the weights of four neighbouring samples in the cubic's term of power p.
CATMULL_ROM = np.array([[0, 2, 0, 0], [-1, 0, 1, 0], [2, -5, 4, -1], [-1, 3, -3, 1]]) / 2
MIN_AGREEMENT = 0.5  # a source is shared if every view agrees on it better than this
SLACK = 1e-6  # in samples: rounding must not push an epoch's first or last sample outside it


@dataclass(frozen=True)
class Limits:
    """How far a warp may reach, on the clock of one of the views."""

    delay: float
    dilation: float

    @classmethod
    def between_views(cls, max_delay: float, max_dilation: float, length: int) -> "Limits":
        """Two views may err from the true clock in opposite directions. See `relative_warps`."""
        return cls(min(max_delay * (1 + max_dilation**2), 0.75 * length), max_dilation**2)


def positions(delays: Array, dilations: Array, times: Array) -> Array:
    """(..., times): when each view sees what the common clock has at `times`."""
    return times / dilations[..., None] + delays[..., None]


def is_inside(where: Array, length: int) -> Array:
    """Which positions lie within an epoch."""
    return (where > -SLACK) & (where < length - 1 + SLACK)


def read(Z: Array, where: Array, *, slopes: bool = False) -> Array:
    """Z between its samples, by cubic interpolation. It stays level beyond an epoch's ends.

    Linear interpolation would calm the noise half-way between samples, and so attract the delays
    there. Z is (rows, views, epochs, length) and `where` is (views, times). The result is
    (1, rows, views, epochs * times), or with `slopes`, the values and then the slopes.
    """
    n_rows, n_views, n_epochs, length = Z.shape
    clipped = np.clip(where, 0, length - 1)
    before = clipped.astype(int)
    f = clipped - before
    powers = [[f**0, f, f * f, f * f * f]]
    if slopes:
        powers.append(np.array([0 * f, f**0, 2 * f, 3 * f * f]) * (clipped == where))
    weights = np.einsum("pk,dpvt->dkvt", CATMULL_ROM, np.array(powers)).astype(Z.dtype)
    neighbors = np.clip(before + np.arange(-1, 3)[:, None, None], 0, length - 1)
    starts = length * np.arange(n_views * n_epochs).reshape(n_views, -1, 1)
    samples = Z.reshape(n_rows, -1).take(starts + neighbors[:, :, None], axis=1)
    return np.einsum("dkvt,rkvet->drvet", weights, samples).reshape(
        len(weights), n_rows, n_views, -1
    )


def unwarp(Y: Array, delays: Array, dilations: Array, times: Array) -> tuple[Array, Array]:
    """Each view's sources on the common clock, and which of those samples the view saw.

    Y is (views, sources, epochs, length). Both results are (views, sources, epochs * times), and
    a sample that was not seen is 0.
    """
    if not delays.any() and np.all(dilations == 1):
        Y = (Y if len(times) == Y.shape[-1] else Y.take(times, axis=-1)).reshape(*Y.shape[:2], -1)
        return Y, np.ones(Y.shape, bool)
    where = positions(delays, dilations, times)
    seen = np.tile(is_inside(where, Y.shape[-1]), Y.shape[2])
    values = read(Y.reshape(1, -1, *Y.shape[2:]), where.reshape(-1, len(times)))
    return values.reshape(seen.shape) * seen, seen


def align(views: Array, unknowns: Array, stride: int = 1) -> tuple[Array, Array]:
    """Unmix (views, components, epochs, length), and `unwarp` at every `stride`-th sample."""
    Y = unknowns[ROW] @ views.reshape(*views.shape[:2], -1)
    epochs, times = Y.reshape(*Y.shape[:2], *views.shape[2:]), np.arange(0, views.shape[-1], stride)
    return unwarp(epochs, unknowns[DELAY], unknowns[DILATION], times)


def average(Y: Array, seen: Array) -> Array:
    """The mean over the views that saw each sample. Y is 0 in the others."""
    return Y.sum(axis=0) / (len(Y) if seen.all() else np.maximum(seen.sum(axis=0), 1))


def others(Y: Array, seen: Array) -> Array:
    """For each view, the mean of the other views."""
    return (Y.sum(axis=0) - Y) / np.maximum(seen.sum(axis=0) - seen, 1)


def correlation_where(A: Array, B: Array, counted: Array) -> Array:
    """The correlation of matching rows over the counted samples, or 0 if they do not vary."""
    pair = np.stack([A, B]) * counted
    count = np.maximum(np.count_nonzero(counted, axis=-1, keepdims=True), 1)
    with np.errstate(invalid="ignore"):
        return np.nan_to_num(
            agreement(pair - counted * pair.sum(axis=-1, keepdims=True) / count)[0]
        )


def view_agreement(Y: Array, seen: Array) -> Array:
    """`agreement`, over the samples that a view and at least one other saw."""
    if seen.all():
        with np.errstate(invalid="ignore"):
            return np.nan_to_num(agreement(Y - Y.mean(axis=-1, keepdims=True)))
    return correlation_where(Y, others(Y, seen), seen & (seen.sum(axis=0) > 1))
