"""Marks go into the instructor's own file, however it was saved, and only if they were earned."""

import csv
import io
import zipfile

import nbformat
import pytest

from courses import filled_in, mark_by_hand, new_course, zip_of
from unmix_course.course import CourseError
from unmix_course.export import fill
from unmix_course.grading.batch import grade
from unmix_course.intake.collect import collect
from unmix_course.reports.feedback import write_feedback_zip

LAB = "lab02"
CANVAS = [
    [
        "Student",
        "ID",
        "SIS User ID",
        "SIS Login ID",
        "Section",
        "Lab 12 (7)",
        "Lab 2: Whitening (8)",
    ],
    ["    Points Possible", "", "", "", "", "16.00", "16.00"],
    ["Müller, Zoë", "1", "007", "zm", "A", "3", ""],
    ["=1+1", "2", "", "eq", "A", "", ""],
    ["Unreadable, Un", "3", "", "un", "A", "", ""],
    ["Missing, Mi", "4", "", "mi", "A", "", ""],
    ["Excused, Ex", "5", "", "ex", "A", "", "EX"],
]
GERMAN = [
    [
        "ID",
        "Vollständiger Name",
        "E-Mail-Adresse",
        "Status",
        "Bewertung",
        "Bestwertung",
        "Feedback",
    ],
    ["Teilnehmer/in21", "Li Wei", "a@example.org", "", "", "100,00", ""],
    ["Teilnehmer/in22", "Li Wei", "b@example.org", "", "", "100,00", ""],
]


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    course = new_course(tmp_path_factory.mktemp("course"), LAB, plots=False)
    work = nbformat.writes(filled_in(course, LAB))
    canvas = {f"x_{i}_9{i}_lab02.ipynb": "{" if i == 3 else work for i in (1, 2, 3, 5, 6)}
    moodle = {f"Li Wei_{i}_assignsubmission_file_/lab02.ipynb": work for i in (21, 22)}
    for files in (canvas, moodle, {"ZM2/lab02.ipynb": work}):
        collect(course, LAB, zip_of(course.root / "download.zip", files))
    with (course.root / "roster.csv").open("a", encoding="utf-8") as roster:
        roster.write("4,,,4\n")
    list(grade(course, LAB, workers=1))
    for student, score in {"1": 1.25, "5": 2, "Li-Wei": 2, "Li-Wei-2": 0}.items():
        mark_by_hand(course, student, score)
    return course


def filled(course, folder, rows, encoding="utf-8", delimiter=",", **options):
    csv.writer(text := io.StringIO(), delimiter=delimiter).writerows(rows)
    (folder / "in.csv").write_bytes(content := text.getvalue().encode(encoding))
    result = fill(course, LAB, folder / "in.csv", folder / "out.csv", **options)
    assert (folder / "in.csv").read_bytes() == content
    with (folder / "out.csv").open(encoding=encoding, newline="") as file:
        return list(csv.reader(file, delimiter=delimiter)), result


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("delimiter", ",;\t")
def test_canvas_gets_final_marks_and_nothing_else_changes(course, tmp_path, encoding, delimiter):
    rows, result = filled(course, tmp_path, CANVAS, encoding, delimiter)
    assert [row[-1] for row in rows[2:]] == ["14.5", "", "", "", "EX"]
    assert [row[:-1] for row in rows] == [
        [c.replace("=", "'=") for c in row[:-1]] for row in CANVAS
    ]
    reasons = dict(result.left_empty)
    assert "await" in reasons["=1+1"] and "unreadable" in reasons["Unreadable, Un"]
    assert reasons["Missing, Mi"] == "missing" and "is not in" in reasons["6"]


def test_titles_empty_rows_and_capitals_change_nothing(course, tmp_path):
    header = [cell.upper() for cell in CANVAS[0]]
    rows, _ = filled(course, tmp_path, [["ICA, spring"], [], header, [""] * 7, *CANVAS[1:], []])
    assert rows[0] == ["ICA, spring"] and rows[5][-1] == "14.5"


def test_unfinished_totals_go_in_only_if_asked_for(course, tmp_path):
    rows, _ = filled(course, tmp_path, CANVAS, partial=True)
    assert [row[-1] for row in rows[2:]] == ["14.5", "12", "", "", "EX"]


def test_moodle_in_german_is_scaled_and_keeps_namesakes_apart(course, tmp_path):
    rows, result = filled(course, tmp_path, [GERMAN[0], GERMAN[2], GERMAN[1]], "utf-8-sig", ";")
    assert [row[4] for row in rows[1:]] == ["75", "100"] and "scaled" in result.notes[1]


def test_work_in_a_folder_named_by_login_finds_its_row(course, tmp_path):
    rows, _ = filled(
        course, tmp_path, [CANVAS[0], ["Zed", "4", "", "zm2", "", "", ""]], partial=True
    )
    assert rows[1][-1] == "12"


def test_decimal_commas_are_kept(course, tmp_path):
    rows, _ = filled(
        course, tmp_path, [[c.replace(".", ",") for c in row] for row in CANVAS], delimiter=";"
    )
    assert rows[2][-1] == "14,5"


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([[*CANVAS[0], "Lab 02 again (9)"], *CANVAS[1:]], "--column"),
        ([row[:-1] for row in CANVAS], "--column"),
        ([[*CANVAS[0][:-1], "Lab12 (8)"], *CANVAS[1:]], "--column"),
        (
            [CANVAS[0], ["A", "7", "zm2", "", "", "", ""], ["B", "8", "", "zm2", "", "", ""]],
            "A's or",
        ),
        ([CANVAS[0], ["Stranger", "77", "", "", "", "", ""]], "Nobody in"),
        ([CANVAS[0], ["Rounded", "1.2E+11", "", "", "", "", ""]], "rounded an id"),
        ([CANVAS[0], [*CANVAS[1][:-1], "n/a"], *CANVAS[2:]], "not one number"),
        ([["a", "b"], ["1", "2"]], "not a Canvas gradebook"),
    ],
)
def test_an_unclear_file_is_refused(course, tmp_path, rows, cause):
    with pytest.raises(CourseError, match=cause):
        filled(course, tmp_path, rows)
    assert not (tmp_path / "out.csv").exists()


def test_feedback_is_named_for_upload(course, tmp_path):
    assert write_feedback_zip(course, LAB, tmp_path / "feedback.zip") == 8
    with zipfile.ZipFile(tmp_path / "feedback.zip") as archive:
        assert b"14.5 of 16" in archive.read("x_1_91_lab02-feedback.html")
        assert b"16 of 16" in archive.read("Li Wei_21_assignsubmission_file_lab02-feedback.html")
        assert b"not been given a zero" in archive.read("x_3_93_lab02-feedback.html")
