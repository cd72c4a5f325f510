"""Whose each file is, from the names that Canvas, Moodle and people give them."""

import re
from collections import defaultdict
from dataclasses import dataclass, field, replace

from unmix_course.course import CourseError
from unmix_course.intake.archives import Entry

MOODLE = re.compile(r"(?P<prefix>(?P<name>.*)_(?P<key>\d+)_assignsubmission_)[a-z]+_?(?P<file>.*)")
CANVAS = re.compile(
    r"(?P<prefix>(?:(?P<name>.*?)_)??(?P<late>(?:LATE|late)_)?"
    r"(?P<key>anon_[A-Za-z0-9]+|[1-9]\d*)_(?:(?P<version>\d+)_|(?=(?:text|link)\.html$)))(?P<file>.+)"
)


@dataclass(frozen=True)
class Upload:
    """A file under the name that its student gave it, and what the system said of it."""

    entry: Entry
    prefix: str = ""
    version: int = 0
    is_late: bool = False


@dataclass(frozen=True)
class Sender:
    """One student, as a download knows them, and their files."""

    system: str
    key: str
    name: str
    uploads: list[Upload] = field(default_factory=list)


def sort_by_sender(entries: list[Entry], lab: str) -> tuple[list[Sender], list[Entry]]:
    """Each student's files, and those that belong to nobody."""
    for layout in (_moodle, _canvas):
        found = [layout(entry) for entry in entries]
        names = defaultdict(set)
        for sender in filter(None, found):
            names[sender.key].add(sender.name)
        # "ada_2027_03_lab.ipynb" looks like Canvas, but then many names have one id.
        if 2 * sum(map(bool, found)) > len(entries) and all(len(n) == 1 for n in names.values()):
            break
    else:
        found = _plain(entries, lab)
    _refuse_a_class_under_one_name([sender for sender in found if sender], lab)
    senders: dict[str, Sender] = {}
    for sender in filter(None, found):
        senders.setdefault(sender.key.casefold(), replace(sender, uploads=[])).uploads.extend(
            sender.uploads
        )
    return list(senders.values()), [e for e, s in zip(entries, found, strict=True) if not s]


def _refuse_a_class_under_one_name(found: list[Sender], lab: str) -> None:
    """Names like ICA_2027_ID_lab02.ipynb fit Canvas too, and all but one file would be lost."""
    versions = {upload.version for sender in found for upload in sender.uploads}
    if len(versions) > 2 and len({sender.key for sender in found}) == 1:
        raise CourseError(
            f"These files could be {len(versions)} uploads to Canvas by student {found[0].key}, or "
            f"the work of as many students. Keep one file a student, named STUDENT_{lab}.ipynb."
        )


def _moodle(entry: Entry) -> Sender | None:
    for i, part in enumerate(entry.parts):
        if match := MOODLE.fullmatch(part):
            own = replace(entry, parts=entry.parts[i + 1 :] or (match["file"],))
            return Sender(
                "moodle", match["key"], match["name"], [Upload(own, match["prefix"] + "file_")]
            )
    return None


def _canvas(entry: Entry) -> Sender | None:
    if len(entry.parts) > 2 or not (match := CANVAS.fullmatch(entry.name)):
        return None
    version, own = int(match["version"] or 0), replace(entry, parts=(match["file"],))
    upload = Upload(own, match["prefix"], version, bool(match["late"]))
    return Sender("canvas", match["key"], match["name"] or "", [upload])


def _plain(entries: list[Entry], lab: str) -> list[Sender | None]:
    """A folder for each student, or a file for each with their name in its own."""
    any_lab = r"(?i)(?<![a-z])lab[\W_]?0*(\d+)"

    def owner(part: str, is_file: bool) -> str:
        stem = re.sub(r"(?i)(\.(ipynb|zip|json|txt))+$", "", part) if is_file else part
        return re.sub(rf"{any_lab}|\s*\(\d+\)$", "", stem).strip(" -_.")

    depth = 0  # folders that hold everything are no one's, unless they hold the lab itself
    while len({entry.parts[depth:][:1] for entry in entries}) == 1:
        inside = [entry.parts[depth + 1 :] for entry in entries]
        own = all(inside) and any(not owner(parts[0], len(parts) == 1) for parts in inside)
        if not all(inside) or (own and owner(entries[0].parts[depth], False)):
            break
        depth += 1

    found: list[Sender | None] = []
    for entry in entries:
        first, *rest = entry.parts[depth:]
        is_work = rest or re.search(r"(?i)\.(ipynb|zip)", first)
        labs = [re.fullmatch(any_lab, part) for part in rest[:-1]]
        if is_work and (name := owner(first, not rest)):
            is_another_lab = any(match and int(match[1]) != int(lab[3:]) for match in labs)
            uploads = (
                [] if is_another_lab else [Upload(replace(entry, parts=tuple(rest or [first])))]
            )
            found.append(Sender("folder", name, name, uploads))
        else:
            found.append(None)
    return found
