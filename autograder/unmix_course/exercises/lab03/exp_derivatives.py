"""The exercise `exp_derivatives`."""

from collections.abc import Callable

import numpy as np

from unmix.instantaneous.nongaussianity import (
    exp_derivatives,
)
from unmix_course.definitions import Cases, Exercise, Slip
from unmix_lab.data import Array

PRODUCT_RULE = "g is right, but g' has lost a term. Both factors of g vary: use the product rule."


SLOPE_SIGN = (
    "g is right, but there is a wrong sign in g'. g rises through 0 and later falls back, so its "
    "slope must be positive at 0 and negative far away."
)


def cases(rng: np.random.Generator) -> Cases:
    yield "values between -3 and 3", np.linspace(-2.7, 2.7, 11) * rng.uniform(0.9, 1.1, 11)
    yield "a matrix of values", rng.uniform(-2.5, 2.5, (3, 7))
    yield "values far from 0 and close to it", rng.uniform(0.9, 1.1, 5) * [-5, -0.1, 0.3, 2, 6]


def _times_bell(factors: Callable[[Array], tuple[Array, Array]]) -> Callable[[Array], object]:
    """A slip, from what it multiplies exp(-u² / 2) by in g and in g'."""
    return lambda u: tuple(factor * np.exp(-(u**2) / 2) for factor in factors(u))


EXERCISE = Exercise(
    reference=exp_derivatives,
    contract="""The first two derivatives of the exp contrast.

    The contrast is G(u) = -exp(-u**2 / 2).
    u: floats of any shape. Leave it unchanged.
    Returns the tuple (g, g_prime): G' and G'' at each element, both with the shape of u.
    """,
    results=("g", "g_prime"),
    points=2,
    cases=cases,
    section="Three contrasts",
    hints=(
        "G has its minimum at 0. So what must g be there, and what sign must g' have? Test your "
        "formulas against that.",
        "For g, the chain rule brings down the derivative of the exponent. Count the minus signs.",
        "g is a product of two factors that both depend on u, so g' has two terms.",
    ),
    slips=(
        Slip(
            _times_bell(lambda u: (-u, u**2 - 1)),
            "Both signs are reversed. G has a minus sign in front, and the chain rule brings down "
            "another.",
        ),
        Slip(
            _times_bell(lambda u: (-u, 1 - u**2)),
            "g' is right, but g has the wrong sign. G rises to the right of 0, so its slope must "
            "be positive there.",
        ),
        Slip(_times_bell(lambda u: (u, -(u**2))), PRODUCT_RULE),
        Slip(_times_bell(lambda u: (u, u**0)), PRODUCT_RULE),
        Slip(_times_bell(lambda u: (u, 1 + u**2)), SLOPE_SIGN),
        Slip(_times_bell(lambda u: (u, u**2 - 1)), SLOPE_SIGN),
        Slip(
            _times_bell(lambda u: (u, 1 - u)),
            "g is right, but g' has lost a factor of u. Differentiating the exponential brings "
            "one down, and g already has one in front.",
        ),
        Slip(
            lambda u: (exp_derivatives(u)[0], 1 - u * exp_derivatives(u)[0]),
            "g is right, but only one term of your g' has the exponential in it, and both need "
            "it. Check your brackets.",
        ),
        Slip(
            _times_bell(lambda u: (-(u**0), u)),
            "You returned G and its first derivative. g is already the first derivative, and g' "
            "is the second.",
        ),
        Slip(lambda u: exp_derivatives(u)[::-1], "You have both, in the wrong order: g is first."),
        Slip(
            lambda u: (exp_derivatives(u)[0], exp_derivatives(u)[1].mean(axis=-1)),
            "You averaged g'. It is wanted at every element, as g is.",
        ),
    ),
)
