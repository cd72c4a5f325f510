"""Starting a course of one's own, from the book and labs that came with this package."""

import shutil
from pathlib import Path

from unmix_course.course import CourseError

PARTS = (
    "book",
    "solutions",
    "data",
    "docs",
    "_config.yml",
    "_toc.yml",
    ".gitignore",
    "LICENSE",
    "LICENSE-TEXT.md",
)


def template() -> Path:
    """Where the parts are: inside an installed package, or else in the checkout."""
    package = Path(__file__).resolve().parent
    return package / "parts" if (package / "parts").is_dir() else package.parents[1]


def init(folder: Path) -> None:
    """Copy the book, the labs, the recordings and the settings. No package is copied."""
    if taken := [part for part in PARTS if (folder / part).exists()]:
        raise CourseError(f"{folder} already has {', '.join(taken)}. Name a new or empty folder.")
    folder.mkdir(parents=True, exist_ok=True)
    for part in PARTS:
        if (source := template() / part).is_dir():
            shutil.copytree(source, folder / part, ignore=shutil.ignore_patterns("__pycache__"))
        else:
            shutil.copyfile(source, folder / part)
