"""Bringing separate sound files onto one clock."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from unmix.audio import FORMATS, read_audio, resampled
from unmix.validation import Array

SEARCH_SECONDS = 30  # how much of each file is compared, to find a late start
MAX_TRAVEL = 0.02  # a longer delay, in seconds, is a late start and not the sound's journey
MAX_SPARE = 0.2  # seconds by which scored files may differ, as encoders pad


def read_microphones(paths: Sequence[Path], note: Callable[[str], None]) -> tuple[Array, int]:
    """All the files' channels, at the first one's rate, and lined up with its start and length."""
    x, rate = _read(paths[0], None)
    channels = [x]
    for path in paths[1:]:
        other, _ = _read(path, rate)
        lag = _lag(other[0, : SEARCH_SECONDS * rate], x[0, : SEARCH_SECONDS * rate], rate)
        if lag:
            when = "early" if lag > 0 else "late"
            note(f"{path} started {abs(lag) / rate:.2f} s {when}, and has been lined up.")
        other = np.pad(other[:, max(lag, 0) :], [(0, 0), (max(-lag, 0), 0)])[:, : x.shape[1]]
        if (missing := x.shape[1] - other.shape[1]) > MAX_SPARE * rate:
            note(f"{path} ends {missing / rate:.1f} s early, so that part will not be separated.")
        channels.append(np.pad(other, [(0, 0), (0, missing)]))
    if sum(map(len, channels)) < 2:
        raise ValueError(
            f"{paths[0]} is mono, with one channel. Separation needs a microphone for each source: "
            "give a file with several channels, or several files."
        )
    return (np.concatenate(channels) if paths[1:] else x), rate


def sound_files(folder: Path) -> list[Path]:
    """The sound files in a folder, by name, without the hidden ones."""
    paths = [p for p in folder.glob("*") if p.suffix.lower() in FORMATS and p.name[0] != "."]
    if not paths:
        raise ValueError(f"{folder} is not a folder with {', '.join(FORMATS)} files in it.")
    return sorted(paths)


def read_first_channels(paths: Sequence[Path]) -> tuple[dict[Path, Array], int]:
    """The first channel of each file, at the first file's rate."""
    x, rate = _read(paths[0], None, np.float64)
    rest = {path: _read(path, rate, np.float64)[0][0] for path in paths[1:]}
    return {paths[0]: x[0]} | rest, rate


def to_one_length(signals: dict[Path, Array], rate: int) -> dict[Path, Array]:
    """Cut off what an encoder may have added. A larger difference is an error."""
    lengths = {path: len(x) for path, x in signals.items()}
    shortest, longest = min(lengths, key=lengths.__getitem__), max(lengths, key=lengths.__getitem__)
    if lengths[longest] - lengths[shortest] > MAX_SPARE * rate:
        raise ValueError(
            f"The lengths differ: {shortest} lasts {lengths[shortest] / rate:.2f} s and {longest} "
            f"{lengths[longest] / rate:.2f} s. Line them up and cut them to one length."
        )
    return {path: x[: lengths[shortest]] for path, x in signals.items()}


def _read(path: Path, rate: int | None, dtype: type = np.float32) -> tuple[Array, int]:
    x, own_rate = read_audio(path, dtype=dtype)
    return resampled(x, own_rate, rate or own_rate), rate or own_rate


def _lag(x: Array, reference: Array, rate: int) -> int:
    """How many samples later the sound comes in x, if that is clear and too long for travel."""
    size = 1 << (len(x) + len(reference)).bit_length()
    cross = np.fft.rfft(x, size) * np.fft.rfft(reference, size).conj()
    # Flatten the spectrum, so that the peak is sharp, but not where it is empty.
    fit = np.abs(np.fft.irfft(cross / (np.abs(cross) + 0.01 * np.abs(cross).mean() + 1e-30), size))
    lag = (int(fit.argmax()) + size // 2) % size - size // 2
    near = np.arange(-int(MAX_TRAVEL * rate), int(MAX_TRAVEL * rate) + 1)
    return lag if fit.max() > 4 * fit[near % size].max() else 0
