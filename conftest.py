"""Lets nbval run the chapters and the solved labs, which are MyST text and not .ipynb files."""

import os
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest import mock

import jupytext
import nbformat
import pytest
from nbval.plugin import IPyNbFile

from sites import keep_results
from unmix_course.course import Course
from unmix_course.exercises import find_lab
from unmix_course.handout import write_source

ROOT = Path(__file__).parent

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the tests already use every core


class Notebook(IPyNbFile):
    """A notebook that is kept as MyST text."""

    def collect(self):
        with mock.patch("nbformat.read", return_value=self.notebook()):
            yield from super().collect()

    def notebook(self):
        return jupytext.reads(self.path.read_text(encoding="utf-8"), fmt="md:myst")

    def scratch(self):
        folder = TemporaryDirectory(ignore_cleanup_errors=True)
        self.addfinalizer(folder.cleanup)
        return folder.name


class Chapter(Notebook):
    """A page of the book. Its hidden cells assert what its prose claims.

    Its outputs are kept for the tests that build the site, so that each page runs only once.
    """

    def setup(self):
        with mock.patch.dict(os.environ, IPYTHONDIR=self.scratch()):  # not the user's own history
            super().setup()
        self.outputs, client = [], self.kernel.kc
        execute = client.execute  # without a history, a trailing ; would not hide a value
        client.execute = lambda code, **options: execute(code, **options | {"store_history": True})

    def get_kernel_message(self, timeout=None, stream="iopub"):
        message = super().get_kernel_message(timeout, stream)
        if message["msg_type"] == "execute_input":
            self.outputs.append([])
        elif message["msg_type"] in ("stream", "display_data", "execute_result", "error"):
            self.outputs[-1].append(nbformat.v4.output_from_msg(message))
        return message

    def teardown(self):
        super().teardown()
        notebook = self.notebook()
        cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
        kinds = {output.output_type for outputs in self.outputs for output in outputs}
        if len(self.outputs) == len(cells) and "error" not in kinds:
            for cell, outputs in zip(cells, self.outputs, strict=True):
                cell.outputs = outputs
            notebook.metadata.language_info = {"name": "python", "pygments_lexer": "ipython3"}
            keep_results(self.path, notebook)


class SolvedLab(Notebook):
    """A solution notebook, run in the folder that its release would give it."""

    def notebook(self):
        notebook = super().notebook()
        names = [exercise.name for exercise in find_lab(self.path.stem).exercises]
        notebook.cells.append(nbformat.v4.new_code_cell(f"assert solved(*{names})"))
        return notebook

    def setup(self):
        super().setup()
        folder = self.scratch()
        write_source(Course(ROOT), find_lab(self.path.stem), Path(folder))
        self.kernel.kc.execute_interactive(f"import os; os.chdir({folder!r})", timeout=60)


def pytest_collect_file(file_path: Path, parent: pytest.Collector):
    kind = {ROOT / "book": Chapter, ROOT / "solutions": SolvedLab}.get(file_path.parent)
    if kind and file_path.suffix == ".md" and b"{code-cell}" in file_path.read_bytes():
        return kind.from_parent(parent, path=file_path)
    return None
