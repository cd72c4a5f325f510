"""The exercise `mixing_matrix`."""

import numpy as np

from unmix.instantaneous.mixing import mixing_matrix
from unmix_course.definitions import Cases, Exercise, Slip
from unmix_lab.data import Array


def cases(rng: np.random.Generator) -> Cases:
    def room(n_microphones: int, n_talkers: int, dimensions: int) -> tuple[Array, Array]:
        while True:
            microphones, talkers = (
                rng.uniform(-2, 4, (n, dimensions)) for n in (n_microphones, n_talkers)
            )
            # Somebody is within a metre, so that a cap on the gains shows, but nobody within half.
            if 1.1 < mixing_matrix(microphones, talkers).max() < 2:
                return microphones, talkers

    yield "three microphones and three talkers", *room(3, 3, 2)
    yield "four microphones and two talkers", *room(4, 2, 2)
    yield "positions that include a height", *room(2, 5, 3)
    yield "a single talker", *room(3, 1, 2)


EXERCISE = Exercise(
    reference=mixing_matrix,
    contract="""The mixing matrix of a room with no echoes and no delays.

    microphones: (m, d) floats, and talkers: (n, d) floats. Each row is a position in metres, with
    d = 2 or 3 coordinates. No talker is at a microphone.
    Returns A, of shape (m, n): A[i, j] is 1 over the distance from microphone i to talker j.
    """,
    results=("A",),
    points=2,
    cases=cases,
    section="The mixing model",
    hints=(
        "Start with one entry. Subtract one position from the other, and use Pythagoras on the "
        "result, or `np.linalg.norm`, to get the distance between them.",
        "Two loops, over microphones and over talkers, are a good answer. To do without them, give "
        "each array a new axis so that their difference has shape (m, n, d), and take the norm "
        "along the last axis.",
    ),
    slips=(
        Slip(
            lambda mics, talkers: mixing_matrix(talkers, mics),
            "Your matrix is transposed. In x = A s, each row of A makes one microphone's signal, "
            "and each column belongs to one talker.",
        ),
        Slip(
            lambda mics, talkers: 1 / mixing_matrix(mics, talkers),
            "You returned the distances, so a talker gets louder by walking away. The gain must "
            "fall as the distance grows.",
        ),
        Slip(
            lambda mics, talkers: mixing_matrix(mics, talkers) ** 2,
            "Your gains fall with the square of the distance. That is the law for power, and a "
            "microphone records amplitude. Or is a square root missing from the distance?",
        ),
        Slip(
            lambda mics, talkers: 1 / np.abs(mics[:, None] - talkers).sum(axis=-1),
            "You added up the distances along each axis. Sound travels in a straight line, so use "
            "Pythagoras: sum the squares before you take the root.",
        ),
        Slip(
            lambda mics, talkers: mixing_matrix(mics[:, :2], talkers[:, :2]),
            "You used only the first two coordinates. A position may have a height too.",
        ),
        Slip(
            lambda mics, talkers: np.linalg.inv(1 / mixing_matrix(mics, talkers)),
            "You inverted the table of distances as a matrix. Each gain depends on one distance "
            "only, so take the reciprocal of each entry by itself.",
        ),
        Slip(
            lambda mics, talkers: 2 * mixing_matrix(mics, talkers) ** 2,
            "You halved the squared distance where you meant to take its root. Python reads "
            "`x**1/2` as `(x**1)/2`.",
        ),
        Slip(
            lambda mics, talkers: 1 / np.linalg.norm(mics - talkers, axis=1),
            "Subtracting the two arrays pairs each microphone with one talker only. A needs the "
            "distance from every microphone to every talker.",
        ),
        Slip(
            lambda mics, talkers: 1 / np.linalg.norm(mics[:, None] - talkers),
            "You added up the squares of the whole array, which leaves one number. Each distance "
            "is a sum over the coordinates only, so `norm` or `sum` needs an axis.",
        ),
    ),
)
