"""The exercise `fixed_point_step`."""

from collections.abc import Callable

import numpy as np

from unmix.instantaneous.fixed_point import (
    fixed_point_step,
    symmetric_decorrelation,
)
from unmix.instantaneous.whitening import whiten
from unmix_course.definitions import Cases, Exercise, Slip
from unmix_course.exercises import draw
from unmix_course.exercises.draw import unit
from unmix_course.exercises.lab04.common import FLAT
from unmix_lab.data import Array


def cases(rng: np.random.Generator) -> Cases:
    for label, m, n, n_samples in (
        ("three rows of different lengths", 3, 3, 101),
        ("two rows in four dimensions", 2, 4, 75),
        ("three rows in five dimensions", 3, 5, 64),
        ("a single row", 1, 3, 51),
    ):
        yield label, 0.6 * draw.mixing(rng, n)[:m], whiten(draw.recording(rng, n, n_samples))[0]


def _gradient(W: Array, Z: Array) -> Array:
    return np.tanh(W @ Z) @ Z.T / Z.shape[1]


def _slopes(W: Array, Z: Array) -> Array:
    return np.mean(np.cosh(W @ Z) ** -2, axis=1)


def _with_slope(slope: Callable[[Array], Array]) -> Callable[[Array, Array], Array]:
    """The step with another g', given as a function of w.z."""
    return lambda W, Z: _gradient(W, Z) - slope(W @ Z).mean(axis=1, keepdims=True) * W


SUMMED = "You summed over time, in one term or in both. Each E is an average over the samples."
CHANNELS = (
    "You divided by the number of channels: `len(Z)` and `Z.shape[0]` count the rows of Z. An "
    "average over time needs the number of samples."
)


EXERCISE = Exercise(
    reference=fixed_point_step,
    contract="""One FastICA update of every row of W, with g = tanh.

    W: (m, n), with m <= n. Its rows need not have length 1. Z: (n, samples), white.
    Returns (m, n), in which each row w has become E{z g(w.z)} - E{g'(w.z)} w. E is the plain
    average over the columns z of Z. Do not normalise or decorrelate, before or after.
    """,
    results=("the new W",),
    points=3,
    cases=cases,
    section="The fixed-point step",
    hints=(
        "Start with w.z for every row w and every sample z: an (m, samples) array. Both g "
        "and g' act on it entry by entry.",
        "The first term sums g times z over time, for every row and every channel: one matrix "
        "product, of shape (m, n). Then turn the sum into an average.",
        "The average of g' is one number for each row, and must multiply that whole row of W.",
    ),
    slips=(
        Slip(
            lambda W, Z: unit(fixed_point_step(W, Z)),
            "You scaled the new rows to length 1. That is a later step: return the bare update.",
        ),
        Slip(
            lambda W, Z: symmetric_decorrelation(fixed_point_step(W, Z)),
            "You decorrelated the new rows. That is a later step: return the bare update.",
        ),
        Slip(
            lambda W, Z: -fixed_point_step(W, Z),
            "Your two terms are swapped. The directions are right, but keep the contract's sign.",
        ),
        Slip(
            lambda W, Z: fixed_point_step(W, Z) + (Z.shape[1] - 1) * _gradient(W, Z),
            SUMMED,
        ),
        Slip(lambda W, Z: fixed_point_step(W, Z) * Z.shape[1], SUMMED),
        Slip(
            lambda W, Z: fixed_point_step(W, Z) + (Z.shape[1] / len(Z) - 1) * _gradient(W, Z),
            CHANNELS,
        ),
        Slip(lambda W, Z: fixed_point_step(W, Z) * Z.shape[1] / len(Z), CHANNELS),
        Slip(_gradient, "You have only the first term. The second makes it a Newton step."),
        Slip(
            lambda W, Z: 2 * _gradient(W, Z) - fixed_point_step(W, Z),
            "Your second term has the wrong sign. Check the derivative of tanh, and the formula.",
        ),
        Slip(
            _with_slope(lambda u: 1 - u**2),
            "Your g' squares w.z itself. Differentiate tanh again: what is squared?",
        ),
        Slip(
            _with_slope(lambda u: 1 - np.tanh(u)),
            "Your g' has lost a square. The slope of tanh is the same at u and at -u, and yours "
            "is not.",
        ),
        Slip(
            _with_slope(lambda u: (1 - np.tanh(u)) ** 2),
            "Your g' squares the whole difference, so check your brackets. The slope of tanh is "
            "never more than 1.",
        ),
        Slip(
            lambda W, Z: _gradient(W, Z) - _slopes(W, Z).mean() * W,
            "You averaged g' over all the rows together. Each row needs its own mean over time.",
        ),
        Slip(lambda W, Z: _gradient(W, Z) - _slopes(W, Z) * W, FLAT),
        Slip(
            lambda W, Z: _gradient(W, Z).T - _slopes(W, Z)[:, None] * W,
            "Your first term is transposed. Like W, it needs one row for each w, and one column "
            "for each channel of Z.",
        ),
    ),
)
