"""The exercise `multiview_gradient`."""

from collections.abc import Callable

import numpy as np

from unmix.multiview.sharing import multiview_gradient
from unmix_course.definitions import Exercise, Slip
from unmix_course.exercises.lab13.common import loss_cases
from unmix_lab.comparisons import Comparison
from unmix_lab.data import Array

Gradient = Callable[[Array, Array, float], Array]


def _with_volume(term: Callable[[Array], Array]) -> Gradient:
    """`term` makes the log-determinant's part of the gradient from the inverses."""

    def slip(W: Array, X: Array, noise: float) -> Array:
        inverses = np.linalg.inv(W)
        return multiview_gradient(W, X, noise) + inverses.mT + term(inverses)

    return slip


def _with_noise(deviation: Callable[[float, int], float]) -> Gradient:
    return lambda W, X, noise: multiview_gradient(W, X, deviation(noise, len(X)))


def _whole_density(W: Array, X: Array, noise: float) -> Array:
    density = np.tanh((W @ X).mean(axis=0)) @ X.mT / X.shape[-1]
    return multiview_gradient(W, X, noise) + (1 - 1 / len(X)) * density


def _summed(W: Array, X: Array, noise: float) -> Array:
    T = X.shape[-1]
    return T * multiview_gradient(W, X, noise) + (T - 1) * np.linalg.inv(W).mT


def _own_density(W: Array, X: Array, noise: float) -> Array:
    Y = W @ X
    extra = (np.tanh(Y) - np.tanh(Y.mean(axis=0))) @ X.mT / X.shape[-1]
    return multiview_gradient(W, X, noise) + extra / len(X)


EXERCISE = Exercise(
    reference=multiview_gradient,
    contract="""The gradient of the loss L with respect to every entry of W.

    W: (views, n, n), each invertible. X: (views, n, samples), centred. noise: the deviation sigma.
    Returns (views, n, n). Entry [i, j, k] is the derivative of L with respect to W[i, j, k].
    This is the ordinary gradient, not the natural one.
    """,
    results=("the gradient",),
    points=2,
    cases=loss_cases,
    comparison=Comparison(atol=1e-6),
    section="Going downhill",
    hints=(
        "Leave the log-determinant for last. Find the derivative of the other two terms with "
        "respect to one output y_ij at one instant. If y_ij grows by ε, how much does the mean "
        "over the views grow?",
        "The mean appears in every view's squared difference, so all m of them change. Add up "
        "those changes. What do the differences from a mean always add up to?",
        "W[i, j, k] moves y_ij by x_ik, so multiply your derivative by x_ik and average over time. "
        "For all j and k at once, that is one matrix product a view.",
    ),
    slips=(
        Slip(
            _whole_density,
            "Your density term is m times too large. One view moves the mean of the views by only "
            "1/m of its own change.",
        ),
        Slip(
            _with_noise(lambda noise, m: noise / np.sqrt(1 - 1 / m)),
            "Your disagreement term has a factor 1 - 1/m. You followed view i's own difference "
            "from the mean, but moving the mean changes the other views' differences too.",
        ),
        Slip(
            _with_noise(lambda noise, m: noise * np.sqrt(2)),
            "Your disagreement term is half as large as it should be. Differentiating a square "
            "brings down a 2.",
        ),
        Slip(
            _with_noise(lambda noise, m: np.sqrt(noise)),
            "You treated `noise` as a variance. It is a standard deviation, so square it.",
        ),
        Slip(
            _with_volume(np.negative),
            "The log-determinant's gradient is not the inverse of W[i], but the transpose of the "
            "inverse.",
        ),
        Slip(
            _with_volume(np.matrix_transpose),
            "The log-determinant's part has the wrong sign. The loss subtracts that term.",
        ),
        Slip(_with_volume(np.zeros_like), "The log-determinant's part is missing."),
        Slip(
            _summed,
            "You summed over time, but the loss averages, so two of your terms are T times too "
            "large.",
        ),
        Slip(
            lambda W, X, noise: multiview_gradient(W, X, noise) @ W.mT,
            "That is the relative gradient, for a change that multiplies W from the left. Here "
            "each entry of W changes by itself, so the chain rule brings in x, not y.",
        ),
        Slip(
            lambda W, X, noise: -multiview_gradient(W, X, noise),
            "You returned the direction downhill. The gradient of the loss points uphill.",
        ),
        Slip(
            _own_density,
            "You took tanh of each view's own outputs. The density term looks at their mean over "
            "the views.",
        ),
        Slip(
            lambda W, X, noise: _with_volume(np.zeros_like)(W, X, noise) - np.linalg.inv(W).T,
            "On a stack of matrices, `.T` reverses all three axes, views included. Transpose each "
            "view's matrix by itself.",
        ),
    ),
)
