"""Where each student stands in a lab. Work that could not be marked has no score, never a zero."""

from dataclasses import dataclass

from nbgrader.api import SubmittedAssignment, SubmittedNotebook

from unmix_course.gradebook import Marks, total
from unmix_course.grading.records import Record, basis_of
from unmix_course.grading.submission import fingerprint
from unmix_course.intake.origin import Origin
from unmix_course.intake.roster import Roster

AWAITING = "written answers await marking"


@dataclass(frozen=True)
class Standing:
    """`kind` is the first word or two of `status`. `score` is final unless `is_awaiting`.

    Work that has been graded as it is now has its `record`, and, if it has a score, its `entry`.
    """

    student: str
    kind: str
    status: str
    score: float | None = None
    is_awaiting: bool = False
    record: Record | None = None
    entry: SubmittedNotebook | None = None


def standings(marks: Marks) -> list[Standing]:
    """One for everybody on the roster, in `submitted` or in the gradebook."""
    course, basis = marks.course, basis_of(marks.course, marks.lab)
    students = {*course.students(), *Roster.of(course).people}
    students |= {each.id for each in marks.gradebook.students}
    entries = marks.current()
    return [_standing(marks, each, entries.get(each), basis) for each in sorted(students)]


def _standing(marks: Marks, student: str, entry: SubmittedNotebook | None, basis: str) -> Standing:
    submitted = marks.course.submitted(marks.lab, student)
    graded = marks.course.autograded(marks.lab, student)
    record = Record.load(graded)  # stock nbgrader writes none
    if record and record.status == "not graded":
        return Standing(student, "not graded", str(record))
    if record and submitted.is_dir() and record.fingerprint != fingerprint(submitted):
        return Standing(student, "not graded", "not graded (the work has changed since it was)")
    if record and record.basis != basis:
        return Standing(student, "not graded", "not graded (the lab has changed since it was)")
    if record and record.status == "unreadable":
        return Standing(student, "unreadable", str(record), record=record)
    if not (entry and (graded / f"{marks.lab}.ipynb").exists()):
        kind = "not graded" if submitted.is_dir() else "missing"
        return Standing(student, kind, kind)

    parts = [str(record or "graded")]
    if not entry.assignment.timestamp and (submitted / "timestamp.txt").exists():
        parts.append("timestamp.txt holds no time, so lateness is unknown")
    if entry.late_submission_penalty:
        parts.append(f"late, {entry.late_submission_penalty:g} taken off")
    elif _is_late(entry.assignment, Origin.load(submitted)):
        parts.append("late")
    if entry.needs_manual_grade:
        parts.append(AWAITING)
    kind = record.status if record else "graded"
    is_awaiting = bool(entry.needs_manual_grade)
    return Standing(student, kind, "; ".join(parts), total(entry), is_awaiting, record, entry)


def _is_late(submission: SubmittedAssignment, origin: Origin) -> bool:
    """nbgrader's dates decide, where it has both. Otherwise Canvas's flag does."""
    if submission.timestamp and submission.assignment.duedate:
        return bool(submission.total_seconds_late)
    return origin.is_late and not submission.extension
