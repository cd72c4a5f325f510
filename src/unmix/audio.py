"""Reading and writing sound files."""

import os
from pathlib import Path

import numpy as np
import soundfile
from numpy.typing import ArrayLike, DTypeLike

from unmix.validation import Array, as_numbers, as_signals, require_count, require_finite

# For each suffix: the encoding, and the highest peak it holds. Lossy codecs overshoot.
FORMATS = {
    ".wav": ("PCM_24", 1.0),
    ".flac": ("PCM_24", 1.0),
    ".ogg": ("VORBIS", 0.7),
    ".mp3": ("MPEG_LAYER_III", 0.7),
}
QUIETEST_PEAK = 0.01
MAX_VALUES = 2**30  # 8 GB as floats: three hours of stereo at 48 kHz
WRITE_FRAMES = 2**16  # libsndfile's Vorbis encoder crashes on one very long write


def read_audio(path: str | Path, *, dtype: DTypeLike = np.float64) -> tuple[Array, int]:
    """Read a WAV, FLAC, OGG or MP3 file.

    Returns
    -------
    x : (channels, samples)
        With full scale at 1, in double precision unless `dtype` is float32.
    rate : int
        Samples per second.

    Examples
    --------
    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     _ = write_audio(f"{folder}/a.wav", [0.0, 0.5, -0.25], 8000)
    ...     read_audio(f"{folder}/a.wav")
    (array([[ 0.  ,  0.5 , -0.25]]), 8000)
    """
    if not Path(path).is_file():
        raise ValueError(f"There is no file {path}. Check the name and the folder.")
    if Path(path).suffix.lower() == ".raw":
        raise ValueError(f"{path} has no header to give its rate. Save it as WAV or FLAC.")
    if np.dtype(dtype) not in (np.float32, np.float64):
        raise ValueError(f"dtype must be float32 or float64, not {np.dtype(dtype)}.")
    try:
        with soundfile.SoundFile(_native(path)) as file:
            if file.frames * file.channels > MAX_VALUES:
                raise ValueError(f"{path} holds over {MAX_VALUES:,} values. Cut it into parts.")
            x, rate = file.read(dtype=np.dtype(dtype).name, always_2d=True).T, file.samplerate
    except soundfile.LibsndfileError as error:
        raise ValueError(
            f"{path} cannot be read as sound. {error.error_string} Save it as WAV or FLAC."
        ) from None
    require_finite(as_numbers(x, str(path)), str(path))
    return np.ascontiguousarray(x), rate


def resampled(x: Array, rate: int, new_rate: int) -> Array:
    """The same sound at another sample rate, with no delay."""
    if rate == new_rate:
        return x
    from scipy.signal import resample_poly  # slow to import

    return resample_poly(x, new_rate, rate, axis=-1)


def write_audio(path: str | Path, x: ArrayLike, rate: int, *, overwrite: bool = False) -> float:
    """Write (channels, samples) or (samples,) to one file, in the format that its suffix names.

    Sound that would clip, or that peaks below -40 dB, is first brought to a good level by one
    gain for all channels. That gain is returned.

    Examples
    --------
    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     write_audio(f"{folder}/loud.flac", [0.0, 9.0, -3.0], 8000)
    0.1
    """
    signals = as_signals(x, "x")
    require_finite(signals, "x")
    return _write({Path(path): signals}, rate, overwrite)


def write_tracks(
    folder: str | Path, sources: ArrayLike, rate: int, *, overwrite: bool = False
) -> list[Path]:
    """Write each row of (sources, samples) to folder/source_1.wav, source_2.wav, ...

    All tracks share one gain, chosen as in `write_audio`, so their relative levels are kept.

    Examples
    --------
    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     [path.name for path in write_tracks(folder, np.eye(2, 100), 8000)]
    ['source_1.wav', 'source_2.wav']
    """
    rows = as_signals(sources, "sources")
    require_finite(rows, "sources")
    files = {Path(folder, f"source_{i}.wav"): row[None] for i, row in enumerate(rows, 1)}
    _write(files, rate, overwrite)
    return list(files)


def _write(files: dict[Path, Array], rate: int, overwrite: bool) -> float:
    require_count(rate, "rate")
    suffix = next(iter(files)).suffix.lower()
    if suffix not in FORMATS:
        raise ValueError(f"The name must end in one of {', '.join(FORMATS)}, not {suffix!r}.")
    for path in files:
        if path.exists() and not overwrite:
            raise ValueError(f"{path} exists. Choose another name, or pass overwrite=True.")

    subtype, ceiling = FORMATS[suffix]
    peak = max(max(float(x.max()), -float(x.min())) for x in files.values())
    gain = 1.0 if peak == 0 or QUIETEST_PEAK <= peak <= ceiling else 0.9 * ceiling / peak
    drafts = {path: path.with_name(f".part-{path.name}") for path in files}
    try:  # a failure must not cost any old file, so none is replaced until all are written
        for path, x in files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            drafts[path].touch()  # if this fails, it says why, and libsndfile would not
            with soundfile.SoundFile(_native(drafts[path]), "w", rate, len(x), subtype) as file:
                for start in range(0, x.shape[1], WRITE_FRAMES):
                    file.write(gain * x[:, start : start + WRITE_FRAMES].T.astype(float))
        for path, draft in drafts.items():
            draft.replace(path)
    except soundfile.LibsndfileError as error:
        raise ValueError(
            f"{path} cannot be written with {len(x)} channels at {rate} Hz. "
            f"{error.error_string} WAV takes any rate and most channel counts."
        ) from None
    finally:
        for draft in filter(Path.exists, drafts.values()):
            draft.unlink()
    return gain


def _native(path: str | Path) -> str | bytes:
    """Outside Windows, soundfile fails on a name that the locale cannot spell, unless in bytes."""
    return str(path) if os.name == "nt" else os.fsencode(path)
