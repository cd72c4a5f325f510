"""The exercise `principal_axes`."""

from collections.abc import Callable

import numpy as np

from unmix.instantaneous.whitening import (
    principal_axes,
)
from unmix_course.definitions import Cases, Exercise, Slip
from unmix_course.exercises import draw
from unmix_course.exercises.lab02.common import with_variances
from unmix_lab.comparisons import Eigenpairs
from unmix_lab.data import Array


def cases(rng: np.random.Generator) -> Cases:
    for n in (3, 2, 4, 5, 6, 7):
        yield f"a covariance of {n} channels", with_variances(rng, draw.scales(rng, n) ** 2)


def _axes_slip(
    change: Callable[[Array, Array], tuple[Array, Array]],
) -> Callable[[Array], tuple[Array, Array]]:
    return lambda C: change(*principal_axes(C))


def _eig_slip(
    change: Callable[[Array, Array], tuple[Array, Array]],
) -> Callable[[Array], tuple[Array, Array]]:
    return lambda C: change(*np.linalg.eig(C))


EXERCISE = Exercise(
    reference=principal_axes,
    contract="""The principal axes of a covariance matrix, the strongest first.

    C: (n, n), symmetric.
    Returns (d, E). d is (n,): the eigenvalues, from largest to smallest. E is (n, n): column i is
    a unit eigenvector for d[i], with either sign. You may use np.linalg.
    """,
    results=("d", "E"),
    points=2,
    cases=cases,
    comparison=Eigenpairs(),
    section="Principal axes",
    hints=(
        "`np.linalg.eigh` is made for symmetric matrices. Read what order it returns things in.",
        "Its eigenvectors are the columns of the second result. Whatever you do to the order of "
        "the eigenvalues, do the same to those columns.",
    ),
    slips=(
        Slip(
            _axes_slip(lambda d, E: (d[::-1], E[:, ::-1])),
            "Your axes run from weakest to strongest, which is how `eigh` returns them. This "
            "exercise wants the strongest first.",
        ),
        Slip(
            _axes_slip(lambda d, E: (d, E[:, ::-1])),
            "You reordered the eigenvalues but not the eigenvectors, so they no longer pair up.",
        ),
        Slip(
            _axes_slip(lambda d, E: (d, E[::-1, ::-1])),
            "You reordered the rows of E. The eigenvectors are its columns: reordering rows "
            "shuffles the channels inside every vector.",
        ),
        Slip(
            _axes_slip(lambda d, E: (d, E[::-1])),
            "You reversed both axes of E, as `np.flip` does when it is given none. Reverse only "
            "the order of the columns.",
        ),
        Slip(
            _axes_slip(lambda d, E: (E, d)),
            "You returned E first. Return the eigenvalues, and then the eigenvectors.",
        ),
        Slip(
            _axes_slip(lambda d, E: (d, E.T)),
            "Your eigenvectors are the rows of E. They should be its columns.",
        ),
        Slip(
            _axes_slip(lambda d, E: (np.sqrt(d), E)),
            "You returned standard deviations. d holds the variances: the eigenvalues themselves.",
        ),
        Slip(
            lambda C: tuple(np.linalg.eig(C)),
            "`np.linalg.eig` returns the eigenvalues in no particular order. Sort them, and their "
            "vectors with them.",
        ),
        Slip(
            _eig_slip(lambda d, E: (d[::-1], E[:, ::-1])),
            "Reversing works after `eigh`, which sorts the eigenvalues. `eig` does not sort them.",
        ),
        Slip(
            _eig_slip(lambda d, E: (np.sort(d)[::-1], E)),
            "You sorted the eigenvalues, but left the eigenvectors in the order that `eig` gave "
            "them. Each column must move with its eigenvalue.",
        ),
        Slip(
            _eig_slip(lambda d, E: (np.sort(d)[::-1], E[np.argsort(-d)])),
            "You sorted the rows of E along with the eigenvalues. The eigenvectors are its "
            "columns.",
        ),
    ),
)
