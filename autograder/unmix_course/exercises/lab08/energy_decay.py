"""The exercise `energy_decay`."""

import numpy as np

from unmix.convolutive.rooms import energy_decay
from unmix_course.definitions import Cases, Exercise, Slip
from unmix_course.exercises.lab08.common import echoes
from unmix_lab.comparisons import Comparison
from unmix_lab.data import Array

EARLY = (
    "Your curve is one tap early, so it ends on the log of zero. Tap t itself counts as still to "
    "come."
)


def cases(rng: np.random.Generator) -> Cases:
    def taps(n: int) -> Array:
        """Binary fractions add up exactly, so the total less every tap is 0 in any spelling."""
        return np.round(1024 * echoes(rng, n)) / 1024

    yield "a short response", taps(6)
    yield "a response that starts with silence", np.pad(taps(20), (4, 0))
    yield "a loud response", 32 * taps(41)
    yield "a quiet response", taps(30) / 8


EXERCISE = Exercise(
    reference=energy_decay,
    contract="""The energy still to come at each tap of a response, in dB relative to its total.

    h: (taps,) floats. The last tap is not 0.
    Returns (taps,). Entry t counts tap t and all later ones, so entry 0 is 0 dB and the rest
    are 0 or negative.
    """,
    results=("the curve",),
    points=1,
    cases=cases,
    comparison=Comparison(atol=1e-3),
    section="Reverberation time",
    hints=(
        "Work out h = [2, -1, 1] by hand. The energies still to come are 6, 2 and 1.",
        "`np.cumsum` adds up from the start, and you need sums from the end. What must you do "
        "before it, and undo after it?",
    ),
    slips=(
        Slip(
            lambda h: 2 * energy_decay(h),
            "Your decibels are twice too large. The factor 20 is for amplitudes, and an energy is "
            "squared already.",
        ),
        Slip(
            lambda h: energy_decay(h[::-1])[::-1],
            "You added up the energy that has arrived so far. Add up what is still to come.",
        ),
        Slip(
            lambda h: energy_decay(h)[::-1],
            "Your curve is back to front. After summing from the end, turn it round again.",
        ),
        Slip(
            lambda h: energy_decay(h) + 10 * np.log10(h @ h),
            "Your curve has the right shape, but does not start at 0 dB. Compare each energy with "
            "the total.",
        ),
        Slip(
            lambda h: energy_decay(np.sqrt(np.abs(h))),
            "You added up the sizes of the taps. Energy is the sum of their squares.",
        ),
        Slip(
            lambda h: np.log(10) * energy_decay(h),
            "`np.log` is the natural logarithm. Decibels use base 10.",
        ),
        Slip(lambda h: np.append(energy_decay(h)[1:], -np.inf), EARLY),
        Slip(lambda h: np.append(energy_decay(h[1:]), -np.inf), EARLY),  # scaled to start at 0 dB
        Slip(
            lambda h: energy_decay(h)[::-1] - energy_decay(h)[-1],
            "Your curve rises. After summing from the end, turn the sums round again, so that the "
            "total comes first.",
        ),
        Slip(
            lambda h: energy_decay(h[::-1]),
            "You added up from the start, and turned the sums round afterwards. That gives the "
            "energy of the first taps, and you need that of the last.",
        ),
        Slip(
            lambda h: 10 * np.log10(h**2 / (h @ h)),
            "This is the energy of each tap alone. Add that of all the later taps to it.",
        ),
        Slip(
            lambda h: 10 ** (energy_decay(h) / 10),
            "These are the right shares of the energy. Now put them in decibels.",
        ),
    ),
)
