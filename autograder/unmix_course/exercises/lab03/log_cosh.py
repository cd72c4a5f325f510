"""The exercise `log_cosh`."""

import numpy as np

from unmix.instantaneous.nongaussianity import (
    log_cosh,
)
from unmix_course.definitions import Cases, Exercise, Slip


def cases(rng: np.random.Generator) -> Cases:
    # cosh overflows at 710.48, and one value lies just beyond. There is no other between 5 and
    # 1000, so that a slip looks the same wherever it switches formula. Two always lie just beyond
    # ±3, where the straight line is not yet accurate.
    small = np.linspace(-4.5, 4.5, 15) * rng.uniform(0.95, 1.05, 15)
    large = np.append(rng.uniform(710.5, 710.9), rng.uniform(0.97, 1.03, 3) * [1100, 1300, 1500])
    yield "values between -5 and 5", small
    yield "large positive values", large
    yield "large negative values", -large
    yield "a matrix of small and large values", rng.permutation([*small, *large[:3]]).reshape(3, 6)
    yield "values in the millions", rng.uniform(1e6, 9e6, 5) * [1, -1, -1, 1, -1]


EXERCISE = Exercise(
    reference=log_cosh,
    contract="""The natural logarithm of cosh u, for each element.

    u: floats of any shape and either sign, perhaps in the millions. Leave it unchanged.
    Returns an array of the same shape, finite and accurate everywhere.
    """,
    results=("the result",),
    points=2,
    cases=cases,
    section="Three contrasts",
    hints=(
        "The result is never larger than |u|. It is the step in between that overflows, so find a "
        "form that never works out cosh u itself.",
        "Write cosh u as two exponentials. Take the larger one outside as a factor, and use the "
        "rule for the logarithm of a product. Which is the larger when u is negative?",
        "What remains inside the logarithm should stay near 1 however large |u| is. Or look in "
        "NumPy for a function that gives the logarithm of a sum of two exponentials.",
        "Another way is to keep the draft where it works, and use a simpler formula where |u| is "
        "large. An `if` cannot choose for each element, but `np.where` can. It works out both "
        "formulas everywhere, so it may warn of an overflow in values that it then discards.",
    ),
    slips=(
        Slip(
            lambda u: np.log(np.cosh(u)),
            "This still overflows like the draft. Beyond about 710, cosh u and exp |u| are both "
            "too large for a float, and taking the logarithm afterwards is too late.",
            is_draft=True,
        ),
        Slip(
            lambda u: log_cosh(u) + np.log(2),
            "Every value is too high by the same amount. cosh u is the average of two "
            "exponentials, not their sum, and log cosh 0 should be 0.",
        ),
        Slip(
            lambda u: (log_cosh(u) + np.log(2)) / 2,
            "You halved the logarithm, but the half in cosh u belongs inside it. What does the "
            "logarithm of a quotient become?",
        ),
        Slip(
            lambda u: np.abs(u) - np.log(2),
            "This is the straight line that log cosh approaches far from 0. Near 0 the curve is "
            "rounded, so the term that you dropped matters there.",
        ),
        Slip(
            lambda u: u - np.log(2) + np.log1p(np.exp(-2 * u)),
            "You mended positive u only. When u is negative the other exponential is the larger, "
            "and it still overflows.",
        ),
        Slip(
            lambda u: np.abs(u) - np.log(2) + np.log1p(np.exp(-2 * u)),
            "You took |u| outside the logarithm, but left plain u inside it. cosh treats both "
            "signs alike, so u and -u must give the same result.",
        ),
        Slip(
            lambda u: np.abs(u) - np.log(2) + np.log1p(np.exp(-np.abs(u))),
            "The exponent inside your logarithm is wrong. When you take the larger exponential "
            "out as a factor, the smaller one must be divided by it too.",
        ),
        Slip(
            lambda u: np.where(np.abs(u) < 750, np.log(np.cosh(u)), log_cosh(u)),
            "You switch formula too late: cosh u overflows just beyond 710. The formula for large "
            "|u| is accurate long before that.",
        ),
        Slip(
            lambda u: np.where(np.abs(u) < 20, log_cosh(u), np.abs(u)),
            "Far from 0, log cosh u runs parallel to |u| but stays below it. By how much?",
        ),
        Slip(
            lambda u: np.where(np.abs(u) < 20, log_cosh(u), u - np.log(2)),
            "Your formula for large values goes negative when u does. cosh treats both signs "
            "alike, so u and -u must give the same result.",
        ),
        Slip(
            lambda u: log_cosh(np.clip(u, -700, 700)),
            "Clipping u hides the overflow, but gives all large values the same result. "
            "log cosh u keeps on growing.",
        ),
    ),
)
