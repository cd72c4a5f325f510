"""Audio players for notebooks and for the book."""

import base64
import io
import sys
import wave
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from numbers import Real

import numpy as np
from numpy.typing import ArrayLike

from unmix_lab.data import RATE, Array
from unmix_lab.usage import UsageError, row_labels

PEAK = 0.5  # comfortable, and leaves room for the codec to overshoot
LOUDNESS = 0.1  # the most that the RMS may be. Noise at the same peak is far louder than speech
TOP = 5000  # Hz, in a spectrogram
MP3_RATES = (8000, 11025, 12000, 16000, 22050, 24000, 32000, 44100, 48000)
MAX_ROWS = 16


@dataclass(frozen=True, repr=False)
class Widget:
    """HTML for a notebook to show, with a plain description for where it cannot."""

    html: str
    description: str

    def _repr_html_(self) -> str:
        return self.html

    def __repr__(self) -> str:
        return f"[{self.description}]"


def listen(
    signals: ArrayLike, labels: str | Sequence[str] = "Signal", rate: float = RATE
) -> Widget:
    """A player and a spectrogram for each row. All share one gain, so levels can be compared.

    Parameters
    ----------
    signals : (signals, samples) or (samples,)
    labels
        One for each row, or one word to number: "Track" gives "Track 1", "Track 2", ...
    rate
        Samples per second.
    """
    rows = _playable(signals)
    if isinstance(labels, Real):
        raise UsageError(f"Give a sampling rate by name, as in listen(x, rate={labels}).")
    labels = row_labels(labels, len(rows))
    if not 8000 <= rate <= 192_000:
        raise UsageError(f"Browsers play 8000 to 192000 samples a second, not {rate!r}.")
    rows = rows / (np.abs(rows).max() or 1)
    gain = min(PEAK, LOUDNESS / (np.sqrt(np.mean(rows**2, axis=1)).max() or 1))
    players = "".join(
        _player(gain * row, label, round(rate)) for row, label in zip(rows, labels, strict=True)
    )
    style = "display:grid;grid-template-columns:repeat(auto-fill,minmax(17em,1fr));gap:.6em 1.2em"
    html = f'<div class="unmix-players" style="{style}">{players}</div>'
    return Widget(html, f"Audio: {', '.join(labels)}")


def data_uri(media_type: str, content: bytes) -> str:
    """A file's content, as an address that a page can hold."""
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


def _playable(signals: ArrayLike) -> Array:
    """Real rows, or else an error that says what is in the way."""
    try:
        rows = np.atleast_2d(signals)
    except ValueError:
        raise UsageError("These signals differ in length. Cut them to one length.") from None
    if rows.dtype.kind not in "biufc":
        raise UsageError(f"Give listen an array of numbers first, not {signals!r:.40}.")
    if rows.ndim > 2 or not 0 < len(rows) <= min(MAX_ROWS, rows.shape[1]):
        turned = rows.ndim == 2 and 0 < rows.shape[1] <= MAX_ROWS
        raise UsageError(
            f"listen plays up to {MAX_ROWS} rows of (signals, samples), not {rows.shape}."
            + " Time must be the last axis, so try `.T`." * turned
        )
    if not np.isfinite(rows).all():
        raise UsageError("These signals hold NaN or infinity, so they cannot be played.")
    if np.iscomplexobj(rows) and abs(rows.imag).max() > 1e-6 * abs(rows).max():
        raise UsageError("These signals are complex. Turn a spectrum back into samples to play it.")
    return rows.real.astype(float)


def _player(x: Array, label: str, rate: int) -> str:
    seconds, name = len(x) / rate, escape(label)
    extent = f"{round(seconds, 1):g} s, 0 to {min(TOP, rate / 2) / 1000:g} kHz"
    return (
        f'<div class="unmix-player" data-samples="{len(x)}" data-seconds="{seconds}">'
        f'<div>{name} <small style="float:right">{extent}</small></div>'
        f'<div class="unmix-picture"><img src="{_spectrogram(x, rate)}" alt="Spectrogram: {name}" '
        'loading="lazy" style="display:block;width:100%;height:4.5em"></div>'
        f'<audio controls preload="none" style="width:100%" aria-label="{name}" '
        f'src="{data_uri(*encode(x, rate))}"></audio></div>'
    )


def encode(x: Array, rate: int) -> tuple[str, bytes]:
    """One signal as a sound file, and its media type.

    It is MP3 where that is possible: not at every rate, and never for Python in a browser.
    """
    file = io.BytesIO()
    if sys.platform == "emscripten" or rate not in MP3_RATES:
        with wave.open(file, "wb") as sound:
            sound.setparams((1, 2, rate, 0, "NONE", ""))
            sound.writeframes(np.round(x * 32767).astype("<i2").tobytes())
        return "audio/wav", file.getvalue()
    import soundfile

    soundfile.write(file, x, rate, format="MP3")
    return "audio/mpeg", file.getvalue()


def _spectrogram(x: Array, rate: int) -> str:
    """Time runs across and frequency up. All players use one scale, on which louder is darker."""
    from matplotlib.mlab import specgram
    from PIL import Image

    size = max(rate // 32, 8)
    hop = min(max(len(x) // 400, 1), size)
    spectra = specgram(np.pad(x, size // 2 + 1), size, rate, noverlap=size - hop)
    power, frequencies = map(np.asarray, spectra[:2])
    darkness = (10 * np.log10(power[frequencies <= TOP][::-1] + 1e-20) + 90) / 55
    picture = Image.fromarray(np.uint8(255 * (1 - np.clip(darkness, 0, 1)))).resize((400, 96))
    picture.save(file := io.BytesIO(), "JPEG", quality=60)
    return data_uri("image/jpeg", file.getvalue())
