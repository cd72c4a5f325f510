"""Each chapter's lab, as a zip to download and inside JupyterLite."""

import json
import shutil
import subprocess
import sys
from importlib.metadata import files
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from sphinx.application import Sphinx
from sphinx.errors import ExtensionError

from unmix_course.course import Course
from unmix_course.exercises import LABS

FETCH = """try:
    import matplotlib  # makes your browser fetch it
except ImportError:
    pass

"""
SETTINGS = {
    "@jupyterlab/docmanager-extension:plugin": {"autosaveInterval": 2},  # seconds
    "@jupyterlab/apputils-extension:themes": {"adaptive-theme": True},
}


def write_labs(app: Sphinx, error: Exception | None) -> None:
    """A change in the labs' sources has emptied the site, so whatever is there is not stale."""
    labs = [lab for lab in LABS.values() if f"book/{lab.page}" in app.env.found_docs]
    site = Path(app.outdir)
    if error or not labs or (site / "lite").exists():
        return
    from unmix_course.handout import write_handout  # nbgrader is slow to import

    with TemporaryDirectory(dir=site.parent) as scratch:
        contents = Path(scratch, "files")
        for lab in labs:
            write_handout(Course(Path(app.srcdir)), lab, contents / lab.name)
            shutil.make_archive(str(site / "labs" / lab.name), "zip", contents, lab.name)
            _prepare_for_pyodide(contents / lab.name / f"{lab.name}.ipynb")
        _build_jupyterlite(Path(scratch))
        Path(scratch, "_output").rename(site / "lite")


def _prepare_for_pyodide(path: Path) -> None:
    notebook = nbformat.read(path, as_version=4)
    notebook.metadata.kernelspec = {
        "name": "python",
        "display_name": "Python (Pyodide)",
        "language": "python",
    }
    first = next(cell for cell in notebook.cells if cell.cell_type == "code")
    first.source = FETCH + first.source
    nbformat.write(notebook, path)


def _build_jupyterlite(folder: Path) -> None:
    """With the Python kernel as its only extension. Readers fetch Pyodide from its own host."""
    installed = files("jupyterlite-pyodide-kernel") or []
    kernel = next(
        Path(str(f.locate())).resolve().parent
        for f in installed
        if f.match("pyodide-kernel-extension/package.json")
    )
    build = {
        "apps": ["lab"],
        "federated_extensions": [str(kernel)],
        "ignore_sys_prefix": True,
        "no_sourcemaps": True,
        "no_unused_shared_packages": True,
    }
    for name, settings in {
        "jupyter_lite_config.json": {"LiteBuildConfig": build},
        "jupyter-lite.json": {
            "jupyter-config-data": {"appName": "Unmix labs"},
            "jupyter-lite-schema-version": 0,
        },
        "overrides.json": SETTINGS,
    }.items():
        (folder / name).write_text(json.dumps(settings), encoding="utf-8")
    command = [sys.executable, "-m", "jupyterlite_core", "build"]
    done = subprocess.run(
        command, cwd=folder, capture_output=True, encoding="utf-8", errors="replace"
    )
    if done.returncode:
        raise ExtensionError(
            f"JupyterLite could not be built:\n{done.stdout[-2000:]}{done.stderr[-2000:]}"
        )


def setup(app: Sphinx) -> None:
    app.connect("build-finished", write_labs)
