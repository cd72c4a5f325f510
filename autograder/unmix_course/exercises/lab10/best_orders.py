"""The exercise `best_orders`."""

import numpy as np

from unmix.convolutive.ambiguities import best_orders
from unmix.metrics.matching import greedy_order
from unmix_course.definitions import Cases, Exercise, Slip
from unmix_lab.data import Array


def cases(rng: np.random.Generator) -> Cases:
    for n_bins, n in ((21, 3), (30, 2), (25, 4), (12, 5)):
        similarity = rng.uniform(-1, 1, (n_bins, n, n))
        # The first and last orders win once each, and the first with a negative total.
        similarity[0] = 0.1 * similarity[0] + 0.6 * np.eye(n) - 0.8
        similarity[-1] = 0.1 * similarity[-1] + 0.8 * np.eye(n)[::-1]
        # A best total below 0 and one below -1, the tempting starts for a running maximum.
        for f, lift in ((1, 0.8), (2, 0.3)):
            similarity[f] = 0.04 * similarity[f] + lift * np.roll(np.eye(n), 1, axis=1) - 0.95
        yield f"{n} sources in {n_bins} bins", similarity


def _row_by_row(similarity: Array) -> Array:
    remaining, columns = similarity.copy(), []
    for n in range(similarity.shape[1]):
        columns.append(remaining[:, n].argmax(axis=-1))
        remaining[np.arange(len(remaining)), :, columns[-1]] = -np.inf
    return np.stack(columns, axis=1)


def _only_above(start: float, similarity: Array) -> Array:
    order = best_orders(similarity)
    total = np.take_along_axis(similarity, order[..., None], axis=-1).sum(axis=1)
    return np.where(total > start, order, np.arange(order.shape[1]))


def _never_reset(similarity: Array) -> Array:
    order = best_orders(similarity)
    total = np.take_along_axis(similarity, order[..., None], axis=-1).sum(axis=1)
    return order[[total[: f + 1].argmax() for f in range(len(order))]]


EXERCISE = Exercise(
    reference=best_orders,
    contract="""In each bin, give every source its own output, for the largest total similarity.

    similarity: (bins, n, n), real, of either sign, with n from 2 to 5. Leave it unchanged.
    similarity[f, i, k] says how much output k of bin f is like source i. There are no ties.
    Returns (bins, n) integers: order[f, i] is the output for source i, and each is used once.
    You may use itertools or scipy.optimize.
    """,
    results=("order",),
    points=2,
    cases=cases,
    section="Greedy and Hungarian",
    hints=(
        "Five sources have only 120 orders, so you can try them all. `itertools.permutations` "
        "lists them.",
        "An order picks one entry from each row of a bin's table. Add those up, and keep the "
        "order with the largest total. A loop over the bins is fine.",
        "Even the best total can be far below 0. And an order is used for indexing, so the array "
        "that you fill must hold integers.",
    ),
    slips=(
        Slip(
            lambda similarity: similarity.argmax(axis=-1),
            "Each source took its favourite output, so two can take the same one. An order uses "
            "every output once.",
        ),
        Slip(
            lambda similarity: np.array([greedy_order(2 + table) for table in similarity]),
            "You took the strongest pair first. That can leave the other sources with very bad "
            "matches: compare the totals of whole orders.",
        ),
        Slip(
            _row_by_row,
            "You let the sources choose in turn, and an early one can take the output that a "
            "later one needs more. Compare the totals of whole orders.",
        ),
        Slip(
            lambda similarity: best_orders(similarity.mT),
            "You returned the inverse order: the source for each output. The rows of a table are "
            "the sources, and each is given a column.",
        ),
        Slip(
            lambda similarity: best_orders(-similarity),
            "You found the smallest total. `linear_sum_assignment` minimises unless told not to.",
        ),
        Slip(
            lambda similarity: best_orders(abs(similarity)),
            "You ignored the signs. Loudness cannot be upside down: a negative similarity says "
            "that one is loud when the other is quiet, which is evidence against the match.",
        ),
        Slip(
            lambda similarity: _only_above(0, similarity),
            "You miss the best order when all the totals are negative. Did your best total so "
            "far start at 0?",
        ),
        Slip(
            lambda similarity: _only_above(-1, similarity),
            "You miss the best order when all the totals are below -1. Did your best total so far "
            "start there? A sum of several similarities can be lower.",
        ),
        Slip(
            lambda similarity: similarity.argmax(axis=1),
            "Each output took its favourite source. It is the sources, in the rows, that are given "
            "outputs, and no two may have the same one.",
        ),
        Slip(
            lambda similarity: np.indices(similarity.shape[:2])[1],
            "Every bin keeps the order 0, 1, 2, ... If you used `linear_sum_assignment`, it "
            "returns the rows and then their columns, and the rows are always in that order.",
        ),
        Slip(
            _never_reset,
            "A bin gets an earlier bin's order unless it beats that bin's total. Start the best "
            "total so far afresh in every bin.",
        ),
    ),
)
