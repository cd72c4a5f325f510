"""The exercise `snr`."""

import numpy as np

from unmix.metrics.sdr import snr
from unmix_course.definitions import Cases, Exercise, Slip
from unmix_course.exercises.lab11 import common
from unmix_course.exercises.lab11.common import decibels, standard


def cases(rng: np.random.Generator) -> Cases:
    s, e = 2 * standard(rng, 201), rng.uniform(0.7, 0.9) * standard(rng, 201)
    e += 0.005  # or a slip that sums before it squares would give only rounding error
    yield "a reference with noise added", s + e, s
    yield "an estimate that is too loud", 2.5 * s + e, s
    yield "signals with different offsets", s + e + 3, s + 1.5
    yield "an estimate that is upside down", 0.1 * e[:50] - 0.7 * s[:50], s[:50]
    yield common.QUIET, 1e-6 * (s + e), 1e-6 * s


EXERCISE = Exercise(
    reference=snr,
    contract="""The signal-to-noise ratio, in dB.

    estimate, reference: (samples,) floats. Take them as they are: do not centre or rescale.
    Returns one number: the reference's energy over the energy of their difference, in dB.
    They may be very quiet, but are never silent or equal, so add no small number (epsilon).
    """,
    results=("the score",),
    points=2,
    cases=cases,
    comparison=common.IN_DECIBELS,
    section="Signal and noise",
    hints=(
        "A signal's energy is the sum of its squared samples. Which two signals do you need?",
        "The error is what you would have to take from the estimate to leave the reference. A "
        "ratio of energies becomes decibels through ten times its logarithm to base 10.",
    ),
    slips=(
        Slip(lambda y, s: 2 * snr(y, s), common.TWICE),
        Slip(lambda y, s: snr(y, s) / 2, common.HALF),
        Slip(lambda y, s: np.log(10) * snr(y, s), common.NATURAL_LOG),
        Slip(lambda y, s: 10 ** (snr(y, s) / 10), common.NO_LOG),
        Slip(lambda y, s: -snr(y, s), common.UPSIDE_DOWN),
        Slip(
            lambda y, s: snr(s, y),
            "The estimate's energy is on top of your ratio, where the reference's belongs. The "
            "estimate is the first argument.",
        ),
        Slip(
            lambda y, s: snr(y - y.mean(), s - s.mean()),
            "You removed the means, either yourself or by using `var` or `std`. The plain SNR "
            "takes the signals as they are, so an offset counts as error.",
        ),
        Slip(
            decibels,
            "You compared the energies of the two signals. The noise is their difference.",
        ),
        Slip(
            lambda y, s: decibels(s, y),
            "You treated the whole estimate as noise. The noise is its difference from the "
            "reference.",
        ),
        Slip(
            lambda y, s: 10 * np.log10(s @ s / (y @ y - s @ s)),
            "You took the difference of two energies. Subtract the signals first, and then find "
            "the energy of what is left.",
        ),
        Slip(
            lambda y, s: 10 * np.log10(s @ s / np.sum(y - s) ** 2),
            "You summed the errors and then squared, so errors of opposite sign cancel. Square "
            "each one first: check your brackets.",
        ),
        Slip(lambda y, s: decibels(s, y - s, (0, 1e-8)), common.EPSILON),
        Slip(lambda y, s: decibels(s, y - s, (1e-8, 1e-8)), common.EPSILON),
    ),
)
