"""The exercise `bin_whiteners`."""

from collections.abc import Callable

import numpy as np

from unmix.convolutive.complex_fixed_point import bin_whiteners
from unmix_course.definitions import Cases, Exercise, Slip
from unmix_course.exercises.lab09.common import gaussian, unitary
from unmix_lab.comparisons import BinWhiteners
from unmix_lab.data import Array


def cases(rng: np.random.Generator) -> Cases:
    def spectra(levels: list[float], variances: list[float], n_frames: int) -> Array:
        n_bins, n = len(levels), len(variances)
        rows = np.linalg.qr(gaussian(rng, n_bins, n_frames, n) + 0.7).Q.mT * np.sqrt(n_frames)
        sizes = np.sqrt(np.outer(levels, variances) * rng.uniform(0.9, 1.1, (n_bins, n)))
        return unitary(rng, n_bins, n) @ (sizes[..., None] * rows)

    yield "three microphones", spectra([2, 9, 0.5, 4], [1, 0.3, 0.05], 51), 1e-9
    yield "loud and quiet bins", spectra([1e4, 1, 1e-6], [1, 0.02], 47), 1e-6
    yield "an all but empty direction", spectra([30, 0.01, 5], [1, 0.2, 1e-9], 45), 1e-4
    yield "a high floor of 0.1", spectra([0.02, 6], [1, 0.7, 0.13, 0.04], 60), 0.1
    yield "a single bin", spectra([7], [1, 0.1], 49), 1e-3
    # Two eigenvalues need the floor. With uncorrelated channels, `eig` seldom lists the largest
    # first, as it otherwise tends to.
    rows = np.linalg.qr(gaussian(rng, 4, 53, 3) + 0.7).Q.mT
    yield "two all but silent microphones", np.array([[0.02], [20], [0.002]]) * rows, 1e-3


def _slip(
    raised: Callable[[Array, float], Array] = lambda d, floor: np.maximum(d, floor * d[:, -1:]),
    matrix: Callable[[Array, Array], Array] = lambda d, E: (E / np.sqrt(d)[:, None]).conj().mT,
    partner: Callable[[Array], Array] = np.conj,
) -> Callable[[Array, float], Array]:
    def slip(X: Array, floor: float) -> Array:
        d, E = np.linalg.eigh(X @ partner(X).mT / X.shape[-1])
        return matrix(raised(d, floor), E)

    return slip


EXERCISE = Exercise(
    reference=bin_whiteners,
    contract="""A whitening matrix for each bin.

    X: (bins, n, frames), complex. No bin is all zeros. floor: a number between 0 and 1.
    In each bin, let C be the average of x x^H over the frames. Do not remove the mean.
    A bin's limit is `floor` times the largest eigenvalue of its C. Raise every eigenvalue that is
    below the limit to the limit. Some bins are very quiet, so add no small constant of your own.
    Returns V, (bins, n, n), complex, such that V C V^H is the identity once C has the raised
    eigenvalues. Any such V is right. The average may divide by the number of frames, or one less.
    """,
    results=("V",),
    points=3,
    cases=cases,
    comparison=BinWhiteners(),
    section="Whitening every bin",
    hints=(
        "Get one bin right first, in a loop if you like. It is real whitening, with a conjugate "
        "beside every transpose. There are two: in the covariance, and on the eigenvectors.",
        "`@` and `np.linalg.eigh` treat the first axis as a stack of matrices. `.T` reverses all "
        "three axes, so use `.mT` or `swapaxes` to transpose each matrix.",
        "`eigh` lists each bin's eigenvalues from smallest to largest, and `np.maximum` can raise "
        "them. Each row of V is then a conjugated eigenvector, scaled by its own eigenvalue.",
    ),
    slips=(
        Slip(
            lambda X, floor: bin_whiteners(X, floor).conj(),
            "Your V whitens the conjugate of X. Either you transposed the eigenvectors without "
            "conjugating them, or the conjugate in your covariance is on the first factor.",
        ),
        Slip(
            _slip(partner=np.asarray),
            "Your covariance has no conjugate, so its diagonal averages x², which is not a power. "
            "`eigh` does not check that its input is Hermitian.",
            fragile=True,
        ),
        Slip(
            lambda X, floor: bin_whiteners(X, floor) / np.sqrt(X.shape[-1]),
            "You summed over the frames, but did not average.",
        ),
        Slip(
            lambda X, floor: bin_whiteners(X, floor) * np.sqrt(X.shape[1] / X.shape[-1]),
            "You divided by the number of microphones. Spectra have three axes, and the frames "
            "are the last.",
        ),
        Slip(
            lambda X, floor: bin_whiteners(X - X.mean(axis=-1, keepdims=True), floor),
            "You removed the mean, as `np.cov` does. V will be applied to X as it is, so average "
            "x x^H as it is.",
        ),
        Slip(
            _slip(lambda d, floor: d),
            "Small eigenvalues are never raised. Either the floor is unused, or it is a share of "
            "the wrong eigenvalue: `eigh` lists the smallest first.",
        ),
        Slip(
            _slip(lambda d, floor: np.c_[np.maximum(d[:, 0], floor * d[:, -1]), d[:, 1:]]),
            "You raise only the smallest eigenvalue. With three microphones, two can be too small.",
        ),
        Slip(
            _slip(np.maximum),
            "You used `floor` itself as the limit. It is a share of the bin's largest eigenvalue.",
        ),
        Slip(
            _slip(lambda d, floor: np.maximum(d, floor * d.max())),
            "You took the largest eigenvalue of all the bins together, so a quiet bin is never "
            "whitened. Each bin needs a floor of its own.",
        ),
        Slip(
            _slip(lambda d, floor: d + floor * d[:, -1:]),
            "You added the floor to every eigenvalue. Those above it should stay as they are.",
        ),
        Slip(
            _slip(matrix=lambda d, E: (E / d[:, None]).conj().mT),
            "You divided by the eigenvalue, not by its square root. An eigenvalue is a power.",
        ),
        Slip(
            _slip(matrix=lambda d, E: E / np.sqrt(d)[:, None]),
            "V stretches by the right amounts, but along the wrong directions. The eigenvectors "
            "are the columns of E: conjugate and transpose it, and then scale its rows.",
            features=("gains",),
        ),
    ),
)
