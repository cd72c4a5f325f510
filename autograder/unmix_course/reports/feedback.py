"""One page for each student: marks, what went wrong, and their plots. No case, and no answer."""

import json
import re
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from nbgrader.api import SubmittedNotebook

from unmix_course.course import Course
from unmix_course.definitions import section_link
from unmix_course.files import drafting, replace_file
from unmix_course.gradebook import Marks, total
from unmix_course.grading.records import Record
from unmix_course.intake.origin import Origin
from unmix_course.reports import TEMPLATES
from unmix_course.solutions import CHECK_PREFIX
from unmix_course.standing import standings

MAX_PLOTS = 20


@dataclass(frozen=True)
class Part:
    """An exercise or a written question. `grade` is nbgrader's."""

    title: str
    grade: Any
    comment: str | None
    message: str = ""
    reading: str = ""
    link: str = ""


def write_feedback(
    course: Course, lab: str, student: str, record: Record, entry: SubmittedNotebook | None
) -> Path:
    """Write a student's page. Work that could not be marked has no `entry`."""
    notebook = course.autograded(lab, student) / f"{lab}.ipynb"
    cells = json.loads(notebook.read_bytes())["cells"] if entry else []
    shown = (output.get("data", {}) for cell in cells for output in cell.get("outputs", ()))
    page = TEMPLATES.get_template("feedback.html").render(
        lab=lab,
        student=student,
        record=record,
        entry=entry,
        total=entry and total(entry),
        parts=entry and _parts(course, record, entry, cells),
        plots=["".join(data["image/png"]) for data in shown if "image/png" in data][:MAX_PLOTS],
    )
    replace_file(path := course.feedback(lab, student) / f"{lab}.html", page)
    return path


def write_feedback_zip(course: Course, lab: str, path: Path) -> int:
    """Every current page, named as Canvas or Moodle wants it back. Returns how many there are."""
    with (
        Marks.open(course, lab) as marks,
        drafting(path) as draft,
        zipfile.ZipFile(draft, "w") as zipped,
    ):
        for row in standings(marks):
            if row.record:
                page = write_feedback(course, lab, row.student, row.record, row.entry)
                prefix = Origin.load(course.submitted(lab, row.student)).prefix or f"{row.student}_"
                zipped.write(page, f"{prefix}{lab}-feedback.html")
        return len(zipped.filelist)


def _parts(
    course: Course, record: Record, entry: SubmittedNotebook, cells: list[Any]
) -> list[Part]:
    grades = {grade.name: grade for grade in entry.grades}
    comments = {comment.name: comment.comment for comment in entry.comments}
    parts = []
    for name, verdict in record.verdicts.items():
        if grade := grades.pop(CHECK_PREFIX + name, None):
            reading = _reading(course, verdict["reading"])
            parts.append(Part(name, grade, comments.get(name), verdict["message"], *reading))
    written = [cell["id"] for cell in cells if cell["id"] in grades]
    for number, name in enumerate(written, 1):
        parts.append(Part(f"Question {number}", grades[name], comments.get(name)))
    return parts


def _reading(course: Course, reading: str) -> tuple[str, str]:
    """A section's name and its address. The book may have been published since the release."""
    if not (match := re.fullmatch(r'(Chapter (\d+), "(.*)")(?:: (\S+))?', reading)):
        return reading, ""
    title, chapter, section, link = match.groups("")
    if course.book_url and (pages := [*course.root.glob(f"book/{int(chapter):02d}-*.md")]):
        link = section_link(course.book_url, pages[0].stem, section)
    return title, link
