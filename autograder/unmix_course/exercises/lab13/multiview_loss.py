"""The exercise `multiview_loss`."""

from collections.abc import Callable

import numpy as np

from unmix.multiview.sharing import multiview_loss
from unmix_course.definitions import Exercise, Slip
from unmix_course.exercises.lab13.common import loss_cases
from unmix_lab.comparisons import Comparison
from unmix_lab.data import Array


def _density(Y: Array) -> float:
    """Summed over the sources, and averaged over time and over any views."""
    return float(np.log(np.cosh(Y)).sum(axis=-2).mean())


def _loss_slip(
    volume: Callable[[Array], float] = lambda dets: np.log(np.abs(dets)).sum(),
    each_view: bool = False,
) -> Callable[[Array, Array, float], float]:
    def slip(W: Array, X: Array, noise: float) -> float:
        dets, Y = np.linalg.det(W), W @ X
        extra = _density(Y) - _density(Y.mean(axis=0)) if each_view else 0
        return multiview_loss(W, X, noise) + np.log(np.abs(dets)).sum() - volume(dets) + extra

    return slip


def _mean_over_sources(W: Array, X: Array, noise: float) -> float:
    shared = (W @ X).mean(axis=0)
    return multiview_loss(W, X, noise) - (1 - 1 / len(shared)) * _density(shared)


def _density_for_each_view(W: Array, X: Array, noise: float) -> float:
    return multiview_loss(W, X, noise) + (len(X) - 1) * _density((W @ X).mean(axis=0))


EXERCISE = Exercise(
    reference=multiview_loss,
    contract="""The loss L of MultiView ICA, with no constant added.

    W: (views, n, n). Each W[i] is invertible, and its determinant may have either sign.
    X: (views, n, samples), centred. noise: the deviation sigma, a positive number.
    Returns one number. Logarithms are natural, and averages over time divide by T.
    No output is so large that cosh overflows.
    """,
    results=("the loss",),
    points=2,
    cases=loss_cases,
    comparison=Comparison(atol=1e-6),
    section="The likelihood of many views",
    hints=(
        "The loss has three terms. Find each of them in the draft, or see that it is not there.",
        "What should stop W from shrinking to nothing? Every view needs its own such term.",
        "The model has one set of sources, and so one density term. Which signal stands for the "
        "sources in it?",
    ),
    slips=(
        Slip(
            _loss_slip(lambda dets: 0, each_view=True),
            "This still behaves like the draft. Nothing stops W from shrinking to zero, and one "
            "of the two terms that are there looks at the wrong signals.",
            is_draft=True,
        ),
        Slip(
            _loss_slip(each_view=True),
            "The log-determinants are right, and one fault is left. You average log cosh over the "
            "views, but the density belongs to the shared sources: average the views first.",
        ),
        Slip(
            _loss_slip(lambda dets: 0),
            "The density term is right, and one fault is left. Nothing rewards W for keeping its "
            "volume, so W = 0 would be the best of all.",
            "Why the log-determinant is there",
        ),
        Slip(
            _loss_slip(lambda dets: -np.log(np.abs(dets)).sum()),
            "Your log-determinants have the wrong sign, so they reward a W that collapses. The "
            "loss must rise as a determinant nears zero.",
            "Why the log-determinant is there",
        ),
        Slip(
            _loss_slip(lambda dets: np.log(np.abs(dets)).mean()),
            "You averaged the log-determinants. Each view is its own change of variables, so they "
            "add up.",
        ),
        Slip(
            _loss_slip(lambda dets: np.log(dets).sum()),
            "You seem to have taken the logarithm of a negative determinant. The sign only says "
            "whether W mirrors space. The volume is its absolute value.",
        ),
        Slip(
            _loss_slip(lambda dets: np.abs(dets).sum()),
            "You used the determinants without their logarithms.",
        ),
        Slip(
            lambda W, X, noise: multiview_loss(W, X, np.sqrt(noise)),
            "You treated `noise` as a variance. It is a standard deviation, so square it.",
        ),
        Slip(
            _mean_over_sources,
            "You averaged log cosh over the sources as well as over time. The sources' terms add "
            "up.",
        ),
        Slip(
            _density_for_each_view,
            "You count the density term once for each view. There is one set of sources, so it "
            "counts once.",
        ),
        Slip(
            lambda W, X, noise: multiview_loss(W, X, 1 / noise),
            "You multiplied by the noise's variance, where the loss divides by it. In Python, `a "
            "/ 2 * b` means `(a / 2) * b`.",
        ),
    ),
)
