"""Letting a student's function print, but not so much that it buries the verdict."""

import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import TextIO

MAX_CHARACTERS = 20_000


@contextmanager
def limited_printing() -> Iterator[None]:
    """stderr goes to stdout too, because nbgrader gives a cell 0 for any output on stderr."""
    stream = _Limited(sys.stdout)
    with redirect_stdout(stream), redirect_stderr(stream):
        yield


class _Limited(io.TextIOBase):
    def __init__(self, target: TextIO) -> None:
        self.target, self.room = target, MAX_CHARACTERS

    def write(self, text: str) -> int:
        if self.room >= 0:
            self.target.write(text[: self.room])
            self.room -= len(text)
            if self.room < 0:
                self.target.write("\n[`check` leaves out the rest of what was printed.]\n")
        return len(text)

    def flush(self) -> None:
        self.target.flush()

    def close(self) -> None:
        """The target is not ours to flush once the call is over."""
