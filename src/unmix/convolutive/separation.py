"""`unmix.separate`: from a recording of a room to one track for each source (chapter 12)."""

import warnings
from collections.abc import Callable
from itertools import count

import numpy as np
from numpy.typing import ArrayLike

from unmix.convolutive import METHODS, recipes
from unmix.convolutive.coherence import needs_filters
from unmix.convolutive.filtering import Framing, filtered, standardized, without_leaks
from unmix.convolutive.spectra import ALIGNMENTS
from unmix.instantaneous.blocks import shifted_blocks
from unmix.instantaneous.fastica import fastica
from unmix.instantaneous.problem import count_gaussian, distances_from_gaussian
from unmix.instantaneous.result import ConvergenceWarning
from unmix.instantaneous.whitener import Whitening, count_components, whiten_standardized
from unmix.instantaneous.whitening import center
from unmix.validation import (
    Array,
    Seed,
    as_generator,
    as_signals,
    require_between,
    require_choice,
    require_count,
    require_two_signals,
)

MAX_MICROPHONES = 8
MIN_SECONDS = 0.5
FIT_SECONDS = 60  # a longer recording is fitted on this much of it
FIT_VALUES = 2**25  # samples times sources², which bounds the memory of a fit
EXCERPTS = 12


def separate(
    x: ArrayLike,
    rate: int,
    *,
    n_sources: int | None = None,
    method: str = "auto",
    alignment: str = "harmonic",
    window: float | None = None,
    n_iter: int | None = None,
    on_progress: Callable[[float], object] | None = None,
    rng: Seed = 0,
) -> Array:
    """Separate the sources in a recording of a room in which nobody moves.

    Parameters
    ----------
    x : (microphones, samples)
        From 2 to 8 microphones, sampled together, for half a second or more.
    rate
        Samples per second.
    n_sources
        How many sources to find. The default is one for each microphone that adds anything.
    method
        "auto" needs no tuning, and also notices a mixture with no delays. The book's methods are
        "fastica" (no delays), "fdica" (complex FastICA in each bin), "auxica", "auxiva", "ilrma".
    alignment
        How "auto", "fdica" and "auxica" order each bin: see `find_order`.
    window
        The STFT's window in seconds. By default it is chosen from the recording's length.
    n_iter
        How many updates to make, if not the method's usual number.
    on_progress
        Called now and then with the share of the work that is done, up to 1.

    Returns
    -------
    (sources, samples)
        Each source as heard at the first microphone, the loudest first. Single precision stays
        single.

    Warns
    -----
    ConvergenceWarning
        If two or more tracks look Gaussian, and they hold over a tenth of the power.

    Examples
    --------
    >>> import unmix
    >>> S = unmix.toy_sources(16_000)[1:]
    >>> tracks = separate([[1, 0.6], [0.5, 1]] @ S, 16_000)
    >>> tracks.std(axis=1).round(1)
    array([1. , 0.6])
    """
    x = as_signals(x, "x", min_channels=2)
    require_between(rate, 1000, 768_000, "rate")
    require_choice(method, METHODS, "method")
    require_choice(alignment, [name for name in ALIGNMENTS if name != "oracle"], "alignment")
    if n_iter is not None:
        require_count(n_iter, "n_iter")
    _require_enough(x, rate, window)
    channels = whiten_standardized(x)
    n_sources = _checked_n_sources(n_sources, channels)
    mean, level = channels.mean, np.where(channels.std > 0, channels.std, 1)

    report, passes = on_progress or (lambda share: None), count(1)
    recipe = recipes.Recipe(
        rate=rate,
        n_sources=n_sources,
        window=window,
        n_iter=n_iter,
        alignment=alignment,
        rng=as_generator(rng),
        tick=lambda: report(0.7 * min(next(passes) / (recipe.iterations(method) + 5), 1)),
    )
    sample = standardized(_excerpt(x, rate, recipe.rng), mean, level)
    tracks = np.empty((n_sources, x.shape[1]), np.float32 if x.dtype == np.float32 else float)

    matrix = _flat_filters(sample, recipe, method)
    if matrix is not None:
        for span, block in shifted_blocks(x, mean, float):
            tracks[:, span] = (level[0] * matrix / level) @ block
    else:
        framing, filters = (
            recipes.automatic(sample, recipe)
            if method == "auto"
            else recipes.taught(sample, method, recipe)
        )
        filtered(x, mean, level, framing, filters.__matmul__, tracks)
    if method != "fastica":  # which gives its own warning
        _warn_if_gaussian(tracks)
    if method == "auto" and matrix is None:
        report(0.85)
        short = Framing.lasting(0.064, rate, 2)
        filtered(tracks, np.zeros(1), level[:1], short, without_leaks, tracks)

    loudest_first = np.argsort([-np.var(track[::7] / level[0]) for track in tracks])
    for start in range(0, x.shape[1], 2**16):  # in place, since the tracks may be long
        tracks[:, start : start + 2**16] = tracks[loudest_first, start : start + 2**16]
    report(1.0)
    return tracks


def _require_enough(x: Array, rate: int, window: float | None) -> None:
    seconds = x.shape[1] / rate
    if len(x) > MAX_MICROPHONES:
        raise ValueError(f"x has {len(x)} channels, and the limit is {MAX_MICROPHONES}. Use fewer.")
    if seconds < MIN_SECONDS:
        raise ValueError(
            f"The recording is too short: {seconds:.2g} s. Separation needs at least "
            f"{MIN_SECONDS} s, and several seconds to do well."
        )
    if window is not None:
        require_between(window, 16 / rate, min(seconds / len(x), 4), "window, in seconds,")


def _checked_n_sources(n_sources: int | None, channels: Whitening) -> int:
    rank = int(channels.rank)
    if n_sources is None:
        require_two_signals(rank)
    if channels.std[0] == 0:
        raise ValueError(
            "The first channel is silent, and each track is a source as that microphone heard it. "
            "Leave it out, or put another first."
        )
    return count_components(n_sources, rank, "n_sources")


def _excerpt(x: Array, rate: int, rng: np.random.Generator) -> Array:
    """All of x if it is short. Otherwise a lively piece from each of several equal stretches."""
    limit = int(min(FIT_SECONDS * rate, FIT_VALUES / len(x) ** 2))
    if x.shape[1] <= limit:
        return x
    length, pieces = limit // EXCERPTS, []
    for stretch in np.array_split(x, EXCERPTS, axis=1):
        starts = np.arange(0, stretch.shape[1] - length + 1, length // 4)
        levels = np.array([np.std(stretch[0, at : at + length : 5], dtype=float) for at in starts])
        start = rng.choice(starts[levels >= levels.max() / 2])
        pieces.append(stretch[:, start : start + length])
    return np.concatenate(pieces, axis=1)


def _flat_filters(sample: Array, recipe: recipes.Recipe, method: str) -> Array | None:
    """One matrix for all frequencies, if that was asked for or is all that the mixture needs."""
    if recipe.n_sources == 1:
        return np.eye(1, len(sample))  # a lone source is all that the microphone heard
    if method not in ("auto", "fastica"):
        return None
    with warnings.catch_warnings():
        if method == "auto":  # only a trial
            warnings.simplefilter("ignore", ConvergenceWarning)
        max_iter = 30 if method == "auto" else recipe.n_iter or 500
        result = fastica(sample, n_components=recipe.n_sources, max_iter=max_iter, rng=recipe.rng)
    if method == "auto" and needs_filters(result.sources, recipe.rate):
        return None
    return result.mixing[0, :, None] * result.unmixing


def _warn_if_gaussian(tracks: Array) -> None:
    """Spare microphones give faint tracks of noise, so those pass without a word."""
    Y = center(tracks[:, :: tracks.shape[1] // 2**14 + 1].astype(float))
    power = np.vecdot(Y, Y) / Y.shape[1]
    Y, power = Y[power > 0], power[power > 0]
    distances = distances_from_gaussian(Y / np.sqrt(power[:, None]))
    n = count_gaussian(distances)
    if n > 1 and power[np.argsort(distances)[:n]].sum() > 0.1 * power.sum():
        warnings.warn(
            f"{n} of the tracks look Gaussian, as steady noise does. Such sources cannot be told "
            "apart, so those tracks may be arbitrary mixtures.",
            ConvergenceWarning,
            stacklevel=3,
        )
