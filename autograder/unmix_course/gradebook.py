"""nbgrader's gradebook: a lab's cells, its marks, and its late penalties."""

import contextlib
import logging
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from nbformat import NotebookNode
from nbgrader.api import (
    Comment,
    Grade,
    Gradebook,
    MissingEntry,
    SubmittedAssignment,
    SubmittedNotebook,
)
from nbgrader.dbutil import ALEMBIC_DIR
from nbgrader.preprocessors import AssignLatePenalties, SaveCells
from nbgrader.utils import parse_utc
from sqlalchemy import NullPool, create_engine, inspect, text
from sqlalchemy.exc import DatabaseError
from sqlalchemy.orm import joinedload, selectinload, undefer
from traitlets.config import Config
from traitlets.config.loader import PyFileConfigLoader

from unmix_course.course import Course, CourseError, blaming
from unmix_course.solutions import CHECK_PREFIX, grade_id

if TYPE_CHECKING:
    from unmix_course.grading.judge import Marked

# Without these, every total that nbgrader shows searches all the marks of the class.
INDEXES = {"grade": "notebook_id", "comment": "notebook_id", "submitted_notebook": "assignment_id"}
QUIET = logging.getLogger(__name__)
QUIET.disabled = True


@dataclass(frozen=True)
class Marks:
    """One lab in the gradebook."""

    course: Course
    lab: str
    gradebook: Gradebook
    penalties: AssignLatePenalties

    @classmethod
    @contextlib.contextmanager
    def open(cls, course: Course, lab: str) -> Iterator["Marks"]:
        course.require_released(lab)
        settings, config = course.root / "nbgrader_config.py", Config()
        with blaming(settings, Exception):  # it is a program, so it can raise anything
            if settings.exists():
                config = PyFileConfigLoader(str(settings)).load_config()
            penalties = AssignLatePenalties(config=config, log=QUIET)
            penalties.init_plugin()
        with _opened(course) as gradebook:
            try:
                gradebook.find_notebook(lab, lab)
            except MissingEntry:
                raise CourseError(
                    f"gradebook.db does not have {lab}. Restore it from a backup, or run "
                    f"`unmix-course release {lab}` again."
                ) from None
            for table, column in INDEXES.items():
                gradebook.db.execute(
                    text(f"CREATE INDEX IF NOT EXISTS by_{table} ON {table} ({column})")
                )
            gradebook.db.commit()
            yield cls(course, lab, gradebook, penalties)

    @property
    def maximum(self) -> float:
        return float(self.gradebook.find_assignment(self.lab).max_score)

    def _entry(self, student: str) -> SubmittedNotebook | None:
        try:
            return self.gradebook.find_submission_notebook(self.lab, self.lab, student)
        except MissingEntry:
            return None

    def current(self, student: str | None = None) -> dict[str, SubmittedNotebook]:
        """Everyone's entry, or one student's, with lateness applied and all its marks loaded."""
        db, notebook = self.gradebook.db, self.gradebook.find_notebook(self.lab, self.lab)
        query = db.query(SubmittedNotebook).filter_by(notebook_id=notebook.id)
        if student:
            query = query.join(SubmittedAssignment).filter_by(student_id=student)
        query = query.options(
            joinedload(SubmittedNotebook.assignment), undefer(SubmittedNotebook.score)
        )
        with db.no_autoflush:
            for entry in query.all():
                self._apply_lateness(entry)
        db.commit()
        details = (
            undefer(SubmittedNotebook.max_score),
            undefer(SubmittedNotebook.needs_manual_grade),
            selectinload(SubmittedNotebook.grades).undefer(Grade.max_score),
            selectinload(SubmittedNotebook.grades).joinedload(Grade.cell),
            selectinload(SubmittedNotebook.comments).joinedload(Comment.cell),
        )
        return {entry.assignment.student_id: entry for entry in query.options(*details)}

    def enter(self, student: str, marked: "Marked", before: dict[str, str]) -> None:
        """Marks given by hand are kept, but go back to a person if their answer has changed."""
        if not (entry := self._entry(student)):
            self.gradebook.update_or_create_student(student)
            with self.gradebook.db.no_autoflush:  # or SQLAlchemy warns about half-made rows
                entry = self.gradebook.add_submission(self.lab, student).notebooks[0]
        now = {grade_id(cell): cell.source for cell in marked.notebook.cells}
        for grade in entry.grades:
            name = grade.name.removeprefix(CHECK_PREFIX)
            if verdict := marked.verdicts.get(name):
                grade.auto_score = None if name in marked.unseen else verdict.score
            else:
                name = grade.name
                grade.auto_score = 0.0 if name in marked.blank else None
            if grade.manual_score is None:
                grade.needs_manual_grade = grade.auto_score is None
            elif before.get(name, now[name]) != now[name]:
                grade.needs_manual_grade = True
        for comment in entry.comments:
            comment.auto_comment = "No response." if comment.name in marked.blank else None
        self.gradebook.db.commit()

    def withdraw(self, student: str) -> None:
        """Take back the automatic marks of work that has been replaced by something unreadable."""
        if entry := self._entry(student):
            for grade in entry.grades:
                grade.auto_score = None
                grade.needs_manual_grade |= grade.manual_score is None
            self.gradebook.db.commit()

    def _apply_lateness(self, entry: SubmittedNotebook) -> None:
        """Do as nbgrader does with timestamp.txt, the due date, an extension and a plugin."""
        student = entry.assignment.student_id
        stamp, time = self.course.submitted(self.lab, student) / "timestamp.txt", None
        with contextlib.suppress(OSError, ValueError, OverflowError):
            time = parse_utc(stamp.read_text(encoding="utf-8-sig").strip())
        submission, penalty = entry.assignment, None
        submission.timestamp = time
        if submission.assignment.duedate and (late := submission.total_seconds_late):
            penalty = self.penalties.plugin_inst.late_submission_penalty(student, entry.score, late)
        entry.late_submission_penalty = penalty and min(max(penalty, 0), entry.score)


def total(entry: SubmittedNotebook) -> float:
    """The marks so far, with extra credit and less any late penalty."""
    return float(round(entry.score - (entry.late_submission_penalty or 0), 2))


def register(course: Course, lab: str, notebook: NotebookNode) -> None:
    """Record a lab's cells. Marks and comments given by hand are never lost."""
    with _opened(course) as gradebook:
        gradebook.update_or_create_assignment(lab)
    resources = {"nbgrader": {"assignment": lab, "notebook": lab, "db_url": course.db_url}}
    _SaveCells().preprocess(notebook, resources)


@contextlib.contextmanager
def _opened(course: Course) -> Iterator[Gradebook]:
    """The gradebook, which is made if need be."""
    try:
        _stamp_if_new(course.db_url)
        with Gradebook(course.db_url) as gradebook:
            yield gradebook
    except DatabaseError as error:  # such as a damaged file, or one that another program has locked
        raise CourseError(f"gradebook.db cannot be used: {error.orig}.") from None


def _stamp_if_new(url: str) -> None:
    """Record the schema's version. nbgrader would run `alembic`, which may not be on the PATH."""
    with create_engine(url, poolclass=NullPool).begin() as connection:
        if not inspect(connection).get_table_names():
            from alembic.migration import MigrationContext
            from alembic.script import ScriptDirectory

            MigrationContext.configure(connection).stamp(ScriptDirectory(ALEMBIC_DIR), "head")


class _SaveCells(SaveCells):  # type: ignore[misc]
    """nbgrader refuses to add or remove cells once there are marks. This makes room for them."""

    def _create_notebook(self, nb: NotebookNode) -> None:
        book, lab = self.gradebook, self.assignment_id
        if stored := book.find_assignment(lab).notebooks:
            self._remove_stale_cells(stored[0])
            rows: dict[str, Any] = {"grade": Grade, "solution": Comment, "source": None}
            for kind, row in rows.items():
                known = {cell.name for cell in getattr(stored[0], f"{kind}_cells")}
                for name, details in getattr(self, f"new_{kind}_cells").items():
                    if name not in known:
                        cell = getattr(book, f"add_{kind}_cell")(name, lab, lab, **details)
                        for entry in stored[0].submissions if row else ():
                            book.db.add(row(cell_id=cell.id, notebook_id=entry.id))
            book.db.commit()
        super()._create_notebook(nb)

    def _remove_stale_cells(self, stored: Any) -> None:
        graded = [c for c in stored.grade_cells if c.name not in self.new_grade_cells]
        answers = [c for c in stored.solution_cells if c.name not in self.new_solution_cells]
        sources = [c for c in stored.source_cells if c.name not in self.new_source_cells]
        grades = [grade for cell in graded for grade in cell.grades]
        comments = [comment for cell in answers for comment in cell.comments]
        by_hand = {g.name for g in grades if g.manual_score is not None or g.extra_credit}
        if by_hand := by_hand | {comment.name for comment in comments if comment.manual_comment}:
            raise CourseError(
                f"Removing or renaming {', '.join(sorted(by_hand))} would lose marks or comments "
                "that were given by hand. Clear those in formgrader first. Nothing was changed."
            )
        for row in (*grades, *comments, *graded, *answers, *sources):
            self.gradebook.db.delete(row)
        self.gradebook.db.commit()
