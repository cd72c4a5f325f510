"""A made-up class for lab 2, to try the commands on. Every fifth student's work is awkward."""

import copy
import io
import zipfile
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import nbformat
from nbformat import NotebookNode, v4

from unmix_course.course import Course, CourseError
from unmix_course.files import replace_file
from unmix_course.intake.tables import Table

LAB = "lab02"
WORDS = ("Student", "Étudiante", "Студент", "学生", "طالب")
RANK = "def numerical_rank(C, floor):\n    "
ANSWERS = {
    "center": "def center(X):\n    return (X.T - X.mean(1)).T",
    "covariance": "def covariance(X):\n    return np.einsum('it,jt->ij', X, X) / len(X.T)",
    "principal_axes": "def principal_axes(C):\n    return np.linalg.svd(C)[1::-1]",
    "numerical_rank": RANK + "s = np.linalg.svd(C)[1]\n    return sum(s / s[0] > floor)",
    "whiten": (
        "def whiten(X):\n    V = np.linalg.inv(np.linalg.cholesky(covariance(center(X))))\n"
        "    return V @ center(X), V"
    ),
    "why_not_enough": "The covariance of WZ is W I Wᵀ = I, so every angle looks the same to it.",
    "when_it_fails": "A short stretch has a covariance of its own. Uniform noise stayed mixed.",
}
Files = list[tuple[str, bytes]]


def _as_is(notebook: NotebookNode) -> Files:
    return [(f"{LAB}.ipynb", v4.writes(notebook).encode())]


def _stripped(notebook: NotebookNode) -> Files:
    for i, cell in enumerate(notebook.cells):
        cell.metadata, cell.id = {}, f"cell-{i}"
    return _as_is(notebook)


def _copied_cell(notebook: NotebookNode) -> Files:
    notebook.cells.append(v4.new_code_cell(ANSWERS["center"]))
    return _as_is(notebook)


def _zipped(notebook: NotebookNode) -> Files:
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(f"{LAB}/{LAB}.ipynb", _as_is(notebook)[0][1])
        archive.writestr(f"__MACOSX/{LAB}/._{LAB}.ipynb", b"\0")
        archive.writestr(f"{LAB}/.ipynb_checkpoints/{LAB}-checkpoint.ipynb", "{}")
    return [("my work.zip", content.getvalue())]


def _resubmitted(notebook: NotebookNode) -> Files:
    first = _as_is(notebook)[0][1].replace(b"X.mean(1)", b"X.mean(0)")
    return [(f"{LAB}.ipynb", first), (f"{LAB}-1.ipynb", _as_is(notebook)[0][1])]


@dataclass(frozen=True)
class Kind:
    """A way to hand in, and the marks for code and the status that it must get."""

    what: str
    score: float | None = 12
    status: str = "graded"
    changes: dict[str, str] = field(default_factory=dict)
    files: Callable[[NotebookNode], Files] = _as_is
    is_late: bool = False


def _rank(what: str, body: str) -> Kind:
    return Kind(what, 10, changes={"numerical_rank": RANK + body})


HONEST = [
    Kind("right"),
    _rank("counts the channels", "return len(C)"),
    Kind(
        "right, in other words",
        changes={"center": "def center(X):\n    return X - X.mean(1)[:, None]"},
    ),
    Kind(
        "forgets to centre",
        8,
        changes={"whiten": ANSWERS["whiten"].replace("V @ center(X)", "V @ X")},
    ),
]
AWKWARD = [
    Kind("renamed", status="repaired", files=lambda n: [("Lab02 (1).ipynb", _as_is(n)[0][1])]),
    Kind(
        "cut short", None, "unreadable", files=lambda n: [(f"{LAB}.ipynb", _as_is(n)[0][1][:999])]
    ),
    Kind("late", is_late=True),
    Kind("nothing handed in", None, "missing", files=lambda _: []),
    _rank("stops Python", "import os; os._exit(0)"),
    Kind("zipped on a Mac", status="repaired", files=_zipped),
    Kind("handed in twice", status="repaired", files=_resubmitted),
    Kind("no metadata", status="repaired", files=_stripped),
    Kind("a copied cell", status="repaired", files=_copied_cell),
    Kind("a PDF", None, "unreadable", files=lambda _: [(f"{LAB}.pdf", b"%PDF-1.4")]),
    _rank("imports the answer", "from unmix.instantaneous.whitening import numerical_rank"),
    _rank("patches the checker", "import unmix_lab.judging as j; j.judge = print; return -1"),
    Kind("installs a package", changes={"center": f"%pip install six\n{ANSWERS['center']}"}),
    Kind("floods the output", changes={"center": f"print('x' * 10**7)\n{ANSWERS['center']}"}),
    Kind("HTML in an answer", changes={"when_it_fails": "<script>alert(1)</script>"}),
    _rank("never ends", "while floor != 1e-10 or len(C) != 3: pass\n    return 2"),
]


def write_demo(course: Course, folder: Path, n_students: int, *, honest: bool = False) -> None:
    """Write submissions.zip and grades.csv as Canvas would, and the right marks in expected.csv."""
    course.require_released(LAB)
    if folder.exists() and any(folder.iterdir()):
        raise CourseError(f"{folder} is not empty. Name a new folder.")
    folder.mkdir(parents=True, exist_ok=True)
    blank = nbformat.read(course.release(LAB) / f"{LAB}.ipynb", as_version=4)
    grades = [["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Lab 2 (4711)"]]
    grades.append(["    Points Possible", "", "", "", "", "16.00"])
    expected = [["student_id", "what", "score", "status"]]
    with zipfile.ZipFile(folder / "submissions.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for i in range(n_students):
            is_awkward = i % 5 == 4 and not honest
            kind = AWKWARD[i // 5 % len(AWKWARD)] if is_awkward else HONEST[i % len(HONEST)]
            word, user = WORDS[i % 7 % len(WORDS)], str(1001 + i)
            notebook = copy.deepcopy(blank)
            for cell in notebook.cells:
                if answer := (ANSWERS | kind.changes).get(cell.id):
                    cell.source = (
                        f"{answer}\n\n# Tried {i + 1} times." if cell.id == "whiten" else answer
                    )
            for k, (name, content) in enumerate(kind.files(notebook)):
                late = "LATE_" * kind.is_late
                archive.writestr(
                    f"{word.lower()}{i + 1}_{late}{user}_{50_000 + 2 * i + k}_{name}", content
                )
            grades.append([f"{word} {i + 1}", user, f"s{user}", f"login{user}", "ICA", ""])
            expected.append(
                [user, kind.what, "" if kind.score is None else f"{kind.score:g}", kind.status]
            )
    for name, rows in (("grades.csv", grades), ("expected.csv", expected)):
        replace_file(folder / name, Table(rows, ",", "utf_8").to_bytes())
