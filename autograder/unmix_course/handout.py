"""A lab's files: the solved folder for the instructor, and the blank one for students."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
import numpy as np
from nbgrader import preprocessors

import unmix_lab
from unmix_course.course import Course
from unmix_course.definitions import Lab
from unmix_course.solutions import source_notebook


def write_source(course: Course, lab: Lab, folder: Path) -> None:
    """The solved notebook, with the kit, the data and the visible cases beside it."""
    checks = folder / "data" / "checks"
    checks.mkdir(parents=True)
    notebook = source_notebook(course.solution(lab.name), lab)
    nbformat.write(notebook, folder / f"{lab.name}.ipynb")
    kit = Path(unmix_lab.__file__).parent
    shutil.copytree(kit, folder / kit.name, ignore=shutil.ignore_patterns("__pycache__"))
    np.savez_compressed(folder / "data" / f"{lab.name}.npz", **lab.data())  # type: ignore[arg-type]
    shutil.copyfile(course.root / "data" / "CREDITS.md", folder / "data" / "CREDITS.md")
    book_url = course.book_url
    for exercise in lab.exercises:
        lab.task(exercise, None, book_url).save(checks / f"{exercise.name}.json")


def write_blank(source: Path, lab: Lab, folder: Path) -> None:
    """Copy a solved folder without its answers."""
    shutil.copytree(source, folder)
    path = folder / f"{lab.name}.ipynb"
    nbformat.write(blank_notebook(path), path)


def blank_notebook(path: Path) -> nbformat.NotebookNode:
    """A solved notebook as students get it."""
    notebook = recorded_notebook(path)
    for step in (
        preprocessors.ClearHiddenTests(),
        preprocessors.ClearMarkScheme(enforce_metadata=False),
        preprocessors.ComputeChecksums(),
    ):
        notebook, _ = step.preprocess(notebook, {})
    return notebook


def recorded_notebook(path: Path) -> nbformat.NotebookNode:
    """A solved notebook as nbgrader records it: answers removed, hidden tests still in."""
    notebook = nbformat.read(path, as_version=4)
    for step in (
        preprocessors.LockCells,
        preprocessors.ClearSolutions,
        preprocessors.ClearOutput,
        preprocessors.CheckCellMetadata,
        preprocessors.ComputeChecksums,
    ):
        notebook, _ = step().preprocess(notebook, {})
    return notebook


def write_handout(course: Course, lab: Lab, folder: Path) -> None:
    """The students' folder, for the book to offer. This needs no seed and no gradebook."""
    with TemporaryDirectory() as scratch:
        write_source(course, lab, Path(scratch, "solved"))
        write_blank(Path(scratch, "solved"), lab, folder)
