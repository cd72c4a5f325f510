"""What an answer may use: NumPy and SciPy, except the functions that do its whole job."""

import dis
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from importlib.machinery import PathFinder
from types import CodeType, FrameType, FunctionType, ModuleType
from typing import Any

ALLOWED = {"numpy", "scipy", "matplotlib", "IPython", "soundfile", "unmix_lab"}
CPU_SECONDS = 20.0  # the grader's default, for each cell, and for all the cases of one exercise


def outside_packages(function: Callable[..., Any]) -> set[str]:
    """The packages beyond the allowed ones that `function`, or a helper of its own, refers to."""
    packages: set[str] = set()
    waiting: list[Any] = [function]
    seen = set()
    while waiting:
        thing = waiting.pop()
        if id(thing) in seen:
            continue
        seen.add(id(thing))
        packages.add(_package_of(thing))
        if isinstance(thing, FunctionType) and _is_own(_package_of(thing)):
            for opname, name in _names(thing.__code__):
                if opname == "IMPORT_NAME":
                    packages.add(name.partition(".")[0])
                elif name.isidentifier() and name in thing.__globals__:
                    waiting.append(thing.__globals__[name])
    return {name for name in packages - ALLOWED - sys.stdlib_module_names if not _is_own(name)}


def is_library(frame: FrameType) -> bool:
    """Whether a frame runs Python's own code, an installed package's or this kit's."""
    package = str(frame.f_globals.get("__name__")).partition(".")[0]
    return package in ALLOWED | sys.stdlib_module_names or "-packages" in frame.f_code.co_filename


def _package_of(thing: Any) -> str:
    module = thing.__name__ if isinstance(thing, ModuleType) else getattr(thing, "__module__", None)
    return module.partition(".")[0] if isinstance(module, str) else "__main__"


def _is_own(package: str) -> bool:
    """In a notebook, only the notebook counts as the student's, since only it is handed in."""
    if package == "__main__":
        return True
    if "IPython" in sys.modules and sys.modules["IPython"].get_ipython():
        return False
    if package in {*ALLOWED, *sys.stdlib_module_names, "unmix", "unmix_course"} - {"builtins"}:
        return False
    spec = PathFinder.find_spec(package)
    return spec is None or "-packages" not in str(spec.origin)


def _names(code: CodeType) -> Iterator[tuple[str, str]]:
    for instruction in dis.get_instructions(code):
        if instruction.opname in ("IMPORT_NAME", "LOAD_GLOBAL"):
            yield instruction.opname, instruction.argval
        elif isinstance(instruction.argval, CodeType):
            yield from _names(instruction.argval)


@contextmanager
def watching(forbidden: Sequence[str]) -> Iterator[set[str]]:
    """Collect which of the `forbidden` functions, such as "numpy.cov", run under any alias."""
    used: set[str] = set()
    if not forbidden:
        yield used
        return
    by_name = {dotted.rpartition(".")[2]: dotted for dotted in forbidden}

    def notice(frame: FrameType, event: str, _: object) -> None:
        if event == "call" and (dotted := by_name.get(frame.f_code.co_name)):
            package = dotted.rpartition(".")[0]
            if f"{frame.f_globals.get('__name__')}.".startswith(f"{package}."):
                used.add(dotted)

    before = sys.getprofile()
    sys.setprofile(notice)
    try:
        yield used
    finally:
        sys.setprofile(before)
