"""The exercise `si_sdr`."""

from collections.abc import Callable
from itertools import product

import numpy as np

from unmix.instantaneous.whitening import center
from unmix.metrics.sdr import si_sdr, snr
from unmix_course.definitions import Cases, Exercise, Slip
from unmix_course.exercises.lab11 import common
from unmix_course.exercises.lab11.common import decibels, standard
from unmix_lab.data import Array

Score = Callable[[Array, Array], Array]


def cases(rng: np.random.Generator) -> Cases:
    def pair(n_samples: int, gain: float, noise: float) -> tuple[Array, Array]:
        s = 2 * standard(rng, n_samples)
        return gain * (s + noise * rng.uniform(1, 1.2) * standard(rng, n_samples)), s

    y, s = pair(201, 3, 0.5)
    yield "a loud estimate, and different offsets", y + 4, s - 1.5
    yield "a faint estimate, and no offsets", *pair(150, 0.2, 0.1)
    y, s = pair(173, -1.7, 0.6)
    yield "an estimate with a negative gain", y - 2, s + 1
    y, s = pair(301, 0.6, 4)
    yield "an estimate that is mostly noise", y + 1, s + 3
    y, s = pair(201, 1.3, 0.6)
    yield common.QUIET, 1e-6 * y, 1e-7 * s  # an epsilon of 1e-12 shows, even in the gain


def _gain(y: Array, s: Array) -> Array:
    return (y @ s) / (s @ s)


def _with_gain(gain: Score = _gain, epsilons: tuple[float, float] = (0, 0)) -> Score:
    return lambda y, s: decibels(target := gain(y, s) * s, y - target, epsilons)


def _centered(score: Score) -> Score:
    return lambda y, s: score(center(y), center(s))


def _with_epsilon(epsilon: float, in_gain: int, on_top: int) -> Score:
    return _centered(
        _with_gain(lambda y, s: (y @ s) / (s @ s + in_gain * epsilon), (on_top * epsilon, epsilon))
    )


EXERCISE = Exercise(
    reference=si_sdr,
    contract="""The scale-invariant signal-to-distortion ratio, in dB.

    estimate, reference: (samples,) floats. Leave them unchanged.
    Remove each one's mean. The target is then the multiple of the reference that is nearest to
    the estimate, and the error is the estimate minus the target.
    Returns one number: the target's energy over the error's, in dB.
    The signals may be very quiet, but are never silent or a perfect match, so add no epsilon.
    """,
    results=("the score",),
    points=3,
    cases=cases,
    comparison=common.IN_DECIBELS,
    section="Forgiving the scale",
    hints=(
        "Draw the two centred signals as arrows, and drop a perpendicular from the tip of the "
        "estimate to the line of the reference. The score compares two sides of that triangle.",
        "The target is a gain times the reference. Find the gain by asking that the estimate "
        "minus the target has a dot product of 0 with the reference. It may be negative.",
    ),
    slips=(
        Slip(
            _with_gain(),
            "You did not remove the means, so the offsets count as part of the signals.",
        ),
        Slip(
            lambda y, s: _with_gain()(y, center(s)),
            "You removed the reference's mean, but not the estimate's. Centre both, and use the "
            "centred signals throughout.",
        ),
        Slip(
            lambda y, s: _with_gain()(center(y), s),
            "You removed the estimate's mean, but not the reference's. Centre both, and use the "
            "centred signals throughout.",
        ),
        Slip(
            _centered(snr),
            "This is the plain SNR of the centred signals, which changes with the estimate's "
            "scale. First find the multiple of the reference that is nearest to the estimate.",
        ),
        Slip(
            snr,
            "This is the plain SNR. The SI-SDR first removes the means, and then measures the "
            "error from the multiple of the reference that is nearest to the estimate.",
        ),
        Slip(lambda y, s: 2 * si_sdr(y, s), common.TWICE),
        Slip(lambda y, s: si_sdr(y, s) / 2, common.HALF),
        Slip(lambda y, s: np.log(10) * si_sdr(y, s), common.NATURAL_LOG),
        Slip(lambda y, s: 10 ** (si_sdr(y, s) / 10), common.NO_LOG),
        Slip(lambda y, s: -si_sdr(y, s), common.UPSIDE_DOWN),
        Slip(
            _centered(lambda y, s: decibels(_gain(y, s) * s, y - s)),
            "Your target is right, but you measured the error from the unscaled reference. The "
            "error is what remains of the estimate once the target is taken out.",
        ),
        Slip(
            _centered(lambda y, s: decibels(s, y - _gain(y, s) * s)),
            "Your error is right, but the unscaled reference is on top of the ratio, where the "
            "target belongs.",
        ),
        Slip(
            _centered(lambda y, s: snr(_gain(s, y) * y, s)),
            "Your score can never fall below 0 dB. Either you scaled the estimate to fit the "
            "reference, or you put the whole estimate on top of the ratio. Scale the reference, "
            "and put only that target on top.",
        ),
        Slip(
            _centered(_with_gain(lambda y, s: _gain(s, y))),
            "Your gain divides by the estimate's energy. It is the reference that you project "
            "onto, so its energy is the one that matters.",
        ),
        Slip(
            _centered(_with_gain(lambda y, s: (y @ s) / np.linalg.norm(s))),
            "Your gain divides by the reference's length, and should divide by its energy.",
        ),
        Slip(
            _centered(_with_gain(lambda y, s: y.std() / s.std())),
            "You made the two signals equally loud. That is not the nearest multiple, since "
            "some of the estimate's loudness is error.",
        ),
        Slip(
            _centered(_with_gain(lambda y, s: abs(_gain(y, s)))),
            "You forced the gain to be positive. An estimate that is upside down is just as "
            "good, and its target must be upside down too.",
        ),
        Slip(
            _centered(_with_gain(lambda y, s: np.cov(y, s)[0, 1] / s.var())),
            "Your gain is off by a factor of T / (T - 1), for T samples. `np.cov` divides by "
            "T - 1, but `var` divides by T. Use one divisor throughout, or plain dot products.",
        ),
        *(
            Slip(_with_epsilon(*choice), common.EPSILON, "Misalignment and silence")
            for choice in product((1e-8, 1e-10), (0, 1), (0, 1))
        ),
    ),
)
