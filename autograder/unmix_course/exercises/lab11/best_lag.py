"""The exercise `best_lag`."""

from collections.abc import Callable

import numpy as np

from unmix.metrics.sdr import best_lag
from unmix_course.definitions import Cases, Exercise, Slip
from unmix_course.exercises.lab11.common import standard
from unmix_lab.data import Array

MARGIN = 40  # more than any lag


def cases(rng: np.random.Generator) -> Cases:
    def case(max_lag: int, copies: dict[int, float], length: int) -> tuple[Array, Array, int]:
        # A weak echo gives a search that misses the winner something definite to find.
        copies = {int(rng.integers(2, 6)): 0.4} | copies
        s = rng.choice([-1, 1], length + 2 * MARGIN) * rng.uniform(0.7, 1.3, length + 2 * MARGIN)
        y = 0.2 * standard(rng, length)
        y += sum(gain * s[MARGIN - lag :][:length] for lag, gain in copies.items())
        s = s[MARGIN:-MARGIN]
        return y - y.mean(), s - s.mean(), max_lag

    def sizes() -> tuple[int, int]:
        return int(rng.integers(20, 30)), int(rng.integers(8, 18))

    reach, lag = sizes()
    yield "an estimate that is early", *case(reach, {-lag: 1}, 801)
    reach, lag = sizes()
    yield "an estimate that is late and upside down", *case(reach, {lag: -1}, 800)
    yield "an estimate that is on time", *case(reach, {0: 1}, 801)
    yield "an estimate that is exactly max_lag late", *case(reach + 3, {reach + 3: 1}, 800)
    reach, lag = sizes()
    yield "an estimate that is exactly max_lag early", *case(reach - 2, {2 - reach: 1}, 801)
    yield "a louder copy just out of reach", *case(reach, {lag + 1: 1, reach + 1: 1.5}, 1001)

    def clicks(copies: dict[int, float]) -> tuple[Array, Array, int]:
        """So short that it matters what happens at the ends."""
        y, s = 0.01 * standard(rng, 61), 0.01 * standard(rng, 61)
        s[2] += 1
        for delay, gain in copies.items():
            y[2 + delay] += gain
        return y - y.mean(), s - s.mean(), 36

    _, lag = sizes()
    yield "a click, and a louder one at the far end", *clicks({lag: 1, 55: 1.5})
    yield "a click, and a fainter one much later", *clicks({lag - 5: 1, 34: 0.8})


def _search(
    lags: Callable[[int], range], size: Callable[[Array], Array] = np.abs
) -> Callable[[Array, Array, int], int]:
    def slip(y: Array, s: Array, max_lag: int) -> int:
        sums = size(np.correlate(y, s, "full"))
        return max(lags(max_lag), key=lambda lag: sums[len(s) - 1 + lag])

    return slip


def _wrapping(y: Array, s: Array, max_lag: int) -> int:
    return best_lag(np.tile(y, 3), np.pad(s, len(s)), max_lag)


def _by_average(y: Array, s: Array, max_lag: int) -> int:
    n_terms = np.correlate(np.ones(len(y)), np.ones(len(s)), "full")
    return _search(lambda n: range(-n, n + 1), lambda sums: abs(sums) / n_terms)(y, s, max_lag)


def _draft_slices(product: Callable[[Array, Array], Array]) -> Callable[[Array, Array, int], int]:
    """The draft with only its range widened, which raises at the first negative lag."""
    return lambda y, s, n: max(range(-n, n + 1), key=lambda k: abs(product(y[k:], s[: len(s) - k])))


NEGATIVE_SLICE = (
    "The draft's slices do not work for a negative lag: a slice that starts at -3 holds only the "
    "last 3 samples. Work out which samples of the two signals meet when the estimate is early."
)
SIGN = "Your sign is the wrong way round. The lag is positive when the estimate is late."
WRAPS = (
    "Your shift wraps round, so one end of a signal meets the other. `np.roll`, a negative index "
    "and an FFT without padding all do that. Leave out the terms that fall off either end."
)

EXERCISE = Exercise(
    reference=best_lag,
    contract="""How many samples late the estimate is. A negative result means that it is early.

    estimate, reference: (samples,) floats of equal length, with mean 0. max_lag: a positive int.
    Returns the whole number k, from -max_lag to max_lag inclusive, for which the sum over t of
    estimate[t + k] * reference[t] is furthest from 0.
    Leave out the terms that fall off either end: do not wrap round. There are no ties.
    """,
    results=("the lag",),
    points=2,
    cases=cases,
    section="Misalignment and silence",
    hints=(
        "The draft has two faults. Which lags does it never try? And what does the sum look like "
        "at the right lag if the estimate is upside down?",
        "A negative number in a slice counts from the end, so the draft's slices cannot simply "
        "be given a negative lag. An estimate that is early is a reference that is late.",
        "`np.argmax` gives a position in a list. Once the list starts at a negative lag, that "
        "position is no longer the lag.",
    ),
    slips=(
        Slip(
            _search(lambda n: range(n + 1), np.asarray),
            "This still behaves like the draft, which has two faults: which lags it tries, and "
            "how it picks the winner.",
            is_draft=True,
        ),
        Slip(
            _search(lambda n: range(-n, n + 1), np.asarray),
            "You took the most positive sum. An estimate that is upside down matches with a large "
            "negative one, so compare sizes.",
        ),
        Slip(
            _search(lambda n: range(n + 1)),
            "You never find a negative lag, but an estimate can be early as well as late.",
        ),
        *(Slip(_draft_slices(each), NEGATIVE_SLICE) for each in (np.matmul, np.dot, np.multiply)),
        Slip(lambda y, s, n: best_lag(s, y, n), SIGN),
        Slip(_wrapping, WRAPS),
        Slip(lambda y, s, n: _wrapping(s, y, n), f"{SIGN} {WRAPS}"),
        Slip(
            _by_average,
            "You compared averages, which favour the long lags, where "
            "few samples overlap. Compare the plain sums.",
        ),
        Slip(
            lambda y, s, n: best_lag(y, s, n) + n,
            "You returned the winner's position in the list. Position 0 stands for -max_lag.",
        ),
        Slip(
            _search(lambda n: range(-n, n)),
            "You never try max_lag itself. A range or a slice stops just before its end.",
        ),
        Slip(
            _search(lambda n: range(1 - n, n + 1)),
            "You never try -max_lag itself. Both ends of the range count.",
        ),
        Slip(
            lambda y, s, n: best_lag(y, s, len(s) - 1),
            "You searched beyond max_lag. A better match out there does not count.",
        ),
        Slip(
            lambda y, s, n: _search(lambda n: range(1 - n, n + 2))(y, s, n) - 1,
            "Your lags are one too small. In a full correlation of two signals of T samples, "
            "count again how many entries come before lag 0.",
        ),
    ),
)
