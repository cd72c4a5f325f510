"""The exercise `greedy_order`."""

from collections.abc import Callable

import numpy as np

from unmix.metrics.matching import greedy_order
from unmix_course.definitions import Cases, Exercise, Slip
from unmix_course.exercises.lab01.common import MATCHING
from unmix_lab.data import Array

SIGNED = (
    "You took the largest value, sign and all. A correlation near -1 is an excellent match that "
    "happens to be upside down, so compare sizes."
)


def _as_found(R: Array) -> Array:
    order = greedy_order(R)
    return order[np.argsort(-np.abs(R[np.arange(len(R)), order]))]


def _row_by_row(R: Array) -> Array:
    head_start = np.arange(len(R), 0, -1)[:, None]  # every row outranks all those below it
    return greedy_order(np.abs(R) + head_start)


def _rows_ranked_once(R: Array) -> Array:
    head_start = np.abs(R).max(axis=1).argsort().argsort()[:, None]
    return greedy_order(np.abs(R) + head_start)


def _rounds(
    table: Array,
    strike: Callable[[Array, int, int], Array],
    size: Callable[[Array], Array] = np.asarray,
) -> Array:
    """The greedy loop, with `strike` to take a pair out and `size` applied at every pick."""
    order = np.zeros(len(table), dtype=int)
    for _ in range(len(order)):
        i, j = divmod(int(size(table).argmax()), len(table))
        order[i] = j
        table = strike(table, i, j)
    return order


def _overwrite(value: float, row_too: bool = True) -> Callable[[Array, int, int], Array]:
    def strike(table: Array, i: int, j: int) -> Array:
        rows, columns = np.indices(table.shape)
        return np.where((columns == j) | ((rows == i) & row_too), value, table)

    return strike


def _entry_only(table: Array, i: int, j: int) -> Array:
    return np.where(table == table[i, j], 0, table)


def _delete(table: Array, i: int, j: int) -> Array:
    return np.delete(np.delete(table, i, axis=0), j, axis=1)


def _best_total(R: Array) -> Array:
    from scipy.optimize import linear_sum_assignment  # slow to import

    return linear_sum_assignment(np.abs(R), maximize=True)[1]


ORDER_SLIPS = (
    Slip(lambda R: greedy_order(R + 1), SIGNED, "What cannot be recovered"),
    Slip(lambda R: _rounds(R, _overwrite(0)), SIGNED, "What cannot be recovered"),
    Slip(
        lambda R: _rounds(R, _overwrite(-1), size=np.abs),
        "The entries that you struck out win the next round. If you overwrite them with -1 or "
        "-inf, taking absolute values afterwards makes them the largest. If you use NaN, "
        "`np.argmax` picks it before any number.",
    ),
    Slip(
        lambda R: _rounds(np.abs(R), _overwrite(-1, row_too=False)),
        "You struck out the column but not the row, so one source can win twice and another never "
        "gets an estimate.",
    ),
    Slip(
        lambda R: _rounds(np.abs(R), _entry_only),
        "You struck out only the winning entry, so its source and its estimate can both be chosen "
        "again. Its whole row and its whole column must go.",
    ),
    Slip(
        lambda R: _rounds(np.abs(R), _delete),
        "Deleting a row and a column renumbers those after them. From the second round on, your "
        "positions belong to the smaller table, and not to R.",
    ),
    Slip(
        lambda R: np.abs(R).argmax(axis=1),
        "Each source took its own favourite, so two can end up with the same estimate. Once a "
        "column is used, it must be out of the running.",
    ),
    Slip(
        _row_by_row,
        "You let the rows choose in turn, so an early row can take an estimate that suits a later "
        "one better. Take the strongest pair in the whole table first.",
    ),
    Slip(
        _rows_ranked_once,
        "You ranked the rows once, at the start. A row that loses its favourite column has a "
        "weaker claim than before, so search all that is left of the table in every round.",
    ),
    Slip(
        lambda R: greedy_order(R.T),
        "Your pairs are right, but the list is inside out: it gives the source for each estimate. "
        "order[i] must be the estimate for source i.",
    ),
    Slip(
        _as_found,
        "You listed the columns in the order in which you found them. Each belongs at the place "
        "of the row that it was paired with.",
    ),
    Slip(
        _best_total,
        "You found the pairing with the largest total. That is a good method, but not the greedy "
        "one, which takes the strongest pair whatever it costs the others.",
    ),
)


def cases(rng: np.random.Generator) -> Cases:
    def table(n: int) -> Array:
        sizes = rng.permutation(np.linspace(0.05, 0.9, n * n)) + rng.uniform(0, 0.005, n * n)
        return (sizes * rng.choice([-1, 1], n * n)).reshape(n, n)

    def contested(n: int, tell_apart: bool) -> Array:
        """A table on which every slip is wrong, and with `tell_apart`, each in its own way."""
        while True:
            R = table(n)
            right = tuple(greedy_order(R))
            if right == tuple(_rows_ranked_once(R)):  # most tables fail here, so save the rest
                continue
            wrong = {tuple(slip.function(R)) for slip in ORDER_SLIPS}
            if right not in wrong and (len(wrong) == len(ORDER_SLIPS) or not tell_apart):
                return R

    clear = np.roll(np.diag([0.9, -0.93, -0.87]), rng.integers(1, 3), axis=1) + table(3) / 20
    yield "a good separation with two estimates upside down", clear
    rivals = np.array([[0.6, 0.5], [-0.8, 0.2]]) + table(2) / 40
    yield "two sources that prefer the same estimate", rivals
    for n in (4, 5, 7):
        yield f"a poor separation of {n} sources", contested(n, tell_apart=n == 7)


EXERCISE = Exercise(
    reference=greedy_order,
    contract="""Pair each source with an estimate of its own, the strongest pair first.

    R: (n, n) correlations, with a row for each source and a column for each estimate. No entry is
    0, and no two have the same absolute value. Leave it unchanged.
    Pair the row and column of the entry with the largest absolute value, and repeat among the
    rows and columns that are left.
    Returns order, (n,) integers: order[i] is the column paired with row i, counting from 0.
    """,
    results=("order",),
    points=3,
    cases=cases,
    section=MATCHING,
    hints=(
        "There are n rounds, and each makes one pair. Work on a new table that holds the sizes of "
        "the entries, so that you are free to write in it.",
        "On a table, `np.argmax` counts along the rows as if they were laid end to end. "
        "`np.unravel_index` or `divmod` turns that count into a row and a column.",
        "Deleting a row or a column renumbers the others. It is easier to overwrite both with a "
        "value that can never win. Take the sizes just once, before the first round, or a -1 that "
        "you write will come back as 1.",
    ),
    slips=ORDER_SLIPS,
)
