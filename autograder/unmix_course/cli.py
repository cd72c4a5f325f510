"""The `unmix-course` command. Each subcommand imports what it needs, so that help is instant."""

import sys
from collections import defaultdict
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import click

from unmix_course.course import Course, CourseError, lab_name


class Commands(click.Group):
    """Shows what the instructor can put right as one line, with no traceback."""

    def list_commands(self, context: click.Context) -> list[str]:
        return list(self.commands)

    def invoke(self, context: click.Context) -> Any:
        try:
            return super().invoke(context)
        except (CourseError, OSError) as error:
            raise click.ClickException(str(error)) from None
        except ModuleNotFoundError as error:
            raise click.ClickException(
                f"{error.name} is missing. This command needs the extra for instructors: in a "
                'clone, run pip install ".[course]".'
            ) from None


lab_argument = click.argument("lab", callback=lambda context, parameter, value: lab_name(value))
seconds_option = click.option(
    "--seconds",
    type=click.FloatRange(0.1, 3600),
    default=20,
    show_default=True,
    help="CPU time for each cell, and for each exercise's cases.",
)
unconfined_option = click.option(
    "--unconfined", is_flag=True, help="Let students' code read and change all that you can."
)
FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


def _counted(n: int, thing: str) -> str:
    return f"{n} {thing}{'s' * (n != 1)}"


def _say(*lines: str) -> None:
    """Print lines that may hold students' text, without control codes, in any terminal."""
    encoding = sys.stdout.encoding or "utf-8"
    for line in lines:
        shown = "".join(c if c.isprintable() else "?" for c in line)
        click.echo(shown.encode(encoding, "backslashreplace").decode(encoding))


@click.group(cls=Commands)
def main() -> None:
    """Release, collect, grade and export the labs of Unmix. Run it in the course folder."""
    # jsonschema imports this if it can, which takes a second, for a format that notebooks lack.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]


@main.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
def init(folder: Path) -> None:
    """Start a course in FOLDER, with the book, the labs and the settings to edit."""
    from unmix_course.template import init

    init(folder)
    _say(f"The course is in {folder}. Go there, and see docs/grading.md.")


@main.command()
@lab_argument
@click.option("--force", is_flag=True, help="Replace a release that was edited or handed in.")
def release(lab: str, force: bool) -> None:
    """Make LAB's folder for students, and freeze its hidden cases."""
    from unmix_course.exercises import find_lab
    from unmix_course.release import release

    try:
        changed = release(Course.here(), find_lab(lab), force=force)
    except ValueError as error:  # such as a recording of the instructor's own that does not fit
        raise CourseError(str(error)) from None
    click.echo(f"{lab} is {'released' if changed else 'up to date'}. Hand out release/{lab}.")


@main.command()
@lab_argument
@click.argument("download", type=click.Path(exists=True, path_type=Path))
@click.option("--roster", type=FILE, help="A Canvas gradebook, a Moodle worksheet or a plain list.")
@click.option("--at", metavar="TIME", help="When new work came in, as 2027-03-01T17:00+01:00.")
def collect(lab: str, download: Path, roster: Path | None, at: str | None) -> None:
    """Take LAB's notebooks out of DOWNLOAD, a zip from Canvas or Moodle, or a folder."""
    from unmix_course.intake.collect import collect

    result = collect(Course.here(), lab, download, roster_file=roster, time=_utc(at) if at else "")
    _say(*result.notes)
    counts = len(result.new), len(result.replaced), len(result.unchanged)
    _say("Collected {} new, {} replaced and {} unchanged.".format(*counts))
    if result.missing:
        _say(f"Missing ({len(result.missing)}): {', '.join(result.missing)}")


def _utc(text: str) -> str:
    try:
        return f"{datetime.fromisoformat(text).astimezone(UTC):%Y-%m-%d %H:%M:%S} UTC"
    except ValueError:
        raise CourseError(f"{text!r} is not a time like 2027-03-01T17:00+01:00.") from None


@main.command()
@lab_argument
@seconds_option
@unconfined_option
@click.option("--workers", type=click.IntRange(1, 256), help="[default: one for each core]")
@click.option("--force", is_flag=True, help="Grade everyone, even if nothing has changed.")
def grade(lab: str, seconds: float, unconfined: bool, workers: int | None, force: bool) -> None:
    """Mark the work for LAB that is new or has changed, and write feedback and a class report."""
    from unmix_course.grading.batch import grade
    from unmix_course.reports.report import write_report

    course, n_graded = Course.here(), 0
    for step in grade(
        course, lab, seconds=seconds, confined=not unconfined, workers=workers, force=force
    ):
        n_graded = step.done
        _say(f"[{step.done}/{step.total}] {step.student}: {step.record}")
    kinds = write_report(course, lab, course.exports / f"{lab}-report.html")
    counts = ", ".join(f"{count} {kind}" for kind, count in kinds.most_common())
    _say(f"Ran {n_graded} submissions. The class: {counts}. See exports/{lab}-report.html.")
    if not course.book_url:
        _say("Feedback will link to the book once html.baseurl is set in _config.yml.")
    _say(f"Mark the written answers in formgrader, then run `unmix-course export {lab}`.")


@main.command()
@lab_argument
@click.option("--to", type=click.Path(path_type=Path), help="[default: a file in exports/]")
@click.option("--fill", type=FILE, help="A Canvas gradebook or Moodle worksheet to fill a copy of.")
@click.option("--column", help="With --fill, the heading of LAB's column.")
@click.option("--partial", is_flag=True, help="With --fill, give totals that are not yet final.")
def export(lab: str, to: Path | None, fill: Path | None, column: str | None, partial: bool) -> None:
    """Write LAB's marks to a CSV file, and its feedback to a zip."""
    from unmix_course import export as marks
    from unmix_course.reports.feedback import write_feedback_zip
    from unmix_course.reports.report import write_report

    course = Course.here()
    if not to:
        course.exports.mkdir(exist_ok=True)
        to = course.exports / (f"{lab}-{fill.stem}.csv" if fill else f"{lab}.csv")
    if fill:
        result = marks.fill(course, lab, fill, to, column=column, partial=partial)
    elif column or partial:
        raise CourseError("--column and --partial go with --fill.")
    else:
        result = marks.export(course, lab, to)
    reasons = defaultdict(list)
    for name, reason in result.left_empty:
        reasons[reason].append(name)
    _say(*(f"No mark for {'; '.join(names)}: {reason}" for reason, names in reasons.items()))
    shown = to.relative_to(Path.cwd()) if to.is_relative_to(Path.cwd()) else to
    _say(f"Wrote {_counted(result.n_marks, 'mark')} to {shown}.", *result.notes)
    write_report(course, lab, course.exports / f"{lab}-report.html")
    n_pages = write_feedback_zip(course, lab, course.exports / f"{lab}-feedback.zip")
    _say(f"Wrote {_counted(n_pages, 'feedback page')} to exports/{lab}-feedback.zip.")


@main.command()
@lab_argument
@seconds_option
@unconfined_option
def gradescope(lab: str, seconds: float, unconfined: bool) -> None:
    """Make an autograder for LAB, to upload to Gradescope."""
    from unmix_course.gradescope import write_autograder

    course = Course.here()
    write_autograder(course, lab, course.exports / f"{lab}-gradescope.zip", seconds, not unconfined)
    _say(f"Wrote exports/{lab}-gradescope.zip. It holds the answers, so keep it from students.")


@main.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.option("--students", type=click.IntRange(1, 10_000), default=40, show_default=True)
def demo(folder: Path, students: int) -> None:
    """Write a made-up class's work for lab02 to FOLDER, as Canvas would give it."""
    from unmix_course.demo import write_demo

    write_demo(Course.here(), folder, students)
    _say(f"Wrote submissions.zip, grades.csv and expected.csv to {folder}.")


@main.command()
@click.argument("labs", nargs=-1)
def sync(labs: tuple[str, ...]) -> None:
    """Copy the model answers from the library into solutions/ (all LABS by default)."""
    from unmix_course.exercises import LABS, find_lab
    from unmix_course.solutions import synced_text

    course = Course.here()
    for lab in map(find_lab, labs or LABS):
        path = course.solution(lab.name)
        if (text := synced_text(path, lab)) != path.read_text(encoding="utf-8-sig"):
            path.write_text(text, encoding="utf-8", newline="\n")
            click.echo(f"Updated solutions/{path.name}.")
