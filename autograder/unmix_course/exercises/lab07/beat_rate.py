"""The exercise `beat_rate`."""

from collections.abc import Callable

import numpy as np

from unmix.applications.components import beat_rate
from unmix_course.definitions import Cases, Exercise, Slip
from unmix_course.exercises.lab07.common import EPSILON_MESSAGE, EPSILONS
from unmix_lab.data import Array


def cases(rng: np.random.Generator) -> Cases:
    def train(period: int) -> Array:
        time = np.arange(7 * period + 5) + rng.uniform(0, period)
        bumps = np.exp(-(((time % period - period / 2) / 2.5) ** 2))
        return rng.uniform(2, 4) * (bumps + rng.normal(0.8, 0.02, len(time)))

    p = int(rng.integers(28, 36))
    yield "a steady beat with an offset", train(p), 50.0, 15, 2 * p + 9
    yield "a beat at the shortest lag", train(p + 3), 40.0, p + 3, 55
    yield "a beat at the longest lag", train(p - 4), 62.5, 12, p - 4
    yield "a beat just too fast for the range", train(p), 45.0, p + 1, p + 14
    yield "a beat just too slow for the range", train(p + 1), 30.0, 14, p
    wave = np.sin(2 * np.pi * np.arange(5 * p) / p + rng.uniform(0, 6)) + rng.normal(2, 0.05, 5 * p)
    yield "a wave, most unlike itself after half a period", wave, 36.0, 10, p + 8
    yield "a beat in volts", 1e-6 * train(p + 2), 48.0, 16, 50
    yield "a range of lags in which every r is negative", wave, 44.0, p // 2 - 2, p // 2 + 5


def _plain(y: Array, lag: int) -> float:
    return float(y[lag:] @ y[: len(y) - lag] / (y @ y))


def _search(
    r: Callable[[Array, int], float] = _plain,
    *,
    center: bool = True,
    key: Callable[[float], float] = float,
) -> Callable[[Array, float, int, int], tuple[float, float]]:
    def slip(y: Array, rate: float, shortest: int, longest: int) -> tuple[float, float]:
        y = y - center * y.mean()
        lag = max(range(shortest, longest + 1), key=lambda lag: key(r(y, lag)))
        return 60 * rate / lag, r(y, lag)

    return slip


def _convert(
    bpm: Callable[[float, float, int], float],
) -> Callable[[Array, float, int, int], tuple[float, float]]:
    def slip(y: Array, rate: float, shortest: int, longest: int) -> tuple[float, float]:
        right, strength = beat_rate(y, rate, shortest, longest)
        return bpm(round(60 * rate / right), rate, shortest), strength

    return slip


def _guarded(epsilon: float) -> Slip:
    return Slip(_search(lambda y, lag: _plain(y, lag) / (1 + epsilon / (y @ y))), EPSILON_MESSAGE)


BY_SIZE = (
    "You chose the lag by the size of r, whatever its sign. A negative r means that the shifted "
    "signal is upside down, not that it repeats."
)

EXERCISE = Exercise(
    reference=beat_rate,
    contract="""How fast a signal repeats, and how well, from its autocorrelation.

    y: (samples,), not centred, in any units, and not constant. rate: samples per second.
    shortest, longest: the lags to try, in samples, both included. They are from 1 to len(y) - 1.
    After centering y, r(lag) is the sum of y[t] * y[t + lag] over all t at which both exist,
    divided by the sum of y[t] ** 2 over the whole signal.
    Returns (bpm, r), in beats per minute and unrounded, for the lag at which r is highest.
    """,
    results=("bpm", "r"),
    points=2,
    cases=cases,
    section="Two hearts",
    hints=(
        "For one lag, the sum is a dot product of two slices of y: one without its start, and one "
        "without its end.",
        "`np.argmax` gives a position in your list of lags. Which lag is at position 0?",
        "A lag in samples, divided by the rate, is the seconds that one beat takes. How many of "
        "those fit into a minute?",
    ),
    slips=(
        Slip(
            _search(center=False),
            "You did not centre y. An offset is like itself at every lag, and swamps the beat.",
        ),
        Slip(
            lambda y, rate, shortest, longest: beat_rate(y, rate, shortest, longest - 1),
            "You never try the longest lag. Ranges and slices stop one short of their end.",
        ),
        Slip(
            _convert(lambda lag, rate, shortest: 60 * rate / np.float64(lag - shortest)),
            "You took the position in your list for the lag. The list starts at `shortest`, not 0.",
        ),
        Slip(
            _convert(lambda lag, rate, shortest: rate / lag),
            "That is beats per second. Give beats per minute.",
        ),
        Slip(
            _convert(lambda lag, rate, shortest: 60 * lag / rate),
            "Your fraction is upside down. A longer lag means a slower beat.",
        ),
        Slip(
            _search(lambda y, lag: y @ np.roll(y, lag) / (y @ y)),
            "Your shift wraps round, as `np.roll` and an unpadded FFT do, so the end of the signal "
            "is compared with its start. Use only the samples that overlap.",
        ),
        Slip(
            _search(lambda y, lag: _plain(y, lag) * len(y) / (len(y) - lag)),
            "You averaged over the overlap. Keep the plain sum: it shrinks with the lag, which is "
            "what makes one beat win over two.",
        ),
        Slip(
            _search(lambda y, lag: np.corrcoef(y[lag:], y[:-lag])[0, 1]),
            "You standardised each pair of slices afresh, so two beats score as well as one. "
            "Centre once, and divide every lag by the same sum of squares.",
        ),
        Slip(
            _search(lambda y, lag: _plain(y, lag) * (y @ y)),
            "Your bpm is right, but r is a bare sum. Divide it by the signal's sum of squares.",
        ),
        Slip(_search(key=abs), BY_SIZE),
        Slip(_search(lambda y, lag: abs(_plain(y, lag))), BY_SIZE),
        *map(_guarded, EPSILONS),
        # These two come last: each looks at one result only, and so fits many mistakes.
        Slip(
            _search(lambda y, lag: _plain(y, lag) * len(y)),
            "Your bpm is right, but r is not. Take the whole sum at the winning lag, and divide "
            "it by the sum of squares of the centred signal.",
            features=("0",),
        ),
        Slip(
            _convert(lambda lag, rate, shortest: 60 * rate / (lag + 1)),
            "Your r is right, so you found the peak, but your bpm is not. Check which lag the peak "
            "is at, turn that into beats per minute, and do not round.",
            features=("1",),
        ),
    ),
)
