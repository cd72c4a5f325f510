"""The exercise `natural_step`."""

from collections.abc import Callable

import numpy as np

from unmix.instantaneous.likelihood import natural_step, relative_gradient
from unmix_course.definitions import Cases, Exercise, Slip
from unmix_course.exercises import draw
from unmix_lab.comparisons import Comparison
from unmix_lab.data import Array


def cases(rng: np.random.Generator) -> Cases:
    for label, signs, n_samples, rate in (
        ("three outputs of both kinds", [1, -1, -1], 41, 0.3),
        ("two outputs of different kinds", [-1, 1], 30, 0.1),
        ("four outputs and a high rate", [1, 1, -1, 1], 23, 0.8),
        ("as many samples as outputs", [-1, 1, 1], 3, 0.5),
    ):
        n = len(signs)
        Z = draw.recording(rng, n, n_samples) / 4
        yield label, draw.mixing(rng, n) / 2, Z, np.array(signs, dtype=float), rate


def _step_slip(
    score: Callable[[Array, Array], Array] = lambda Y, k: Y + np.tanh(Y) * k,
    move: Callable[[Array, Array], Array] = np.matmul,
) -> Callable[[Array, Array, Array, float], Array]:
    def slip(W: Array, Z: Array, signs: Array, rate: float) -> Array:
        return W - rate * move(relative_gradient(W @ Z, score(W @ Z, signs[:, None])), W)

    return slip


EXERCISE = Exercise(
    reference=natural_step,
    contract="""One step of extended Infomax, down the natural gradient.

    W: (n, n). Z: (n, samples). signs: (n,), each 1.0 or -1.0. rate: a number above 0.
    Leave the arrays unchanged. Output i of y = W z has the score y + signs[i] * tanh(y).
    Returns (n, n): W - rate * R W, where R is the relative gradient for those scores.
    Use the signs that are given, and do not normalise or decorrelate.
    """,
    results=("the new W",),
    points=2,
    cases=cases,
    comparison=Comparison(atol=1e-6),
    section="Choosing the density",
    builds_on=("relative_gradient",),
    hints=(
        "Work out the outputs, then their scores, then the relative gradient, and then the step.",
        "There is one sign for each row of the outputs, so the signs must stand as a column.",
        "R says how much of each row of W to take from each row. From which side must it multiply?",
    ),
    slips=(
        Slip(
            lambda W, Z, signs, rate: natural_step(W, Z, signs, -rate),
            "You step uphill. The gradient is that of a loss, so go against it.",
        ),
        Slip(
            _step_slip(move=lambda R, W: R),
            "You subtracted the relative gradient itself. It says how to combine the rows of W, "
            "so it must still be applied to W.",
            "The natural gradient",
        ),
        Slip(
            _step_slip(move=lambda R, W: W @ R),
            "R is on the wrong side of W. From the right it combines columns, not rows.",
            "The natural gradient",
        ),
        Slip(
            _step_slip(move=np.multiply),
            "You used `*`, which multiplies entry by entry. R W is a matrix product.",
        ),
        Slip(
            _step_slip(move=lambda R, W: R.T @ W),
            "Your gradient is transposed. Either `relative_gradient` is, or you gave it its two "
            "arguments in the wrong order.",
        ),
        Slip(
            _step_slip(lambda Y, k: k * np.tanh(Y)),
            "Your score has lost its first term, y. Both densities have that term, and the sign "
            "changes only the other one.",
        ),
        Slip(
            _step_slip(lambda Y, k: Y + np.tanh(Y)),
            "You ignore the signs, so every output is taken to be peaked.",
        ),
        Slip(
            _step_slip(lambda Y, k: Y - k * np.tanh(Y)),
            "The two densities have changed places. A sign of +1 adds tanh to the score.",
        ),
        Slip(
            _step_slip(lambda Y, k: Y + k[:, 0] * np.tanh(Y)),
            "You have one sign for each row, but as a 1-D array, which NumPy lines up with the "
            "columns. Keep the signs as a column.",
        ),
        Slip(
            lambda W, Z, signs, rate: natural_step(W, Z, signs, rate) - W,
            "You returned the change. Return W after the change.",
        ),
        Slip(lambda W, Z, signs, rate: natural_step(W, Z, signs, 1), "You did not use the rate."),
        Slip(
            lambda W, Z, signs, rate: natural_step(np.eye(len(W)), Z, signs, rate) @ W,
            "You worked out R from the data. It belongs to the outputs, so unmix first.",
        ),
        Slip(
            lambda W, Z, signs, rate: (
                W - rate * relative_gradient(Z, W @ Z + signs[:, None] * np.tanh(W @ Z)) @ W
            ),
            "Your scores are right, but you paired them with the data. R pairs them with the "
            "outputs.",
        ),
    ),
)
