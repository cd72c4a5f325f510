"""The exercise `contrast_gap`."""

from collections.abc import Callable

import numpy as np

from unmix.instantaneous.nongaussianity import (
    contrast_gap,
    log_cosh,
)
from unmix.instantaneous.whitening import center
from unmix_course.definitions import Cases, Exercise, Slip
from unmix_course.exercises.lab03.common import UNBIASED, WRONG_AXIS, Function, moment, signals
from unmix_lab import probes
from unmix_lab.comparisons import Comparison
from unmix_lab.data import Array

UNSQUARED = "You did not square the gap. Near a Gaussian, negentropy grows as its square."
MISPLACED_SQUARE = "Your square is in the wrong place. Subtract first, and square the difference."


def cases(rng: np.random.Generator) -> Cases:
    yield "three rows, with G(u) = |u|", signals(rng, 3, 61), probes.absolute, (2 / np.pi) ** 0.5
    yield "two rows, with G(u) = u⁴", signals(rng, 2, 80), probes.fourth_power, 3.0
    yield "four rows, with G(u) = cos u", signals(rng, 4, 51), probes.cosine, np.e**-0.5
    yield "as many rows as samples, with G(u) = u⁴", signals(rng, 7, 7), probes.fourth_power, 3.0
    yield "a single row, with G(u) = u⁴", signals(rng, 2, 75)[1:], probes.fourth_power, 3.0


def _standardized(Y: Array, ddof: int = 0) -> Array:
    return center(Y) / Y.std(axis=1, ddof=ddof, keepdims=True)


def _gap_slip(
    prepare: Function = _standardized,
    gap: Function = lambda excess: excess.mean(axis=1) ** 2,
) -> Callable[[Array, Function, float], Array]:
    return lambda Y, G, gaussian_mean: gap(G(prepare(Y)) - gaussian_mean)


def _mean_contrast(Y: Array, G: Function) -> Array:
    return G(_standardized(Y)).mean(axis=1)


EXERCISE = Exercise(
    reference=contrast_gap,
    contract="""The squared gap between each row's mean contrast and a Gaussian's.

    Y: (signals, samples) floats. Rows have any mean and any variance above 0. Leave it unchanged.
    G: a function that acts on each element of an array. gaussian_mean: the number E{G(nu)}.
    Returns (signals,): (E{G(y)} - gaussian_mean)**2, where y is the row once it has been brought
    to mean 0 and variance 1. Every average, the variance too, divides by T, not T - 1.
    """,
    results=("the squared gap",),
    points=3,
    cases=cases,
    comparison=Comparison(atol=1e-9),  # a gap near 0 has few correct digits, by any method
    section="Negentropy",
    hints=(
        "`gaussian_mean` belongs to a Gaussian of mean 0 and variance 1. What must happen to a "
        "row before the comparison is fair?",
        "Read the formula from the inside out: standardise each row, apply G to every sample, "
        "average along time, subtract, and square last of all.",
    ),
    slips=(
        Slip(
            _gap_slip(np.asarray),
            "You applied G to the rows as they came, so even a Gaussian would show a gap if it "
            "were loud or offset. Bring each row to mean 0 and variance 1 first.",
        ),
        Slip(_gap_slip(center), "You centred the rows, but left each with its own variance."),
        Slip(
            _gap_slip(lambda Y: Y / Y.std(axis=1, keepdims=True)),
            "You scaled the rows, but left each with its own mean.",
        ),
        Slip(
            _gap_slip(lambda Y: center(Y) / Y.var(axis=1, keepdims=True)),
            "You divided by the variance. Dividing a signal by c divides its variance by c², so "
            "that does not bring it to 1.",
        ),
        Slip(_gap_slip(lambda Y: _standardized(Y, ddof=1)), UNBIASED),
        Slip(
            _gap_slip(lambda Y: (Y - Y.mean()) / Y.std()),
            "You standardised all the rows together. Each has a mean and a variance of its own.",
        ),
        Slip(
            lambda Y, G, gaussian_mean: contrast_gap(Y, log_cosh, gaussian_mean),
            "You used log cosh as the contrast. Use the `G` that the caller gives.",
        ),
        Slip(lambda Y, G, gaussian_mean: contrast_gap(Y.T, G, gaussian_mean), WRONG_AXIS),
        Slip(_gap_slip(gap=lambda excess: excess.mean(axis=1)), UNSQUARED),
        Slip(_gap_slip(gap=lambda excess: np.abs(excess.mean(axis=1))), UNSQUARED),
        Slip(
            _gap_slip(gap=lambda excess: moment(excess, 2)),
            "You squared before averaging. That measures how widely G(y) spreads, which is not 0 "
            "even for a Gaussian. The gap is between two averages.",
        ),
        Slip(
            _gap_slip(lambda Y: np.zeros((len(Y), 1))),
            "You applied G to the mean of each row, which is 0 once the row is standardised. "
            "Apply G to every sample, and average afterwards.",
        ),
        Slip(lambda Y, G, mean: _mean_contrast(Y, G) - mean**2, MISPLACED_SQUARE),
        Slip(lambda Y, G, mean: _mean_contrast(Y, G) ** 2 - mean**2, MISPLACED_SQUARE),
    ),
)
