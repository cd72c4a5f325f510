"""Where a student's work came from. `collect` leaves this beside it."""

import json
from dataclasses import asdict, astuple, dataclass, field
from pathlib import Path

from unmix_course.files import replace_file

FILE = "origin.json"


@dataclass(frozen=True)
class Origin:
    """The story of one folder in `submitted`.

    Attributes
    ----------
    system, key
        "canvas", "moodle" or "folder", and the id by which it knew the student.
    prefix
        What the system wants a returned file's name to start with.
    version
        Canvas's attachment id, which rises with each upload.
    digest
        A hash of the files as they were collected.
    repairs, refused
        What was done to find the notebook, and why any file was not taken.
    """

    system: str = ""
    key: str = ""
    prefix: str = ""
    version: int = 0
    is_late: bool = False
    digest: str = ""
    repairs: list[str] = field(default_factory=list)
    refused: list[str] = field(default_factory=list)

    def save(self, folder: Path) -> None:
        replace_file(folder / FILE, json.dumps(asdict(self)))

    @classmethod
    def load(cls, folder: Path) -> "Origin":
        """Work that was put there by hand has an empty one, even if it brings a file so named."""
        try:
            origin = cls(**json.loads((folder / FILE).read_bytes()))
        except (OSError, ValueError, TypeError, RecursionError):
            return cls()
        if [*map(type, astuple(origin))] != [*map(type, astuple(cls()))]:
            return cls()
        return origin if all(isinstance(x, str) for x in origin.repairs + origin.refused) else cls()
