"""Whether ICA can be trusted on a recording, in plain words (chapter 5)."""

import textwrap
from dataclasses import dataclass, field
from html import escape

import numpy as np
from numpy.typing import ArrayLike

from unmix.instantaneous.fastica import fastica
from unmix.instantaneous.problem import Problem, count_gaussian
from unmix.instantaneous.repairs import stability
from unmix.instantaneous.result import quietly
from unmix.instantaneous.whitener import Whitening, count_components, whiten_standardized
from unmix.validation import (
    MIN_SAMPLES_PER_SOURCE,
    Array,
    Seed,
    as_generator,
    as_signals,
    require_count,
)

MAX_VALUES = 10_000_000  # of a larger recording, only this many, drawn at random, are examined
MAX_CONDITION = 1e3
SAMPLES_PER_WEIGHT = 20
MIN_STABILITY = 0.95
N_STRETCHES = 20
UNSEEN = (
    "These checks cannot see noise, correlated sources, or delays and echoes. For sound that was "
    "recorded in a room, use unmix.separate."
)


@dataclass(frozen=True)
class Finding:
    """One check: its topic, whether it found trouble, and what it has to say."""

    topic: str
    is_trouble: bool
    text: str

    @property
    def heading(self) -> str:
        return f"{'✗' if self.is_trouble else '✓'} {self.topic[0].upper()}{self.topic[1:]}."


@dataclass(frozen=True)
class Diagnosis:
    """What `diagnose` found. Print it.

    Attributes
    ----------
    findings
        One for each check, with its `topic`, `is_trouble` and `text`.
    rank
        How many independent directions the channels span.
    condition
        The deviation of the strongest direction over that of the weakest one that is used, after
        each channel is standardised.
    n_gaussian
        How many sources cannot be told from Gaussian.
    stability : (sources,)
        For each source of `fastica`, its mean correlation with its nearest match in the restarts.
        It is empty if ICA could not be run.
    """

    findings: tuple[Finding, ...]
    rank: int
    condition: float
    n_gaussian: int = 0
    stability: Array = field(default_factory=lambda: np.empty(0))

    @property
    def troubles(self) -> list[str]:
        """The topics of the checks that found trouble."""
        return [finding.topic for finding in self.findings if finding.is_trouble]

    def __repr__(self) -> str:
        lines = [f"{each.heading} {each.text}" for each in self.findings]
        lines += [] if self.troubles else [UNSEEN]
        return "\n".join(textwrap.fill(line, 76, subsequent_indent="  ") for line in lines)

    def _repr_html_(self) -> str:
        """In a notebook, the lines wrap to fit the page."""
        lines = [f"<p><b>{each.heading}</b> {escape(each.text)}</p>" for each in self.findings]
        lines += [] if self.troubles else [f"<p>{UNSEEN}</p>"]
        return f'<div class="unmix-diagnosis">{"".join(lines)}</div>'


def diagnose(
    X: ArrayLike, *, n_components: int | None = None, n_restarts: int = 6, rng: Seed = 0
) -> Diagnosis:
    """Check a recording for the usual causes of failure, and say what to do about each.

    It looks at missing values, rank, conditioning, length, Gaussian sources and stability. It
    cannot prove that the sources are independent, or that they are mixed without delays.

    Parameters
    ----------
    X : (channels, samples)
        It may hold NaN.
    n_components
        As you would give it to `fastica`.
    n_restarts
        Each restart has a new start and a random half of the recording.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> diagnose(rng.laplace(size=(3, 5000))).troubles
    []
    >>> diagnose(rng.normal(size=(3, 5000))).troubles
    ['Gaussian sources', 'stability']
    """
    X = as_signals(X, min_channels=2)
    require_count(n_restarts, "n_restarts")
    generator, n_samples = as_generator(rng), X.shape[1]
    if X.size > MAX_VALUES:
        X = X[:, np.sort(generator.choice(n_samples, MAX_VALUES // len(X), replace=False))]
    complete = np.asarray(np.isfinite(X).all(axis=0))
    findings = [] if complete.all() else [_missing(X, complete)]
    X, n_samples = X[:, complete], round(n_samples * complete.mean())

    whitening = whiten_standardized(X)
    rank = int(whitening.rank)
    n_sources = count_components(n_components, rank)
    strengths = np.linalg.norm(whitening.loadings, axis=0)
    condition = float(strengths[0] / strengths[n_sources - 1])
    findings += [_rank(whitening), _conditioning(condition), _length(n_samples, n_sources)]
    if n_sources < 2 or X.shape[1] < 2 * MIN_SAMPLES_PER_SOURCE * n_sources:
        return Diagnosis(tuple(findings), rank, condition)

    problem = Problem.of(X, n_sources)
    W = quietly(fastica, X, n_components=n_sources, rng=rng).unmixing @ problem.whitening.inverse
    n_gaussian = count_gaussian(problem.gaussian_distances(W))
    steadiness = stability(W, _restarts(problem.white(), n_restarts, generator))
    findings += [_gaussians(n_gaussian, n_sources), _stability(steadiness)]
    return Diagnosis(tuple(findings), rank, condition, n_gaussian, steadiness)


def _restarts(Z: Array, n_restarts: int, rng: np.random.Generator) -> Array:
    """A new start alone would find the same accidents of the data again, so the data change too."""
    stretches = np.array_split(Z, N_STRETCHES, axis=1)
    runs = np.ones((n_restarts, len(Z), len(Z)))
    for run in runs:
        half = np.hstack([stretches[i] for i in rng.permutation(N_STRETCHES)[::2]])
        rank = int(whiten_standardized(half).rank)  # a half may miss a rare source
        run[:rank] = quietly(fastica, half, n_components=rank, max_iter=200, rng=rng).unmixing
    return runs


def _missing(X: Array, complete: Array) -> Finding:
    gaps = np.mean(~np.isfinite(X), axis=1)
    text = (
        f"{1 - complete.mean():.1%} of the samples hold NaN or infinity, and channel "
        f"{gaps.argmax()} has the most. "
    )
    if complete.sum() <= len(X):
        raise ValueError(text + "Too few complete samples are left. Drop the worst channels.")
    remedy = "ICA ignores the order of samples, so fit on X[:, np.isfinite(X).all(axis=0)]."
    return Finding("missing values", True, f"{text}{remedy} The checks below did so.")


def _rank(whitening: Whitening) -> Finding:
    rank, n_channels = int(whitening.rank), len(whitening.mean)
    if rank == n_channels:
        return Finding("rank", False, f"All {rank} channels add something of their own.")
    text = f"The {n_channels} channels have rank {rank}. "
    if constant := np.flatnonzero(whitening.std == 0).tolist():
        text += f"These channels are constant: {constant}. "
    if rank < n_channels - len(constant):
        text += (
            "Some are copies or sums of others, as after an average reference or interpolation. "
        )
    ending = "There is nothing to separate." if rank == 1 else f"Expect at most {rank} sources."
    return Finding("rank", True, text + ending)


def _conditioning(condition: float) -> Finding:
    text = f"The strongest direction is {condition:.3g} times the weakest."
    if is_trouble := condition > MAX_CONDITION:
        text += (
            " Whitening will magnify any noise or rounding there by as much. Lower n_components, "
            "or place the sensors further apart."
        )
    return Finding("conditioning", is_trouble, text)


def _length(n_samples: int, n_sources: int) -> Finding:
    wanted = SAMPLES_PER_WEIGHT * n_sources**2
    text = f"{n_samples:,} samples give {n_samples // n_sources:,} for each of {n_sources} sources."
    if is_trouble := n_samples < wanted:
        enough = max(int(np.sqrt(n_samples / SAMPLES_PER_WEIGHT)), 1)
        text += (
            f" A rule of thumb asks for {wanted:,}. With fewer, ICA can invent spikes. Record for "
            f"longer, or lower n_components to about {enough}."
        )
    return Finding("length", is_trouble, text)


def _gaussians(n_gaussian: int, n_sources: int) -> Finding:
    if n_gaussian < 2:
        text = ("None looks Gaussian.", "One looks Gaussian, which ICA can cope with.")[n_gaussian]
    else:
        text = (
            f"The last {n_gaussian} of the {n_sources} cannot be told from Gaussian, so they are "
            "arbitrary mixtures. Ignore them, record for longer, or, if their spectra differ, try "
            "sobi."
        )
    return Finding("Gaussian sources", n_gaussian > 1, text)


def _stability(steadiness: Array) -> Finding:
    unstable = np.flatnonzero(steadiness < MIN_STABILITY).tolist()
    if not unstable:
        text = f"Every source comes back on random halves of the data, to {steadiness.min():.3f}."
    else:
        text = (
            f"These sources change with the start and the stretch of data: {unstable}. The worst "
            f"matches its repeats by {steadiness.min():.2f}. Do not interpret them. They may be "
            "noise, rare events, or sources that move."
        )
    return Finding("stability", bool(unstable), text)
