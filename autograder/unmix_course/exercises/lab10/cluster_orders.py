"""The exercise `cluster_orders`."""

from collections.abc import Callable

import numpy as np

from unmix.convolutive.aligners import as_activity
from unmix.convolutive.ambiguities import apply_order, best_orders, cluster_orders
from unmix_course.definitions import Cases, Exercise, Slip
from unmix_course.exercises.lab10.common import orders
from unmix_lab.data import Array


def cases(rng: np.random.Generator) -> Cases:
    for n_bins, n, n_frames, n_iter in (
        (41, 3, 9, 1),
        (60, 2, 11, 2),
        (45, 3, 8, 3),
        (31, 4, 7, 2),
    ):
        while True:  # until every round matters, and one more would too
            noisy = 0.5 * rng.normal(size=(n, n_frames)) + rng.normal(size=(n_bins, n, n_frames))
            activity = apply_order(as_activity(noisy), orders(rng, n_bins, n))
            order = orders(rng, n_bins, n)
            last = cluster_orders(activity, order, n_iter)
            if not np.array_equal(last, cluster_orders(activity, last, 1)):
                break
        yield f"{n} sources with n_iter = {n_iter}", activity, order, n_iter


def _rounds(
    update: Callable[[Array, Array, Array], Array],
) -> Callable[[Array, Array, int], Array]:
    def slip(activity: Array, order: Array, n_iter: int) -> Array:
        for _ in range(n_iter):
            aligned = apply_order(activity, order)
            order = update(aligned.mean(axis=0), activity, aligned)
        return order

    return slip


def _shuffling(activity: Array, order: Array, n_iter: int) -> Array:
    for _ in range(n_iter):
        activity = apply_order(activity, order)
        order = cluster_orders(activity, np.sort(order, axis=1), 1)
    return order


def _bin_by_bin(activity: Array, order: Array, n_iter: int) -> Array:
    order = order.copy()
    for _, f in np.ndindex(n_iter, len(order)):
        centroids = apply_order(activity, order).mean(axis=0)
        order[f] = best_orders(centroids @ activity[[f]].mT)[0]
    return order


EXERCISE = Exercise(
    reference=cluster_orders,
    contract="""Match every bin to the sources' centroids, and repeat with the new centroids.

    activity: (bins, sources, frames), real. activity[f, k] belongs to output k of bin f.
    order: (bins, sources) integers, to start from. Leave both arrays unchanged.
    n_iter: the number of rounds, at least 1. Each round has two steps.
    1. Put the activities in the current order, and average over the bins. That gives each
       source's centroid. Do not rescale it.
    2. Give every bin its best order. The similarity of source i and output k is the dot product
       of centroid i with activity[f, k].
    Returns (bins, sources) integers: the last order, for `activity` as it was passed in.
    """,
    results=("order",),
    points=3,
    cases=cases,
    section="Clustering",
    builds_on=("apply_order", "best_orders"),
    hints=(
        "A round has three steps: the centroids, a table for each bin, and the new order. The "
        "centroids are (sources, frames), and the tables (bins, sources, sources).",
        "The current order is needed only for the centroids. The tables compare those, as rows, "
        "with the outputs in their own order, as columns.",
    ),
    slips=(
        Slip(
            lambda activity, order, n_iter: cluster_orders(activity, order, 1),
            "You got no further than the first round. Either the centroids are computed only "
            "once, outside the loop, or you return from inside it.",
        ),
        Slip(
            lambda activity, order, n_iter: cluster_orders(activity, order, n_iter - 1),
            "You are one round short. Either the loop ends early, or you return the order from "
            "before the last round.",
        ),
        Slip(
            lambda activity, order, n_iter: cluster_orders(activity, order, n_iter + 1),
            "You ran one round too many.",
        ),
        Slip(
            lambda activity, order, n_iter: cluster_orders(activity, np.sort(order), n_iter),
            "You ignored the order that was passed in. The first centroids come from it.",
        ),
        Slip(
            lambda activity, order, n_iter: cluster_orders(activity, np.sort(order), 1),
            "You averaged the activities without putting them in order, so every centroid is a "
            "blend of all the sources, and never changes.",
        ),
        Slip(
            _rounds(lambda centroids, activity, aligned: best_orders(activity @ centroids.T)),
            "Your tables are transposed, which gives the inverse order. Their rows must be the "
            "centroids, and their columns the outputs.",
        ),
        Slip(
            _rounds(lambda centroids, activity, aligned: best_orders(centroids @ aligned.mT)),
            "You compared the centroids with the reordered activities. That gives a correction "
            "to the current order, and you used it as the whole order.",
        ),
        Slip(
            _shuffling,
            "You replaced `activity` by its reordered copy, so your result is only the last "
            "round's correction. It must apply to the activities as they were passed in.",
        ),
        Slip(
            _rounds(
                lambda centroids, activity, _: best_orders(as_activity(centroids) @ activity.mT)
            ),
            "You rescaled the centroids, as `np.corrcoef` would. That is a fair variant, but "
            "this exercise asks for the plain dot product with the mean.",
        ),
        Slip(
            _bin_by_bin,
            "You computed new centroids after every bin. That is a fair variant, but in this "
            "exercise all the bins of a round are matched to the same centroids.",
        ),
        Slip(
            _rounds(lambda centroids, activity, _: (centroids @ activity.mT).argmax(axis=-1)),
            "Each centroid took its favourite output, so two can take the same one. That is what "
            "`best_orders` prevents.",
        ),
        Slip(
            _rounds(lambda centroids, activity, _: best_orders(abs(centroids @ activity.mT))),
            "You ignored the signs. A negative similarity is evidence against a match.",
        ),
    ),
)
