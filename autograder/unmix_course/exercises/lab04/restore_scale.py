"""The exercise `restore_scale`."""

import numpy as np

from unmix.instantaneous.fixed_point import (
    restore_scale,
)
from unmix_course.definitions import Cases, Exercise, Slip
from unmix_course.exercises import draw
from unmix_course.exercises.lab04.common import FLAT


def cases(rng: np.random.Generator) -> Cases:
    for n, microphone, n_samples in ((3, 0, 21), (2, 1, 16), (4, 2, 19), (3, 2, 3)):
        B = draw.mixing(rng, n)
        while np.linalg.inv(B)[microphone].min() > -0.1:  # or a lost sign would not show
            B = draw.mixing(rng, n)
        label = f"{n} sources of {n_samples} samples at microphone {microphone}"
        yield label, B @ draw.recording(rng, n, n_samples), B, microphone


EXERCISE = Exercise(
    reference=restore_scale,
    contract="""Give each estimate the level and the sign that it has at one microphone.

    Y: (n, samples), equal to B @ X. Leave it unchanged. B: (n, n), invertible.
    microphone: the index of a row of X, counting from 0.
    Returns (n, samples). Row i is the multiple of Y[i] that the microphone hears, so that the
    rows add up to X[microphone].
    """,
    results=("the result",),
    points=2,
    cases=cases,
    section="Restoring the scale",
    hints=(
        "B takes the microphones to the estimates. Which matrix takes the estimates back?",
        "Write one row of that product as a sum of n terms. Return the terms, not their sum.",
    ),
    slips=(
        Slip(
            lambda Y, B, microphone: np.linalg.solve(B, Y),
            "You multiplied Y by the whole inverse, which mixes the sources again and gives back "
            "X. Each row of Y should only be multiplied by a number.",
        ),
        Slip(
            lambda Y, B, microphone: restore_scale(Y, B, microphone).sum(axis=0),
            "You scaled each row rightly, but then added the rows up, as `@` does, and that is "
            "just the microphone's signal again. Keep one row for each source.",
        ),
        Slip(
            lambda Y, B, microphone: B[microphone, :, None] * Y,
            "You scaled by a row of B, which unmixes. What a microphone hears is set by mixing.",
        ),
        Slip(
            lambda Y, B, microphone: restore_scale(Y, np.linalg.inv(B).T, microphone),
            "You scaled by a column of B. The transpose would undo B only if B were "
            "orthogonal, and B includes the whitening.",
        ),
        Slip(
            lambda Y, B, microphone: restore_scale(Y, B.T, microphone),
            "You took a column of the mixing matrix: one source at every microphone. You need "
            "every source at one microphone.",
        ),
        Slip(
            lambda Y, B, microphone: restore_scale(Y, B, 0),
            "You always used microphone 0. Use the one that the caller gives.",
        ),
        Slip(
            lambda Y, B, microphone: restore_scale(Y, B, microphone - 1),
            "You used the microphone before the one asked for. The index already counts from 0.",
        ),
        Slip(
            lambda Y, B, microphone: np.diag(np.linalg.inv(B))[:, None] * Y,
            "You took the diagonal of the mixing matrix, which puts each source at a different "
            "microphone. You need them all at the one that the caller gives.",
        ),
        Slip(
            lambda Y, B, microphone: abs(restore_scale(Y, B, microphone)) * np.sign(Y),
            "You dropped the signs of the multipliers. An estimate may be upside down, and a "
            "negative multiplier turns it back.",
        ),
        Slip(lambda Y, B, microphone: np.linalg.inv(B)[microphone] * Y, FLAT),
        Slip(
            lambda Y, B, microphone: Y / B[microphone, :, None],
            "You divided by entries of B. The inverse of a matrix is not 1 over each entry.",
        ),
    ),
)
