"""Lab 2: centering and whitening."""

import numpy as np

from unmix_course.definitions import Lab
from unmix_course.exercises.lab02 import center, covariance, numerical_rank, principal_axes, whiten
from unmix_lab.data import Array, recordings


def data() -> dict[str, Array]:
    """Two voices at three microphones, each with its own offset."""
    voices = recordings("english", "italian", seconds=6)
    mixing = np.array([[0.5, 0.9], [1.6, 2.0], [1.3, 0.6]])
    mixtures = mixing @ voices + [[2.0], [-1.0], [0.5]]
    arrays = {"voices": voices, "mixing": 0.05 * mixing, "mixtures": 0.05 * mixtures}
    return {name: array.astype(np.float32) for name, array in arrays.items()}


LAB = Lab(
    number=2,
    page="02-whitening",
    modules=("unmix.instantaneous.whitening",),
    exercises=(
        center.EXERCISE,
        covariance.EXERCISE,
        principal_axes.EXERCISE,
        numerical_rank.EXERCISE,
        whiten.EXERCISE,
    ),
    data=data,
)
