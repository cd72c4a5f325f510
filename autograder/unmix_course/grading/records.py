"""What the gradebook has no column for: which work was graded, and how it was read."""

import hashlib
import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from unmix_course.course import Course
from unmix_course.files import replace_file

FILE = "status.json"


@dataclass(frozen=True)
class Record:
    """The outcome of grading one student.

    Attributes
    ----------
    status, notes
        "graded", "repaired", "unreadable" or "not graded", and what happened.
    fingerprint, basis
        Hashes of the work, and of the lab that it was judged by.
    seconds
        The time limit, if any of the student's code ran into it.
    verdicts
        For each exercise: `message`, `reading`, and the message of the `slip`, if one matched.
    copied
        The answers that are verbatim copies of the model's.
    """

    status: str
    notes: list[str]
    fingerprint: str
    basis: str
    seconds: float | None = None
    verdicts: dict[str, dict[str, Any]] = field(default_factory=dict)
    copied: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        return f"{self.status} ({'; '.join(self.notes)})" if self.notes else self.status

    def save(self, folder: Path) -> None:
        replace_file(folder / FILE, json.dumps(asdict(self)))

    @classmethod
    def load(cls, folder: Path) -> "Record | None":
        """A damaged record matches no work, so its student is graded again."""
        try:
            return cls(**json.loads((folder / FILE).read_bytes()))
        except FileNotFoundError:
            return None
        except (ValueError, TypeError):
            return cls("not graded", [f"{FILE} is damaged"], "", "")


def basis_of(course: Course, lab: str) -> str:
    """Changes whenever the lab's source notebook or its hidden cases do."""
    digest = hashlib.sha256((course.source(lab) / f"{lab}.ipynb").read_bytes())
    for path in sorted(course.hidden(lab).glob("*.json")):
        digest.update(path.read_bytes())
    return digest.hexdigest()
