"""The exercise `find_rotation`."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from unmix.instantaneous.fixed_point import (
    find_rotation,
    fixed_point_step,
    largest_turn,
    symmetric_decorrelation,
)
from unmix.instantaneous.whitening import whiten
from unmix_course.definitions import Cases, Exercise, Slip
from unmix_course.exercises import draw
from unmix_course.exercises.draw import unit
from unmix_course.exercises.lab04.common import largest_change
from unmix_lab.comparisons import Settled
from unmix_lab.data import Array

TIGHT, LOOSE = 1e-3, 0.02
AMPLE = 20  # updates
TOO_SOON = (
    "You stop while some rows are still turning. Compare `tol` with the largest turn, not with the "
    "average or the smallest."
)


@dataclass(frozen=True)
class Search:
    """A search that never stops. Update k, from 0, takes path[k] to path[k + 1], by turns[k]."""

    Z: Array
    path: list[Array]
    turns: Array

    def stop(self, tol: float) -> int:
        """The first update whose turn is anywhere near `tol`."""
        return int(np.argmax(self.turns < 2 * tol))

    def stops_clearly(self, tol: float) -> bool:
        """Whether rounding cannot move the stop, and one more update would change little.

        No W is near the start, so measuring the turn from there never ends a search.
        """
        k = self.stop(tol)
        has_left = all(largest_turn(W, self.path[0]) > 2 * tol for W in self.path[1:])
        return has_left and k < 10 and self.turns[k] < tol / 2 and self.turns[k + 1] < tol

    def still_to_go(self, tol: float) -> float:
        return largest_turn(self.path[self.stop(tol) + 1], self.path[-1])


def _search(rng: np.random.Generator, kinds: slice, suits: Callable[[Search], bool]) -> Search:
    """A search that suits a case, and ends in the same place under any tight tolerance."""
    while True:
        S = draw.sources(rng, 6, 401)[kinds]
        Z, path, steps = whiten(draw.mixing(rng, len(S)) @ S)[0], [draw.orthogonal(rng, len(S))], []
        for _ in range(AMPLE):
            steps.append(fixed_point_step(path[-1], Z))
            path.append(symmetric_decorrelation(steps[-1]))
        search = Search(Z, path, np.array(list(map(largest_turn, path[1:], path))))
        settles = search.turns[-1] < 1e-11 and search.still_to_go(TIGHT) < TIGHT / 4
        # The step of a nearly Gaussian row is short, and magnifies any error in the decorrelation.
        if settles and suits(search) and np.linalg.svdvals(steps).min() > 0.02:
            return search


def _settles(search: Search) -> bool:
    return search.stop(TIGHT) >= 2 and search.stops_clearly(TIGHT)


def _settles_only_loosely(search: Search) -> bool:
    return search.stop(TIGHT) > search.stop(LOOSE) >= 2 and search.stops_clearly(LOOSE)


def _pauses(search: Search) -> bool:
    """The rows slow down near a saddle, so going on would take them far from where they stop."""
    return search.still_to_go(LOOSE) > 5 * LOOSE and search.stops_clearly(LOOSE)


def _outlasts(search: Search, limit: int = 1) -> bool:
    """Still turning clearly after `limit` updates, so that one more or one fewer shows."""
    from_start = (largest_turn(W, search.path[0]) for W in search.path[1 : limit + 1])
    return min(*search.turns[: limit + 1], *from_start) > 2 * TIGHT


def _crawls(search: Search) -> bool:
    """Outlasts three updates, but so slowly that a typed-in tolerance of 0.01 would stop it."""
    return search.turns[:3].min() < 0.008 and _outlasts(search, 3)


def _two_rows_astray(rng: np.random.Generator) -> tuple[Array, Array, float]:
    """Z, a start and a tolerance that the first update meets on average, and in its outer rows."""
    while True:
        search = _search(rng, np.s_[:4], _settles)
        W = search.path[-1].copy()
        W[1:3] = unit(np.array([[3, 1], [-1, 3]])) @ W[1:3]
        turns = _turns(symmetric_decorrelation(fixed_point_step(W, search.Z)), W)
        if turns.max() > 0.03 and max(turns.mean(), turns[0], turns[-1]) < 0.55 * turns.max():
            return search.Z, W, round(0.75 * float(turns.max()), 3)


def _turns(W_new: Array, W_old: Array) -> Array:
    return 1 - abs(np.vecdot(W_new, W_old))


def cases(rng: np.random.Generator) -> Cases:
    for label, kinds, suits, tol, max_iter in (
        ("three super-Gaussian sources", np.s_[::2], _settles, TIGHT, AMPLE),
        ("two sub-Gaussian sources", np.s_[1:4:2], _settles, TIGHT, AMPLE),
        ("four sources of both kinds", np.s_[:4], _settles, TIGHT, AMPLE),
        ("a loose tolerance, met long before the limit", np.s_[::2], _pauses, LOOSE, AMPLE),
        ("a limit of one update", np.s_[:3], _outlasts, 1e-4, 1),
        ("a limit of three updates", np.s_[::2], _crawls, 1e-4, 3),
    ):
        search = _search(rng, kinds, suits)
        yield label, search.Z, search.path[0], tol, max_iter
    search = _search(rng, np.s_[:4], _settles_only_loosely)
    label = "a loose tolerance, met by the last update allowed"
    yield label, search.Z, search.path[0], LOOSE, search.stop(LOOSE) + 1
    yield "one update that turns only two rows of four", *_two_rows_astray(rng), 1


def _loop_slip(
    tidy: Callable[[Array], Array] = symmetric_decorrelation,
    turn: Callable[[Array, Array], float] = largest_turn,
) -> Callable[[Array, Array, float, int], tuple[Array, bool]]:
    def slip(Z: Array, W: Array, tol: float, max_iter: int) -> tuple[Array, bool]:
        for _ in range(max_iter):
            W_old, W = W, tidy(fixed_point_step(W, Z))
            if turn(W, W_old) < tol:
                return W, True
        return W, False

    return slip


def _decorrelating_first(Z: Array, W: Array, tol: float, max_iter: int) -> tuple[Array, bool]:
    return fixed_point_step(find_rotation(Z, W, 0, max_iter - 1)[0], Z), False


def _never_stopping(Z: Array, W: Array, tol: float, max_iter: int) -> tuple[Array, bool]:
    return find_rotation(Z, W, 0, max_iter)[0], find_rotation(Z, W, tol, max_iter)[1]


def _flag_from_the_count(Z: Array, W: Array, tol: float, max_iter: int) -> tuple[Array, bool]:
    return find_rotation(Z, W, tol, max_iter)[0], find_rotation(Z, W, tol, max_iter - 1)[1]


def _one_short(Z: Array, W: Array, tol: float, max_iter: int) -> tuple[Array, bool]:
    return find_rotation(Z, W, tol, max_iter - 1)[0], find_rotation(Z, W, tol, max_iter)[1]


EXERCISE = Exercise(
    reference=find_rotation,
    contract="""Symmetric FastICA with g = tanh.

    Z: (n, samples), white. W: (n, n), orthogonal: the start. Leave both unchanged.
    An update is a fixed-point step and then a symmetric decorrelation.
    Returns (W, converged), where each row of W may have either sign.
    As soon as an update's largest turn is below `tol`, return W (old or new) and True.
    If that has not happened after `max_iter` updates, return the newest W and False.
    """,
    results=("W", "the converged flag"),
    points=3,
    cases=cases,
    comparison=Settled(atol=1e-3),
    section="The whole algorithm",
    builds_on=("fixed_point_step", "symmetric_decorrelation", "largest_turn"),
    hints=(
        "Each time round the loop you need two matrices: W before the update, and W after it.",
        "`largest_turn` needs unit rows, so measure the turn after the decorrelation.",
        "There are two ways out: from inside the loop, and by reaching its end.",
    ),
    slips=(
        Slip(
            _loop_slip(tidy=np.asarray),
            "You never decorrelate. The step alone keeps the rows neither apart nor at length 1.",
            "Symmetric decorrelation",
        ),
        Slip(
            _loop_slip(tidy=unit),
            "You only scale the rows to length 1, so nothing stops two from finding one source.",
            "Symmetric decorrelation",
        ),
        Slip(
            _decorrelating_first,
            "The W that you test and return comes straight from the step, so its rows are not of "
            "length 1. Decorrelate after the step, not before it.",
        ),
        Slip(
            _loop_slip(turn=lambda W_new, W_old: 0),
            "You report convergence after the first update, however far it turned. Either your "
            "test against `tol` is the wrong way round, or W is being compared with itself.",
        ),
        Slip(
            lambda Z, W, tol, max_iter: find_rotation(Z, W, tol, 1),
            "You never get past the first update. Either you return False from inside the loop, "
            "or every update starts from the original W, not from the last one's result.",
        ),
        Slip(
            _loop_slip(turn=lambda W_new, W_old: np.inf),
            "Your updates are right, but you never report convergence. Either the old W is not "
            "renewed each time round the loop, or you measure the turn before the decorrelation, "
            "or your test never ends the loop.",
            "Knowing when to stop",
        ),
        Slip(
            _loop_slip(turn=largest_change),
            "You wait for the entries of W to stop changing, but a row that flips never will.",
            "Knowing when to stop",
        ),
        Slip(
            lambda Z, W, tol, max_iter: (find_rotation(Z, W, tol, max_iter)[0], True),
            "You report convergence even when the updates ran out first.",
        ),
        Slip(
            _never_stopping,
            "You carry on updating after a turn has fallen below `tol`. Test every update, and "
            "leave the loop as soon as one passes.",
            "Knowing when to stop",
        ),
        Slip(
            _flag_from_the_count,
            "You report False when the last update allowed is the one that converges. Either your "
            "flag comes from the count of updates, not from the turn, or you test each turn an "
            "update late.",
        ),
        Slip(
            _one_short,
            "When the updates run out, your W is one update short of `max_iter`. Either the loop "
            "runs once too few, or you return the W from before the last update.",
            features=("rows",),
        ),
        Slip(
            lambda Z, W, tol, max_iter: find_rotation(Z, W, tol, max_iter + 1),
            "When the updates run out, you have made one more than `max_iter`. Check where your "
            "count starts and ends, and whether there is an update outside the loop.",
        ),
        Slip(
            lambda Z, W, tol, max_iter: find_rotation(Z, W, 1e-5, max_iter),
            "You stop at a tighter tolerance than `tol`. Either you have typed in a number of "
            "your own, or what you compare with `tol` is not the largest turn.",
        ),
        Slip(
            lambda Z, W, tol, max_iter: find_rotation(Z, W, tol, max_iter)[::-1],
            "Your two results are in the wrong order. W comes first, and then the flag.",
        ),
        Slip(_loop_slip(turn=lambda W_new, W_old: _turns(W_new, W_old).mean()), TOO_SOON),
        Slip(_loop_slip(turn=lambda W_new, W_old: _turns(W_new, W_old).min()), TOO_SOON),
    ),
)
