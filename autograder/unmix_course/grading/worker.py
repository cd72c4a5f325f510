"""The process that runs one student's code. Only inputs come in, and only plain data go out.

The packages imported here, used or not, are the ones that a confined worker can read.
"""

import __future__

import ast
import io
import linecache
import os
import random
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

import contourpy  # noqa: F401
import matplotlib.pyplot as plt
import numpy as np
import scipy.linalg  # noqa: F401
import soundfile  # noqa: F401
from IPython.core.interactiveshell import InteractiveShell
from IPython.core.pylabtools import select_figure_formats
from IPython.display import display
from traitlets.config import Config

import unmix_lab
from unmix_course.grading.channel import Channel
from unmix_course.grading.outputs import Outputs
from unmix_lab import players, plots
from unmix_lab.calling import attempt_cases
from unmix_lab.rules import ALLOWED

DEFINITIONS = ast.FunctionDef | ast.ClassDef | ast.Import | ast.ImportFrom
DPI = 72
# Each statement is compiled alone, which would lose `from __future__ import annotations`.
LAZY_ANNOTATIONS = __future__.annotations.compiler_flag


class Notebook(io.TextIOBase):
    """Runs cells as Jupyter would, but goes on to the next statement after an error.

    So a failed import or a stray line does not cost the function that follows it.
    """

    def __init__(self) -> None:
        self.outputs = Outputs()
        self.functions: dict[str, Any] = {}
        shell: Any = InteractiveShell.instance(config=Config(HistoryManager={"enabled": False}))
        self.shell = shell
        self.shell.display_formatter.active_types = ["text/plain", "image/png"]
        self.shell.display_pub.publish = self._publish
        self.shell.system = self.shell.getoutput = self.shell.enable_gui = _ignore
        for magic in ("pip", "conda", "mamba", "uv", "matplotlib"):
            self.shell.register_magic_function(_ignore, "line", magic)
        plt.show = _show_figures
        players._player = lambda *_: ""  # only text and figures are kept, so encode no sound
        select_figure_formats(self.shell, {"png"}, dpi=DPI, bbox_inches=None)
        figure, ax = plots.panels()
        ax.set_title("$x_1$")
        figure.savefig(io.BytesIO())  # loads the fonts, and the parser for maths
        plt.close("all")

    def run(self, source: str, bare: bool) -> list[dict[str, Any]]:
        """Run one cell, or with `bare` only its definitions, and return its outputs."""
        self.outputs = Outputs()
        sys.stdout = sys.stderr = self
        try:
            source = self.shell.transform_cell(source)
            filename = f"<cell {len(linecache.cache)}>"
            linecache.cache[filename] = (len(source), None, source.splitlines(True), filename)
            statements = ast.parse(source).body
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            statements = []
            self.write(f"SyntaxError: {error}\n")
        for statement in statements:
            if bare and not isinstance(statement, DEFINITIONS):
                continue
            shown = statement is statements[-1] and not source.rstrip().endswith(";")
            self._execute(statement, filename, shown)
        try:
            _show_figures()
        except Exception as error:  # such as a label that cannot be typeset
            self.write(f"A figure could not be drawn: {type(error).__name__}\n")
            plt.close("all")
        return self.outputs.items

    def function(self, name: str) -> Any:
        """What `name` is now, or was last, if a scratch cell has reused it for a value."""
        names = self.shell.user_ns
        names.update({key: f for key, f in self.functions.items() if not callable(names.get(key))})
        return names.get(name)

    def write(self, text: str) -> int:
        self.outputs.add_text(text)
        return len(text)

    def _execute(self, statement: ast.stmt, filename: str, shown: bool) -> None:
        names = self.shell.user_ns
        if isinstance(statement, ast.Import) and len(statement.names) > 1:
            for alias in statement.names:
                self._execute(ast.copy_location(ast.Import([alias]), statement), filename, False)
            return
        try:
            with self.shell.builtin_trap:
                if shown and isinstance(statement, ast.Expr):
                    value = eval(compile(ast.Expression(statement.value), filename, "eval"), names)
                    if value is not None:
                        display(value)
                else:
                    module = ast.Module([statement], [])
                    exec(compile(module, filename, "exec", LAZY_ANNOTATIONS), names)
        except BaseException as error:
            self.write(f"{type(error).__name__} on line {statement.lineno}: {error}\n")
            names.update(_stand_ins(statement))
        if isinstance(statement, ast.FunctionDef) and statement.name in names:
            self.functions[statement.name] = names[statement.name]

    def _publish(self, data: dict[str, Any], *_: Any, **__: Any) -> None:
        if "image/png" in data:
            self.outputs.add_image(data["image/png"])
        else:
            self.write(f"{data.get('text/plain', '')}\n")


def _show_figures(*_: Any, **__: Any) -> None:
    for number in plt.get_fignums():
        figure: Any = plt.figure(number)
        figure.set_dpi(DPI)
        figure.canvas.print_png(file := io.BytesIO())  # draws once, where `savefig` would twice
        display({"image/png": file.getvalue()}, raw=True)
    plt.close("all")


def _ignore(*_: Any, **__: Any) -> None:
    """Shell commands and package installs have no effect, and cost no marks."""


def _stand_ins(statement: ast.stmt) -> dict[str, ModuleType]:
    """Empty modules for a failed import's names, so that the rules can name what an answer uses."""
    if not isinstance(statement, ast.Import | ast.ImportFrom):
        return {}
    stand_ins = {}
    for alias in statement.names:
        package = (getattr(statement, "module", None) or alias.name).partition(".")[0]
        if package not in ALLOWED:
            stand_ins[(alias.asname or alias.name).partition(".")[0]] = ModuleType(package)
    return stand_ins


def serve(channel: Channel, folder: Path, notebook: Notebook) -> None:
    """Answer the judge's requests until it hangs up."""
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(HOME=str(folder), TMPDIR=str(folder))
    for name in [name for name in sys.modules if name.startswith("unmix_course")]:
        del sys.modules[name]
    sys.modules.update(unmix=None, unmix_course=None)  # type: ignore[call-overload]
    sys.stdin = io.StringIO()
    unmix_lab.solved = lambda *names: True  # the judge does the checking, afterwards
    channel.send("")  # nothing stands in the way

    while True:
        request = channel.receive()
        _fix_chance()
        if "source" in request:
            channel.send(notebook.run(**request))
        else:
            channel.send(attempt_cases(notebook.function(request.pop("name")), **request))


def _fix_chance() -> None:
    """Seed whatever the student left unseeded, so that grading twice gives one mark."""
    random.seed(0)
    np.random.seed(0)  # noqa: NPY002
    np.random.bit_generator.randbits = random.Random(0).getrandbits  # type: ignore[attr-defined]


if __name__ == "__main__":  # where there is no fork server
    pipes = Channel(os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb"))
    for descriptor in (0, 1):
        os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)
    serve(pipes, Path(sys.argv[1]), Notebook())
