"""The exercise `analyze`."""

import numpy as np

from unmix.convolutive.framing import analyze, periodic_hann
from unmix_course.definitions import Exercise, Slip
from unmix_course.exercises.lab08.common import framings
from unmix_lab.data import Array


def _unpadded(x: Array, window: Array, hop: int) -> Array:
    starts = range(0, len(x) - len(window) + 1, hop)
    return np.array([np.fft.rfft(x[at : at + len(window)] * window) for at in starts]).T


def _padded(before: int, x: Array, window: Array, hop: int) -> Array:
    n_frames = analyze(x, window, hop).shape[1]
    return _unpadded(np.pad(x, (before, 3 * len(window))), window, hop)[:, :n_frames]


def _short_tail(x: Array, window: Array, hop: int) -> Array:
    X = analyze(x, window, hop)
    last = np.pad(x, len(window) - hop)[(X.shape[1] - 1) * hop :]
    np.multiply(last, window)  # raises unless the last frame is whole
    return X


def _all_bins(x: Array, window: Array, hop: int) -> Array:
    return np.fft.fft(np.fft.irfft(analyze(x, window, hop), len(window), axis=0), axis=0)


def _windowed_in_place(x: Array, window: Array, hop: int) -> Array:
    padded = np.pad(x, (len(window) - hop, len(window) - 1))
    frames = np.lib.stride_tricks.sliding_window_view(padded, len(window), writeable=True)[::hop]
    return np.array([np.fft.rfft(np.multiply(frame, window, out=frame)) for frame in frames]).T


EXERCISE = Exercise(
    reference=analyze,
    contract="""The short-time Fourier transform of one signal.

    x: (T,) floats, of any length. window: (N,) floats, not always Hann, with N even or odd.
    hop: an integer from 1 to N - 1, which need not divide N.
    Put N - hop zeros before x. There are M = ceil((T + N - hop) / hop) frames, and frame m is
    the N samples from index m * hop of the padded signal. Put as many zeros after x as the last
    frame needs.
    Returns (N // 2 + 1, M), complex: column m is np.fft.rfft(window * frame m), with no
    scaling. Do not use scipy.signal.stft or ShortTimeFFT.
    """,
    results=("X",),
    points=3,
    cases=framings,
    section="The short-time Fourier transform",
    forbidden=("scipy.signal.stft",),
    hints=(
        "Draw T = 5, N = 4 and hop = 2. There are 2 zeros in front and 4 frames. Where does the "
        "last frame end, and so how many zeros go behind?",
        "Build the padded signal first. Zeros beyond the last frame do no harm, as long as you "
        "take exactly M frames. `np.ceil` returns a float, so make M an int.",
        "Loop over m: slice, multiply by the window, transform. Then check which axis is which.",
    ),
    slips=(
        Slip(
            lambda x, window, hop: analyze(x, window, hop).T,
            "Your frames are rows. Each frame's spectrum should be a column: (bins, frames).",
        ),
        Slip(
            lambda x, window, hop: analyze(x, np.ones(len(window)), hop),
            "You did not multiply the frames by the window.",
        ),
        Slip(
            lambda x, window, hop: analyze(x, periodic_hann(len(window)), hop),
            "You used a Hann window of your own. Use the window that the caller gives.",
        ),
        Slip(
            lambda x, window, hop: analyze(x, window, hop)[:, : (len(x) + len(window)) // hop - 1],
            "You rounded the number of frames down, so the last samples are short of a frame. "
            "Round up, and put enough zeros after x.",
        ),
        Slip(
            lambda x, window, hop: analyze(np.append(x, 0), window, hop),
            "You have one frame too many when the division comes out exact. Rounding down and "
            "adding 1 is not the same as rounding up.",
        ),
        Slip(
            _short_tail,
            "Your last frame runs off the end, and comes out shorter than the window. N - hop "
            "zeros after x are not always enough.",
        ),
        Slip(
            _unpadded,
            "You did not pad, so the samples near each end are in too few frames, or in none.",
        ),
        Slip(
            lambda x, window, hop: _padded(0, x, window, hop),
            "All your zeros come after x. The first N - hop must come before it.",
        ),
        Slip(
            lambda x, window, hop: _padded(len(window) // 2, x, window, hop),
            "You put half a window of zeros in front, as some libraries do. Here it is N - hop.",
        ),
        Slip(
            _all_bins,
            "You kept all N bins. For a real signal the upper ones mirror the lower ones, and "
            "`rfft` leaves them out.",
            "Complex numbers and the DFT",
        ),
        Slip(
            lambda x, window, hop: analyze(x, window, hop).real,
            "The imaginary parts are lost. Did you store the spectra in an array of floats? "
            "`np.zeros` makes one unless you ask for a complex dtype.",
        ),
        Slip(
            lambda x, window, hop: np.abs(analyze(x, window, hop)),
            "You returned magnitudes. Keep the complex values: the delays are in their phases.",
            "Complex numbers and the DFT",
        ),
        Slip(
            _windowed_in_place,
            "Each window also fades the frames after it. A slice is a view, so `*=` on a frame "
            "writes into the padded signal. Make a new array for the product.",
        ),
    ),
)
