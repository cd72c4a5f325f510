"""The exercise `periodic_hann`."""

import numpy as np

from unmix.convolutive.framing import periodic_hann
from unmix_course.definitions import Cases, Exercise, Slip


def cases(rng: np.random.Generator) -> Cases:
    yield "a short window", int(rng.integers(5, 20))
    yield "an even size", 2 * int(rng.integers(10, 49))
    yield "an odd size", 2 * int(rng.integers(31, 51)) + 1
    # np.arange with a step of π / size, or of 1 / size, gives one value too many at each of these
    # sizes, and at none in the other cases. So such an answer fares alike for every seed.
    yield "a long window", int(rng.choice([197, 394, 788, 1013, 1576]))


EXERCISE = Exercise(
    reference=periodic_hann,
    contract="""The periodic Hann window: one whole period of sin², starting at 0.

    size: an integer, at least 2, even or odd.
    Returns (size,). The next period would begin at index `size`, just past the end.
    Do not use scipy.signal.get_window or scipy.signal.windows.hann.
    """,
    results=("the window",),
    points=1,
    cases=cases,
    section="The window",
    forbidden=("scipy.signal.get_window", "scipy.signal.windows.hann"),
    hints=(
        "Print the draft for size 4, and write it out twice in a row. How many zeros meet at the "
        "join? How many samples are there from one of its zeros to the other?",
        "The angle should reach π at index `size`, one step after the last sample.",
    ),
    slips=(
        Slip(
            np.hanning,
            "This is the symmetric window, as in the draft and in `np.hanning`. It is zero at both "
            "ends, so its period is one sample too short.",
            is_draft=True,
        ),
        Slip(
            lambda size: np.sqrt(periodic_hann(size)),
            "This is half a period of a sine. The Hann window is its square.",
        ),
        Slip(
            lambda size: np.roll(periodic_hann(size), -1),
            "The period is right, but your window ends on its zero. It should start on it: count "
            "from 0.",
        ),
        Slip(
            lambda size: periodic_hann(size - 1),
            "You dropped the draft's last sample, which leaves the window one too short. It needs "
            "`size` samples, and a period of `size`.",
        ),
        Slip(
            lambda size: 4 * periodic_hann(size) * (1 - periodic_hann(size)),
            "Your window has two humps. The square of a sine repeats after π, not 2π.",
        ),
        Slip(
            lambda size: periodic_hann(size + 1)[1:],
            "Your period is one sample too long, and the window does not start at 0. You may have "
            "cut both zeros off a longer symmetric window: keep the first.",
        ),
        Slip(
            lambda size: np.hanning(size + 1),
            "The period is right, but you have one sample too many. The second zero belongs to the "
            "next period.",
        ),
        Slip(
            lambda size: periodic_hann(size + 1)[:-1],
            "Your period is one sample too long. The angle should reach π at index `size`.",
        ),
        Slip(
            lambda size: 1 - periodic_hann(size),
            "Your window is upside down. It should start at 0, and peak in the middle.",
        ),
        Slip(
            lambda size: np.sin(np.arange(0, np.pi, np.pi / size)) ** 2,
            "At some sizes you have one sample too many. With a fractional step, rounding can make "
            "`np.arange` include its end point. Count in whole numbers, and scale afterwards.",
        ),
    ),
)
