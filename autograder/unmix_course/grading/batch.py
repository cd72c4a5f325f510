"""Grading a class: workers on every core, and one writer for the gradebook and the files."""

import os
import shutil
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import dataclass
from queue import SimpleQueue

import nbformat
from filelock import FileLock, Timeout

from unmix_course.course import Course, CourseError
from unmix_course.files import replace_file
from unmix_course.gradebook import Marks
from unmix_course.grading.examiner import Examiner
from unmix_course.grading.judge import Marked
from unmix_course.grading.records import Record
from unmix_course.grading.runner import Runner
from unmix_course.reports.feedback import write_feedback
from unmix_course.solutions import grade_id
from unmix_course.standing import standings
from unmix_lab.rules import CPU_SECONDS

Outcome = tuple[Record, Marked | None]


@dataclass(frozen=True)
class Progress:
    """A student who has just been graded: the `done`-th of the `total` who needed it."""

    student: str
    record: Record
    done: int
    total: int


def grade(
    course: Course,
    lab: str,
    *,
    seconds: float = CPU_SECONDS,
    confined: bool = True,
    workers: int | None = None,
    force: bool = False,
) -> Iterator[Progress]:
    """Grade all work that is new or has changed, and bring everyone's feedback up to date.

    A student's record is saved last, so a run that is cut short goes on where it stopped.
    """
    examiner = Examiner.of(course, lab)
    students = [name for name in course.students() if course.submitted(lab, name).is_dir()]
    if not students:
        raise CourseError(f"There is no work to grade. Run `unmix-course collect {lab}` first.")
    with ExitStack() as stack:
        try:
            stack.enter_context(FileLock(course.root / "private" / "grading.lock", blocking=False))
        except Timeout:
            raise CourseError("Another `grade` is running in this course. Wait for it.") from None
        marks, waiting = stack.enter_context(Marks.open(course, lab)), []
        rows = {row.student: row for row in standings(marks)}
        for student in students:
            row = rows[student]
            if row.record and row.record.seconds in (None, seconds) and not force:
                write_feedback(course, lab, student, row.record, row.entry)
            else:
                waiting.append(student)

        n_runners = min(workers or _n_cores(), len(waiting))
        pool = ThreadPoolExecutor(max(n_runners, 1))
        stack.callback(pool.shutdown, cancel_futures=True)
        idle: SimpleQueue[Runner] = SimpleQueue()
        for _ in range(n_runners):
            runner = Runner(
                course.source(lab) / "data",
                seconds,
                confined=confined,
                preload=examiner.scipy_modules,
            )
            idle.put(stack.enter_context(closing(runner)))

        def examine(student: str) -> Outcome:
            runner = idle.get()
            try:
                return examiner.examine(course.submitted(lab, student), runner)
            except (CourseError, ConnectionError):  # nobody else could be graded either
                raise
            except Exception as error:  # this record matches no work, so the next run tries again
                reason = f"the grader failed with {type(error).__name__}: {error}"
                return Record("not graded", [reason], "", ""), None
            finally:
                idle.put(runner)

        ahead: deque[Future[Outcome]] = deque()  # only a few results are ever in memory
        for i, student in enumerate(waiting):
            for later in waiting[i + len(ahead) : i + 32 * n_runners]:
                ahead.append(pool.submit(examine, later))
            record, marked = ahead.popleft().result()
            _save(course, marks, lab, student, record, marked)
            yield Progress(student, record, i + 1, len(waiting))


def _n_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _save(
    course: Course, marks: Marks, lab: str, student: str, record: Record, marked: Marked | None
) -> None:
    folder = course.autograded(lab, student)
    if marked:
        path, stamp = folder / f"{lab}.ipynb", course.submitted(lab, student) / "timestamp.txt"
        before = nbformat.read(path, as_version=4).cells if path.exists() else []
        marks.enter(student, marked, {grade_id(cell): cell.source for cell in before})
        replace_file(path, nbformat.v4.writes(marked.notebook))
        if stamp.exists():  # formgrader compares the two copies to see what is up to date
            shutil.copyfile(stamp, folder / stamp.name)
    elif record.status == "unreadable":
        marks.withdraw(student)
    record.save(folder)
    if record.status != "not graded":
        entry = marks.current(student)[student] if marked else None
        write_feedback(course, lab, student, record, entry)
