"""The exercise `source_images`."""

import numpy as np

from unmix.convolutive.rooms import source_images
from unmix_course.definitions import Cases, Exercise, Slip
from unmix_course.exercises.lab08.common import echoes
from unmix_lab.data import Array


def cases(rng: np.random.Generator) -> Cases:
    for label, n_microphones, n_sources, n_taps, n_samples in (
        ("two microphones and two sources", 2, 2, 5, 23),
        ("two microphones and three sources", 2, 3, 7, 32),
        ("three microphones and two sources", 3, 2, 4, 30),
        ("responses as long as the sources", 2, 2, 17, 17),
        ("responses of a single tap", 2, 2, 1, 12),
    ):
        S = rng.standard_normal((n_sources, n_samples)) + 0.5
        yield label, echoes(rng, n_microphones, n_sources, n_taps), S


def _full(H: Array, S: Array) -> Array:
    return source_images(H, np.pad(S, ((0, 0), (0, H.shape[-1] - 1))))


def _from(start: int, H: Array, S: Array) -> Array:
    return _full(H, S)[..., start : start + S.shape[1]]


def _unsized(H: Array, S: Array) -> Array:
    return np.fft.irfft(np.fft.rfft(_full(H, S)))[..., : S.shape[1]]


def _by_microphone(H: Array, S: Array) -> Array:
    return np.array([source_images(H[i, :, None], S[i][None])[:, 0] for i in range(len(H))])


EXERCISE = Exercise(
    reference=source_images,
    contract="""Each source as each microphone hears it.

    H: (microphones, sources, taps). H[i, j] is the response from source j to microphone i.
    S: (sources, samples), silent before sample 0, and at least as long as the responses.
    Returns (microphones, sources, samples): entry [i, j] is S[j] convolved with H[i, j], from
    sample 0 and cut to the length of the source. You may use any convolution routine.
    """,
    results=("the result",),
    points=2,
    cases=cases,
    section="Impulse responses",
    hints=(
        "Start with one microphone and one source. If the source is a click at sample 0, the "
        "result must be the response itself, followed by zeros.",
        "`np.convolve` and `scipy.signal.fftconvolve` return samples + taps - 1 values by default. "
        "Which end holds the echoes that ring on after the source has stopped?",
    ),
    slips=(
        Slip(
            _full,
            "You kept the echoes that ring on after the sources end. Cut each image to the length "
            "of its source.",
        ),
        Slip(
            lambda H, S: _from((H.shape[-1] - 1) // 2, H, S),
            'Your images come early by half a response. Mode "same" keeps the middle of the '
            "convolution, and you need its start.",
        ),
        Slip(
            lambda H, S: _from(H.shape[-1] - 1, H, S),
            "You kept the end of the convolution, so echoes arrive before their sound. Keep its "
            "start.",
        ),
        Slip(
            lambda H, S: source_images(H, np.tile(S, 2))[..., S.shape[1] :],
            "The last echoes have wrapped round to the start. A negative index does that, as do "
            "`np.roll` and a product of DFTs that are too short to hold the whole convolution.",
            "Convolution becomes a product",
        ),
        Slip(
            lambda H, S: source_images(H[..., ::-1], S),
            "Your responses run backwards, as in a correlation. Tap τ multiplies the sample from τ "
            "steps ago, and a convolution routine needs no reversing.",
        ),
        Slip(
            lambda H, S: source_images(H, S).sum(axis=1),
            "You added up the sources, which gives the recording. Keep each one's image apart.",
        ),
        Slip(
            lambda H, S: source_images(H, S).swapaxes(0, 1),
            "Your first two axes are swapped. Microphones come first, and then sources.",
        ),
        Slip(
            lambda H, S: _full(H, S)[..., : 1 - H.shape[-1]],
            "With a single tap there is no tail to cut off, and a slice that ends at -0 is empty. "
            "Say how many samples to keep, and not how many to drop.",
        ),
        Slip(
            lambda H, S: source_images(H, S)[..., H.shape[-1] - 1 :],
            'Your images lack their start. Mode "valid" leaves out the samples before every echo '
            "has arrived, and you need those too.",
        ),
        Slip(
            lambda H, S: source_images(H, S)[..., : H.shape[-1]],
            "You cut each image to the length of the response. It should be as long as the source.",
        ),
        Slip(
            _by_microphone,
            "You chose the source with the microphone's index. H[i, j] belongs with source j.",
        ),
        Slip(
            _unsized,
            "Your images are right only when the DFT's length is even. Lengths 8 and 9 both have 5 "
            "bins, so `irfft` has to be told which you mean.",
            "Complex numbers and the DFT",
        ),
    ),
)
