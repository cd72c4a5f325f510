"""A small neural unmixer, for sensors that distort what they pick up (chapter 6).

The model is x = f(A s), where f bends each channel on its own (Taleb and Jutten, 1999). One hidden
layer for each channel learns to straighten it, and a linear layer then unmixes:

    u = x + Σₖ exp(aₖ) tanh(exp(bₖ) (x - cₖ)),    y = W (u - mean u).

The exponentials keep every curve rising, so that the network can be inverted.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from unmix.instantaneous.contrasts import CONTRASTS, Contrast, densities_for
from unmix.instantaneous.dependence import dependence_doubts
from unmix.instantaneous.likelihood import negative_log_likelihood
from unmix.instantaneous.maximum_likelihood import picard
from unmix.instantaneous.problem import Problem, gaussian_doubts, unit_rows
from unmix.instantaneous.result import ICAResult, quietly
from unmix.instantaneous.whitening import center
from unmix.validation import (
    Array,
    Seed,
    as_generator,
    as_new_samples,
    require_between,
    require_count,
)

MAX_SAMPLES = 4000
MAX_CHANNELS = 32
MAX_UNITS = 64
MAX_SIZE_CORRELATION = 0.25  # curves that are nearly right already leave up to this much
DENSITIES = "logcosh", "cube"


def hidden_units(layer: Array, X: Array) -> tuple[Array, Array, Array, Array]:
    """(height, gain, input, output) of every unit. `layer` is a, b and c: (3, channels, units)."""
    height, gain = np.exp(layer[:2, ..., None])
    inputs = gain * (X[:, None] - layer[2, ..., None])
    return height, gain, inputs, np.tanh(inputs)


def network_loss(W: Array, layer: Array, X: Array, density: Contrast) -> tuple[float, Array, Array]:
    """The negative log likelihood, and by back-propagation its gradients for W and for `layer`."""
    height, gain, inputs, outputs = hidden_units(layer, X)
    U = center(X + np.sum(height * outputs, axis=1))
    rises = height * gain * (1 - outputs**2)
    slopes = 1 + rises.sum(axis=1)  # du/dx, which enters the likelihood as det W does
    loss = negative_log_likelihood(W, U, density.G) - np.log(slopes).mean(axis=1).sum()

    g, _ = density.derivatives(W @ U)
    by_u, by_slope = center(W.T @ g)[:, None], -1 / slopes[:, None]
    by_input = rises * (by_u / gain - 2 * outputs * by_slope)
    by_layer = [
        by_u * height * outputs + by_slope * rises,
        by_input * inputs + by_slope * rises,
        -by_input * gain,
    ]
    by_W = g @ U.T / X.shape[1] - np.linalg.inv(W).T
    return float(loss), by_W, np.array([each.mean(axis=-1) for each in by_layer])


@dataclass(frozen=True)
class Curves:
    """The trained hidden layer, and the standardising that comes before it."""

    layer: Array
    mean: Array
    std: Array

    def __call__(self, X: ArrayLike) -> Array:
        """Straighten (channels, samples)."""
        X = (as_new_samples(X, self.mean) - self.mean[:, None]) / self.std[:, None]
        for block in np.array_split(X, X.shape[1] // MAX_SAMPLES + 1, axis=1):
            height, _, _, outputs = hidden_units(self.layer, block)
            block += np.sum(height * outputs, axis=1)
        return X


@dataclass(frozen=True)
class NeuralResult(ICAResult):
    """An `ICAResult` for the straightened channels, `straighten(X)`. `history` holds the losses."""

    straighten: Curves = field(repr=False)

    def transform(self, X: ArrayLike) -> Array:
        """Straighten and unmix new (channels, samples) from the same sensors."""
        return super().transform(self.straighten(X))

    def remove(self, X: ArrayLike, sources: Sequence[int]) -> Array:
        """The straightened channels, without some sources."""
        chosen = self._chosen(sources)
        return self.straighten(X) - self.mixing[:, chosen] @ self.transform(X)[chosen]


def neural_ica(
    X: ArrayLike, *, n_units: int = 6, max_iter: int = 500, rng: Seed = 0
) -> NeuralResult:
    """Learn to undo each sensor's distortion and to unmix, together, by maximum likelihood.

    The curves must be smooth and rising. What a sensor has all but clipped cannot be brought back.

    Parameters
    ----------
    X : (channels, samples)
        Of full rank, with up to 32 channels. The network is trained on up to 4,000 samples.
    n_units
        Hidden units for each channel, up to 64.
    max_iter
        The most steps of L-BFGS.

    Warns
    -----
    ConvergenceWarning
        If the outputs plainly still depend on each other. Not every failure shows that way.

    Examples
    --------
    >>> import unmix
    >>> S = np.random.default_rng(0).laplace(size=(2, 3000))
    >>> X = np.tanh(unmix.mix([[0.4, 0.3], [-0.2, 0.4]], S))
    >>> bool(unmix.match_sources(neural_ica(X).sources, S).correlations.min() > 0.98)
    True
    """
    require_count(n_units, "n_units")
    require_between(n_units, 1, MAX_UNITS, "n_units")
    require_count(max_iter, "max_iter")
    problem, generator = Problem.of_full_rank(X, "neural_ica", MAX_CHANNELS), as_generator(rng)
    n, mean, std = problem.n_sources, problem.whitening.mean, problem.whitening.std
    picks = generator.permutation(problem.X.shape[1])[:MAX_SAMPLES]
    sample = (problem.X[:, picks] - mean[:, None]) / std[:, None]
    linear = quietly(picard, sample, rng=generator)
    layer = np.zeros((3, n, n_units))
    layer[0], layer[2] = -2, np.linspace(sample.min(axis=1), sample.max(axis=1), n_units).T

    # A distortion can disguise a source's kind, so up to three guesses are tried.
    guesses = [densities_for(linear.sources), *([CONTRASTS[name]] * n for name in DENSITIES)]
    runs = [
        _train(linear.unmixing, layer, sample, densities, max_iter)
        for densities in dict.fromkeys(map(tuple, guesses))
    ]
    # The loss can favour a mixture that happens to have the assumed density, and the information
    # is hard on a source with sharp edges. So both have a say.
    W, layer, history = min(runs, key=lambda run: run[2][-1] + _information(run[0], run[1], sample))

    curves = Curves(layer, mean, std)
    straight = Problem.of(curves(problem.X), None)
    W = straight.starting_rows(W)
    distances = straight.gaussian_distances(W)
    doubts = gaussian_doubts(distances) + dependence_doubts(
        unit_rows(W) @ straight.white(),
        MAX_SIZE_CORRELATION,
        "The sensors may saturate too heavily to undo: record at a lower level.",
    )
    if len(history) >= max_iter:
        doubts.append(f"The loss was still falling after {max_iter} steps. Raise max_iter.")
    return NeuralResult(**vars(straight.result(W, distances, history, doubts)), straighten=curves)


def _information(W: Array, layer: Array, X: Array) -> float:
    """The outputs' mutual information, up to a constant: the loss, with measured densities."""
    height, gain, _, outputs = hidden_units(layer, X)
    Y = W @ (X + np.sum(height * outputs, axis=1))
    slopes = 1 + np.sum(height * gain * (1 - outputs**2), axis=1)
    log_volume = np.linalg.slogdet(W)[1] + np.log(slopes).mean(axis=1).sum()
    return float(sum(map(_entropy, Y)) - log_volume)


def _entropy(y: Array) -> float:
    """From a histogram, whose bins are a tenth of the deviation wide."""
    width = y.std() / 10
    shares = np.unique(np.round((y - y.mean()) / width), return_counts=True)[1] / len(y)
    return float(np.log(width) - shares @ np.log(shares))


def _train(
    W: Array, layer: Array, X: Array, densities: Sequence[Contrast], max_iter: int
) -> tuple[Array, Array, list[float]]:
    """The trained W and layer, and the loss after each step, with the densities normalised."""
    from scipy.optimize import OptimizeResult, minimize

    density, history = Contrast.by_row(densities), []
    grid, step = np.linspace(-30, 30, 601, retstep=True)
    constant = sum(np.log(np.exp(-each.G(grid)).sum() * step) for each in densities)

    def unpack(flat: Array) -> tuple[Array, Array]:
        return flat[: W.size].reshape(W.shape), flat[W.size :].reshape(layer.shape)

    def objective(flat: Array) -> tuple[float, Array]:
        loss, by_W, by_layer = network_loss(*unpack(flat), X, density)
        return loss + constant, np.append(by_W, by_layer)

    def record(intermediate_result: OptimizeResult) -> None:
        history.append(intermediate_result.fun)

    free, logarithm = [(None, None)], [(-10, 4)]
    outcome = minimize(
        objective,
        np.append(W, layer),
        jac=True,
        method="L-BFGS-B",
        bounds=[*free * W.size, *logarithm * layer[:2].size, *free * layer[2].size],
        callback=record,
        options={"maxiter": max_iter, "ftol": 1e-6},
    )
    return *unpack(outcome.x), history or [outcome.fun]
