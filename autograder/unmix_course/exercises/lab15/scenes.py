"""The capstone's scenes: two real voices in the simulated room, at 8 kHz.

Each voice is cut in three. Students get its first 12 s to practise on, the visible scenes use the
next 6 s, and the last 12 s are reserved: no lab folder may hold them.

On a scene drawn freely, a correct IVA sometimes settles in a poor valley, and its author would lose
marks by luck. So the seed picks from lists of scenes that were drawn at random and then screened.
On each hidden scene, chapter 12's IVA cleared the top tier by 2.5 dB or more in 40 random versions:
windows of 1,000 to 2,048 samples, hops of a half or a quarter, any offset of the frames, 30 to 50
updates, and projection back by the inverse or by least squares. Screen any new scene in the same
way. A dozen versions are too few, and the scenes with no echoes needed 130.

They were not screened for other versions of IVA. With Laplace weights, it reaches every tier with
1,024 samples and 100 updates, but often falls short with 2,048 or with 30. The lab warns of this.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soundfile

from unmix import room_images
from unmix.audio import resampled
from unmix_lab.data import RATE, Array, data_file
from unmix_lab.task import Case

SCENE_RATE = 8000
SCENE_SECONDS = 6
RESERVED_FROM = 18  # seconds into each voice
VOICES = {"E": "english", "I": "italian", "F": "french", "R": "russian"}


@dataclass(frozen=True)
class Level:
    """One kind of scene, and the improvements in dB that reach its tiers.

    The scene "30 E18@2 F21@0" is heard by microphones 3 and 0. The English voice, from 18 s on, is
    at talker position 2. The French one, from 21 s on, is at position 0, and is `quieter_db` down.
    """

    label: str
    walls: float
    quieter_db: float
    tiers: tuple[float, ...]
    visible: str
    hidden: tuple[str, ...]

    def case(self, scene: str) -> Case:
        """The recording, and each talker's image at its first microphone."""
        microphones, *talkers = scene.split()
        speech, places = [], []
        for talker in talkers:
            start, place = talker[1:].split("@")
            path = _find(f"{VOICES[talker[0]]}.flac")
            voice = soundfile.read(path, SCENE_SECONDS * RATE, int(start) * RATE)[0]
            if len(voice) < SCENE_SECONDS * RATE:
                raise ValueError(f"{path} is too short for lab 15, which needs 30 s at 16 kHz.")
            speech.append(voice - voice.mean())
            places.append(int(place))
        with np.load(_find("room.npz")) as room:
            H = room[f"responses_{self.walls:g}"].astype(float)
        H = H[np.ix_([int(i) for i in microphones], places)]
        images = room_images(slowed(H), slowed(np.array(speech)))
        images *= np.array([[1], [10 ** (-self.quieter_db / 20)]]) / images[0].std(axis=1)[:, None]
        images /= images[0].sum(axis=0).std()
        # Values that single precision can hold are stored in half the space.
        x, truth = (a.astype(np.float32).astype(float) for a in (images.sum(axis=1), images[0]))
        return Case(self.label, [x, SCENE_RATE], [truth])


LEVELS = (
    Level(
        "the scene with no echoes",
        walls=0,
        quieter_db=0,
        tiers=(3, 6, 9),
        visible="12 F12@1 R12@0",
        hidden=(
            *("30 F24@3 I19@2", "01 R21@2 F22@3", "01 I22@1 F24@2"),
            *("12 E24@3 R19@0", "30 E23@2 R18@3", "13 R24@0 I24@2", "02 I21@2 F21@1"),
        ),
    ),
    Level(
        "the scene with soft walls",
        walls=0.15,
        quieter_db=0,
        tiers=(3, 6, 9),
        visible="02 I12@0 F12@3",
        hidden=(
            *("32 I23@0 E19@1", "31 F22@3 I23@0", "20 I21@3 E20@0", "03 R18@3 F19@0"),
            *("20 I19@3 E18@2", "21 F23@2 I19@0", "23 R18@2 E20@3", "20 E23@0 R23@3"),
        ),
    ),
    Level(
        "the scene with a quiet talker",
        walls=0.15,
        quieter_db=6,
        tiers=(2, 5, 8),
        visible="10 R12@3 F12@0",
        hidden=(
            *("13 E18@3 F23@0", "02 I23@3 E18@0", "21 F23@3 I20@0", "02 I20@3 R21@0"),
            *("32 F21@0 E19@3", "23 E20@1 F19@0", "13 I22@3 F23@2", "23 I18@0 E20@2"),
        ),
    ),
    Level(
        "the scene with ordinary walls",
        walls=0.3,
        quieter_db=0,
        tiers=(2, 3, 4),
        visible="02 F12@3 I12@0",
        hidden=(
            *("13 R20@3 E20@0", "10 F22@3 R21@0", "12 I18@3 F24@2", "30 E19@2 I23@3"),
            *("21 E20@0 I22@3", "20 F24@3 I22@0", "31 F21@3 R22@0", "23 E23@0 F24@3"),
        ),
    ),
)


def _find(name: str) -> Path:
    """A file of the course's data. Outside a course folder, the repository's copy will do."""
    try:
        return data_file(name)
    except ValueError:
        if (path := Path(__file__).parents[4] / "data" / name).is_file():
            return path
        raise ValueError(f"Lab 15's scenes need data/{name}. Work in the course folder.") from None


def slowed(signals: Array) -> Array:
    """From the course's sample rate to the scenes'."""
    return resampled(signals, RATE, SCENE_RATE)


def visible(rng: np.random.Generator) -> Iterator[Case]:
    return (level.case(level.visible) for level in LEVELS)


def hidden(rng: np.random.Generator) -> Iterator[Case]:
    return (level.case(rng.choice(level.hidden)) for level in LEVELS)
