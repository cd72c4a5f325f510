"""The exercise `overlap_add`."""

import numpy as np

from unmix.convolutive.framing import overlap_add
from unmix_course.definitions import Cases, Exercise, Slip
from unmix_lab.data import Array


def cases(rng: np.random.Generator) -> Cases:
    for label, n_frames, size, hop in (
        ("three frames at half overlap", 3, 4, 2),
        ("a hop of a quarter of a frame", 7, 12, 3),
        ("a hop that does not divide the frame", 5, 7, 3),
        ("as many frames as samples in each", 6, 6, 4),
        ("a hop of 1", 4, 5, 1),
    ):
        yield label, rng.standard_normal((n_frames, size)) + 0.5, hop
    frames = rng.standard_normal((4, 6)) + 0.5
    frames[[0, -1]] = 0
    yield "frames of which the first and last are silent", frames, 2


def _overwritten(frames: Array, hop: int) -> Array:
    return np.concatenate([frames[:-1, :hop].ravel(), frames[-1]])


def _too_short(frames: Array, hop: int) -> Array:
    total = np.zeros(len(frames) * hop)
    for m, frame in enumerate(frames):
        total[m * hop : m * hop + len(frame)] += frame  # raises at the first that does not fit
    return total


def _end_to_end(frames: Array, hop: int) -> Array:
    total = overlap_add(frames, hop)
    return np.pad(total, (0, frames.size - len(total)))


EXERCISE = Exercise(
    reference=overlap_add,
    contract="""Add up frames that overlap.

    frames: (M, N) floats, one frame a row. Leave it unchanged.
    hop: an integer from 1 to N - 1, which need not divide N. Row m starts at sample m * hop.
    Returns a 1-D array that ends where the last frame ends. Each sample is the plain sum of
    the frames that cover it.
    """,
    results=("the sum",),
    points=2,
    cases=cases,
    section="Overlap-add",
    hints=(
        "Three frames of four ones, with a hop of 2, give [1, 1, 2, 2, 2, 2, 1, 1]. Where does "
        "the last of M frames start, and where does it end?",
        "Start from zeros of that length, and add each row into its own slice.",
    ),
    slips=(
        Slip(
            _overwritten,
            "Each frame overwrites the one before it. Where frames overlap, they must add. (Even "
            "`+=` overwrites, if an array of indices names the same sample twice.)",
        ),
        Slip(
            lambda frames, hop: np.pad(overlap_add(frames, hop), (0, hop)),
            "Your result is one hop too long. Frames count from 0, so the last is number M - 1.",
        ),
        Slip(
            lambda frames, hop: overlap_add(frames, hop) / overlap_add(np.ones_like(frames), hop),
            "You averaged the frames that overlap. This function only adds them.",
        ),
        Slip(
            lambda frames, hop: overlap_add(frames.T, hop),
            "You took the columns for the frames. Here each frame is a row.",
        ),
        Slip(
            lambda frames, hop: overlap_add(frames, hop)[: len(frames) * hop],
            "You stopped after M hops, and cut off the tail of the last frames.",
        ),
        Slip(
            _too_short,
            "You made room for M hops, so the last frames do not fit. The last one starts at hop "
            "number M - 1, and is a whole frame long.",
        ),
        Slip(
            _end_to_end,
            "You made room for the frames laid end to end. They overlap, so the sum is shorter.",
        ),
        Slip(
            lambda frames, hop: np.trim_zeros(overlap_add(frames, hop), "b"),
            "You trimmed the zeros off the end, but silence is part of the signal. Work out the "
            "length from M, N and the hop.",
        ),
    ),
)
