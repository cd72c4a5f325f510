"""Simulated views of evoked responses, with known mixing, delays and dilations."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from unmix.multiview.warps import warp
from unmix.validation import (
    Array,
    Seed,
    as_floats,
    as_generator,
    as_signals,
    count_epochs,
    require_between,
    require_count,
)

SOURCE_STD = 0.05
BURSTS_PER_EPOCH = 8


@dataclass(frozen=True)
class EvokedViews:
    """Simulated views, and the truth behind them on the true clock.

    Attributes
    ----------
    X : (views, channels, samples)
    mixing : (views, channels, sources)
    sources : (sources, samples)
    delays, dilations : (views, sources)
    epoch_length
        In samples.
    """

    X: Array = field(repr=False)
    mixing: Array = field(repr=False)
    sources: Array = field(repr=False)
    delays: Array
    dilations: Array
    epoch_length: int


def evoked_views(
    n_views: int = 5,
    n_sources: int = 3,
    *,
    n_channels: int | None = None,
    n_epochs: int = 5,
    epoch_length: int = 600,
    max_delay: float = 30,
    max_dilation: float = 1.15,
    shared_warp: bool = False,
    independent: bool = False,
    noise: float = 0.01,
    rng: Seed = 0,
) -> EvokedViews:
    """Simulate xᵢ = Aᵢ (warped sources + noise), as if several people saw the same stimuli.

    In each epoch, each source is a peak, a slower trough and a few bursts of oscillation, all
    drawn afresh. Like real responses, the sources follow one stimulus, so they are correlated.

    Parameters
    ----------
    n_channels
        In each view. The default is one for each source.
    max_delay, max_dilation
        Delays are uniform up to `max_delay` samples either way, and the dilations likewise, on a
        logarithmic scale.
    shared_warp
        Give all the sources of a view one warp.
    independent
        Make the responses brief, of either sign and at any latency, so that over many epochs
        the sources are close to independent.
    noise
        The deviation of the white noise that each view adds to each source. The sources' is 0.05.

    Examples
    --------
    >>> evoked_views(4, 2, n_channels=6).X.shape
    (4, 6, 3000)
    """
    n_channels = n_sources if n_channels is None else n_channels
    counts = {"n_views": n_views, "n_sources": n_sources, "n_channels": n_channels}
    for name, count in (counts | {"n_epochs": n_epochs}).items():
        require_count(count, name)
    require_count(epoch_length, "epoch_length")
    require_between(epoch_length, 16, np.inf, "epoch_length")
    require_between(max_delay, 0, epoch_length, "max_delay")
    require_between(max_dilation, 1, 2, "max_dilation")
    require_between(noise, 0, 100, "noise")
    rng = as_generator(rng)

    epochs = [_response(epoch_length, independent, rng) for _ in range(n_sources * n_epochs)]
    S = np.reshape(epochs, (n_sources, -1))
    S *= SOURCE_STD / S.std(axis=1, keepdims=True)
    draws = rng.uniform(-1, 1, (2, n_views, 1 if shared_warp else n_sources)) * np.ones(n_sources)
    delays, dilations = max_delay * draws[0], max_dilation ** draws[1]
    seen = [warp_epochs(S, *pair, epoch_length) for pair in zip(delays, dilations, strict=True)]
    A = rng.normal(size=(n_views, n_channels, n_sources))
    X = A @ (seen + noise * rng.normal(size=(n_views, *S.shape)))
    return EvokedViews(X, A, S, delays, dilations, epoch_length)


def warp_epochs(
    signals: ArrayLike, delays: ArrayLike, dilations: ArrayLike, epoch_length: int | None = None
) -> Array:
    """Delay and dilate every epoch of each row: s(dilation (t - delay)), and 0 outside the epoch.

    Parameters
    ----------
    signals : (rows, samples)
    delays, dilations
        One number for all the rows, or one for each.
    epoch_length
        The default is one epoch, as long as the signals.

    Examples
    --------
    >>> warp_epochs([[1, 2, 3, 4, 5, 6]], 1, 1, epoch_length=3)
    array([[0., 1., 2., 0., 4., 5.]])
    """
    S = as_floats(as_signals(signals, "signals"), "signals")
    epochs = S.reshape(len(S), count_epochs(epoch_length, S.shape[1]), -1)
    if not {np.shape(delays), np.shape(dilations)} <= {(), (len(S),)}:
        raise ValueError(f"Give one delay and one dilation, or one for each of the {len(S)} rows.")
    warped = []
    for row, delay, dilation in zip(
        epochs, np.full(len(S), delays), np.full(len(S), dilations), strict=True
    ):
        require_between(delay, -1e15, 1e15, "A delay")
        require_between(dilation, 1e-3, 1e3, "A dilation")
        warped.append(np.concatenate([warp(epoch, delay, dilation) for epoch in row]))
    return np.array(warped)


def _response(length: int, independent: bool, rng: np.random.Generator) -> Array:
    t = np.arange(length) / length

    def bump(centre: float, width: float) -> Array:
        return np.exp(-(((t - centre) / width) ** 2) / 2)

    latency = rng.uniform(0.08, 0.82) if independent else rng.uniform(0.22, 0.58)
    width = rng.uniform(0.025, 0.05) * (0.5 if independent else 1)
    response = bump(latency, width) - 0.5 * bump(latency + 3.5 * width, 2 * width)
    for _ in range(BURSTS_PER_EPOCH):
        wave = np.cos(rng.uniform(10, 80) * 2 * np.pi * t + rng.uniform(0, 2 * np.pi))
        response += rng.laplace(scale=0.1) * bump(rng.uniform(0.1, 0.85), 0.02) * wave
    return rng.uniform(0.7, 1.3) * (rng.choice([-1, 1]) if independent else 1) * response
