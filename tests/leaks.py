"""Searching a folder for the labs' answers."""

import html
import re
import zipfile
from functools import cache

import jupytext

from courses import ROOT
from unmix_course.answers import answer_body
from unmix_course.exercises import LABS
from unmix_course.solutions import is_written

EXERCISES = [exercise for lab in LABS.values() for exercise in lab.exercises]


def squeezed(text):
    """Without tags, escapes or spaces, so that highlighting and JSON cannot hide a line."""
    text = html.unescape(re.sub(r"</?(span|a|code|em|strong)( [^<>]*)?>", "", text))
    return re.sub(r"\s|\\n|\\", "", text)


@cache
def telling_lines():
    """For each exercise and written question, the lines that would give its answer away."""
    lines = {
        e.name: [line.partition("#")[0] for line in answer_body(e).splitlines()] for e in EXERCISES
    }
    for lab in LABS:
        for cell in filter(is_written, jupytext.read(ROOT / "solutions" / f"{lab}.md").cells):
            lines[cell.metadata.nbgrader.grade_id] = [
                x for x in cell.source.splitlines() if len(x) > 70
            ]
    return {name: [x for x in map(squeezed, each) if len(x) > 24] for name, each in lines.items()}


def answers_in(folder):
    texts = []
    for path in folder.rglob("*"):
        if path.suffix == ".zip":
            with zipfile.ZipFile(path) as archive:
                texts += map(archive.read, archive.namelist())
        elif path.is_file() and path.suffix not in (".png", ".jpg", ".webp", ".mp3", ".woff2"):
            texts.append(path.read_bytes())
    return set().union(*map(answers_in_file, texts))


@cache  # most files are the same in both editions, or in every lab
def answers_in_file(content):
    text = squeezed(content.decode(errors="ignore"))
    return {name for name, lines in telling_lines().items() if any(x in text for x in lines)}
