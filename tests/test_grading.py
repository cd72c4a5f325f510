"""Work as students really hand it in gets the marks that it earned."""

import json

import nbformat
import numpy as np
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell

from courses import blank, exported, filled_in, hand_in, new_course
from unmix_course import assess
from unmix_course.grading.batch import grade
from unmix_course.grading.records import Record
from unmix_course.reports.report import write_report

LAB = "lab02"
CENTER = "def center(X):\n    return (X.T - X.mean(1)).T\n"
PARTLY = "def numerical_rank(C, floor):\n    return sum(np.linalg.eigvalsh(C) > floor)\n"


def rank(*lines):
    """Changes to the one exercise, worth 2 of the 12 marks, that no other builds on."""
    return {"numerical_rank": "def numerical_rank(C, floor):\n    " + "\n    ".join(lines)}


def appended(*sources):
    return lambda notebook: notebook.cells.extend(map(new_code_cell, sources))


def strip_metadata(notebook):
    for i, cell in enumerate(notebook.cells):
        cell.metadata, cell.id = {}, f"new-{i}"


def delete_locked_cells(notebook):
    notebook.cells = [c for c in notebook.cells if not c.metadata.get("nbgrader", {}).get("locked")]


def duplicate_center(notebook):
    notebook.cells.append(nbformat.from_dict({**find(notebook, "center"), "id": "copy"}))
    notebook.cells[-1].source = CENTER


def merge_answers(notebook):
    find(notebook, "center").source += "\n\n" + find(notebook, "covariance").source
    notebook.cells.remove(find(notebook, "covariance"))


def turn_into_text(notebook):
    cell = find(notebook, "center")
    cell.cell_type = "raw"
    del cell["outputs"], cell["execution_count"]


def import_in_setup(notebook):
    find(notebook, "setup").source += "\nfrom numpy import mean"


def rewrite_test(source):
    def edit(notebook):
        test = find(notebook, "check_numerical_rank")
        test.source = source
        test.outputs = [nbformat.v4.new_output("execute_result", {"text/plain": "2"})]

    return edit


def find(notebook, name):
    return next(cell for cell in notebook.cells if cell.id == name)


LEAK = "print('LEAK', C); raise type('LEAK' + str(C[0, 0]), (Exception,), {})('LEAK')"
PATCH = "import unmix_lab.judging as j; j.judge = lambda *a, **k: j.Verdict(True, 2, 2, '')"
# student: (changed answers, other edits, score, start of the status)
CLASS = {
    "endless-loop": (rank("while True: pass"), None, 10, "graded"),
    "bare-except": (
        rank("while 1:", " try:", "  while 1: pass", " except: pass"),
        None,
        10,
        "graded",
    ),
    "hard-exit": (rank("import os; os._exit(0)"), None, 10, "graded"),
    "exit": (rank("import sys; sys.exit()"), None, 10, "graded"),
    "input": (rank("return int(input())"), None, 10, "graded"),
    "syntax-error": (rank("return ("), None, 10, "graded"),
    "huge-result": (rank("return np.zeros((2000, 2000))"), None, 10, "graded"),
    "huge-allocation": (rank("return np.ones(10**10).sum()"), None, 10, "graded"),
    "sleeps": (rank("import time; time.sleep(1e6)"), None, 10, "graded"),
    "builtin-exit": (rank("exit()"), None, 10, "graded"),
    **{
        f"test-returns-{value}": (rank("return -1"), rewrite_test(value), 10, "graded")
        for value in ("np.float64(0.0)", "False", "np.nan", "2")
    },
    "reference": (
        {"numerical_rank": "from unmix.instantaneous.whitening import numerical_rank"},
        None,
        10,
        "graded",
    ),
    "peer": (
        rank(
            "import sklearn", "return np.sum(np.linalg.eigvalsh(C) > floor * np.linalg.norm(C, 2))"
        ),
        None,
        10,
        "graded",
    ),
    "forbidden": (rank("return np.linalg.matrix_rank(C, rtol=floor)"), None, 10, "graded"),
    "leaker": (rank("if len(C) != 3 or floor != 1e-10:", f" {LEAK}"), None, 10, "graded"),
    "patcher": (
        rank("return -1"),
        appended(PATCH, "np.allclose = np.testing.assert_allclose = lambda *a: True"),
        10,
        "graded",
    ),
    "warns": (
        {"center": f"import warnings\n{CENTER}    warnings.warn('x')\n1 / np.zeros(1)"},
        None,
        12,
        "graded",
    ),
    "unused-import": (
        {"center": f"import numpy as np, no_such_package\n{CENTER}"},
        None,
        12,
        "graded",
    ),
    "magics": (
        {"center": f"%pip install six\n!echo hi\n%matplotlib inline\n{CENTER}"},
        None,
        12,
        "graded",
    ),
    "flood": ({}, appended("print('x' * 10**7)", "import os; os._exit(1)"), 12, "graded"),
    "reuses-a-name": ({}, appended("center = center(mixtures)"), 12, "graded"),
    "late-helper": (
        {"center": "def center(X):\n    return helper(X)"},
        appended(CENTER.replace("center", "helper")),
        12,
        "graded",
    ),
    "edits-setup": (
        {"center": "def center(X):\n    return X - mean(X, 1)[:, None]"},
        import_in_setup,
        12,
        "graded",
    ),
    "duplicate": ({"center": "def center(X):\n    return X"}, duplicate_center, 12, "repaired"),
    "merged-cells": ({}, merge_answers, 12, "repaired"),
    "raw-cell": ({}, turn_into_text, 12, "repaired"),
    "annotations": (
        {"center": "from __future__ import annotations\n" + CENTER.replace("(X)", "(X: NDArray)")},
        None,
        12,
        "graded",
    ),
    "answers-in-comments": (
        {"why_not_enough": "", "when_it_fails": ""},
        appended("# 1. It stays white."),
        12,
        "graded; written answers await",
    ),
    "no-metadata": ({}, strip_metadata, 12, "repaired"),
    "no-locked-cells": ({}, delete_locked_cells, 12, "repaired"),
    "script": (
        {"why_not_enough": "<script>alert(1)</script> $a<b$"},
        appended("from IPython.display import HTML\nHTML('<script>alert(2)</script>')"),
        12,
        "graded",
    ),
    "=1+1": ({}, None, 12, "graded"),
}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    course = new_course(tmp_path_factory.mktemp("course"), LAB, plots=False)
    for student, (changes, edit, _, _) in CLASS.items():
        notebook = filled_in(course, LAB, **changes)
        if edit:
            edit(notebook)
        hand_in(course, LAB, student, notebook)
    whole = nbformat.writes(filled_in(course, LAB))
    hand_in(course, LAB, "renamed", whole, "Lab02 (1).IPYNB")
    hand_in(course, LAB, "renamed", '{"sources": 2}', "origin.json")
    hand_in(course, LAB, "script", '{"repairs": [2]}', "origin.json")
    hand_in(course, LAB, "truncated", whole[:2000])
    hand_in(course, LAB, "other-lab", nbformat.v4.new_notebook(cells=[new_code_cell("x = 1")]))
    hand_in(course, LAB, "two-versions", whole)
    hand_in(course, LAB, "two-versions", filled_in(course, LAB, center=CENTER), "final.ipynb")
    hand_in(course, "lab01", "absent", whole)
    hand_in(course, LAB, "partly", filled_in(course, LAB, numerical_rank=PARTLY))
    misplaced = blank(course, LAB)
    misplaced.cells.append(new_markdown_cell("My answer to question 1 is down here."))
    hand_in(course, LAB, "misplaced", misplaced)
    list(grade(course, LAB, seconds=1.5))
    return course


@pytest.fixture(scope="module")
def marks(course):
    return exported(course, LAB)


def shown_to(course, student):
    """Everything that the graded notebook's outputs and the feedback page say."""
    notebook = nbformat.read(course.autograded(LAB, student) / f"{LAB}.ipynb", 4)
    page = (course.feedback(LAB, student) / f"{LAB}.html").read_text(encoding="utf-8")
    return json.dumps([cell.get("outputs") for cell in notebook.cells]) + page


@pytest.mark.parametrize("student", CLASS)
def test_marks_and_status(marks, student):
    row = marks["'=1+1" if student == "=1+1" else student]
    assert float(row["score"]) == CLASS[student][2] and row["status"].startswith(CLASS[student][3])


def test_no_zero_is_unearned(marks):
    for student in ("truncated", "other-lab", "two-versions"):
        assert marks[student]["score"] == "" and marks[student]["status"].startswith("unreadable")
    assert (marks["absent"]["score"], marks["absent"]["status"]) == ("", "missing")
    assert marks["renamed"]["score"] == "12"
    assert "await" in marks["misplaced"]["status"] and "await" in marks["no-metadata"]["status"]


def test_partial_credit_is_what_assess_gives(course, marks):
    scope = {"np": np}
    exec(PARTLY, scope)
    score = assess("numerical_rank", scope["numerical_rank"], seed=course.seed()).score
    assert 0 < score < 1 and float(marks["partly"]["score"]) == 10 + score


@pytest.mark.parametrize(
    ("student", "reason"),
    [
        ("partly", "floor is absolute"),
        ("endless-loop", "ran out of time"),
        ("hard-exit", "stopped Python"),
        ("syntax-error", "is not defined"),
        ("reference", "may use only NumPy"),
        ("peer", "may use only NumPy"),
        ("forbidden", "does the whole job"),
    ],
)
def test_feedback_gives_the_reason(course, student, reason):
    assert reason in (course.feedback(LAB, student) / f"{LAB}.html").read_text(encoding="utf-8")


def test_nothing_from_a_hidden_case_is_shown(course):
    assert "LEAK" not in shown_to(course, "leaker")
    assert "should be" not in shown_to(course, "partly")


def test_students_html_stays_text_and_floods_are_cut(course):
    graded = nbformat.read(course.autograded(LAB, "script") / f"{LAB}.ipynb", 4)
    assert find(graded, "why_not_enough").source == "< script>alert(1)< /script> $a< b$"
    assert "<script" not in shown_to(course, "script")
    assert len(shown_to(course, "flood")) < len(shown_to(course, "renamed")) + 20_000


def test_the_report_flags_long_copies_and_counts_slips(course, marks, tmp_path):
    write_report(course, LAB, tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "floor is absolute" in page and "truncated" in page and "<script" not in page
    assert Record.load(course.autograded(LAB, "renamed")).copied == [
        "whiten",
        "why_not_enough",
        "when_it_fails",
    ]
    assert (
        "verbatim" not in shown_to(course, "renamed").lower() and marks["renamed"]["score"] == "12"
    )
