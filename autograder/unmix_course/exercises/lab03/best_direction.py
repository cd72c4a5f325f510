"""The exercise `best_direction`."""

from collections.abc import Callable

import numpy as np

from unmix.instantaneous.nongaussianity import (
    best_direction,
    excess_kurtosis,
)
from unmix.instantaneous.whitening import whiten
from unmix_course.definitions import Cases, Exercise, Slip
from unmix_course.exercises import draw
from unmix_course.exercises.lab03.common import Function
from unmix_lab import probes
from unmix_lab.comparisons import UpToSign
from unmix_lab.data import Array

STARTS_AT_ZERO = (
    "When every score is negative, no angle ever wins. Does your best score so far start at 0? "
    "Start it below any possible score."
)


SWAPPED = "Your sine and cosine have changed places. Angle 0 points along the first axis."


def _unit(angles: Array) -> Array:
    return np.stack([np.cos(angles), np.sin(angles)], axis=-1)


def _search(
    rng: np.random.Generator, score: Function, angles: Array, clicks: bool = False
) -> tuple[Array, Function, Array]:
    """Arguments with one clear winner, and with neither extreme at an end of the list."""
    while True:
        S = draw.sources(rng, 2, 301 if clicks else 151)
        if clicks:  # one in each source puts the mean fourth power above 100 at every angle
            S[[0, 1], [100, 200]] = rng.uniform(80, 120, 2)
        Z = draw.orthogonal(rng, 2) @ whiten(S)[0]
        scores = score(_unit(angles) @ Z)
        worst, *_, second, best = np.argsort(scores)
        clear = scores[best] - scores[second] > 1e-3 * abs(scores[best])
        if clear and not {best, worst} & {0, len(angles) - 1}:
            return Z, score, angles


def cases(rng: np.random.Generator) -> Cases:
    def grid(count: int, span: float) -> Array:
        return (np.arange(count) + rng.uniform(0.1, 0.2)) * span / count

    def winner_at(place: int) -> tuple[Array, Function, Array]:
        Z, score, angles = _search(rng, peaked, grid(11, np.pi))
        return Z, score, np.roll(angles, place - score(_unit(angles) @ Z).argmax())

    peaked, negative = probes.mean_fourth_power, probes.minus_mean_absolute
    yield "24 angles over half a turn", *_search(rng, peaked, grid(24, np.pi))
    # No slip can match an unbound variable, whose name is in the error, so the label must tell.
    label = "scores that are all negative, and so never beat a starting value of 0"
    yield label, *_search(rng, negative, grid(18, np.pi))
    flat = probes.minus_mean_fourth_power
    yield "scores that are all below -100", *_search(rng, flat, grid(19, np.pi), clicks=True)
    # With an odd count no two angles are opposite, so nothing ties.
    shuffled = rng.permutation(grid(15, 2 * np.pi)) - np.pi
    yield "a whole turn of angles in no order", *_search(rng, peaked, shuffled)
    yield "a list whose first angle is the best", *winner_at(0)
    yield "a list whose last angle is the best", *winner_at(-1)
    yield "a single angle", whiten(draw.sources(rng, 2, 51))[0], peaked, rng.uniform(1.7, 2.1, 1)


def _pick(choose: Callable[[Array, Array], object]) -> Callable[[Array, Function, Array], object]:
    """A slip, from what it makes of the right scores and their angles."""
    return lambda Z, score, angles: choose(score(_unit(angles) @ Z), angles)


def _from_zero(fallback: Callable[[Array], object]) -> Slip:
    """A best score that starts at 0, from what comes of the angles when nothing beats it."""

    def choose(scores: Array, angles: Array) -> object:
        return _unit(angles[scores.argmax()]) if scores.max() > 0 else fallback(angles)

    return Slip(_pick(choose), STARTS_AT_ZERO)


EXERCISE = Exercise(
    reference=best_direction,
    contract="""Of the directions at these angles, the one whose signal scores highest.

    Z: (2, samples), white. angles: one or more angles in radians, as a 1-D array in any order.
    score: a function that takes signals as rows, (signals, samples), and returns one number for
    each, which may be far below 0. Given one 1-D signal, it returns one number.
    Returns w = (cos(angle), sin(angle)) for the best of the angles, with shape (2,). A signal
    and its negative score the same, so -w is right too. Leave Z and angles unchanged.
    """,
    results=("w",),
    points=3,
    cases=cases,
    comparison=UpToSign(),
    section="The contrast against the angle",
    hints=(
        "Start with one angle. What is its unit vector, and which product with Z gives a signal "
        "with one value for each instant?",
        "Loop over the angles, or make their unit vectors the rows of one matrix and project on "
        "all of them at once. Either way you end with one score for each angle.",
        "`np.argmax` says where the highest score is. Return the unit vector that belongs there.",
        "If you keep the best score so far in a loop, think about its starting value. Scores can "
        "be negative and of any size, and the first one must still beat it: see `np.inf`.",
    ),
    slips=(
        Slip(
            _pick(lambda scores, angles: _unit(angles[scores.argmin()])),
            "You picked the lowest score, but the highest one wins.",
        ),
        Slip(
            _pick(lambda scores, angles: _unit(angles[np.abs(scores).argmax()])),
            "You picked the score that is furthest from 0. Whether the sign matters is for "
            "`score` to decide: take the highest just as it comes.",
        ),
        _from_zero(lambda angles: _unit(angles[0])),
        _from_zero(lambda angles: np.array([1.0, 0.0])),
        _from_zero(lambda angles: np.zeros(2)),
        _from_zero(lambda angles: None),
        _from_zero(lambda angles: np.cos(np.array(None))),  # raises, as an angle of None does
        Slip(
            lambda Z, score, angles: _unit(angles[0]),
            "You always return the first direction in the list. Is your `return` inside the "
            "loop? If not, print the scores: there should be one for each angle, and they should "
            "differ.",
        ),
        Slip(
            lambda Z, score, angles: _unit(angles[-1]),
            "You always return the last direction in the list. When an angle beats the best so "
            "far, keep both its score and its direction, and return the direction that you kept.",
        ),
        Slip(
            lambda Z, score, angles: best_direction(Z, score, angles) @ Z,
            "You returned the best signal. Return the unit vector that makes it.",
        ),
        Slip(
            _pick(lambda scores, angles: angles[scores.argmax()]),
            "You returned the best angle. Return the unit vector that points that way.",
        ),
        Slip(
            lambda Z, score, angles: best_direction(Z, score, np.radians(angles)),
            "You converted the angles from degrees, but they are in radians already.",
        ),
        Slip(
            _pick(lambda scores, angles: _unit(np.asarray(scores.argmax()))),
            "You used the winner's position in the list as if it were an angle. Look up the angle "
            "at that position.",
        ),
        Slip(lambda Z, score, angles: best_direction(Z, score, np.pi / 2 - angles), SWAPPED),
        Slip(lambda Z, score, angles: best_direction(Z, score, angles)[::-1], SWAPPED),
        Slip(
            lambda Z, score, angles: best_direction(Z, excess_kurtosis, angles),
            "You ranked the directions by kurtosis. Use the `score` that the caller gives.",
        ),
    ),
)
