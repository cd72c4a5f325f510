"""Making the zip of an autograder for Gradescope. `grading.gradescope` is what runs there."""

import zipfile
from importlib.metadata import version
from pathlib import Path

import unmix_lab
from unmix_course.course import Course
from unmix_course.files import drafting

NEEDED = ("numpy", "scipy", "matplotlib", "soundfile", "ipython", "nbgrader", "jupytext", "psutil")
FOR_LINUX = ("landlock>=1.0.0.dev5", "pyseccomp")
SETUP = """#!/usr/bin/env bash
set -euo pipefail
cd "${AUTOGRADER:-/autograder}/source"
command -v uv || python3 -m pip install uv
uv venv --python '>=3.11,<3.14' venv
uv pip install --python venv --compile-bytecode -r requirements.txt
"""
RUN = """#!/usr/bin/env bash
set -euo pipefail
root="${{AUTOGRADER:-/autograder}}"
export PYTHONPATH="$root/source/packages"
"$root/source/venv/bin/python" -P -m unmix_course.grading.gradescope "$root" {lab} {seconds} {mode}
"""


def write_autograder(course: Course, lab: str, path: Path, seconds: float, confined: bool) -> None:
    """The zip holds the lab's hidden cases and model answers, but not the course's seed."""
    course.require_released(lab)
    pins = [f"{name}=={version(name)}" for name in NEEDED]
    mode = "confined" if confined else "unconfined"
    scripts = {"setup.sh": SETUP, "run_autograder": RUN.format(lab=lab, seconds=seconds, mode=mode)}
    folders = {
        f"course/source/{lab}": course.source(lab),
        f"course/private/{lab}": course.hidden(lab),
        "packages/unmix_lab": Path(unmix_lab.__file__).parent,
        "packages/unmix_course": Path(__file__).parent,
    }
    with drafting(path) as draft, zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, script in scripts.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o100755 << 16
            archive.writestr(entry, script)
        archive.writestr("requirements.txt", "\n".join([*pins, *FOR_LINUX, "charset-normalizer"]))
        for name, folder in folders.items():
            for file in sorted(folder.rglob("*")):
                inside = file.relative_to(folder)
                if file.is_file() and not {"__pycache__", "exercises", "parts"} & {*inside.parts}:
                    archive.write(file, f"{name}/{inside.as_posix()}")
