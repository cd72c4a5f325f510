"""Reading what a student handed in, and fitting it into a clean copy of the lab."""

import contextlib
import copy
import hashlib
import json
import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from urllib.parse import quote

from nbformat import NotebookNode, v4

from unmix_course.solutions import grade_id, is_answer

MAX_NOTEBOOK_BYTES = 100 * 2**20
MAX_NOTEBOOKS = 20
MAX_CELLS = 1000
# Only the instructor's own solved copy has these, when it is handed in as a trial.
HIDDEN_TESTS = re.compile(r"\n### BEGIN HIDDEN TESTS\n.*", re.DOTALL)
# A code cell that may hold a written answer: it opens with a comment or string, or has a sentence.
PROSE = re.compile(r"""\A\s*[#"']|(?:\b[^\W\d]+,? ){6}""")
PICTURES = ("image/png", "image/jpeg", "image/gif")  # not SVG, which can hold scripts


class Unreadable(Exception):
    """The work cannot be marked, and must not be given a zero. The argument says why."""


class Unrelated(Unreadable):
    """A sound notebook, but not this lab's."""


@dataclass(frozen=True)
class Cell:
    """As much of a student's cell as grading needs."""

    is_code: bool
    source: str
    names: tuple[Any, ...]


@dataclass(frozen=True)
class Submission:
    """The master notebook with the student's cells in it, and what had to be repaired.

    `has_notes` says whether the student added cells with text, which might hold a written answer.
    `absent` names the master's cells of which the notebook has no trace.
    """

    notebook: NotebookNode
    repairs: list[str]
    has_notes: bool
    absent: set[str]


def fingerprint(folder: Path) -> str:
    """Changes whenever the notebooks in a student's folder do."""
    digest = hashlib.sha256()
    for path in (*_notebooks(folder), *folder.glob("origin.json")):
        with contextlib.suppress(OSError), path.open("rb") as file:  # grading it will say why
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()


def read_submission(folder: Path, lab: str, master: NotebookNode) -> Submission:
    """The one notebook in a student's folder that is worth marking, fitted into the master."""
    paths = _notebooks(folder)
    if not paths:
        raise Unreadable("the folder holds no notebook")
    if len(paths) > MAX_NOTEBOOKS:
        raise Unreadable(f"there are over {MAX_NOTEBOOKS} notebooks: keep only the one to mark")
    versions = [(str(path.relative_to(folder)), _read(path)) for path in paths]
    if len(best := worth_marking(versions, lab, master)) > 1:
        names = ", ".join(versions[i][0] for i in best)
        raise Unreadable(f"there are several notebooks ({names}): keep only the one to mark")
    return fit_into(master, *versions[best[0]], lab)


def worth_marking(versions: list[tuple[str, bytes]], lab: str, master: NotebookNode) -> list[int]:
    """Which of some (name, content) could be the student's work. Copies of one count once.

    Another lab's notebook, a scratch one or an untouched one counts only if there is nothing else.
    A damaged one always counts, since it may be the latest.
    """
    if len(versions) < 2:
        return list(range(len(versions)))
    ranks: dict[object, tuple[int, int]] = {}
    for i, (name, content) in reversed(list(enumerate(versions))):
        try:
            sources = tuple(c.source for c in fit_into(master, name, content, lab).notebook.cells)
            ranks[sources] = 1 + (sources != tuple(cell.source for cell in master.cells)), i
        except Unreadable as reason:
            ranks[content] = 0 if isinstance(reason, Unrelated) else 2, i
    top = max(ranks.values())[0]
    best = sorted(i for rank, i in ranks.values() if rank == top)
    return best if top == 2 else best[:1]


def fit_into(master: NotebookNode, name: str, content: bytes, lab: str) -> Submission:
    """Every cell of the master, with the student's answers in place and their own cells between."""
    exercises = [grade_id(c) for c in master.cells if is_answer(c) and c.cell_type == "code"]
    cells = _read_cells(name, content)
    retyped = _make_code_again(cells, exercises)
    slots = _find_slots(cells, master.cells)
    if not any(is_answer(master.cells[slot]) for slot in slots.values()):
        raise Unrelated(f"{name} holds none of the exercises of {lab}")

    repairs = [] if name == f"{lab}.ipynb" else [f"read {name}"]
    repairs += [f"ran {exercise} from a text cell" for exercise in retyped]
    notebook = copy.deepcopy(master)
    groups = [[], *([cell] for cell in notebook.cells)]  # group k + 1 starts with master cell k
    group, has_notes, found = 0, False, []
    for i, cell in enumerate(cells):
        if i in slots:
            group = slots[i] + 1
            original = groups[group][0]
            if is_answer(original):
                original.source = cell.source
                if grade_id(original) not in cell.names[:1]:
                    found.append(grade_id(original))
                continue
            if cell.source.strip() == original.source.strip():
                continue
        if cell.source.strip():  # a new cell, or an edited copy of one of ours: keep both
            groups[group].append(
                (v4.new_code_cell if cell.is_code else v4.new_markdown_cell)(cell.source)
            )
            ours = master.cells[slots[i]].source.splitlines() if i in slots else []
            added = "\n".join(line for line in cell.source.splitlines() if line not in ours)
            has_notes |= not cell.is_code or bool(PROSE.search(added))

    notebook.cells = [cell for group in groups for cell in group]
    absent = []
    for k, (original, *_) in enumerate(groups[1:]):
        if k in slots.values() or not (lost := grade_id(original)):
            continue
        if any(_defines(cell, lost) for cell in cells):  # our stub must not replace their function
            original.source = f"# {lost} is defined in another cell."
            found.append(lost)
        else:
            absent.append(lost)
    if found:
        repairs.append(f"found {_few(found, 'answers')} without the cell metadata")
    if absent:
        repairs.append(f"restored {_few(absent, 'missing cells')}")
    for exercise in exercises:
        if sum(_defines(cell, exercise) for cell in cells) > 1:
            repairs.append(f"used the last definition of {exercise}")
    return Submission(notebook, repairs, has_notes, set(absent))


def _make_code_again(cells: list[Cell], exercises: list[str]) -> list[str]:
    """Undo the one key that turns an answer's cell into text. Returns the exercises that had it."""
    retyped = []
    for exercise in exercises:
        if any(_defines(cell, exercise) for cell in cells):
            continue
        for i, cell in enumerate(cells):
            if exercise in cell.names and _defines(code := replace(cell, is_code=True), exercise):
                cells[i] = code
                retyped.append(exercise)
    return retyped


def _few(names: list[str], kind: str) -> str:
    return " and ".join(names) if len(names) <= 2 else f"{len(names)} {kind}"


def _notebooks(folder: Path) -> list[Path]:
    paths = folder.rglob("*.[iI][pP][yY][nN][bB]")
    hidden = (".", "__MACOSX")
    return sorted(
        path
        for path in paths
        if path.is_file()
        and not path.is_symlink()
        and not any(p.startswith(hidden) for p in path.relative_to(folder).parts)
    )


def _read(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(MAX_NOTEBOOK_BYTES + 1)
    except OSError as error:
        raise Unreadable(f"{path.name} cannot be opened: {error.strerror}") from None


def _read_cells(name: str, content: bytes) -> list[Cell]:
    if len(content) > MAX_NOTEBOOK_BYTES:
        raise Unreadable(f"{name} is over {MAX_NOTEBOOK_BYTES // 2**20} MB")
    try:
        cells = [
            Cell(
                cell["cell_type"] == "code",
                _source(cell),
                (cell.get("metadata", {}).get("nbgrader", {}).get("grade_id"), cell.get("id")),
            )
            for cell in json.loads(content)["cells"]
        ]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise Unreadable(f"{name} is damaged, or is not a notebook") from None
    if len(cells) > MAX_CELLS:
        raise Unreadable(f"{name} has over {MAX_CELLS} cells")
    return cells


def _source(cell: dict[str, Any]) -> str:
    """A cell's text, with its pasted pictures inside it, so that a marker sees them."""
    source = HIDDEN_TESTS.sub("", "".join(cell["source"]).encode(errors="replace").decode())
    if cell["cell_type"] == "code":
        return source
    for name, bundle in (cell.get("attachments") or {}).items():
        if kind := next((kind for kind in PICTURES if kind in bundle), None):
            picture = re.sub(r"[^A-Za-z0-9+/=]", "", "".join(bundle[kind]))
            link = rf"\(attachment:(?:{re.escape(name)}|{re.escape(quote(name))})(?=[ )])"
            source = re.sub(link, f"(data:{kind};base64,{picture}", source, count=1)
    # formgrader cannot open a notebook that refers to an attachment that it lacks.
    return re.sub(r"attachment:(?=\S)", "attachment-left-out:", source)


def _find_slots(cells: list[Cell], master: list[NotebookNode]) -> dict[int, int]:
    """For each student's cell that has one, its position in the master. Surer signs go first."""
    slots: dict[int, int] = {}
    signs = (
        lambda i, k: master[k].id in cells[i].names,
        lambda i, k: not is_answer(master[k]) and cells[i].source == master[k].source,
        lambda i, k: is_answer(master[k]) and _defines(cells[i], master[k].id),
        lambda i, k: is_answer(master[k]) and slots.get(i - 1) == k - 1,
    )
    for matches in signs:
        for k in sorted(set(range(len(master))) - set(slots.values())):
            is_code = master[k].cell_type == "code"
            free = (i for i in range(len(cells)) if i not in slots and cells[i].is_code == is_code)
            if (found := next((i for i in free if matches(i, k)), None)) is not None:
                slots[found] = k
    return slots


def _defines(cell: Cell, name: str) -> bool:
    pattern = rf"(?m)^(?:def +{re.escape(name)} *\(|{re.escape(name)} *= *lambda\b)"
    return cell.is_code and bool(re.search(pattern, cell.source))
