"""Releasing never loses work or moves marks unasked, and mistakes get one clear line."""

import pytest

from courses import filled_in, hand_in, new_course, run
from unmix_course import assess, course_seed
from unmix_lab.task import Task


@pytest.fixture
def course(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return new_course(tmp_path, "lab02")


def edit(path, old, new):
    path.write_bytes(path.read_bytes().replace(old.encode(), new.encode()))


def test_each_course_has_its_own_secret(course, tmp_path_factory):
    other = new_course(tmp_path_factory.mktemp("other"), "lab02")
    ours, theirs = (Task.load(c.hidden("lab02") / "center.json") for c in (course, other))
    assert ours.cases[0].args[0][0, 0] != theirs.cases[0].args[0][0, 0]
    assert course_seed() == course.seed() != other.seed()
    for folder in (course.release("lab02"), course.source("lab02")):
        files = [path for path in folder.rglob("*") if path.is_file()]
        assert files and not any(str(course.seed()).encode() in p.read_bytes() for p in files)


def test_an_edit_is_released_until_work_has_come_in(course):
    assert "up to date" in run("release", "Lab2")[1]
    edit(course.solution("lab02"), "Three microphones", "3 microphones")
    assert run("release", "lab02")[0] == 0
    notebook = course.release("lab02") / "lab02.ipynb"
    assert b"3 microphones" in notebook.read_bytes()

    hand_in(course, "lab02", "ada", filled_in(course, "lab02"))
    edit(course.solution("lab02"), "3 microphones", "Some microphones")
    code, output = run("release", "lab02")
    assert code == 1 and "move their marks" in output and b"3 microphones" in notebook.read_bytes()
    assert run("release", "lab02", "--force")[0] == 0
    assert b"Some microphones" in notebook.read_bytes()


def test_work_done_in_the_released_folder_is_not_overwritten(course):
    notebook = course.release("lab02") / "lab02.ipynb"
    edit(notebook, "YOUR ANSWER HERE", "my answer")
    code, output = run("release", "lab02")
    assert code == 1 and "release/lab02" in output and b"my answer" in notebook.read_bytes()


def test_points_that_would_be_ignored_are_refused(course):
    edit(course.solution("lab02"), "points: 2", "points: 3")
    code, output = run("release", "lab02")
    assert code == 1 and "check_center has other points than the 2" in output


def test_messages_link_to_the_book_once_it_has_an_address(course):
    edit(course.root / "_config.yml", 'baseurl: ""', "baseurl: https://example.org/ica/")
    run("release", "lab02")
    reading = Task.load(course.release("lab02") / "data/checks/center.json").reading
    assert reading.endswith("https://example.org/ica/book/02-whitening.html#centering")


def test_export_spares_a_file_that_is_not_its_own(course):
    (course.root / "roster.csv").write_bytes(b"name,email\n")
    assert run("export", "lab02", "--to", "roster.csv")[0] == 1
    assert (course.root / "roster.csv").read_bytes() == b"name,email\n"


def test_mistakes_get_one_line(course, tmp_path_factory, monkeypatch):
    for arguments, cause in [
        (["release", "lab99"], "no lab 'lab99'"),
        (["grade", "../x"], "not a lab"),
        (["grade", "lab01"], "not been released"),
        (["grade", "lab02"], "no work to grade"),
        (["export", "lab02", "--to", "nowhere/x.csv"], "cannot be written"),
    ]:
        code, output = run(*arguments)
        assert code == 1 and cause in output and output.count("\n") == 1
    monkeypatch.chdir(tmp_path_factory.mktemp("elsewhere"))
    assert "not a course folder" in run("grade", "lab02")[1]
    assert course_seed() != course_seed()
    with pytest.raises(ValueError, match="no exercise 'centre'"):
        assess("centre", print)
