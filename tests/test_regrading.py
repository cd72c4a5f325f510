"""Marks stay right as the work, the lab, the dates and the instructor's own files change."""

import shutil
from dataclasses import replace

import jupytext
import pytest
from nbgrader.api import Gradebook

from courses import blank, exported, filled_in, hand_in, mark_by_hand, new_course, run
from unmix_course.course import Course, CourseError
from unmix_course.exercises import LABS
from unmix_course.grading import examiner
from unmix_course.grading.batch import grade
from unmix_course.grading.records import Record
from unmix_course.release import release
from unmix_course.solutions import synced_text

LAB = "lab02"
GUESS = "def numerical_rank(C, floor):\n    return np.random.default_rng().integers(2, 5)"


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATH", "")  # as when the environment has not been activated
        return new_course(tmp_path_factory.mktemp("course"), LAB, plots=False)


@pytest.fixture
def course(released, tmp_path, monkeypatch):
    ignored = shutil.ignore_patterns("*.flac")
    shutil.copytree(released.root, tmp_path, ignore=ignored, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return Course(tmp_path)


def feedback(course, student):
    return (course.feedback(LAB, student) / f"{LAB}.html").read_text(encoding="utf-8")


def test_regrading_keeps_hand_marks_and_never_exports_stale_ones(course):

    def row():
        return tuple(exported(course, LAB)["ada"].values())[1::2]

    hand_in(course, LAB, "ada", filled_in(course, LAB))
    assert row() == ("", "not graded")
    list(grade(course, LAB, workers=1))
    mark_by_hand(course, "ada", 1.5, "<b>Good</b>")
    list(grade(course, LAB, workers=1))
    assert row() == ("15", "graded")
    assert "&lt;b&gt;Good" in feedback(course, "ada")

    hand_in(course, LAB, "ada", filled_in(course, LAB, whiten="", when_it_fails="Second thoughts"))
    assert row()[0] == ""
    list(grade(course, LAB, workers=1))
    assert row() == ("11", "graded; written answers await marking")
    hand_in(course, LAB, "ada", "{")
    list(grade(course, LAB, workers=1))
    assert row()[0] == ""


def test_a_second_run_grades_only_what_changed_and_gives_the_same_marks(course, monkeypatch):
    guess = {"numerical_rank": GUESS}
    for student, changes in {"ada": {}, "bo": guess, "cy": guess, "di": guess}.items():
        hand_in(course, LAB, student, filled_in(course, LAB, **changes))
    hand_in(course, LAB, "al", filled_in(course, LAB, why_not_enough="Trips it.", **guess))
    with monkeypatch.context() as patch:
        patch.setattr(examiner, "copied_answers", lambda n, _: [] if "Trips" not in str(n) else n.x)
        assert len(list(grade(course, LAB, workers=2))) == 5
    rows = exported(course, LAB)
    assert rows["al"]["score"] == "" and "the grader failed" in rows["al"]["status"]
    (course.autograded(LAB, "bo") / "status.json").write_bytes(b"")
    assert exported(course, LAB)["bo"]["score"] == ""

    hand_in(course, LAB, "ada", filled_in(course, LAB, **guess))
    assert [step.student for step in grade(course, LAB, workers=1)] == ["ada", "al", "bo"]
    assert list(grade(course, LAB)) == []
    records = [Record.load(course.autograded(LAB, each)) for each in course.students()]
    assert len({record.verdicts["numerical_rank"]["message"] for record in records}) == 1


def test_an_exercise_can_be_mended_or_added_and_hand_marks_stay(tmp_path):
    course, whole = new_course(tmp_path, plots=False), LABS[LAB]
    text = course.solution(LAB).read_bytes()
    notebook = jupytext.read(course.solution(LAB))
    notebook.cells = [c for c in notebook.cells if "numerical_rank" not in str(c.metadata)]
    jupytext.write(notebook, course.solution(LAB), fmt="md:myst")
    fewer = tuple(each for each in whole.exercises if each.name != "numerical_rank")
    release(course, replace(whole, exercises=fewer))
    for student in ("ada", "bo"):
        hand_in(course, LAB, student, filled_in(course, LAB))
    list(grade(course, LAB, workers=1))
    for student in ("ada", "bo"):
        mark_by_hand(course, student, 1.5, "Good")

    course.solution(LAB).write_bytes(text)
    dearer = replace(whole, exercises=(replace(whole.exercises[0], points=3), *whole.exercises[1:]))
    course.solution(LAB).write_text(synced_text(course.solution(LAB), dearer), encoding="utf-8")
    release(course, dearer, force=True)
    assert exported(course, LAB)["ada"]["score"] == ""  # not until it has been graded again
    hand_in(course, LAB, "ada", filled_in(course, LAB))
    list(grade(course, LAB, workers=1))
    rows = exported(course, LAB)
    assert list(rows["ada"].values()) == ["ada", "16", "17", "graded"]
    assert rows["bo"]["score"] == "14" and "await" in rows["bo"]["status"]  # bo never saw it
    assert "Good" in feedback(course, "bo")

    course.solution(LAB).write_bytes(text.replace(b"when_it_fails", b"renamed"))
    with pytest.raises(CourseError, match="given by hand"):
        release(course, whole, force=True)
    assert exported(course, LAB) == rows


def test_due_dates_extensions_and_extra_marks_are_nbgraders(course):
    for student, day in {"early": 1, "late": 3, "excused": 3, "garbled": "x"}.items():
        hand_in(course, LAB, student, filled_in(course, LAB))
        hand_in(course, LAB, student, f"2027-03-0{day} 12:00:00 UTC", "timestamp.txt")
    with (course.root / "nbgrader_config.py").open("a", encoding="utf-8") as config:
        config.write('c.LateSubmissionPlugin.penalty_method = "zero"\n')
    list(grade(course, LAB, workers=1))
    with Gradebook(course.db_url) as gradebook:
        gradebook.update_or_create_assignment(LAB, duedate="2027-03-02 12:00:00 UTC")
        gradebook.grant_extension(LAB, "excused", days=2)
        gradebook.find_grade("check_center", LAB, LAB, "early").extra_credit = 0.5
        gradebook.db.commit()
    rows = exported(course, LAB)
    assert "lateness is unknown" in rows["garbled"]["status"]
    assert [rows[each]["score"] for each in ("early", "late", "excused")] == ["12.5", "0", "12"]
    assert (
        "late, 12 taken off" in rows["late"]["status"] and "late" not in rows["excused"]["status"]
    )


@pytest.mark.parametrize(
    ("name", "addition", "cause"),
    [
        ("nbgrader_config.py", "c.LateSubmissionPlugin.penalty_method = 'Zero'", "'Zero'"),
        ("_config.yml", "\n: : [", "line"),
        ("solutions/lab02.md", "+++ {not JSON}", "could not be read"),
        ("solutions/lab02.md", '+++ {"nbgrader": {"grade_id": "setup"}}\nHi', "several cells"),
        ("solutions/lab02.md", '+++ {"nbgrader": {"grade_id": "q", "solution": true}}\n42', "hand"),
        ("solutions/lab02.md", "+++\n=== BEGIN SOLUTION ===\n42", "would hand out"),
        ("solutions/lab02.md", "+++\n=== BEGIN MARK SCHEME ===\n42", "No end"),
    ],
)
def test_a_slip_in_the_instructors_file_gets_one_line(course, name, addition, cause):
    with (course.root / name).open("a", encoding="utf-8") as file:
        file.write(f"\n{addition}\n")
    code, output = run("export" if name.endswith(".py") else "release", LAB)
    assert code == 1 and str(course.root / name) in output and cause in output
    assert output.count("\n") == 1


def test_a_gradebook_that_cannot_be_used_gets_one_line(course):
    (course.root / "gradebook.db").write_bytes(b"x" * 5000)
    assert run("export", LAB) == (
        1,
        "Error: gradebook.db cannot be used: file is not a database.\n",
    )
    with pytest.raises(CourseError, match="out of its name"):
        _ = Course(course.root / "why?").db_url


def test_a_byte_order_mark_and_a_marking_scheme_are_not_handed_out(course):
    before, text = blank(course, LAB), course.solution(LAB).read_text(encoding="utf-8")
    scheme = "\n+++\nGood luck.\n=== BEGIN MARK SCHEME ===\n42\n=== END MARK SCHEME ===\n"
    course.solution(LAB).write_text(text + scheme, encoding="utf-8-sig", newline="\r\n")
    release(course, LABS[LAB])
    after = blank(course, LAB)
    assert after.cells.pop().source == "Good luck." and after == before
