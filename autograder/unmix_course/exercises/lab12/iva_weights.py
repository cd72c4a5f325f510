"""The exercise `iva_weights`."""

import numpy as np

from unmix.convolutive.auxiliary import iva_weights
from unmix_course.definitions import Cases, Exercise, Slip
from unmix_lab.data import Array


def cases(rng: np.random.Generator) -> Cases:
    def power(*shape: int) -> Array:
        values = rng.uniform(0.5, 6, shape)
        values[-1, 0] = 0.001  # one bin in which the first output is all but silent
        return values

    yield "five bins, one of them very quiet", power(5, 2, 7), 0.1
    yield "as many bins as sources and frames", power(3, 3, 3), 0.05
    silent = power(4, 2, 6)
    silent[:, 1, 0] = silent[:, :, -1] = 0
    yield "frames of complete silence", silent, 0.15
    faint = power(5, 2, 6)
    faint[:, 0, 1] *= 0.01
    faint[:, :, 4] *= 0.005
    yield "frames that are below the floor, but not silent", faint, 0.12
    yield "a quiet recording with a tiny floor", 1e-5 * power(6, 3, 5), 1e-6


def _mean(power: Array) -> Array:
    return power.mean(axis=0, keepdims=True)


EXERCISE = Exercise(
    reference=iva_weights,
    contract="""IVA's weights: one for each source and frame, shared by all the bins.

    power: (bins, sources, frames), the outputs' squared magnitudes. floor: a positive number.
    Returns (1, sources, frames): 1 over the mean of the power across the bins. Where that mean is
    below `floor`, use `floor` in its place.
    """,
    results=("the result",),
    points=2,
    cases=cases,
    section="Independent vector analysis",
    hints=(
        "Compare the shape that the draft returns with the one in the docstring. Which axis has "
        "gone?",
        "The draft floors, inverts and averages, in that order. Is the mean of 1/4 and 1/0.01 the "
        "same as 1 over the mean of 4 and 0.01?",
    ),
    slips=(
        Slip(
            lambda power, floor: (1 / np.maximum(power, floor)).mean(axis=1, keepdims=True),
            "This still behaves like the draft, which has two faults: what it averages over, and "
            "when.",
            is_draft=True,
        ),
        Slip(
            lambda power, floor: (1 / np.maximum(power, floor)).mean(axis=0, keepdims=True),
            "The axis is right, but you averaged the inverses. Then one quiet bin makes a loud "
            "frame look silent.",
        ),
        Slip(
            lambda power, floor: 1 / np.maximum(power.mean(axis=1, keepdims=True), floor),
            "You averaged over the sources, so they all get the same weights. It is the bins that "
            "share a weight.",
        ),
        Slip(
            lambda power, floor: iva_weights(np.maximum(power, floor), floor),
            "You floored each bin before averaging. The floor applies to the mean.",
        ),
        Slip(
            lambda power, floor: 1 / (power.mean(axis=0, keepdims=True) + floor),
            "You added the floor, which changes every weight. Here it only stands in for a mean "
            "that is below it.",
        ),
        Slip(
            lambda power, floor: iva_weights(len(power) * power, floor),
            "You summed over the bins. The variance is the mean.",
        ),
        Slip(
            lambda power, floor: 1 / _mean(power),
            "Nothing limits the weight of a very quiet frame. Either the floor is missing, or you "
            "applied it after inverting. It is a floor under the mean power.",
        ),
        Slip(
            lambda power, floor: 1 / np.where(_mean(power) == 0, floor, _mean(power)),
            "You use the floor only where the mean is exactly 0. It stands in for every mean that "
            "is below it.",
        ),
        Slip(
            lambda power, floor: np.where(_mean(power) < floor, floor, 1 / _mean(power)),
            "In the quietest frames you return the floor itself. It stands in for the mean, so it "
            "must be inverted too.",
        ),
        Slip(
            lambda power, floor: 1 / iva_weights(power, floor),
            "You returned the variances. A weight is the inverse of a variance.",
        ),
        Slip(
            lambda power, floor: iva_weights(power**2, floor),
            "You squared `power`. It already holds the squared magnitudes.",
        ),
        Slip(
            lambda power, floor: 1 / np.minimum(_mean(power), floor),
            "You made the floor a ceiling. Keep the larger of the mean and the floor.",
        ),
    ),
)
