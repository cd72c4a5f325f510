"""Finding the hearts in an electrocardiogram (chapter 7)."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from unmix.applications.components import beat_rate
from unmix.instantaneous.fastica import fastica
from unmix.instantaneous.measures import moments
from unmix.instantaneous.result import ICAResult, quietly
from unmix.validation import Array, Seed, as_signals, require_between

SLOWEST, FASTEST = 35, 230  # beats per minute
MIN_SECONDS = 5
TIMING_RATE = 500  # enough to time a beat, whose cost grows as the square of the rate
MIN_KURTOSIS = 1.0  # hum and breathing repeat too, but they have no spikes
MIN_REGULARITY = 0.4
BLUR_SECONDS = 0.12  # about as long as a beat's spike, so that uneven beats still overlap
DRIFT_SECONDS = 1.0  # slower changes of loudness, such as breathing makes, are not beats
NEARLY = 0.6  # a fraction of the best lag wins if its autocorrelation is this share of the best
SAME_HEART = 0.04  # rates that differ by less than this share belong together


@dataclass(frozen=True)
class Heart:
    """The sources that beat at one rate.

    Attributes
    ----------
    bpm
        Beats a minute.
    sources
        Indices into the separation, the most regular first.
    """

    bpm: float
    sources: tuple[int, ...]


@dataclass(frozen=True)
class Heartbeats:
    """A separation, and which of its sources beat.

    Attributes
    ----------
    hearts
        The slowest first, which in a pregnancy is normally the mother's. Empty if nothing beats.
    bpm : (sources,)
        Beats per minute, or NaN for a source that does not beat.
    regularity : (sources,)
        The autocorrelation of each source's loudness at its best lag. It is near 1 for a steady
        beat and near 0 for noise.
    separation
        Its `converged` is often False, since the sources that hold only noise never settle.
    """

    hearts: tuple[Heart, ...]
    bpm: Array
    regularity: Array
    separation: ICAResult


def find_heartbeats(
    X: ArrayLike, rate: float, *, n_components: int | None = None, rng: Seed = 0
) -> Heartbeats:
    """Separate an ECG with FastICA, and report each source that beats, with its rate.

    A source beats if it has spikes that repeat from 40 to 220 times a minute. One heart gives
    several sources. They are grouped by rate alone, so two hearts within 4% of each other count as
    one. The rate must be steady: cut a long recording into stretches of a minute or less. This is
    for teaching, and is not a medical device.

    Parameters
    ----------
    X : (leads, samples)
        At least 5 s, in any units.
    rate
        Samples per second, from 50 to 5,000.
    n_components, rng
        As for `fastica`.

    Examples
    --------
    >>> import unmix
    >>> ecg = unmix.simulate_ecg(maternal_bpm=70, fetal_bpm=150)
    >>> [round(heart.bpm, -1) for heart in find_heartbeats(ecg.X, ecg.rate).hearts]
    [70.0, 150.0]
    """
    require_between(rate, 50, 5000, "rate")
    leads = as_signals(X, min_channels=2)
    if leads.shape[1] < MIN_SECONDS * rate:
        raise ValueError(
            f"X has too few samples: it lasts {leads.shape[1] / rate:.3g} s, and timing a beat "
            f"needs {MIN_SECONDS} s. Check that rate is in hertz, or record for longer."
        )
    separation = quietly(fastica, leads, n_components=n_components, rng=rng)
    step = max(int(rate / TIMING_RATE), 1)
    whole = separation.sources[:, : leads.shape[1] // step * step]
    powers = np.mean(whole.reshape(len(whole), -1, step) ** 2, axis=-1)
    rate /= step
    bpm, regularity = np.transpose([pulse(loudness(power, rate), rate) for power in powers])
    is_spiky = moments(separation.sources).excess_kurtosis > MIN_KURTOSIS
    bpm = np.where(is_spiky & (regularity > MIN_REGULARITY), bpm, np.nan)
    return Heartbeats(group_by_rate(bpm, regularity), bpm, regularity, separation)


def loudness(power: Array, rate: float) -> Array:
    """One smooth bump for each spike in a source's power, with slow changes taken out."""

    def blurred(x: Array, seconds: float) -> Array:
        window = np.hanning(round(seconds * rate) | 1)
        return np.convolve(x, window / window.sum(), mode="same")

    level = np.sqrt(blurred(power, BLUR_SECONDS))
    level -= level.mean()
    return level - blurred(level, DRIFT_SECONDS)


def pulse(y: Array, rate: float) -> tuple[float, float]:
    """`beat_rate`, guarded against taking two or more beats for one."""
    shortest, longest = round(60 * rate / FASTEST), round(60 * rate / SLOWEST)
    bpm, regularity = beat_rate(y, rate, shortest, longest)
    for n_beats in range(int(FASTEST / bpm), 1, -1):
        lag = 60 * rate / bpm / n_beats
        faster = beat_rate(y, rate, int(0.97 * lag), int(1.03 * lag) + 1)
        if faster[1] > NEARLY * regularity:
            return faster
    return bpm, regularity


def group_by_rate(bpm: Array, regularity: Array) -> tuple[Heart, ...]:
    """Each heart takes the rate of its most regular source."""
    left = [int(i) for i in np.argsort(-regularity) if np.isfinite(bpm[i])]
    hearts = []
    while left:
        together = tuple(i for i in left if abs(bpm[i] / bpm[left[0]] - 1) < SAME_HEART)
        hearts.append(Heart(float(bpm[left[0]]), together))
        left = [i for i in left if i not in together]
    return tuple(sorted(hearts, key=lambda heart: heart.bpm))
