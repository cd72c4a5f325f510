"""The exercise `arrival_delays`."""

from collections.abc import Callable

import numpy as np

from unmix.convolutive.ambiguities import arrival_delays
from unmix_course.definitions import Cases, Exercise, Slip
from unmix_course.exercises.lab10.common import complex_values
from unmix_lab.data import Array


def cases(rng: np.random.Generator) -> Cases:
    for n_bins, n in ((9, 2), (7, 3), (3, 3), (11, 2), (5, 4)):
        A = complex_values(rng, n_bins, n, n)
        turn = rng.uniform(-3, 3, (n_bins, n))
        # Nearly half a turn each way, across the cut at which np.angle jumps.
        turn[0, 0], turn[-1, -1] = 2.9, -2.9
        A[0, 0, 0], A[-1, 0, -1] = 1 + 1j, 1 - 1j
        A[:, 1] = A[:, 0] * rng.uniform(0.6, 1.5, (n_bins, n)) * np.exp(1j * turn)
        frequencies = np.linspace(300, 2500, n_bins) * rng.uniform(0.9, 1.1)
        yield f"{n} outputs in {n_bins} bins", A, frequencies


def _from_phase(phase: Callable[[Array, Array], Array]) -> Callable[[Array, Array], Array]:
    return lambda A, frequencies: -phase(A[:, 0], A[:, 1]) / (2 * np.pi * frequencies[:, None])


EXERCISE = Exercise(
    reference=arrival_delays,
    contract="""How much later each output reaches microphone 1 than microphone 0.

    A: (bins, microphones, sources), complex, with no zeros. Each column has an unknown complex
    scale. There may be more than two microphones: ignore the rest.
    frequencies: (bins,), in Hz, all above 0.
    Returns (bins, sources), in seconds: negative if microphone 1 hears the output first. Of all
    the delays that fit the phases, return the one nearest to 0.
    """,
    results=("the result",),
    points=2,
    cases=cases,
    section="Direction of arrival",
    hints=(
        "Write entries 0 and 1 of a column, each with the unknown scale. What can you do with the "
        "two to make that scale cancel?",
        "What is left is a positive number times the delay's factor. `np.angle` gives its phase, "
        "between -π and π. Solve for the delay, and mind the sign.",
    ),
    slips=(
        Slip(
            lambda A, frequencies: -arrival_delays(A, frequencies),
            "Every sign is wrong. Either you swapped the two microphones, or you forgot that a "
            "later arrival has a more negative phase.",
        ),
        Slip(
            lambda A, frequencies: 2 * np.pi * arrival_delays(A, frequencies),
            "Your delays are 2π times too long. The phase is in radians, and the frequency in "
            "whole turns a second.",
        ),
        Slip(
            _from_phase(lambda first, second: np.angle(second) - np.angle(first)),
            "You subtracted two angles, and their difference can lie beyond ±π, a whole turn from "
            "the one nearest to 0. Combine the two entries first, and take one angle.",
        ),
        Slip(
            _from_phase(lambda first, second: np.angle(second * first)),
            "You multiplied the two entries with no conjugate, which adds their phases. The "
            "unknown scale cancels only in the difference.",
        ),
        Slip(
            _from_phase(lambda first, second: np.angle(second)),
            "You used the phase at microphone 1 alone, which includes the column's unknown scale.",
        ),
        Slip(
            _from_phase(lambda first, second: np.arctan(np.tan(np.angle(second / first)))),
            "Your phases stay within ±π/2, as those from `np.arctan` do. `np.angle` knows all "
            "four quadrants.",
        ),
        Slip(
            lambda A, frequencies: arrival_delays(A.mT, frequencies),
            "You compared two columns of A, which are two outputs. The microphones are its rows.",
        ),
        Slip(
            lambda A, frequencies: np.pi**2 * arrival_delays(A, frequencies),
            "Your delays are π² times too long. Check your brackets: `/ 2 * np.pi` divides by 2, "
            "and then multiplies by π.",
        ),
        Slip(
            lambda A, frequencies: arrival_delays(A, 1 / frequencies) * np.pi**2,
            "You multiplied by π and the frequency, where you should divide. Check your brackets: "
            "`a / b * c` divides by b alone.",
        ),
        Slip(
            lambda A, frequencies: arrival_delays(A[:, [0, -1]], frequencies),
            "You used the last microphone, which is microphone 1 only when there are two.",
        ),
        Slip(
            lambda A, frequencies: arrival_delays(A, frequencies) % (1 / frequencies[:, None]),
            "None of your delays is negative, because you wrapped the phase into one whole turn "
            "from 0. The delay nearest to 0 has a phase between -π and π.",
        ),
        Slip(
            _from_phase(lambda first, second: np.angle(first) - np.angle(second)),
            "There are two faults. The sign is wrong: a later arrival has a more negative phase. "
            "And a difference of two angles can lie beyond ±π, so combine the two entries first, "
            "and take one angle.",
        ),
        Slip(
            _from_phase(lambda first, second: np.log(second / first) / 1j),
            "You kept the whole logarithm, which also holds the ratio of the two gains. Only the "
            "phase depends on the delay.",
        ),
    ),
)
