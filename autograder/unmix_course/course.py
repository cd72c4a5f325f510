"""A course folder: where everything in it lives, and its secret seed."""

import contextlib
import os
import re
import secrets
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

SEED_FILE = Path("private", "seed")


class CourseError(ValueError):
    """Something that the instructor can put right. The command shows it without a traceback."""


@contextlib.contextmanager
def blaming(path: Path, *errors: type[Exception]) -> Iterator[None]:
    """Turn a library's complaints about one of the instructor's files into a line that names it."""
    try:
        yield
    except errors as error:
        raise CourseError(f"{path} cannot be used: {' '.join(str(error).split())}") from None


def lab_name(text: str) -> str:
    """A lab's name, however it was typed: "lab02", "Lab2" and "2" are the same."""
    if not (match := re.fullmatch(r"(?:lab)?\s*([0-9]{1,2})/?", text.lower())):
        raise CourseError(f"{text!r} is not a lab. Name one like this: lab02.")
    return f"lab{int(match[1]):02d}"


@dataclass(frozen=True)
class Course:
    """nbgrader's folders, and `private/` for what students must never see."""

    root: Path

    @classmethod
    def here(cls) -> "Course":
        """The course in or above the working folder."""
        for folder in (Path.cwd(), *Path.cwd().parents):
            if (folder / "solutions").is_dir() and (folder / "_config.yml").is_file():
                return cls(folder)
        raise CourseError(
            "This is not a course folder. Run the command where `solutions` and `_config.yml` are."
        )

    def solution(self, lab: str) -> Path:
        return self.root / "solutions" / f"{lab}.md"

    def source(self, lab: str) -> Path:
        return self.root / "source" / lab

    def release(self, lab: str) -> Path:
        return self.root / "release" / lab

    def hidden(self, lab: str) -> Path:
        return self.root / "private" / lab

    def submitted(self, lab: str, student: str) -> Path:
        return self.root / "submitted" / student / lab

    def autograded(self, lab: str, student: str) -> Path:
        return self.root / "autograded" / student / lab

    def feedback(self, lab: str, student: str) -> Path:
        return self.root / "feedback" / student / lab

    def students(self) -> list[str]:
        """Everyone with a folder in `submitted`, for any lab."""
        folders = (self.root / "submitted").glob("*")
        return sorted(f.name for f in folders if f.is_dir() and not f.name.startswith((".", "__")))

    @property
    def exports(self) -> Path:
        return self.root / "exports"

    @property
    def db_url(self) -> str:
        if "?" in str(self.root):  # the address would end there, outside the course
            raise CourseError(f"nbgrader cannot work in {self.root}. Take the ? out of its name.")
        return f"sqlite:///{self.root / 'gradebook.db'}"

    @cached_property
    def book_url(self) -> str:
        """Where students read the book: `html.baseurl` in `_config.yml`, if it is set."""
        import yaml

        path = self.root / "_config.yml"
        with blaming(path, yaml.YAMLError, AttributeError):
            config = yaml.safe_load(path.read_bytes()) or {}
            return str((config.get("html") or {}).get("baseurl") or "")

    def require_released(self, lab: str) -> None:
        if not (self.hidden(lab).is_dir() and self.source(lab).is_dir()):
            raise CourseError(f"{lab} has not been released. Run `unmix-course release {lab}`.")

    def seed(self) -> int:
        """The secret that hidden cases are drawn from. It is made on first use."""
        path = self.root / SEED_FILE
        if not path.exists():
            path.parent.mkdir(mode=0o700, exist_ok=True)
            path.write_text(f"{secrets.randbits(128)}\n", encoding="ascii")
        return _parse_seed(path.read_text(encoding="utf-8-sig"), str(path))


def course_seed() -> int:
    """The seed for test cells under stock nbgrader: UNMIX_SEED, or else the enclosing course's.

    With neither, it is a fresh random one, so that the cases are never predictable.
    """
    if text := os.environ.get("UNMIX_SEED"):
        return _parse_seed(text, "UNMIX_SEED")
    for folder in (Path.cwd(), *Path.cwd().parents):
        if (folder / SEED_FILE).is_file():
            return Course(folder).seed()
    return secrets.randbits(128)


def _parse_seed(text: str, origin: str) -> int:
    if not re.fullmatch(r"\s*[0-9]+\s*", text):
        raise CourseError(f"{origin} must hold one whole number, the course's secret seed.")
    return int(text)
