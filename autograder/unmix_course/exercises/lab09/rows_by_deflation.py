"""The exercise `rows_by_deflation`."""

from collections.abc import Callable

import numpy as np

from unmix.convolutive.complex_fixed_point import (
    Derivatives,
    complex_deflate,
    complex_step,
    rows_by_deflation,
)
from unmix_course.definitions import Cases, Exercise, Slip
from unmix_course.exercises.draw import unit
from unmix_course.exercises.lab09.common import gaussian, white
from unmix_lab.comparisons import UpToPhase
from unmix_lab.data import Array
from unmix_lab.probes import log_derivatives, sqrt_derivatives, square_derivatives

Deflate = Callable[[Array, Array], Array]


def cases(rng: np.random.Generator) -> Cases:
    for label, n_bins, n, n_frames, derivatives, n_iter in (
        ("three sources and two steps", 4, 3, 41, log_derivatives, 2),
        ("two sources and three steps", 3, 2, 50, sqrt_derivatives, 3),
        ("four sources and one step", 2, 4, 45, square_derivatives, 1),
        ("no steps at all", 2, 3, 21, log_derivatives, 0),
    ):
        Z, W = white(rng, n_bins, n, n_frames), gaussian(rng, n_bins, n, n)
        yield label, Z, W, derivatives, n_iter


def _only_unit(w: Array, found: Array) -> Array:
    return unit(w)


def _unchanged(w: Array, found: Array) -> Array:
    return w


def _slip(
    before: Deflate = complex_deflate,
    during: Deflate = complex_deflate,
    after: Deflate = _unchanged,
    against_starts: bool = False,
    from_start: bool = False,
    store: Callable[[Array], Array] = np.asarray,
) -> Callable[[Array, Array, Derivatives, int], Array]:
    def slip(Z: Array, W: Array, derivatives: Derivatives, n_iter: int) -> Array:
        rows = W.copy()
        for k in range(W.shape[1]):
            found = (W if against_starts else rows)[:, :k]
            w = before(W[:, [k]], found)
            for _ in range(n_iter):
                w = during(complex_step(W[:, [k]] if from_start else w, Z, derivatives), found)
            rows[:, [k]] = store(after(w, found))
        return rows

    return slip


def _against_latest(w: Array, found: Array) -> Array:
    return complex_deflate(w, found[:, -1:])


EXERCISE = Exercise(
    reference=rows_by_deflation,
    contract="""Complex FastICA in every bin, one row after another.

    Z: (bins, n, frames), complex and white. derivatives: as for complex_step.
    W: (bins, n, n), complex: the starting rows, not yet orthonormal. Leave it unchanged.
    For each row in turn, from the first: deflate it against the rows already finished, and then,
    exactly n_iter times (perhaps 0), take a step and deflate again. Do not stop early.
    Returns (bins, n, n): the finished rows in that order, each with any phase.
    """,
    results=("the result",),
    points=2,
    cases=cases,
    comparison=UpToPhase(rtol=1e-3),
    section="Keeping the rows apart",
    builds_on=("complex_step", "complex_deflate"),
    hints=(
        "You need two loops, over rows and over steps. Your other functions deal with the bins.",
        "Indexing with k drops an axis, but the slice k:k+1 keeps it. The slice :0 gives an array "
        "with no rows, which is what has been found at the start.",
    ),
    slips=(
        Slip(
            _slip(before=_unchanged),
            "You took the first step from the row as it came. Deflate it first: the step assumes a "
            "row of length 1.",
        ),
        Slip(
            _slip(before=_only_unit),
            "You normalised each starting row, but did not deflate it before its first step.",
        ),
        Slip(
            _slip(_only_unit, _only_unit),
            "Nothing keeps your rows apart, so they can all find the same source. Are the finished "
            "rows reaching complex_deflate?",
        ),
        *(
            Slip(
                _slip(during=during),
                "You deflated only at the start. A step can lead straight back to a source that is "
                "taken, so deflate after every one.",
            )
            for during in (_only_unit, _unchanged)
        ),
        Slip(
            _slip(during=_unchanged, after=complex_deflate),
            "You deflated only after the last step. In between, the row loses its length and "
            "drifts towards sources that are taken.",
        ),
        Slip(
            _slip(against_starts=True),
            "You deflated against the starting rows. Use the finished ones.",
        ),
        Slip(
            _slip(_against_latest, _against_latest),
            "Each row is kept away from the latest finished row only. It must avoid them all.",
        ),
        Slip(
            _slip(store=np.real),
            "Your finished rows have lost their imaginary parts. `np.zeros` and `np.empty` make "
            "real arrays unless you give them a dtype.",
        ),
        Slip(
            lambda Z, W, derivatives, n: rows_by_deflation(Z, W, derivatives, max(n - 1, 0)),
            "You took one step too few. The first deflation does not count as a step.",
        ),
        Slip(
            lambda Z, W, derivatives, n: rows_by_deflation(Z, W, derivatives, n + 1),
            "You took one step too many.",
        ),
        Slip(
            lambda Z, W, derivatives, n: rows_by_deflation(Z, W, derivatives, min(n, 1)),
            "You get no further than one step. Each step must start from the result of the last.",
        ),
        Slip(
            _slip(from_start=True),
            "Every step starts again from the row in W. Step from the row that you just deflated.",
        ),
    ),
)
