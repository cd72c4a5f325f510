"""The exercise `apply_order`."""

import numpy as np

from unmix.convolutive.ambiguities import apply_order
from unmix_course.definitions import Cases, Exercise, Slip
from unmix_course.exercises.lab10.common import complex_values, orders
from unmix_lab.data import Array


def cases(rng: np.random.Generator) -> Cases:
    for n_bins, n, n_frames in ((5, 3, 4), (6, 2, 5), (7, 4, 3), (3, 3, 3)):
        Y = complex_values(rng, n_bins, n, n_frames)
        yield f"{n} sources in {n_bins} bins", Y, orders(rng, n_bins, n)
    yield "real values for 3 sources", rng.normal(size=(4, 3, 5)), orders(rng, 4, 3)


def _overwriting(Y: Array, order: Array) -> Array:
    result = Y.copy()
    for n in range(Y.shape[1]):
        result[:, n] = apply_order(result, order)[:, n]
    return result


EXERCISE = Exercise(
    reference=apply_order,
    contract="""Put the outputs of every bin in the order of the sources.

    Y: (bins, sources, frames), complex or real. Leave it unchanged.
    order: (bins, sources) integers. order[f, n] is the output of bin f that holds source n.
    Returns an array of Y's shape and type, in which row n of every bin holds source n.
    """,
    results=("the result",),
    points=1,
    cases=cases,
    section="Writing down an order",
    hints=(
        "Take the order [1, 2, 0]. Which output holds source 0? Where does the draft put it?",
        "An order says where each row of the result comes from, not where each row of Y goes.",
    ),
    slips=(
        Slip(
            lambda Y, order: apply_order(Y, np.argsort(order, axis=1)),
            "You applied the inverse order, as the draft does: output n is sent to row "
            "order[f, n]. A swap is its own inverse, so two sources never show this.",
            is_draft=True,
        ),
        Slip(
            lambda Y, order: Y[:, order[0]],
            "You used the first bin's order for every bin. Each bin has its own.",
        ),
        Slip(
            lambda Y, order: Y[:, order],
            "You applied every bin's order to every bin, which adds an axis. A colon does not "
            "pair bin f with row f of `order`.",
        ),
        Slip(
            _overwriting,
            "You moved the rows one at a time within one array, so a row was overwritten before "
            "it was read. Read from Y, and write somewhere else.",
        ),
        Slip(
            lambda Y, order: apply_order(Y, order).real,
            "The order is right, but the imaginary parts are gone. `np.zeros` and `np.empty` make "
            "real arrays unless they are given a dtype.",
        ),
        Slip(
            lambda Y, order: Y.copy(),
            "No row has moved. If `order` is on both sides of your assignment, each row is put "
            "back where it came from.",
        ),
    ),
)
