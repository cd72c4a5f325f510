"""Releasing a lab: its nbgrader folders, its place in the gradebook and its frozen hidden cases."""

import hashlib
import json
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from unmix_course.course import Course, CourseError, blaming
from unmix_course.definitions import Lab
from unmix_course.gradebook import register
from unmix_course.handout import recorded_notebook, write_blank, write_source

PLACES = {"source": Course.source, "release": Course.release, "private": Course.hidden}
CLUTTER = {"__pycache__", ".ipynb_checkpoints", ".DS_Store"}
NBGRADER_CONFIG = """
# formgrader's own buttons would run students' code with your rights, or show hidden tests.
# This switches them off. The `nbgrader` command is not affected.
c = get_config()  # noqa: F821
c.NbGraderAPI.Autograde.exporter_class = "unmix_course.formgrader.SwitchedOff"
c.NbGraderAPI.GenerateFeedback.exporter_class = "unmix_course.formgrader.SwitchedOff"
"""


def release(course: Course, lab: Lab, *, force: bool = False) -> bool:
    """Write source/, release/ and the hidden cases. Returns False if all were up to date.

    Everything is made in a scratch folder first, so a failure leaves the course as it was.
    """
    name, seed, book_url = lab.name, course.seed(), course.book_url
    receipt = course.root / "private" / f"{name}.json"
    with TemporaryDirectory(dir=receipt.parent) as scratch:
        draft = Course(Path(scratch))
        write_source(course, lab, draft.source(name))
        with blaming(course.solution(name), RuntimeError):  # such as a marker that is never closed
            write_blank(draft.source(name), lab, draft.release(name))
        draft.hidden(name).mkdir(parents=True)
        for exercise in lab.exercises:
            lab.task(exercise, seed, book_url).save(draft.hidden(name) / f"{exercise.name}.json")

        present, wanted = _digests(course, name), _digests(draft, name)
        if not force and any(present[key] != wanted[key] for key in present):
            _refuse_to_lose_work(course, name, present, receipt)
        register(course, name, recorded_notebook(draft.source(name) / f"{name}.ipynb"))
        for key, place in PLACES.items():
            if present.get(key) != wanted[key]:
                if key in present:  # if it stayed, the new folder would go inside it
                    shutil.rmtree(place(course, name))
                place(course, name).parent.mkdir(exist_ok=True)
                shutil.move(place(draft, name), place(course, name))
    receipt.write_text(json.dumps(wanted), encoding="utf-8")

    with (course.root / "nbgrader_config.py").open("a+b") as config:
        config.seek(0)
        if b"unmix_course.formgrader" not in config.read():
            config.write(NBGRADER_CONFIG.encode())
    return present != wanted


def _digests(course: Course, lab: str) -> dict[str, str]:
    """A fingerprint of each of the lab's folders that exists."""
    digests = {}
    for key, place in PLACES.items():
        if (folder := place(course, lab)).is_dir():
            digest = hashlib.sha256()
            for path in sorted(folder.rglob("*")):
                inside = path.relative_to(folder)
                if path.is_file() and not CLUTTER & set(inside.parts):
                    digest.update(inside.as_posix().encode() + path.read_bytes())
            digests[key] = digest.hexdigest()
    return digests


def _refuse_to_lose_work(course: Course, lab: str, present: dict[str, str], receipt: Path) -> None:
    written = json.loads(receipt.read_bytes()) if receipt.exists() else {}
    if edited := [f"{key}/{lab}" for key in present if present[key] != written.get(key)]:
        raise CourseError(
            f"Releasing again would overwrite changes in {' and '.join(edited)}. Copy what you "
            f"want to keep (edits belong in solutions/{lab}.md), then add --force."
        )
    if any(course.submitted(lab, student).exists() for student in course.students()):
        raise CourseError(
            f"{lab} has changed since its release, and students have handed it in. Releasing "
            "again could move their marks. To do so anyway, add --force and then grade again."
        )
