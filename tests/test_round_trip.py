"""Release, fill in, grade and export, for every lab, by our grader and by stock nbgrader."""

import subprocess
import sys

import nbformat
import pytest
from nbgrader.api import Gradebook

from courses import blank, exported, filled_in, hand_in, new_course, run
from leaks import answers_in, telling_lines
from unmix_course.exercises import LABS
from unmix_course.solutions import is_answer

# Makes every installed package but the allowed ones, and what those need, impossible to import.
ONLY = """
import sys, importlib.metadata as metadata
allowed = {allowed}
installed = {{*metadata.packages_distributions(), "unmix", "unmix_course"}} - {{"unmix_lab"}}
class Blocker:
    def find_spec(self, name, *_):
        if name in installed and name.lower() not in allowed:
            raise ModuleNotFoundError(name)
sys.meta_path.insert(0, Blocker())
import os, unmix_lab
assert os.path.samefile(os.path.dirname(unmix_lab.__path__[0]), ".")
"""
FOR_A_LAB = {
    *("numpy", "scipy", "matplotlib", "mpl_toolkits", "soundfile", "_soundfile", "_soundfile_data"),
    *(
        "_cffi_backend",
        "cffi",
        "typing_extensions",
        "pil",
        "contourpy",
        "cycler",
        "dateutil",
        "six",
    ),
    *("fonttools", "kiwisolver", "packaging", "pyparsing"),
}
NOSY = """def center(X):
    import matplotlib.pyplot as plt
    plt.plot(X[0, :3])
    display(X.shape)
    return X - X.mean(axis=1, keepdims=True)
"""


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    return new_course(tmp_path_factory.mktemp("course"), *LABS)


@pytest.fixture(params=LABS)
def released(course, request):
    return course, request.param


def python(script, folder):
    script = f"import os; os.environ['MPLBACKEND'] = 'agg'\n{script}"
    done = subprocess.run(
        [sys.executable, "-X", "utf8", "-"], input=script.encode(), cwd=folder, capture_output=True
    )
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout.decode()


def code(notebook, keep=lambda cell: True):
    return "\n".join(c.source for c in notebook.cells if c.cell_type == "code" and keep(c))


def test_no_released_lab_holds_any_answer(course):
    assert answers_in(course.root / "source") == set(telling_lines())  # the search does find them
    assert answers_in(course.root / "release") == set()


def test_both_graders_give_the_same_marks(course, monkeypatch):
    """One student gets each lab's first exercise wrong that no other builds on."""
    monkeypatch.chdir(course.root)
    expected = {}
    for name, lab in LABS.items():
        free = [e for e in lab.exercises[:-1] if e.name not in lab.exercises[-1].builds_on][:1]
        wrong = {each.name: f"def {each.name}(*args):\n    return 0" for each in free}
        hand_in(course, name, "ada", filled_in(course, name, **wrong))
        expected[name] = sum(each.points for each in lab.exercises if each not in free)
    hand_in(course, "lab02", "blank", blank(course, "lab02"))
    hand_in(course, "lab02", "nosy", filled_in(course, "lab02", center=NOSY))
    for lab in LABS:
        assert run("grade", lab, "--workers", 1)[0] == 0
        nbformat.validate(nbformat.read(course.autograded(lab, "ada") / f"{lab}.ipynb", 4))
    ours = {lab: exported(course, lab) for lab in LABS}
    assert {lab: float(rows["ada"]["score"]) for lab, rows in ours.items()} == expected
    assert {rows["ada"]["status"] for rows in ours.values()} == {
        "graded; written answers await marking"
    }
    assert list(ours["lab02"]["blank"].values()) == ["blank", "0", "16", "graded"]

    with Gradebook(course.db_url) as gradebook:
        for student in ("ada", "blank", "nosy"):
            gradebook.remove_student(student)
    stock = [sys.executable, "-m", "nbgrader", "autograde", "lab*", "--force"]
    subprocess.run(stock, check=True, capture_output=True)
    assert {lab: exported(course, lab) for lab in LABS} == ours
    cells = nbformat.read(course.autograded("lab02", "nosy") / "lab02.ipynb", 4).cells
    outputs = next(cell.outputs for cell in cells if cell.id == "check_center")
    n_visible = len(LABS["lab02"].task(LABS["lab02"].exercises[0], None).cases)
    assert sum(out.output_type == "display_data" for out in outputs) == n_visible


def test_the_lab_runs_with_only_the_scientific_packages(released):
    course, lab = released
    start = ONLY.format(allowed=FOR_A_LAB) + "display = print\n"
    n_exercises = len(LABS[lab].exercises)
    assert python(start + code(blank(course, lab)), course.release(lab)).count("✗") == n_exercises
    output = python(start + code(filled_in(course, lab)), course.release(lab))
    assert output.count("✓") == n_exercises
    assert ("[Audio" in output) == ("listen(" in code(blank(course, lab)))


def test_check_needs_only_numpy(released):
    course, lab = released
    start = ONLY.format(allowed={"numpy"}) + "import numpy as np\nfrom unmix_lab import check\n"
    answers = code(filled_in(course, lab), lambda c: is_answer(c) or c.id.startswith("check_"))
    assert python(start + answers, course.release(lab)).count("✓") == len(LABS[lab].exercises)
