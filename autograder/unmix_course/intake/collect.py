"""From a download to submitted/STUDENT/LAB/LAB.ipynb. The download itself is never changed."""

from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from nbformat import NotebookNode

from unmix_course.course import Course, CourseError
from unmix_course.files import replace_file
from unmix_course.intake.archives import entries_of
from unmix_course.intake.choosing import choose_files
from unmix_course.intake.layouts import Sender, sort_by_sender
from unmix_course.intake.lms import GradeSheet, Line
from unmix_course.intake.origin import Origin
from unmix_course.intake.roster import Roster, count_names


@dataclass
class Collected:
    """Student ids by what happened to their work, and anything else worth saying."""

    new: list[str] = field(default_factory=list)
    replaced: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def collect(
    course: Course, lab: str, download: Path, *, roster_file: Path | None = None, time: str = ""
) -> Collected:
    """Copy each student's notebook into `submitted`. `time` stamps the work that is new."""
    course.require_released(lab)
    master, roster = cache(lambda: _master(course, lab)), Roster.of(course)
    ours, theirs = course.root.resolve() / "submitted", download.resolve()
    if ours.is_relative_to(theirs) or theirs.is_relative_to(ours):
        raise CourseError(f"{download} holds the course's own folders. Name the download instead.")
    sheet = GradeSheet.read(roster_file, allow_plain=True) if roster_file else None
    listed = roster.take_in(sheet) if sheet else {}
    known, result = set(roster.people), Collected()
    with entries_of(download) as entries:
        senders, strays = sort_by_sender(entries, lab)
        if not (senders := [sender for sender in senders if sender.uploads]):
            raise CourseError(
                f"{download} holds no student's work. It must be a zip from Canvas or Moodle, or "
                "have a folder or a named notebook for each student."
            )
        by_key = listed if sheet and sheet.system == senders[0].system else {}
        students = _identify(course, lab, senders, roster, by_key)
        roster.save()
        for student, sender in zip(students, senders, strict=True):
            files, origin = choose_files(sender, lab, master)
            outcome = _deliver(course.submitted(lab, student), files, origin, time)
            getattr(result, outcome).append(student)
            if origin.refused:
                result.notes.append(f"{student}: {'; '.join(origin.refused)}.")
            if known and student not in known:
                result.notes.append(f"{student} was not on the roster, and has been added.")
    result.notes += [
        f"Left out {'/'.join(entry.parts)}: it has no student's name." for entry in strays
    ]
    result.missing = [each for each in roster.people if not course.submitted(lab, each).is_dir()]
    return result


def _master(course: Course, lab: str) -> NotebookNode:
    """Only a student with several notebooks needs this, and nbgrader is slow to import."""
    from unmix_course.handout import blank_notebook

    return blank_notebook(course.source(lab) / f"{lab}.ipynb")


def _identify(
    course: Course, lab: str, senders: list[Sender], roster: Roster, by_key: dict[str, str]
) -> list[str]:
    """Each sender's id. Two senders never get the same one, in this download or an earlier one."""
    origins = {each: Origin.load(course.submitted(lab, each)) for each in course.students()}
    earlier = {(o.system, o.key.casefold()): each for each, o in origins.items() if o.system}
    taken = {(system, student) for (system, _), student in earlier.items()}
    lines = [_as_line(sender) for sender in senders]
    names, students = count_names(lines), []
    for sender, line in zip(senders, lines, strict=True):
        student = earlier.get((sender.system, sender.key.casefold())) or by_key.get(sender.key)
        if not student:
            wanted = sender.name if sender.system == "moodle" else sender.key
            student = roster.enroll(line, names, wanted)
            if (sender.system, student) in taken:
                student = roster.add(line, wanted)
        taken.add((sender.system, student))
        students.append(student)
    return students


def _as_line(sender: Sender) -> Line:
    if sender.system == "canvas":  # its file names squeeze a name into one word
        return Line(0, "", canvas_id=sender.key * sender.key.isdecimal(), aliases=(sender.key,))
    return Line(0, sender.name, aliases=(sender.key,) if sender.system == "folder" else ())


def _deliver(folder: Path, files: dict[str, bytes], origin: Origin, time: str) -> str:
    """Put the files in place, and keep what they replace in .earlier/. Returns the outcome."""
    old, is_new = Origin.load(folder), not folder.exists()
    if old.digest == origin.digest or (
        old.system == origin.system and old.version > origin.version
    ):
        return "unchanged"
    present = [path for path in folder.glob("*") if not path.name.startswith(".")]
    if present:
        shelf = folder / ".earlier" / str(len(list(folder.glob(".earlier/*"))) + 1)
        shelf.mkdir(parents=True)
        for path in present:
            path.rename(shelf / path.name)
    for name, content in (files | ({"timestamp.txt": time.encode()} if time else {})).items():
        replace_file(folder / name, content)
    origin.save(folder)
    return "new" if is_new else "replaced"
