"""Marks as a plain CSV file, or filled into a copy of a Canvas or Moodle one."""

import csv
import io
from dataclasses import dataclass
from pathlib import Path

from unmix_course.course import Course, CourseError
from unmix_course.files import replace_file
from unmix_course.gradebook import Marks
from unmix_course.intake.lms import GradeSheet, Line
from unmix_course.intake.origin import Origin
from unmix_course.intake.roster import Roster, count_names
from unmix_course.intake.tables import as_text
from unmix_course.standing import Standing, standings

COLUMNS = ("student_id", "score", "max_score", "status")


@dataclass(frozen=True)
class Exported:
    """How many marks were written, who got none and why, and anything else worth saying."""

    n_marks: int
    left_empty: list[tuple[str, str]]
    notes: list[str]


def export(course: Course, lab: str, path: Path) -> Exported:
    """Write one row for each student that the course knows of."""
    _require_writable(path)
    header = ",".join(COLUMNS).encode()
    if path.exists() and path.read_bytes().partition(b"\n")[0].strip() not in (b"", header):
        raise CourseError(
            f"{path} exists, and is not as export left it. Choose another name, or, if it is from "
            "Canvas or Moodle, give it with --fill."
        )
    with Marks.open(course, lab) as marks:
        rows, maximum = standings(marks), marks.maximum
    writer = csv.writer(text := io.StringIO())
    writer.writerow(COLUMNS)
    for row in rows:
        score = "" if row.score is None else f"{row.score:g}"
        writer.writerow([as_text(row.student), score, f"{maximum:g}", row.status])
    replace_file(path, text.getvalue())
    empty = [(row.student, row.status) for row in rows if row.score is None]
    n_waiting = sum(row.is_awaiting for row in rows)
    notes = [f"Not final for {n_waiting} of them: written answers await marking."]
    return Exported(len(rows) - len(empty), empty, notes if n_waiting else [])


def fill(
    course: Course,
    lab: str,
    original: Path,
    path: Path,
    *,
    column: str | None = None,
    partial: bool = False,
) -> Exported:
    """Copy a Canvas gradebook or a Moodle worksheet to `path`, with the final marks filled in.

    With `partial`, totals go in even while written answers are unmarked.
    """
    _require_writable(path)
    if path.exists() and path.samefile(original):
        raise CourseError(f"{original} is never changed. Give --to another name.")
    sheet = GradeSheet.read(original)
    if path.exists() and not sheet.is_like(path):
        raise CourseError(f"{path} exists, and is not a copy of {original}. Choose another name.")
    index = sheet.find_column(lab, column)
    with Marks.open(course, lab) as marks:
        rows, maximum = {row.student: row for row in standings(marks)}, marks.maximum
    owners = _owners(course, lab, sheet, rows)
    if not any(owners.values()):
        raise CourseError(
            f"Nobody in {original} matches anyone who handed in {lab}. Check that it is this "
            "class's file and, for Moodle, this assignment's."
        )

    out_of = sheet.maximum(index) or maximum
    n_marks, empty, n_changed = 0, [], 0
    for line, row in owners.items():
        if sheet.is_excused(line, index):
            empty.append((line.name, "excused"))
        elif row is None or row.score is None or (row.is_awaiting and not partial):
            kept = f"; its {old} is kept" if (old := sheet.cell(line, index)) else ""
            empty.append((line.name, (row.status if row else "missing") + kept))
        else:
            n_changed += sheet.put(line, index, round(row.score * out_of / maximum, 2))
            n_marks += 1
    placed = {row.student for row in owners.values() if row}
    for row in rows.values():
        if row.kind != "missing" and row.student not in placed:
            empty.append((row.student, f"handed in work, but is not in {original.name}"))
    replace_file(path, sheet.table.to_bytes())

    notes = [f'The marks are in the column "{sheet.header[index]}".']
    if out_of != maximum:
        notes.append(f"They are scaled from {maximum:g} to {out_of:g}, the file's maximum.")
    if n_changed:
        notes.append(f"{n_changed} of them replace a different mark.")
    if any(row and row.is_awaiting for row in owners.values()):
        notes.append(
            "Some totals are not final."
            if partial
            else "Mark the written answers in formgrader, or add --partial for the marks so far."
        )
    return Exported(n_marks, empty, notes)


def _owners(
    course: Course, lab: str, sheet: GradeSheet, rows: dict[str, Standing]
) -> dict[Line, Standing | None]:
    """Whose mark goes on each line. The id that came with the work is surer than the roster."""
    origins = {student: Origin.load(course.submitted(lab, student)) for student in rows}
    by_key = {o.key: student for student, o in origins.items() if o.system == sheet.system}
    keyed, roster, names = set(by_key.values()), Roster.of(course), count_names(sheet.lines)
    unkeyed = {
        student.casefold(): row
        for student, row in rows.items()
        if student not in keyed and row.kind != "missing"
    }
    owners: dict[Line, Standing | None] = {}
    claimed: dict[str, Line] = {}
    for line in sheet.lines:
        guesses = [each.casefold() for each in (roster.find(line, names), *line.aliases) if each]
        guess = next((unkeyed[each] for each in guesses if each in unkeyed), None)
        owners[line] = row = rows[by_key[line.key]] if line.key in by_key else guess
        if row and (first := claimed.setdefault(row.student, line)).key != line.key:
            raise CourseError(
                f"The work of {row.student} could be {first.name}'s or {line.name}'s, in rows "
                f"{first.row + 1} and {line.row + 1} of {sheet.path}. Delete the row that is not "
                "theirs from a copy of the file, and fill that."
            )
    return owners


def _require_writable(path: Path) -> None:
    if path.is_dir() or not path.parent.is_dir():
        raise CourseError(f"{path} cannot be written. Name a file in a folder that exists.")
