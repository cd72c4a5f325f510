"""Input checks. Every public function asks here, so one mistake always gets one message."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]
Seed = int | np.random.Generator | None
Views = ArrayLike | Sequence[ArrayLike]

MAX_CHANNELS = 4096
MAX_VIEWS = 500
MIN_SAMPLES_PER_SOURCE = 10


def as_numbers(values: ArrayLike, name: str, *, allow_complex: bool = False) -> Array:
    """Return `values` as a non-empty array of numbers, in their own type where possible."""
    if np.ma.is_masked(values):
        raise ValueError(f"{name} has masked values. Remove or fill in those samples first.")
    try:
        array = np.asarray(values)
    except ValueError:
        raise ValueError(f"The rows of {name} differ in length. Cut them to one length.") from None
    if array.dtype.kind == "c" and not allow_complex:
        raise ValueError(f"{name} is complex, but this function needs real numbers.")
    if array.dtype.kind not in "biufc":
        raise ValueError(f"{name} must be an array of numbers, but it holds {array.dtype}.")
    if array.size == 0:
        raise ValueError(f"{name} is empty: its shape is {array.shape}.")
    if array.dtype.char in "gG":  # extended precision, which LAPACK lacks
        return array.astype(complex if array.dtype.kind == "c" else float)
    return array


def as_signals(
    values: ArrayLike,
    name: str = "X",
    *,
    min_channels: int = 1,
    allow_complex: bool = False,
    allow_batch: bool = False,
) -> Array:
    """Return `values` as (channels, samples). A 1-D signal counts as one channel.

    This checks the layout only, so it never reads a large recording. See `as_floats`.
    """
    X = np.atleast_2d(as_numbers(values, name, allow_complex=allow_complex))
    if X.ndim > 2 and not allow_batch:
        raise ValueError(f"{name} must be (channels, samples), but its shape is {X.shape}.")
    n_channels, n_samples = X.shape[-2:]
    if n_channels > n_samples:
        raise ValueError(
            f"{name} has {n_channels} channels but only {n_samples} samples. Signals are "
            "(channels, samples): if yours are (samples, channels), pass the transpose. "
            "Otherwise there are too few samples."
        )
    if n_channels < min_channels:
        raise ValueError(
            f"{name} has one channel, and this needs at least {min_channels}: "
            "record one channel for each source."
        )
    if n_channels > MAX_CHANNELS:
        raise ValueError(
            f"{name} has {n_channels} channels, and the limit is {MAX_CHANNELS}. "
            "Check that it is (channels, samples), or keep fewer channels."
        )
    return X


def as_spectra(
    values: ArrayLike, name: str = "X", *, min_channels: int = 2, is_signal: bool = True
) -> Array:
    """Return `values` as finite (bins, channels, frames), or as one matrix for each bin."""
    X = as_numbers(values, name, allow_complex=True)
    if X.ndim != 3 or len(X) < 2:
        raise ValueError(f"{name} must have three axes, bins first, but its shape is {X.shape}.")
    require_finite(X, name)
    if is_signal:
        as_signals(X[0], f"Each bin of {name}", min_channels=min_channels, allow_complex=True)
        if not X.any():
            raise ValueError(f"{name} is silent.")
    return X


def as_comparable(estimates: ArrayLike, references: ArrayLike) -> tuple[Array, Array]:
    """Return both as finite signals of one length, of which no reference is silent."""
    Y = as_floats(as_signals(estimates, "estimate"), "estimate")
    S = as_floats(as_signals(references, "reference"), "reference")
    if Y.shape[1] != S.shape[1]:
        raise ValueError(
            f"The lengths differ: {Y.shape[1]} samples estimated, {S.shape[1]} for reference. "
            "Line them up and cut them to one length."
        )
    require_varying(S, "reference")
    return Y, S


def as_new_samples(values: ArrayLike, mean: Array, name: str = "X") -> Array:
    """Return `values` as any number of samples from the channels that had this `mean`."""
    X = as_numbers(values, name, allow_complex=np.iscomplexobj(mean))
    if X.shape[:-1] != mean.shape:
        expected = ", ".join(map(str, mean.shape))
        raise ValueError(
            f"{name} must be ({expected}, samples), like the data that were fitted, "
            f"but its shape is {X.shape}."
        )
    require_finite(X, name)
    return X


def as_matrix(values: ArrayLike, name: str, *, allow_complex: bool = False) -> Array:
    """Return `values` as a finite 2-D array in double precision."""
    matrix = as_numbers(values, name, allow_complex=allow_complex)
    if matrix.ndim != 2:
        raise ValueError(f"{name} must be a matrix, but its shape is {matrix.shape}.")
    return as_floats(matrix, name)


def as_floats(X: Array, name: str = "X") -> Array:
    """Return `X` in double precision, after checking that every value is finite."""
    require_finite(X, name)
    return X.astype(np.result_type(X, np.float64), copy=False)


def as_generator(rng: Seed) -> np.random.Generator:
    """Return a generator for a seed, or the generator that was given."""
    try:
        return np.random.default_rng(rng)
    except (TypeError, ValueError):
        raise ValueError(f"rng must be a seed from 0 up or a Generator, not {rng!r}.") from None


def as_views(values: Views) -> list[Array]:
    """Return `values` as two or more finite views, (channels, samples), of one length."""
    if not isinstance(values, Sequence):
        values = list(np.atleast_1d(as_numbers(values, "X")))
    if any(as_numbers(view, "a view").ndim != 2 for view in values):
        raise ValueError(
            "X must be (views, channels, samples), or a list of (channels, samples). A single "
            "view is a job for fastica. Join epochs end to end, and give epoch_length."
        )
    if not 2 <= len(values) <= MAX_VIEWS:
        raise ValueError(
            f"X has {len(values)} view(s), and this needs from 2 to {MAX_VIEWS}. A single view is "
            "a job for fastica."
        )
    views = [as_signals(view, f"X[{i}]") for i, view in enumerate(values)]
    for i, view in enumerate(views):
        require_finite(view, f"X[{i}]")
        if view.shape[1] != views[0].shape[1]:
            raise ValueError(
                f"The views differ in length: view 0 has {views[0].shape[1]} samples, and view "
                f"{i} has {view.shape[1]}. Cut them to one length."
            )
    return views


def count_epochs(epoch_length: int | None, n_samples: int) -> int:
    """How many epochs a record holds. None means that it is one epoch."""
    if epoch_length is None:
        return 1
    require_count(epoch_length, "epoch_length")
    if n_samples % epoch_length:
        raise ValueError(
            f"epoch_length, {epoch_length}, does not divide the record's {n_samples} samples. "
            "Check it, or cut the record to a whole number of epochs."
        )
    return n_samples // epoch_length


def require_finite(X: Array, name: str = "X") -> None:
    """Refuse NaN and infinity, and say where the first one is."""
    finite = np.isfinite(X)
    if not finite.all():
        index = np.unravel_index(np.argmin(finite), X.shape)
        raise ValueError(
            f"{name} holds NaN or infinite values: {name}[{', '.join(map(str, index))}] is "
            f"{X[index]}. Remove or fill in those samples first."
        )


def require_varying(X: Array, name: str = "X") -> None:
    """Refuse a constant row, which has no shape to measure or to compare with."""
    for row in np.flatnonzero(X[:, 0] == X[:, X.shape[1] // 2]):  # the others surely vary
        if np.ptp(X[row]) == 0:
            raise ValueError(f"Row {row} of {name} is silent or constant. Leave it out.")


def require_samples(n_samples: int, n_sources: int) -> None:
    """Refuse a record that is too short to show so many sources."""
    if n_samples < MIN_SAMPLES_PER_SOURCE * max(n_sources, 2):
        raise ValueError(
            f"X has too few samples: {n_samples}. ICA needs at least {MIN_SAMPLES_PER_SOURCE} "
            "for each source, and hundreds to be accurate. Record for longer, or lower "
            "n_components."
        )


def require_two_signals(rank: int) -> None:
    """Refuse channels that span a single direction."""
    if rank == 1:
        raise ValueError(
            "The recording has rank 1: these channels are the same signal, or silent, so there is "
            "nothing to separate. Record with microphones in different places."
        )


def require_choice(value: object, choices: Collection[str], name: str) -> None:
    """Refuse a value that is not one of the named options."""
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}.")


def require_count(value: object, name: str) -> None:
    """Refuse anything but a whole number from 1 up."""
    if isinstance(value, bool) or not isinstance(value, int | np.integer) or value < 1:
        raise ValueError(f"{name} must be a whole number of 1 or more, not {value!r}.")


def require_between(value: object, low: float, high: float, name: str) -> None:
    """Refuse anything but a number from `low` to `high`."""
    if not isinstance(value, int | float | np.integer | np.floating) or not low <= value <= high:
        raise ValueError(f"{name} must be a number from {low:g} to {high:g}, not {value!r}.")


def require_index(value: object, size: int, name: str) -> None:
    """Refuse anything but a whole number from 0 to size - 1."""
    if not isinstance(value, int | np.integer) or not 0 <= value < size:
        raise ValueError(f"{name} must be a whole number from 0 to {size - 1}, not {value!r}.")
