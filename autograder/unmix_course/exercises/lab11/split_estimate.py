"""The exercise `split_estimate`."""

from collections.abc import Callable

import numpy as np

from unmix.instantaneous.whitening import center
from unmix.metrics.sdr import split_estimate
from unmix_course.definitions import Cases, Exercise, Slip
from unmix_course.exercises import draw
from unmix_course.exercises.lab11.common import standard
from unmix_lab.comparisons import Comparison
from unmix_lab.data import Array

Parts = tuple[Array, Array, Array]


def cases(rng: np.random.Generator) -> Cases:
    for n, j, n_samples in ((2, 1, 41), (3, 0, 50), (3, 2, 37), (4, 1, 45), (4, 3, 61)):
        shared = standard(rng, n_samples)
        S = center(draw.sources(rng, n, n_samples) + shared) * draw.scales(rng, n)[:, None]
        gains = rng.uniform(0.5, 1.5, n) * rng.choice([-1, 1], n)
        yield f"{n} correlated references with j = {j}", gains @ S + standard(rng, n_samples), S, j


def _changed(change: Callable[[Array, Array, Array], Parts]) -> Callable[..., Parts]:
    return lambda y, S, j: change(*split_estimate(y, S, j))


def _one_at_a_time(y: Array, S: Array, j: int) -> Parts:
    targets = [split_estimate(y, S, k)[0] for k in range(len(S))]
    explained = np.sum(targets, axis=0)
    return targets[j], explained - targets[j], y - explained


def _with_target(target: Callable[[Array, Array, int], Array]) -> Callable[..., Parts]:
    def slip(y: Array, S: Array, j: int) -> Parts:
        artifacts = split_estimate(y, S, j)[2]
        return target(y, S, j), y - artifacts - target(y, S, j), artifacts

    return slip


def _onto_the_others(y: Array, S: Array, j: int, taken: int) -> Parts:
    target = split_estimate(y, S, j)[0]
    along, across, _ = split_estimate(y - taken * target, np.delete(S, j, axis=0), 0)
    return target, along + across, y - target - along - across


def _mixed_divisors(y: Array, S: Array, j: int) -> Parts:
    target, _, artifacts = split_estimate(y, S, j)
    explained = (y - artifacts) * (1 - 1 / len(y))
    return target, explained - target, y - explained


OTHERS = (
    "You projected onto the other references only. They are not at right angles to reference j, "
    "so your artefacts still hold some of it. Project onto all the references together, and then "
    "ask what that explains beyond the target."
)

EXERCISE = Exercise(
    reference=split_estimate,
    contract="""Split an estimate of source j into three parts that add up to it.

    estimate: (samples,). references: (sources, samples), correlated but linearly independent.
    Every signal has mean 0. j: the row of the wanted source, counted from 0.
    Returns (target, interference, artifacts), each (samples,).
    target is the multiple of references[j] that is nearest to the estimate.
    target + interference is the weighted sum of all the references that is nearest to the estimate.
    You may use np.linalg.
    """,
    results=("target", "interference", "artifacts"),
    points=3,
    cases=cases,
    comparison=Comparison(atol=1e-5),
    section="Three kinds of error",
    hints=(
        "There are two projections: onto one reference, and onto all of them together. Each of "
        "the three parts is one of those, or a difference.",
        "What the nearest weighted sum leaves over has a dot product of 0 with every reference. "
        "That is one linear equation for each weight.",
        "The matrix of those equations holds the dot products of the references with one "
        "another. `np.linalg.solve` gives the weights, which you must turn back into a signal.",
    ),
    slips=(
        Slip(
            _one_at_a_time,
            "You projected onto each reference separately and added the results. That is right "
            "only for uncorrelated references. These are correlated, so find the weights together.",
        ),
        Slip(
            _with_target(lambda y, S, j: (y @ np.linalg.pinv(S))[j] * S[j]),
            "Your target uses reference j's weight in the sum of all the references. Fit "
            "reference j alone: that gives another weight when the references are correlated.",
        ),
        Slip(
            _with_target(lambda y, S, j: S[j]),
            "Your target is the reference as it came. Scale it to be nearest to the estimate.",
        ),
        Slip(
            _with_target(lambda y, S, j: (y @ S[j]) * S[j]),
            "Your target is a projection only if the reference has length 1. Allow for its energy.",
        ),
        Slip(
            _with_target(lambda y, S, j: (y @ S[j]) / np.linalg.norm(S[j]) * S[j]),
            "Your target's gain divides by the reference's length, and should divide by its "
            "energy.",
        ),
        Slip(
            lambda y, S, j: (t := split_estimate(y, S, j)[0], (p := S @ y @ S) - t, y - p),
            "You used the dot products with the estimate as the weights. They are only the "
            "right-hand side of the equations, which you have still to solve.",
        ),
        Slip(
            _mixed_divisors,
            "Your weights are off by a factor of (T - 1) / T, for T samples. `np.cov` divides by "
            "T - 1, but a mean divides by T. Use one divisor throughout, or plain dot products.",
        ),
        Slip(lambda y, S, j: _onto_the_others(y, S, j, 0), OTHERS),
        Slip(lambda y, S, j: _onto_the_others(y, S, j, 1), OTHERS),
        Slip(
            _changed(lambda t, i, a: (t, t + i, a)),
            "Your interference is the whole weighted sum, so it still holds the target.",
            features=("1",),
        ),
        Slip(
            _changed(lambda t, i, a: (t, i, i + a)),
            "Your artefacts still hold the interference. They are what no reference explains.",
        ),
        Slip(
            _changed(lambda t, i, a: (t, a, i)),
            "The last two parts are swapped. Interference is what the references can explain.",
        ),
        Slip(
            lambda y, S, j: split_estimate(y, S, 0),
            "You always took the first reference as the wanted one. Use row j.",
        ),
    ),
)
