"""Finding and loading the course's data."""

import os
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from unmix_lab.usage import UsageError

Array = NDArray[Any]

RATE = 16_000  # samples per second, for the course's recordings
ELSEWHERE: list[Path] = []  # more folders that have a `data` folder


def data_file(name: str) -> Path:
    """Find data/`name`: beside this package in a lab folder, else in or above the working one."""
    for folder in _data_folders():
        if (folder / name).is_file():
            return folder / name
    raise UsageError(
        f"There is no data/{name} here. Check the name, and keep the notebook in the folder that "
        "it came in, beside `data` and `unmix_lab`."
    )


def data_names(pattern: str) -> list[str]:
    """The files that `data_file` could find, such as "checks/*.json", without their suffixes."""
    folders = [folder for folder in _data_folders() if os.access(folder, os.R_OK)]
    return sorted({path.stem for folder in folders for path in folder.glob(pattern)})


def _data_folders() -> list[Path]:
    parents = (Path(__file__).parent.parent, Path.cwd(), *Path.cwd().parents, *ELSEWHERE)
    return [parent / "data" for parent in parents]


def load(name: str) -> dict[str, Array]:
    """The arrays in data/`name`.npz, with all floats in double precision."""
    name = str(name).removesuffix(".npz")
    with np.load(data_file(f"{name}.npz")) as file:
        return {key: x.astype(float) if x.dtype.kind == "f" else x for key, x in file.items()}


def responses(reverberation: float, n_talkers: int = 2, n_microphones: int | None = None) -> Array:
    """(microphones, talkers, taps) for the course's simulated room.

    The walls are made for a reverberation time of 0, 0.15, 0.3 or 0.6 s. There are up to four
    talkers, and by default as many microphones. The first two microphones are 6 cm apart, and
    `load("room")` has all the positions.
    """
    room = load("room")
    if (key := f"responses_{reverberation:g}") not in room:
        raise ValueError(f"The room's reverberation is 0, 0.15, 0.3 or 0.6 s, not {reverberation}.")
    return room[key][: n_microphones or n_talkers, :n_talkers]


def recordings(*names: str, seconds: float = 5, start: float = 0) -> Array:
    """Excerpts of the course's sounds, as rows with mean 0 and variance 1.

    The voices are "english", "italian", "french" and "russian". There are also "guitar" and
    "tabla". The book and the instructor have these files; a lab folder has its own excerpts.
    """
    return np.stack([_excerpt(name, seconds, start) for name in names])


def _excerpt(name: str, seconds: float, start: float) -> Array:
    """One row of `recordings`. The file may be an instructor's own, so it is checked."""
    import soundfile

    first, length = round(start * RATE), round(seconds * RATE)
    row, rate = soundfile.read(data_file(f"{name}.flac"), length, first)
    if rate != RATE or row.ndim != 1:
        found = "mono" if row.ndim == 1 else f"{row.shape[1]} channels"
        raise ValueError(
            f"data/{name}.flac must be mono at {RATE} Hz, not {found} at {rate} Hz. "
            "docs/extending.md says how to convert it."
        )
    if len(row) < length:
        raise ValueError(f"The {name} recording ends before {start + seconds:g} s.")
    if not row.std():
        raise ValueError(
            f"The {name} recording is silent from {start:g} to {start + seconds:g} s. "
            "Trim the silence, or use another."
        )
    return (row - row.mean()) / row.std()
