"""The exercise `power_ratios`."""

import numpy as np

from unmix.convolutive.ambiguities import power_ratios
from unmix_course.definitions import Cases, Exercise, Slip
from unmix_course.exercises.lab10.common import complex_values, matrices
from unmix_lab.comparisons import Comparison
from unmix_lab.data import Array


def cases(rng: np.random.Generator) -> Cases:
    for n_bins, n, n_frames in ((5, 2, 7), (4, 3, 9), (3, 3, 3), (2, 4, 5)):
        Y = complex_values(rng, n_bins, n, n_frames)
        yield f"spectra of shape {Y.shape}", Y, matrices(rng, n_bins, n)
    yield "a quiet recording", 0.05 * complex_values(rng, 3, 2, 5), matrices(rng, 3, 2)
    Y = complex_values(rng, 4, 2, 6)
    Y[..., [0, -1]] = 0
    Y[1, :, 2] = 0  # silence in one bin only
    Y[2, 0, 3] = Y[3, 1, 1] = 0  # one output is silent, so the other has all the power
    yield "a recording with silences", Y, matrices(rng, 4, 2)


def _power(Y: Array, A: Array) -> Array:
    return abs(np.linalg.norm(A, axis=1)[..., None] * Y) ** 2


def _over_time(Y: Array, A: Array) -> Array:
    return _power(Y, A) / _power(Y, A).sum(axis=-1, keepdims=True)


def _complex_squares(Y: Array, A: Array) -> Array:
    squares = (np.linalg.norm(A, axis=1)[..., None] * Y) ** 2
    total = squares.sum(axis=1, keepdims=True)
    return squares / np.where(total == 0, 1, total)


# Slips are fragile so that they are recognised whether or not they also divide by zero.
EXERCISE = Exercise(
    reference=power_ratios,
    contract="""Each output's share of the power at all the microphones together.

    Y: (bins, sources, frames), complex. Leave it unchanged.
    A: (bins, microphones, sources), complex: the inverse of W in each bin.
    Returns real shares, shaped like Y, that add up to 1 over the sources in each bin and frame.
    The exception is a bin and frame whose outputs are all exactly 0: there, every share is 0.
    """,
    results=("the result",),
    points=2,
    cases=cases,
    comparison=Comparison(atol=1e-6),
    section="Power ratios",
    hints=(
        "Output n reaches the microphones through column n of A. Find the squared length of "
        "every column first. That is (bins, sources), and needs a last axis for the frames.",
        "Multiply by the squared size of Y, and divide by the total over the sources.",
        "Where the total is 0, every power is 0 too, so divide those by 1 instead. If you use "
        "`np.divide` with `where`, give it zeros as `out`, or what it skips can hold anything.",
    ),
    slips=(
        Slip(
            lambda Y, A: power_ratios(Y, np.ones_like(A)),
            "You left out A. The scale of each output is arbitrary, so its power means nothing "
            "until it has been carried back to the microphones.",
            fragile=True,
        ),
        Slip(
            lambda Y, A: power_ratios(Y, A.mT),
            "You summed along the rows of A. A row is one microphone; an output has a column.",
            fragile=True,
        ),
        Slip(
            lambda Y, A: power_ratios(Y, A[:, :1]),
            "You used the power at microphone 0 alone. Add it up over all the microphones.",
            fragile=True,
        ),
        Slip(
            lambda Y, A: power_ratios(_power(Y, A) ** 0.25, np.ones_like(A)),
            "You shared out amplitudes. Power is the square of an amplitude.",
            fragile=True,
        ),
        Slip(
            lambda Y, A: power_ratios(Y, np.linalg.norm(A, axis=1, keepdims=True) ** 0.5),
            "You squared the size of Y, but not the length of A's column. Both are amplitudes.",
            fragile=True,
        ),
        Slip(
            _over_time,
            "Your shares add up to 1 over the frames. They should do so over the sources.",
        ),
        Slip(
            lambda Y, A: _power(Y, A) / _power(Y, A).sum(axis=1, keepdims=True),
            "Your shares are right, except that a silent frame divides 0 by 0. One NaN would "
            "spoil every correlation that its bin takes part in.",
        ),
        Slip(
            lambda Y, A: power_ratios(abs(Y) ** 0.5, A),
            "You squared the length of A's column, but not the size of Y. Both are amplitudes.",
            fragile=True,
        ),
        Slip(
            lambda Y, A: power_ratios(Y, np.sqrt((A**2).sum(axis=1, keepdims=True))),
            "You squared the complex entries of A, whose phases can then cancel. A squared length "
            "adds up the squares of their sizes.",
            fragile=True,
        ),
        Slip(
            lambda Y, A: power_ratios(Y, abs(A).sum(axis=1, keepdims=True)),
            "You added up the sizes in each column of A, and then squared. Square them first.",
            fragile=True,
        ),
        Slip(
            _complex_squares,
            "You squared Y itself, and the square of a complex number is still complex. Power is "
            "the square of its size.",
            fragile=True,
        ),
        Slip(_power, "These are the outputs' powers. Each must become a share of their total."),
        Slip(
            lambda Y, A: np.where(Y.any(axis=1, keepdims=True), power_ratios(Y, A), 1 / Y.shape[1]),
            "Your shares are right, except in a silent frame. You share that out equally, but "
            "every share in it should be 0.",
        ),
    ),
)
