"""Grading one submission inside Gradescope's container, whose `run_autograder` runs this module."""

import json
import re
import sys
from contextlib import closing
from pathlib import Path
from typing import Any

from unmix_course.course import Course, CourseError
from unmix_course.files import replace_file
from unmix_course.grading.examiner import Examiner
from unmix_course.grading.runner import Runner


def results(root: Path, lab: str, seconds: float, confined: bool) -> dict[str, Any]:
    """The marks for code, in Gradescope's form. Students see them once they are published."""
    course = Course(root / "source" / "course")
    examiner = Examiner.of(course, lab)
    with closing(Runner(course.source(lab) / "data", seconds, confined=confined)) as runner:
        record, marked = examiner.examine(root / "submission", runner)
    report = {
        "output": re.sub(r"^graded$", "Your notebook was read.", str(record)),
        "output_format": "text",
    }
    if not marked:  # Gradescope needs a score, so tell the student at once that there is none
        advice = "This has NOT been marked. Hand in your notebook again, as one .ipynb file."
        return report | {"output": f"{advice}\n{record}", "score": 0, "visibility": "visible"}
    tests = [
        {
            "name": name,
            "score": verdict.score,
            "max_score": verdict.max_score,
            "output": f"{verdict.message}\n{verdict.reading}".strip(),
            "output_format": "text",
            "visibility": "after_published",
        }
        for name, verdict in marked.verdicts.items()
    ]
    return report | {"tests": tests, "visibility": "visible"}


if __name__ == "__main__":
    folder, name, limit, how = Path(sys.argv[1]), *sys.argv[2:]
    try:
        outcome = results(folder, name, float(limit), how == "confined")
    except CourseError as error:  # with no results, Gradescope shows a failure and not a zero
        sys.exit(str(error))
    replace_file(folder / "results" / "results.json", json.dumps(outcome))
