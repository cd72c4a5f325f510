"""The exercise `project_back`."""

from collections.abc import Callable

import numpy as np

from unmix.convolutive.ambiguities import project_back
from unmix_course.definitions import Cases, Exercise, Slip
from unmix_course.exercises.lab10.common import complex_values, matrices
from unmix_lab.data import Array


def cases(rng: np.random.Generator) -> Cases:
    for n_bins, n, n_frames in ((5, 2, 7), (4, 3, 9), (3, 3, 3), (7, 2, 11), (1, 4, 6)):
        W = matrices(rng, n_bins, n)
        Y = W @ complex_values(rng, n_bins, n, n_frames)
        yield f"spectra of shape {Y.shape}", Y, W


def _gains(pick: Callable[[Array, Array], Array]) -> Callable[[Array, Array], Array]:
    return lambda Y, W: pick(np.linalg.inv(W), W)[:, :, None] * Y


EXERCISE = Exercise(
    reference=project_back,
    contract="""Rescale each output to its source's image at microphone 0.

    Y: (bins, sources, frames), complex, equal to W @ X. Leave it unchanged.
    W: (bins, sources, microphones), complex, square, and invertible in every bin.
    Returns an array like Y. Row n of bin f is the multiple of Y[f, n] that microphone 0 hears, so
    that the rows of bin f add up to X[f, 0].
    """,
    results=("the result",),
    points=2,
    cases=cases,
    section="Projection back",
    hints=(
        "W takes the microphones to the outputs. Which matrix takes the outputs back?",
        "Write microphone 0's row of that product as a sum over the outputs, and keep the terms.",
        "`np.linalg` works on a whole stack of matrices at once. Your gains will be (bins, "
        "sources), and need a third axis before they can multiply Y.",
    ),
    slips=(
        Slip(
            lambda Y, W: np.linalg.solve(W, Y),
            "You multiplied Y by the whole inverse, which mixes the sources again and gives back "
            "X. Each output should only be multiplied by a number.",
        ),
        Slip(
            lambda Y, W: project_back(Y, W).sum(axis=1),
            "You added the scaled outputs up, which is just microphone 0 again. Keep the terms.",
        ),
        Slip(
            _gains(lambda A, W: W[:, 0]),
            "You took the gains from W, which unmixes. What a microphone hears is set by mixing.",
        ),
        Slip(
            _gains(lambda A, W: W[:, :, 0].conj()),
            "You undid W with its Hermitian transpose. That works only for a unitary matrix, and "
            "this W includes the whitening.",
        ),
        Slip(
            _gains(lambda A, W: 1 / W[:, 0]),
            "You inverted W entry by entry. `1 / W` and `W ** -1` are not the matrix inverse.",
        ),
        Slip(
            _gains(lambda A, W: A[:, :, 0]),
            "You took a column of the mixing matrix: one source at every microphone. You need "
            "every source at one microphone.",
        ),
        Slip(
            _gains(lambda A, W: np.diagonal(A, axis1=1, axis2=2)),
            "You took the diagonal of the mixing matrix, which puts each output at a different "
            "microphone. They must all be at microphone 0.",
        ),
        Slip(_gains(lambda A, W: A[:, 1]), "You used microphone 1. The count starts from 0."),
        Slip(
            _gains(lambda A, W: A[:, 0].conj()),
            "Your gains are conjugated, so every phase is turned the wrong way. Y is W @ X as it "
            "stands, and undoing that needs no conjugate.",
        ),
        Slip(
            _gains(lambda A, W: abs(A[:, 0])),
            "You kept only the size of each gain. Its phase is needed too, or the bins will not "
            "line up in time.",
        ),
        Slip(
            lambda Y, W: project_back(Y, W).real,
            "You lost the imaginary parts. Did you take `.real`, or fill an array of floats? "
            "`np.zeros` makes one unless it is given a dtype.",
        ),
        Slip(
            _gains(lambda A, W: 1 / A[:, 0]),
            "You divided by the right gains. They say how much of each output the microphone "
            "hears, so they are to be applied, and not undone.",
        ),
        Slip(
            lambda Y, W: np.linalg.inv(W)[:, 0] * Y,
            "Your gains are (bins, sources), and NumPy lines shapes up from the right, against "
            "the sources and frames of Y. Give the gains a last axis of length 1.",
        ),
    ),
)
