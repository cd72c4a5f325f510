"""The `playground` directive. `unmix` works out every state here, so its script only looks them up.

Whitening always leaves the two voices turned, and perhaps mirrored. So the contrast and FastICA's
path depend only on a row's angle to the first voice, and one table of each serves every position.
"""

import base64
import json
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util.docutils import SphinxDirective

import unmix
from unmix.instantaneous.mixing import mixing_matrix
from unmix.validation import Array
from unmix_lab import RATE, recordings
from unmix_lab.players import encode

COLUMNS, ROWS, STEP = 13, 5, 0.25  # the places where a talker can stand, in metres apart
MICROPHONES = np.array([[1.0, 1.5], [2.0, 1.5]])
N_DOTS = 6000


def tables() -> dict[str, Any]:
    voices = recordings("english", "italian")
    longer = recordings("english", "italian", seconds=18)  # its pauses show the arms better
    S = unmix.fit_whitening(longer, method="zca").transform(longer)
    places = STEP * np.array([(x, y) for y in range(ROWS) for x in range(COLUMNS)])
    gains = mixing_matrix(MICROPHONES, places).T
    pairs = [_whitened(np.column_stack(pair)) for pair in product(gains, repeat=2)]
    sample = S[:, :: S.shape[1] // 8000]
    turned = [unmix.rotation(np.radians(degrees)) @ sample for degrees in range(180)]
    loudest = np.abs(voices).max()
    return {
        "columns": COLUMNS,
        "rows": ROWS,
        "gains": gains.round(3).tolist(),
        "turns": pairs,
        "contrast": [round(float(unmix.negentropy(Y).sum()), 3) for Y in turned],
        "paths": [_path(sample, degrees) for degrees in range(90)],
        "dots": S[:, :: S.shape[1] // N_DOTS].T.round(2).tolist(),
        "sounds": [base64.b64encode(encode(0.5 * x / loudest, RATE)[1]).decode() for x in voices],
    }


def _whitened(A: Array) -> int | None:
    """The first voice's angle once whitened, plus 360 if the plane is mirrored.

    This whitening keeps the first microphone as the first axis.
    """
    if np.linalg.cond(A) > 1000:
        return None
    Q = np.linalg.solve(np.linalg.cholesky(A @ A.T), A)
    return round(np.degrees(np.arctan2(Q[1, 0], Q[0, 0]))) % 360 + 360 * int(np.linalg.det(Q) < 0)


def _path(S: Array, start: int) -> list[int]:
    """How far the first row has turned after each of FastICA's updates, in degrees."""
    steps: list[unmix.Iteration] = []
    unmix.fastica(S, start=unmix.rotation(np.radians(start)), on_iteration=steps.append)
    angles = [start, *(np.degrees(np.arctan2(*step.unmixing[0, ::-1])) for step in steps)]
    turns = np.round(np.unwrap(angles, period=180) - start).astype(int)
    return [int(turn) for turn, before in zip(turns[1:], turns, strict=False) if turn != before]


class Playground(SphinxDirective):
    """`{playground}`: two talkers to move, and an angle to turn."""

    def run(self) -> list[nodes.Node]:
        page = Path(__file__).with_suffix(".html").read_text(encoding="utf-8")
        data = json.dumps(tables(), separators=(",", ":"))
        return [nodes.raw("", page.replace("TABLES", data), format="html")]


def setup(app: Sphinx) -> None:
    app.add_directive("playground", Playground)
