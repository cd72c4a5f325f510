"""FastICA for recordings as they come (chapter 4). The equations are in `fixed_point`."""

from collections.abc import Callable

from numpy.typing import ArrayLike

from unmix.instantaneous.contrasts import CONTRASTS
from unmix.instantaneous.problem import Problem, gaussian_doubts, standard_errors, unsettled_doubts
from unmix.instantaneous.result import ICAResult
from unmix.instantaneous.search import Iteration, Search
from unmix.instantaneous.white_data import WhiteData, white_sample
from unmix.validation import Seed, as_generator, require_between, require_choice, require_count

MAX_WARM_UP = 40
SINGLE_PRECISION_TOL = 1e-9  # a finer tolerance needs double precision


def fastica(
    X: ArrayLike,
    *,
    n_components: int | None = None,
    algorithm: str = "symmetric",
    contrast: str = "logcosh",
    tol: float = 1e-4,
    max_iter: int = 500,
    start: ArrayLike | None = None,
    on_iteration: Callable[[Iteration], object] | None = None,
    rng: Seed = 0,
) -> ICAResult:
    """Separate independent sources from instantaneous mixtures (Hyvärinen, 1999).

    The least Gaussian source comes first. Each has the sign with which it appears in the channel
    that it dominates most. So runs that find the same sources return them the same way.

    Parameters
    ----------
    X : (channels, samples)
        Real, in any units and with any offsets. A `np.memmap` is read a block at a time, and
        its `sources` are computed only if you ask for them.
    n_components
        How many sources to find, among the strongest principal components of the standardised
        channels. The default is the rank of X.
    algorithm
        "symmetric" moves all rows together. "deflation" finds one at a time.
    contrast
        "logcosh" suits most data. "exp" resists outliers best. "cube" is kurtosis.
    tol
        Stop when 1 - |cos| of every row's turn is below this.
    max_iter
        The most updates to make. Under deflation, the most for each row.
    start : (sources, channels)
        An unmixing matrix to start from. Without one, a long recording is first unmixed
        roughly on a sample of itself.
    on_iteration
        Called with an `Iteration` after each update.
    rng
        A seed or generator, for the random start and the sample.

    Warns
    -----
    ConvergenceWarning
        If the rows are still turning at `max_iter`, if two or more sources look Gaussian, or if one
        is a single outlier. The result's `converged` is then False.

    Examples
    --------
    >>> import unmix
    >>> A = [[1, 1, 1], [0.5, 2, 1], [1.5, 1, 2]]
    >>> result = fastica(unmix.mix(A, unmix.toy_sources()))
    >>> result.converged, unmix.amari_index(result.unmixing, A) < 0.05
    (True, True)
    """
    require_choice(algorithm, ("symmetric", "deflation"), "algorithm")
    require_choice(contrast, CONTRASTS, "contrast")
    require_between(tol, 1e-15, 1, "tol")
    require_count(max_iter, "max_iter")
    problem = Problem.of(X, n_components)

    search = Search(contrast, tol, on_iteration)
    run = search.symmetric if algorithm == "symmetric" else search.deflation
    if start is None:
        generator = as_generator(rng)
        W = generator.standard_normal((problem.n_sources,) * 2)
        warm_up = min(MAX_WARM_UP, max_iter // 2)
        if warm_up and (sample := white_sample(problem, generator)):
            W = run(W, sample, warm_up).W @ sample.matrix @ problem.whitening.inverse
            search.warm, max_iter = True, max_iter - warm_up
    else:
        W = problem.starting_rows(start)
    outcome = run(W, WhiteData.of(problem, single=tol >= SINGLE_PRECISION_TOL), max_iter)

    distances = standard_errors(outcome.signal, problem.X.shape[1], contrast)
    turns = [*search.history[:-1], outcome.change]  # under deflation, the worst row's last turn
    doubts = unsettled_doubts("FastICA", "the rows still turn by", turns, tol)
    return problem.result(outcome.W, distances, search.history, doubts + gaussian_doubts(distances))
