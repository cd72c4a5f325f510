"""The exercise `weighted_covariances`."""

import numpy as np

from unmix.convolutive.auxiliary import weighted_covariances
from unmix_course.definitions import Cases, Exercise, Slip
from unmix_course.exercises.lab12.common import complex_noise, matrices
from unmix_lab.data import Array


def cases(rng: np.random.Generator) -> Cases:
    def case(n_bins: int, n_channels: int, *shape: int) -> tuple[Array, Array]:
        X = matrices(rng, n_bins, n_channels) @ complex_noise(rng, n_bins, n_channels, shape[-1])
        return X + 0.5, rng.uniform(0.2, 4, shape)

    yield "five bins of two channels", *case(5, 2, 5, 2, 11)
    yield "four bins of three channels", *case(4, 3, 4, 3, 9)
    yield "three channels and two sources", *case(4, 3, 4, 2, 7)
    yield "as many bins as channels and frames", *case(3, 3, 3, 3, 3)
    yield "one set of weights, of shape (1, sources, frames), for all bins", *case(5, 2, 1, 2, 8)


def _weights_of_each_bin(X: Array, weights: Array) -> Array:
    return weighted_covariances(X, np.array([weights[f] for f in range(len(X))]))


EXERCISE = Exercise(
    reference=weighted_covariances,
    contract="""One weighted covariance matrix for each bin and each source.

    X: (bins, channels, frames), complex. Do not centre it.
    weights: (bins, sources, frames), positive. Or (1, sources, frames), which all bins share.
    Returns U, (bins, sources, channels, channels). U[f, n, i, j] is the mean over the frames m of
    weights[f, n, m] times X[f, i, m] times the conjugate of X[f, j, m].
    """,
    results=("U",),
    points=2,
    cases=cases,
    section="Weighted covariances",
    hints=(
        "Start with one bin and one source. It is an ordinary complex covariance, in which one of "
        "the two factors has had each frame multiplied by its weight.",
        "A source's weight multiplies every channel of a frame. Insert axes with `None` until both "
        "arrays line up as (bins, sources, channels, frames), or spell it out with `np.einsum`.",
        "If you loop over the bins, `np.broadcast_to` gives each bin a copy of shared weights.",
    ),
    slips=(
        Slip(
            lambda X, weights: weighted_covariances(X, weights).conj(),
            "Every entry is the conjugate of what it should be. Either the conjugate is on the "
            "first factor, or i and j have changed places.",
        ),
        Slip(
            lambda X, weights: (weights[:, :, None] * X[:, None]) @ X[:, None].mT / X.shape[-1],
            "There is no conjugate. `.T` and `.mT` only transpose, and without the conjugate the "
            "diagonal is not a power.",
        ),
        Slip(
            lambda X, weights: weighted_covariances(X, weights) * X.shape[-1],
            "You summed over the frames but did not average.",
        ),
        Slip(
            lambda X, weights: weighted_covariances(X, weights / weights.mean(-1, keepdims=True)),
            "You divided by the sum of the weights, as `np.average` does. Divide by the number of "
            "frames: the size of the weights matters here.",
        ),
        Slip(
            lambda X, weights: weighted_covariances(X, weights**2),
            "You weighted both factors, so each frame counts by the square of its weight.",
        ),
        Slip(
            lambda X, weights: weighted_covariances(X, 1 / weights),
            "You divided by the weights. They are already inverse variances, so they multiply.",
        ),
        Slip(
            lambda X, weights: weighted_covariances(X, weights * X.shape[-1] / (X.shape[-1] - 1)),
            "You divided by one less than the number of frames. This is a plain mean.",
        ),
        Slip(
            lambda X, weights: weighted_covariances(X, weights).real,
            "The imaginary parts are lost. An array from `np.zeros` is real unless you ask for a "
            "complex one, and keeps only the real part of what is written into it.",
        ),
        Slip(
            _weights_of_each_bin,
            "You look up each bin's own weights. When their first axis has length 1, that one set "
            "must serve every bin.",
        ),
        Slip(
            lambda X, weights: weighted_covariances(X, weights[:1]),
            "You used the first bin's weights in every bin. They are shared only when their first "
            "axis has length 1.",
        ),
        Slip(
            lambda X, weights: weighted_covariances(X[: len(weights)], weights),
            "With shared weights you return only one bin. Take the number of bins from X.",
        ),
        Slip(
            lambda X, weights: weighted_covariances(X, weights) * X.shape[-1] / len(X),
            "You divided by the number of bins. The mean is over the frames, on the last axis.",
        ),
    ),
)
