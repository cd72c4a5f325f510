"""The source notebooks in `solutions/`: reading them, and filling in their generated cells."""

import hashlib
import re
from collections import Counter
from pathlib import Path

import jupytext.myst
from nbformat import NotebookNode, from_dict

from unmix_course.answers import answer_cell, check_cell
from unmix_course.course import CourseError, blaming
from unmix_course.definitions import Lab

CHECK_PREFIX = "check_"
SECRET = re.compile("BEGIN (SOLUTION|HIDDEN TESTS)")  # nbgrader's markers


def grade_id(cell: NotebookNode) -> str:
    """A cell's nbgrader name, or "" if it has none."""
    return str(cell.metadata.get("nbgrader", {}).get("grade_id", ""))


def is_answer(cell: NotebookNode) -> bool:
    """Whether this is a cell for the student to fill in."""
    return cell.metadata.get("nbgrader", {}).get("solution", False)


def is_written(cell: NotebookNode) -> bool:
    """Whether this is a written answer, which a person marks."""
    return cell.cell_type == "markdown" and is_answer(cell)


def read_solution(path: Path, lab: Lab, *, repoint: bool = False) -> NotebookNode:
    """The source notebook, with every generated part up to date.

    An author gives a cell only its `grade_id`: an exercise's name for the answer, that name after
    "check_" for its test, and any other name for a locked cell. A Markdown cell that also has
    `points` is a written answer. Only with `repoint` may a test's points differ from the file's.
    """
    if not path.is_file():
        raise CourseError(f"{path} is missing, so {lab.name} cannot be made.")
    with blaming(path, jupytext.myst.MystMetadataParsingError, UnicodeError):
        notebook = jupytext.reads(path.read_text(encoding="utf-8-sig"), fmt="md:myst")
    exercises = {exercise.name: exercise for exercise in lab.exercises}
    for cell in notebook.cells:
        if not (name := grade_id(cell)):
            _require_no_answer(path, cell)
            continue
        role: dict[str, float]
        if name in exercises:
            cell.source, role = answer_cell(exercises[name]), {"solution": True}
        elif exercise := exercises.get(name.removeprefix(CHECK_PREFIX)):
            if not repoint and cell.metadata.nbgrader.get("points") not in (None, exercise.points):
                raise CourseError(
                    f"In {path}, {name} has other points than the {exercise.points:g} that its "
                    "exercise's Python file gives. Set them there, and run `unmix-course sync`."
                )
            cell.source = check_cell(exercise)
            role = {"grade": True, "locked": True, "points": exercise.points}
        elif cell.cell_type == "markdown" and "points" in cell.metadata.nbgrader:
            role = {"grade": True, "solution": True, "points": cell.metadata.nbgrader.points}
        else:
            _require_no_answer(path, cell)
            role = {"locked": True}
        unset = dict.fromkeys(("grade", "solution", "locked", "task"), False)
        cell.metadata.nbgrader = from_dict({"grade_id": name, "schema_version": 3, **unset, **role})

    wanted = {prefix + name for name in exercises for prefix in ("", CHECK_PREFIX)}
    names = Counter(filter(None, map(grade_id, notebook.cells)))
    if repeated := [name for name, count in names.items() if count > 1]:
        raise CourseError(f"{path} has several cells named {repeated[0]}. Give each its own name.")
    if missing := wanted - {*names}:
        raise CourseError(f"{path} needs a cell for each of: {', '.join(sorted(missing))}.")
    return notebook


def _require_no_answer(path: Path, cell: NotebookNode) -> None:
    """Students get this cell as it is."""
    if is_answer(cell) or SECRET.search(cell.source):
        raise CourseError(
            f"In {path}, the cell {grade_id(cell) or cell.source.strip()[:40]!r} would hand out an "
            "answer. An answer's cell needs a grade_id: an exercise's name, or, for a written "
            "answer, any other name and its points."
        )


def synced_text(path: Path, lab: Lab) -> str:
    """What the file should hold."""
    return str(jupytext.writes(read_solution(path, lab, repoint=True), fmt="md:myst"))


def source_notebook(path: Path, lab: Lab) -> NotebookNode:
    """The source notebook as nbgrader wants it, with cell ids that stay the same between runs."""
    notebook = read_solution(path, lab)
    notebook.metadata.pop("jupytext", None)  # or a student's Jupyter might pair it with a text file
    taken: set[str] = set()
    for cell in notebook.cells:
        cell.id = grade_id(cell) or hashlib.sha256(cell.source.encode()).hexdigest()[:12]
        while cell.id in taken:
            cell.id += "-"
        taken.add(cell.id)
    return notebook
