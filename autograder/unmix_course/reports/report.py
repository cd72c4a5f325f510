"""The class on one page: marks by exercise, common slips, statuses, and copied answers."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median
from typing import Any

import nbformat

from unmix_course.course import Course
from unmix_course.files import replace_file
from unmix_course.gradebook import Marks
from unmix_course.intake.roster import Roster
from unmix_course.reports import TEMPLATES
from unmix_course.solutions import CHECK_PREFIX, grade_id, is_written
from unmix_course.standing import standings

MAX_SLIPS = 10


@dataclass
class Tally:
    """One exercise or question over the class. `shares` counts full, part, none and waiting."""

    maximum: float = 0
    scores: list[float] = field(default_factory=list)
    shares: Counter[str] = field(default_factory=Counter)

    def add(self, grade: Any) -> None:
        self.maximum = grade.max_score
        if grade.needs_manual_grade:
            self.shares["waiting"] += 1
        else:
            self.scores.append(grade.score)
            self.shares[
                "full" if grade.score >= self.maximum else "part" if grade.score else "none"
            ] += 1


def write_report(course: Course, lab: str, path: Path) -> Counter[str]:
    """Write the page, and return how many students have each kind of status."""
    tallies: dict[str, Tally] = defaultdict(Tally)
    slips: Counter[tuple[str, str]] = Counter()
    copies = {}
    with Marks.open(course, lab) as marks:
        rows, maximum = standings(marks), marks.maximum
        for row in rows:
            for grade in row.entry.grades if row.entry else ():
                tallies[grade.name].add(grade)
            if record := row.record:
                slips.update((name, v["slip"]) for name, v in record.verdicts.items() if v["slip"])
                copies[row.student] = record.copied
    cells = nbformat.read(course.source(lab) / f"{lab}.ipynb", as_version=4).cells
    titles = {name: name.removeprefix(CHECK_PREFIX) for name in map(grade_id, cells)}
    for number, name in enumerate(map(grade_id, filter(is_written, cells)), 1):
        titles[name] = f"Question {number}: {name}"
    scores = [row.score for row in rows if row.score is not None]
    kinds = Counter(row.kind for row in rows)
    page = TEMPLATES.get_template("report.html").render(
        lab=lab,
        maximum=maximum,
        median=scores and median(scores),
        scores=scores,
        kinds=kinds,
        n_waiting=sum(row.is_awaiting for row in rows),
        tallies={title: tallies[name] for name, title in titles.items() if name in tallies},
        slips=slips.most_common(MAX_SLIPS),
        unusual=[row for row in rows if row.kind != "graded" or "late" in row.status],
        copies={student: names for student, names in copies.items() if names},
        names={person.id: person.name for person in Roster.of(course).people.values()},
    )
    replace_file(path, page)
    return kinds
