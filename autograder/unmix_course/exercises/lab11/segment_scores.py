"""The exercise `segment_scores`."""

from collections.abc import Callable

import numpy as np

from unmix.metrics.sdr import segment_scores, si_sdr
from unmix_course.definitions import Cases, Exercise, Slip
from unmix_course.exercises.lab11.common import IN_DECIBELS, standard
from unmix_lab.data import Array


def cases(rng: np.random.Generator) -> Cases:
    def case(
        variances: list[float], length: int, spare: int, floor: float, scale: float, offset: float
    ) -> tuple[Array, Array, int, float]:
        """The variances average about 1, so each is also its share of the overall variance."""
        sizes = [length] * len(variances) + [spare]
        pieces = zip([*variances, 1], sizes, strict=True)
        s = np.concatenate([np.sqrt(v) * standard(rng, n) for v, n in pieces if n])
        gains = np.repeat(rng.uniform(0.5, 2, len(sizes)), sizes)
        y = gains * s + 0.4 * standard(rng, len(s))
        y[np.argmax(variances) * length :][:length] *= 0.003  # faint, but not a pause
        return scale * (y - offset), scale * (s + offset), length, floor

    yield "a pause, and samples left over", *case([2, 1e-9, 0.5, 1.5], 31, 19, 1e-4, 1, 0)
    yield "exact silence at both ends", *case([0, 3, 0.4, 1.6, 0], 40, 0, 1e-4, 1, 0)
    yield "a pause in signals with offsets", *case([1, 2, 1e-5], 25, 0, 1e-3, 1, 3)
    yield "a high floor of 0.1", *case([0.15, 5, 0.06, 0.5, 0.04, 0.25], 50, 12, 0.1, 20, 0)
    yield "a quiet recording with no pause", *case([0.5, 2, 0.02, 1.5], 33, 0, 1e-2, 0.05, 0)
    y, *others = case([1.5, 0.5, 1], 35, 0, 1e-3, 1, 0)
    yield "an estimate that is far louder than the reference", 1000 * y, *others


def _silent_if(test: Callable[[Array, Array, Array, Array, float], bool]) -> Callable[..., Array]:
    """`test` sees the estimate's and the reference's segments, the whole of each, and the floor."""

    def slip(y: Array, s: Array, length: int, floor: float) -> Array:
        pairs = zip(
            *(x[: len(x) // length * length].reshape(-1, length) for x in (y, s)), strict=True
        )
        return np.array([np.nan if test(a, b, y, s, floor) else si_sdr(a, b) for a, b in pairs])

    return slip


def _with_leftover(y: Array, s: Array, length: int, floor: float) -> Array:
    scores, spare = segment_scores(y, s, length, floor), len(s) % length
    return np.append(scores, si_sdr(y[-spare:], s[-spare:])) if spare else scores


def _one_sample_apart(y: Array, s: Array, length: int, floor: float) -> Array:
    pairs = [(y[k : k + length], s[k : k + length]) for k in range(len(s) // length)]
    return np.array([np.nan if b.var() <= floor * s.var() else si_sdr(a, b) for a, b in pairs])


IN_THE_ESTIMATE = (
    "You looked for silence in the estimate. Look in the reference: otherwise a separator could "
    "hide its worst moments by going quiet."
)

EXERCISE = Exercise(
    reference=segment_scores,
    contract="""The SI-SDR of each segment, in dB.

    estimate, reference: (samples,) floats. Cut both into segments of `length` samples, from the
    start and without overlap, and drop any samples that are left over.
    Returns (samples // length,): each segment's si_sdr, or np.nan if the segment is silent.
    It is silent if the reference's variance in it is at most `floor` times the variance of the
    whole reference.
    """,
    results=("the result",),
    points=2,
    cases=cases,
    comparison=IN_DECIBELS,
    section="Scores over time",
    builds_on=("si_sdr",),
    hints=(
        "How many whole segments fit? Segment k starts at sample k times the length.",
        "Work out the threshold once, from the whole reference. Then, for each segment, test the "
        "reference's variance against it before you call `si_sdr`.",
    ),
    slips=(
        Slip(
            _with_leftover,
            "You scored the samples left over at the end. Only whole segments count.",
        ),
        Slip(
            lambda y, s, length, floor: segment_scores(y[:-1], s[:-1], length, floor),
            "You lose the last segment when it ends exactly at the end of the signal. Check where "
            "your range stops.",
        ),
        Slip(
            _one_sample_apart,
            "Your segments start at samples 0, 1, 2 and so on, so they overlap. Each should start "
            "where the one before it ends.",
        ),
        Slip(
            lambda *args: (scores := segment_scores(*args))[~np.isnan(scores)],
            "You left the silent segments out, so entry k is no longer segment k. Keep their "
            "places, with NaN.",
        ),
        Slip(
            lambda *args: np.nan_to_num(segment_scores(*args)),
            "You gave silent segments 0 dB, which is a real score and would enter every average. "
            "Give them NaN.",
        ),
        Slip(
            _silent_if(lambda a, b, y, s, floor: b.var() == 0),
            "You scored segments in which the reference is faint but not exactly zero. Compare "
            "each segment's variance with `floor` times that of the whole reference.",
        ),
        Slip(
            _silent_if(lambda a, b, y, s, floor: b.var() <= floor),
            "You compared the variance with `floor` itself, so what counts as silence changes "
            "with the units. The floor is a share of the whole reference's variance.",
        ),
        Slip(
            _silent_if(lambda a, b, y, s, floor: b.std() <= floor * s.std()),
            "You find too few silent segments, as happens when standard deviations are compared. "
            "The floor is a share of the variance.",
        ),
        Slip(
            _silent_if(lambda a, b, y, s, floor: np.mean(b**2) <= floor * np.mean(s**2)),
            "You tested the mean square, so an offset hides a pause. The variance ignores it.",
        ),
        Slip(
            _silent_if(lambda a, b, y, s, floor: b.var() <= 1e-4 * s.var()),
            "You used a fixed threshold. Use the `floor` that the caller gives.",
        ),
        Slip(_silent_if(lambda a, b, y, s, floor: a.var() <= floor * y.var()), IN_THE_ESTIMATE),
        Slip(_silent_if(lambda a, b, y, s, floor: a.var() <= floor * s.var()), IN_THE_ESTIMATE),
        Slip(
            _silent_if(lambda a, b, y, s, floor: b.var() <= floor * y.var()),
            "Your threshold comes from the estimate, so it moves with the estimate's volume. Take "
            "it from the whole reference.",
        ),
    ),
)
