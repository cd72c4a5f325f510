"""Downloads as Canvas, Moodle and people make them end up with the right students."""

import io
import shutil
import unicodedata
import zipfile

import nbformat
import pytest

from courses import blank, filled_in, new_course, run, zip_of
from unmix_course.course import Course, CourseError
from unmix_course.intake import archives, choosing
from unmix_course.intake.collect import collect
from unmix_course.intake.origin import Origin
from unmix_course.intake.roster import Roster

LAB = "lab02"
WORKSHEET = "Identifier,Full name,Email address,Status,Grade,Maximum Grade\n"


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    return new_course(tmp_path_factory.mktemp("course"), LAB, "lab03")


@pytest.fixture
def course(released, tmp_path):
    shutil.copytree(released.root, tmp_path / "course", ignore=shutil.ignore_patterns("*.flac"))
    return Course(tmp_path / "course")


@pytest.fixture
def work(released):
    return lambda mark, lab=LAB: nbformat.writes(filled_in(released, lab)).replace(
        "BEGIN SOLUTION", mark
    )


def collected(course, lab=LAB):
    paths = course.root.glob(f"submitted/*/{lab}/{lab}.ipynb")
    return {path.parts[-3]: path.read_text(encoding="utf-8") for path in paths}


def take(course, files, lab=LAB, roster=None, **options):
    if roster:
        (options.setdefault("roster_file", course.root.parent / "list.csv")).write_text(
            roster, "utf-8"
        )
    return collect(course, lab, zip_of(course.root.parent / "download.zip", files), **options)


def test_canvas(course, work):
    inner = zip_of(
        io.BytesIO(), {"lab02/lab02.ipynb": work("d"), "__MACOSX/lab02/._lab02.ipynb": "x"}
    )
    take(
        course,
        {
            "one_11_900_lab02.ipynb": work("a"),
            "two_LATE_12_1001_lab02-1.ipynb": work("b"),
            "two_12_999_lab02.ipynb": work("old"),
            "王芳_13_902_作业_2_3.IPYNB": work("c"),
            "four_14_903_work.zip": inner.getvalue(),
            "five_15_904_lab02 (1).ipynb": work("e"),
            "five_15_905_lab02.ipynb": nbformat.writes(blank(course, LAB)),
            "five_15_906_lab03.ipynb": work("x", "lab03"),
            "LATE_anon_aB3x9_907_lab02.ipynb.json": work("f"),
            "six_16_link.html": "<a>",
            ".DS_Store": "x",
        },
    )
    ids = ["11", "12", "13", "14", "15", "anon_aB3x9"]
    assert collected(course) == dict(zip(ids, map(work, "abcdef"), strict=True))
    assert [Origin.load(course.submitted(LAB, each)).is_late for each in ids[:2]] == [False, True]
    assert "only link.html" in Origin.load(course.submitted(LAB, "16")).refused[0]


def test_moodle_in_folders_or_flat_with_namesakes_and_mac_names(course, work):
    files = {
        "Zoë O'Neil_7_assignsubmission_file_/lab02.ipynb": work("a"),
        "Zoë O'Neil_7_assignsubmission_onlinetext_/onlinetext.html": "Hello",
        "Иван Петров_8_assignsubmission_file/sub/Lab 2.ipynb": work("b"),
        "Li Wei_9_assignsubmission_file_lab02.ipynb": work("c"),
        "Li Wei_10_assignsubmission_file_lab02.ipynb": work("d"),
    }
    path = course.root.parent / "mac.zip"
    with pytest.MonkeyPatch.context() as patch, zipfile.ZipFile(path, "w") as archive:
        patch.setattr(zipfile.ZipInfo, "_encodeFilenameFlags", lambda z: (z.filename.encode(), 0))
        for name, content in files.items():
            archive.writestr("ICA-Lab 2/" + unicodedata.normalize("NFD", name), content)
    collect(course, LAB, path)
    ids = ["Zoë-O-Neil", "Иван-Петров", "Li-Wei", "Li-Wei-2"]
    assert collected(course) == dict(zip(ids, map(work, "abcd"), strict=True))


def test_a_roster_keeps_ids_across_labs_and_shows_who_is_missing(course, work):
    def sheet(a, b, c):
        rows = [(a, "Li Wei", "lw1"), (b, "Li Wei", "lw2"), (c, "Al Fa", "af")]
        return WORKSHEET + "".join(
            f"Participant {k},{n},{m}@example.org,,,16\n" for k, n, m in rows
        )

    first = take(
        course, {"Li Wei_2_assignsubmission_file_/lab02.ipynb": work("a")}, roster=sheet(1, 2, 3)
    )
    assert first.new == ["lw2@example.org"] and first.missing == [
        "lw1@example.org",
        "af@example.org",
    ]
    files = {
        f"{who}_assignsubmission_file_/lab03.ipynb": work(who, "lab03")
        for who in ("Li Wei_4", "Al Fa_6")
    }
    second = take(course, files, "lab03", roster=sheet(5, 4, 6))
    assert (
        second.new == ["lw2@example.org", "af@example.org"] and len(Roster.of(course).people) == 3
    )


@pytest.mark.parametrize("top", ["", "class/", "lab02/"])
def test_plain_folders_and_named_files(course, work, tmp_path, top):
    files = {
        "ada/lab02.ipynb": work("a"),
        "ada/.ipynb_checkpoints/lab02-checkpoint.ipynb": work("old"),
        "bo/lab02/lab02.ipynb": work("b"),
        "bo/lab03/lab03.ipynb": work("x", "lab03"),
        "cy_lab02 (1).ipynb": work("c"),
        "di_2027_03_lab02.ipynb": work("d"),
        "ed/lab03/lab03.ipynb": work("x", "lab03"),
        "lab02.ipynb": work("nobody"),
    }
    if top:
        del files["lab02.ipynb"]
    for name, text in files.items():
        (path := tmp_path / "in" / top / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
    (tmp_path / "in" / top / "ada/link.ipynb").symlink_to(course.source(LAB) / "lab02.ipynb")
    before = {path: path.read_bytes() for path in (tmp_path / "in").rglob("*") if path.is_file()}
    result = collect(course, LAB, tmp_path / "in")
    assert collected(course) == dict(
        zip(["ada", "bo", "cy", "di_2027_03"], map(work, "abcd"), strict=True)
    )
    assert len(result.notes) == (not top) and before == {path: path.read_bytes() for path in before}


def test_collecting_again_keeps_earlier_work_and_never_goes_back(course, work):
    old, new = {"a_1_5_lab02.ipynb": work("old")}, {"a_1_6_lab02.ipynb": work("new")}
    assert (
        take(course, old, time="2027-03-01 10:00:00 UTC").new
        == take(course, old).unchanged
        == ["1"]
    )
    assert take(course, new).replaced == take(course, old).unchanged == ["1"]
    assert collected(course) == {"1": work("new")}
    shelf = course.submitted(LAB, "1") / ".earlier/1"
    assert (shelf / "lab02.ipynb").read_text("utf-8") == work("old") and (
        shelf / "timestamp.txt"
    ).exists()


def test_no_entry_is_written_outside_the_course(course, work, tmp_path):
    names = [
        "../../up/lab02.ipynb",
        f"{tmp_path}/absolute/lab02.ipynb",
        "..\\..\\back\\lab02.ipynb",
        "=1+1/lab02.ipynb",
    ]
    take(course, dict.fromkeys(names, work("a")))
    assert sorted(path.name for path in tmp_path.iterdir()) == ["course", "download.zip"]
    assert {"up", "back", "1-1"} < set(collected(course)) and len(collected(course)) == 4


def test_oversized_and_damaged_things_are_refused(course, work, monkeypatch):
    monkeypatch.setattr(choosing, "MAX_NOTEBOOK_BYTES", 2**20)
    files = {"a_1_5_lab02.ipynb": work("a"), "a_1_6_lab02.ipynb": " " * 2**21, "b_2_7_x.zip": "PK"}
    result = take(course, files | {"c_3_8_lab02.ipynb": work("c")})
    assert (
        list(collected(course)) == ["3"]
        and "over 1 MB" in result.notes[0]
        and "damaged" in result.notes[1]
    )
    monkeypatch.setattr(archives, "MAX_ARCHIVE_BYTES", 2**20)
    with pytest.raises(CourseError, match="too large"):
        take(course, files)


def test_mistakes_get_one_line(course, monkeypatch):
    monkeypatch.chdir(course.root)
    (course.root / "cut.zip").write_bytes(zip_of(io.BytesIO(), {"a": "b" * 99}).getvalue()[:60])
    zip_of(course.root / "empty.zip", {"notes.txt": "x"})
    for download, cause in [
        ("cut.zip", "whole zip"),
        ("empty.zip", "no student's work"),
        (".", "own folders"),
    ]:
        code, output = run("collect", LAB, download)
        assert code == 1 and cause in output and output.count("\n") == 1
    assert course.students() == []


def test_a_roster_keeps_names_in_any_script(course, work):
    name = "读摆凹拨" * 3
    take(
        course, {"s1/lab02.ipynb": work("a")}, roster=f"student_id,name\ns1,{name}\ns2,Zoë Müller\n"
    )
    assert [person.name for person in Roster.of(course).people.values()] == [name, "Zoë Müller"]


def test_plain_names_with_numbers_are_not_taken_for_canvas_or_moodle(course, work):
    roster = "Username,First name,Last name,Email,Group\n"
    roster += "asmith2,A,Smith,a@example.org,x\nbjones2,B,Jones,b@example.org,x\n"
    result = take(course, {f"lab_02_{i}_x.ipynb": work(str(i)) for i in (11, 12)}, roster=roster)
    assert (result.new, result.missing) == (["11_x", "12_x"], ["asmith2", "bjones2"])


def test_a_class_is_never_taken_for_one_students_uploads(course, work):
    files = {f"ICA_2027_{i}_lab02.ipynb": work(str(i)) for i in (11, 12, 13)}
    with pytest.raises(CourseError, match="as many students"):
        take(course, files)
    renamed = {name.removeprefix("ICA_2027_"): text for name, text in files.items()}
    assert take(course, renamed).new == ["11", "12", "13"]
