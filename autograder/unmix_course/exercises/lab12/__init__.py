"""Lab 12: auxiliary-function updates, IVA and ILRMA."""

import numpy as np

from unmix import room_images
from unmix_course.definitions import Lab
from unmix_course.exercises.lab12 import (
    iva_weights,
    plain_iva,
    refine_factors,
    update_rows,
    weighted_covariances,
)
from unmix_lab.data import Array, recordings, responses


def data() -> dict[str, Array]:
    """Two voices in the room that rings for 0.1 s, and each as microphone 0 hears it."""
    images = room_images(responses(0.15), recordings("english", "italian", seconds=8))
    images = (images / images[0].std()).astype(np.float32)
    return {"mixtures": images.sum(axis=1), "images": images[0]}


LAB = Lab(
    number=12,
    page="12-better-than-bin-by-bin",
    modules=("unmix.convolutive.auxiliary",),
    exercises=(
        weighted_covariances.EXERCISE,
        update_rows.EXERCISE,
        iva_weights.EXERCISE,
        refine_factors.EXERCISE,
        plain_iva.EXERCISE,
    ),
    data=data,
)
