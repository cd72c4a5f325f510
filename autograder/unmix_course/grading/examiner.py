"""From a student's folder to a record and a marked notebook. This touches no gradebook."""

import re
from dataclasses import dataclass
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from unmix_course.course import Course
from unmix_course.grading.copies import copied_answers
from unmix_course.grading.judge import Marked, mark
from unmix_course.grading.records import Record, basis_of
from unmix_course.grading.runner import Runner
from unmix_course.grading.submission import Unreadable, fingerprint, read_submission
from unmix_course.handout import blank_notebook
from unmix_course.intake.origin import Origin
from unmix_course.solutions import grade_id, is_answer, is_written
from unmix_lab.task import Task


@dataclass(frozen=True)
class Examiner:
    """A released lab, ready to judge by."""

    lab: str
    master: NotebookNode
    solved: NotebookNode
    tasks: list[Task]
    basis: str

    @classmethod
    def of(cls, course: Course, lab: str) -> "Examiner":
        course.require_released(lab)
        path = course.source(lab) / f"{lab}.ipynb"
        master = blank_notebook(path)
        names = [
            grade_id(cell) for cell in master.cells if is_answer(cell) and not is_written(cell)
        ]
        tasks = [Task.load(course.hidden(lab) / f"{name}.json") for name in names]
        return cls(lab, master, nbformat.read(path, as_version=4), tasks, basis_of(course, lab))

    @property
    def scipy_modules(self) -> list[str]:
        """The parts of SciPy that the lab's own cells use."""
        code = "\n".join(cell.source for cell in self.master.cells if cell.cell_type == "code")
        return [f"scipy.{name}" for name in {*re.findall(r"scipy(?:\.| import )(\w+)", code)}]

    def examine(self, folder: Path, runner: Runner) -> tuple[Record, Marked | None]:
        digest, origin = fingerprint(folder), Origin.load(folder)
        try:
            submission = read_submission(folder, self.lab, self.master)
        except Unreadable as reason:
            refused = origin.refused if not any(folder.glob("*.ipynb")) else []
            return Record("unreadable", refused or [str(reason)], digest, self.basis), None
        copied = copied_answers(submission.notebook, self.solved)
        marked = mark(submission, self.master, self.tasks, runner)
        verdicts = {}
        for task in self.tasks:
            verdict = marked.verdicts[task.name]
            slip = next((s.message for s in task.slips if s.message in verdict.message), "")
            verdicts[task.name] = {
                "message": verdict.message,
                "reading": verdict.reading,
                "slip": slip,
            }
        repairs = origin.repairs + submission.repairs
        seconds = runner.seconds if marked.ran_out_of_time else None
        status = "repaired" if repairs else "graded"
        return Record(status, repairs, digest, self.basis, seconds, verdicts, copied), marked
