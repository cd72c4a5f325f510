"""Which of a student's files is the work to mark."""

import hashlib
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import dataclass, replace

from nbformat import NotebookNode

from unmix_course.course import CourseError
from unmix_course.grading.submission import MAX_NOTEBOOK_BYTES, MAX_NOTEBOOKS, worth_marking
from unmix_course.intake.archives import unzipped
from unmix_course.intake.layouts import Sender, Upload
from unmix_course.intake.origin import Origin
from unmix_course.intake.roster import safe_id

NOTEBOOK = re.compile(r"(?i).*\.ipynb(\.json|\.txt)?")
ZIP = re.compile(r"(?i).*\.zip")
DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
    EOFError,
    RuntimeError,
    OSError,
    ValueError,
)
MAX_NESTING = 2
MAX_STUDENT_BYTES = 3 * MAX_NOTEBOOK_BYTES


@dataclass(frozen=True)
class Version:
    """A notebook, or something that may have held one and the reason why it was refused."""

    upload: Upload
    name: str
    content: bytes = b""
    refusal: str = ""


def choose_files(
    sender: Sender, lab: str, master: Callable[[], NotebookNode]
) -> tuple[dict[str, bytes], Origin]:
    """The files to keep, by their new names. Several notebooks stay if none can be preferred."""
    best = found = _versions(sender.uploads)
    if len(found) > 1:
        contents = [(each.name, each.content or each.refusal.encode()) for each in found]
        best = [found[i] for i in worth_marking(contents, lab, master())]
    repairs = []
    if len({each.upload.version for each in best}) > 1:
        latest = max(each.upload.version for each in best)
        best = [each for each in best if each.upload.version == latest]
        repairs.append("took the latest upload")

    if refused := [f"{each.name} was refused: {each.refusal}" for each in best if each.refusal]:
        files = {}
    elif len(best) == 1:
        files = {f"{lab}.ipynb": best[0].content}
        if best[0].name != f"{lab}.ipynb" and sender.system != "folder":
            repairs.append(f"read {best[0].name}")
    else:
        files = {f"{i}-{safe_id(v.name[:40])}.ipynb": v.content for i, v in enumerate(best, 1)}
    if not found:
        names = ", ".join(upload.entry.name for upload in sender.uploads[:3])
        refused = [f"there is no notebook, only {names}"]
    for upload in sender.uploads if sender.system == "folder" else ():
        if upload.entry.name == "timestamp.txt" and upload.entry.size < 100:
            files["timestamp.txt"] = upload.entry.read()

    digest = hashlib.sha256(repr((list(files), refused)).encode())
    for content in files.values():
        digest.update(content)
    last = best[0].upload if best else max(sender.uploads, key=lambda upload: upload.version)
    details = last.prefix, last.version, last.is_late, digest.hexdigest()
    return files, Origin(sender.system, sender.key, *details, repairs, refused)


def _versions(uploads: list[Upload]) -> list[Version]:
    """The notebooks among some files, and inside their zips."""
    waiting: list[tuple[Upload, tuple[str, ...]]] = [(upload, ()) for upload in uploads]
    found: list[Version] = []
    total = 0
    for upload, trail in waiting:
        entry, name = upload.entry, " in ".join((upload.entry.name, *trail))
        is_zip = ZIP.fullmatch(entry.name) and len(trail) < MAX_NESTING
        if not (is_zip or NOTEBOOK.fullmatch(entry.name)):
            continue
        try:
            if not is_zip and entry.size > MAX_NOTEBOOK_BYTES:
                raise CourseError(f"it is over {MAX_NOTEBOOK_BYTES // 2**20} MB")
            if (total := total + entry.size) > MAX_STUDENT_BYTES or len(found) == MAX_NOTEBOOKS:
                limits = f"{MAX_NOTEBOOKS} notebooks or {MAX_STUDENT_BYTES // 2**20} MB"
                return [Version(upload, "the work", refusal=f"it holds over {limits}")]
            if is_zip:
                waiting += [
                    (replace(upload, entry=e), (entry.name, *trail)) for e in unzipped(entry)
                ]
            else:
                found.append(Version(upload, name, entry.read()))
        except DAMAGE as error:
            reason = str(error) if isinstance(error, CourseError) else "it is damaged or locked"
            found.append(Version(upload, name, refusal=reason))
    return found
