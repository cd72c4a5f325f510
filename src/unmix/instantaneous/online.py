"""ICA that learns as the samples arrive, and so can follow a moving source (chapter 6)."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from unmix.instantaneous.dependence import dependence_doubts
from unmix.instantaneous.fastica import fastica
from unmix.instantaneous.likelihood import natural_step, source_signs
from unmix.instantaneous.problem import Problem, distances_from_gaussian, gaussian_doubts, unit_rows
from unmix.instantaneous.result import ICAResult, quietly
from unmix.validation import Array, Seed, require_between, require_count

QUIET = 0.05  # a source below this share of its usual level counts as silent
OPENING = 20  # batches
MEMORY = 100  # batches that choose the densities. In only a few, speech can look sub-Gaussian
MAX_SIZE_CORRELATION = 0.15
MAX_COSINE = 0.93  # rows that come closer than this may part on the wrong sides
REMEDY = (
    "A source may move too fast to follow, or pass another. Try a higher rate, or, if little "
    "moves, a lower one."
)


@dataclass(frozen=True)
class OnlineResult(ICAResult):
    """An `ICAResult` for the last unmixing matrix, and the way there.

    Attributes
    ----------
    tracked : (sources, samples)
        Each batch, unmixed by the matrix that the batches before it had left. If the mixing
        moved, listen to these and not to `sources`.
    trajectory : (batches, sources, channels)
        Those matrices.
    """

    tracked: Array = field(repr=False)
    trajectory: Array = field(repr=False)


def online_ica(
    X: ArrayLike,
    *,
    n_components: int | None = None,
    rate: float = 0.1,
    batch_size: int = 200,
    start: ArrayLike | None = None,
    rng: Seed = 0,
) -> OnlineResult:
    """Take one natural-gradient step for each batch of samples, in order, in a single pass.

    Parameters
    ----------
    X, n_components, rng
        As for `fastica`.
    rate
        A higher rate follows faster, and jitters more. On speech, stay below 0.3.
    batch_size
        Samples in each step.
    start : (sources, channels)
        Give the last result's `unmixing` to go on with the next piece of a stream. Without one,
        FastICA on the first 20 batches makes the start.

    Warns
    -----
    ConvergenceWarning
        If the rows of `tracked` plainly still depend on each other, or two of them nearly merge on
        the way, as when a source moves too fast to follow. A brief lapse can pass unnoticed.

    Examples
    --------
    >>> import unmix
    >>> S = np.random.default_rng(0).laplace(size=(2, 40_000))
    >>> cos, sin = np.cos(np.linspace(0, 0.5, 40_000)), np.sin(np.linspace(0, 0.5, 40_000))
    >>> X = [cos * S[0] + sin * S[1], cos * S[1] - sin * S[0]]
    >>> bool(unmix.match_sources(online_ica(X).tracked, S).correlations.min() > 0.98)
    True
    """
    require_between(rate, 0, 0.5, "rate")
    require_count(batch_size, "batch_size")
    problem = Problem.of(X, n_components)
    Z = problem.white()
    opening = Z[:, : max(OPENING * batch_size, 100 * len(Z))]
    if start is not None:
        W = problem.starting_rows(start)
    elif len(Z) > 1 and np.linalg.eigvalsh(np.cov(opening))[0] > 1e-3:
        W = quietly(fastica, opening, rng=rng).unmixing
    else:
        W = np.eye(len(Z))
    W, tracked, trajectory, history = unit_rows(W), np.empty_like(Z), [], []
    signs, memory = source_signs(W @ opening), MEMORY * batch_size
    for first in range(0, Z.shape[1], batch_size):
        batch = Z[:, first : first + batch_size]
        tracked[:, first : first + batch_size] = Y = W @ batch
        trajectory.append(W)
        if first >= memory and len(trajectory) % OPENING == 0:
            signs = source_signs(tracked[:, first - memory : first])
        change = rate * _direction(Y, signs)
        history.append(np.abs(change).max())
        W = unit_rows(W + change @ W)

    unit = tracked / tracked.std(axis=1, keepdims=True)
    distances, path = distances_from_gaussian(unit), np.array(trajectory)
    lost = _crossing_doubts(path, batch_size) or dependence_doubts(
        unit, MAX_SIZE_CORRELATION, REMEDY
    )
    doubts = gaussian_doubts(distances) + lost
    # A stream that goes on from `start` keeps its order and its signs.
    merits = distances if start is None else None
    last = problem.result(W, merits, history, doubts)
    shuffle = np.rint(last.unmixing @ problem.whitening.inverse @ np.linalg.inv(W))
    matrices = shuffle @ path @ problem.whitening.matrix
    return OnlineResult(**vars(last), tracked=shuffle @ tracked, trajectory=matrices)


def _crossing_doubts(path: Array, batch_size: int) -> list[str]:
    """A warning's text if two of the unit rows, (batches, n, n), come to point the same way."""
    cosines = np.abs(path @ path.mT - np.eye(path.shape[1])).max(axis=(1, 2))
    cosines[: np.argmax(cosines < MAX_COSINE)] = 0  # a poor start is no crossing
    if cosines.max() < MAX_COSINE:
        return []
    return [
        f"Near sample {cosines.argmax() * batch_size}, two rows of the unmixing matrix nearly "
        f"merged, with a cosine of {cosines.max():.2f}, so their tracks may be mixed or swapped. "
        f"{REMEDY}"
    ]


def _direction(Y: Array, signs: Array) -> Array:
    """The natural gradient's step for one batch, as a relative change of W.

    Each source is first scaled to the same level, so that loud and soft batches count alike. A
    batch shows well how a loud source leaks into a soft one, but not the reverse, and the step is
    weighted to match. Its diagonal would only chase each source's loudness, so it is left out.
    """
    levels = np.sqrt(np.mean(Y**2, axis=1, keepdims=True) + QUIET**2)
    identity, ratios = np.eye(len(Y)), levels / levels.T
    change = (natural_step(identity, Y / levels, signs, 1.0) - identity) * (1 - identity)
    return change * 2 * ratios / (1 + ratios**4)
