"""The exercise `refine_factors`."""

from collections.abc import Callable

import numpy as np

from unmix.convolutive.auxiliary import refine_factors
from unmix_course.definitions import Cases, Exercise, Slip
from unmix_lab.data import Array


def cases(rng: np.random.Generator) -> Cases:
    for label, n_bins, n_bases, n_frames in (
        ("seven bins, two spectra and nine frames", 7, 2, 9),
        ("three spectra", 8, 3, 5),
        ("square matrices", 4, 4, 4),
        ("a single spectrum", 5, 1, 6),
    ):
        power = 10 * rng.exponential(size=(n_bins, n_frames)) + 0.1
        spectra = rng.uniform(0.1, 1, (n_bins, n_bases))
        yield label, power, spectra, rng.uniform(0.1, 1, (n_bases, n_frames))


def _factors_slip(
    root: float = 0.5, above: int = -2, below: int = -1, in_turn: bool = True
) -> Callable[[Array, Array, Array], tuple[Array, Array]]:
    def slip(power: Array, spectra: Array, gains: Array) -> tuple[Array, Array]:
        model = spectra @ gains
        new = spectra * (power * model**above @ gains.T / (model**below @ gains.T)) ** root
        if in_turn:
            model = new @ gains
        return new, gains * (new.T @ (power * model**above) / (new.T @ model**below)) ** root

    return slip


def _gains_first(power: Array, spectra: Array, gains: Array) -> tuple[Array, Array]:
    gains, spectra = refine_factors(power.T, gains.T, spectra.T)
    return spectra.T, gains.T


def _both_from_old(power: Array, spectra: Array, gains: Array) -> tuple[Array, Array]:
    return refine_factors(power, spectra, gains)[0], _gains_first(power, spectra, gains)[1]


def _old_spectra_in_sums(power: Array, spectra: Array, gains: Array) -> tuple[Array, Array]:
    new = refine_factors(power, spectra, gains)[0]
    model = new @ gains
    return new, gains * np.sqrt(spectra.T @ (power / model**2) / (spectra.T @ (1 / model)))


def _roots_alone(power: Array, spectra: Array, gains: Array) -> tuple[Array, Array]:
    new = refine_factors(power, spectra, gains)[0] / spectra
    return new, _gains_first(power, new, gains)[1] / gains


EXERCISE = Exercise(
    reference=refine_factors,
    contract="""One step towards power ≈ spectra @ gains, for one source.

    power: (bins, frames). spectra: (bins, K). gains: (K, frames). All positive: add no floor.
    Returns (spectra, gains), as new arrays. Update the spectra first. Then update the gains, using
    the new spectra and the variances that they give.
    """,
    results=("spectra", "gains"),
    points=2,
    cases=cases,
    section="ILRMA",
    hints=(
        "The variances are one matrix product, of the same shape as the power. Both sums in each "
        "fraction are matrix products too.",
        "For the spectra the sums run over frames and must leave (bins, K). For the gains they run "
        "over bins and must leave (K, frames). That tells you where the transposes go.",
        "Work out the variances twice. And `*=` would change the caller's arrays.",
    ),
    slips=(
        Slip(
            _factors_slip(in_turn=False),
            "The spectra are right, but the gains use the old variances. Work them out again once "
            "the spectra have changed.",
        ),
        Slip(
            _both_from_old,
            "The spectra are right, but the gains use the old spectra, so both factors correct "
            "the same error and together they overshoot.",
        ),
        Slip(_gains_first, "You updated the gains first. Start with the spectra."),
        Slip(_factors_slip(root=1), "The square root of each fraction is missing."),
        Slip(
            _factors_slip(above=-1),
            "On top of the fraction, you divided the power by the variance only once. Check the "
            "exponent: when the model is exact, the fraction must be 1.",
        ),
        Slip(
            lambda power, spectra, gains: refine_factors(power, spectra, gains)[::-1],
            "You returned the gains first. Return the spectra, and then the gains.",
        ),
        Slip(
            _old_spectra_in_sums,
            "You worked out the variances again, but the sums for the gains still hold the old "
            "spectra. Use the new ones there too.",
        ),
        Slip(
            _roots_alone,
            "You replaced each factor by the root of its fraction. That root is a correction, "
            "which multiplies the old factor.",
        ),
        Slip(
            lambda power, spectra, gains: refine_factors(power**2, spectra, gains),
            "You squared the power. On top of the fraction, only the variance is squared.",
        ),
        Slip(
            _factors_slip(below=1),
            "In the bottom of the fraction, you multiplied by the variance. Divide by it, entry by "
            "entry, before you sum.",
        ),
    ),
)
