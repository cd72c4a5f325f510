"""Lists of a class: a Canvas gradebook, a Moodle worksheet in any language, or a plain one."""

import re
from dataclasses import dataclass
from pathlib import Path

from unmix_course.course import CourseError
from unmix_course.intake.tables import Table, as_number, from_text, label

# "Participant 12", in some language.
PARTICIPANT = re.compile(r"(?:[^\W\d_][^\d@]{3,}?|[^\x00-\x7f]+ ?)(\d+)\D{0,3}")
EMAIL = re.compile(r"\S+@\S+$")
HEADINGS = {
    "id": ("studentid", "id", "idnumber", "studentnumber", "username", "login"),
    "name": ("name", "fullname", "student", "studentname"),
    "first": ("firstname", "givenname", "forename"),
    "last": ("lastname", "surname", "familyname"),
    "email": ("email", "emailaddress"),
    "canvas": ("canvasid",),
}


@dataclass(frozen=True)
class Line:
    """One student. `key` is their Canvas id, or their Moodle id in this one assignment."""

    row: int
    name: str
    key: str = ""
    email: str = ""
    canvas_id: str = ""
    aliases: tuple[str, ...] = ()


@dataclass(frozen=True)
class GradeSheet:
    """`system` is "canvas", "moodle" or "plain". `top` is the header's row in the table."""

    path: Path
    table: Table
    system: str
    top: int
    lines: list[Line]

    @classmethod
    def read(cls, path: Path, *, allow_plain: bool = False) -> "GradeSheet":
        table = Table.read(path)
        rows = [[from_text(cell) for cell in row] for row in table.rows]
        readers = {"canvas": _canvas, "moodle": _moodle} | (
            {"plain": _plain} if allow_plain else {}
        )
        for system, reader in readers.items():
            for top, header in enumerate(rows[:20]):
                if not header or PARTICIPANT.fullmatch(header[0]) or any(map(EMAIL.match, header)):
                    continue  # a student's row is no header
                body = {
                    i: row + [""] * len(header)
                    for i, row in enumerate(rows)
                    if i > top and any(row)
                }
                if (lines := reader([label(cell) for cell in header], body)) is not None:
                    _refuse_repeats(path, lines)
                    return cls(path, table, system, top, lines)
        raise CourseError(
            f"{path} is not a Canvas gradebook, with the columns Student, ID and Section, or a "
            "Moodle grading worksheet"
            + (", or a list with a column student_id or name." if allow_plain else ".")
        )

    @property
    def header(self) -> list[str]:
        return [from_text(cell) for cell in self.table.rows[self.top]]

    def is_like(self, path: Path) -> bool:
        """Whether another file is the same kind of sheet, with the same columns."""
        try:
            return GradeSheet.read(path).header == self.header
        except CourseError:
            return False

    def find_column(self, lab: str, wanted: str | None) -> int:
        """Where the marks go."""
        labels = [label(heading) for heading in self.header]
        if wanted:
            found = [i for i, each in enumerate(labels) if each == label(wanted)]
            found = found or [
                i for i, h in enumerate(self.header) if wanted.casefold() in h.casefold()
            ]
        elif self.system == "canvas":
            pattern = rf"(?i)(?<![a-z])lab[^\W\d]*[\W_]*0*{int(lab[3:])}(?!\d).*\(\d+\)$"
            found = [i for i, heading in enumerate(self.header) if re.search(pattern, heading)]
        elif "grade" in labels:
            found = [labels.index("grade")]
        else:  # in any language, it is the column before the maximum
            found = [i for i in range(2, len(labels)) if self._common_maximum(i)][-1:]
        if len(found) != 1:
            choices = ", ".join(f'"{self.header[i]}"' for i in found or range(len(labels)))
            raise CourseError(
                f"Say which column of {self.path} is {lab}'s, with --column: {choices}."
            )
        return found[0]

    def maximum(self, column: int) -> float | None:
        """What the marks in a column are out of, if the sheet says."""
        cells = self._maximum_cells(column)
        if (maximum := self._common_maximum(column)) is None and any(map(str.strip, cells)):
            examples = ", ".join(sorted(map(repr, set(cells)))[:3])
            raise CourseError(
                f'In {self.path}, the maximum for "{self.header[column]}" is not one number: it '
                f"has {examples}. Mend that, or check --column."
            )
        return maximum

    def _common_maximum(self, column: int) -> float | None:
        numbers = {as_number(cell) for cell in self._maximum_cells(column)}
        return numbers.pop() if len(numbers) == 1 else None

    def cell(self, line: Line, column: int) -> str:
        return "".join(self.table.rows[line.row][column : column + 1]).strip()

    def is_excused(self, line: Line, column: int) -> bool:
        return self.cell(line, column).upper() == "EX"

    def put(self, line: Line, column: int, mark: float) -> bool:
        """Write a mark with the sheet's own decimal sign. Returns whether it replaced another."""
        old, row = self.cell(line, column), self.table.rows[line.row]
        samples = "".join(self._maximum_cells(column)[:1]) or old
        has_comma = "," in samples or ("." not in samples and self.table.delimiter == ";")
        row += [""] * (column + 1 - len(row))
        row[column] = f"{mark:g}".replace(".", "," if has_comma else ".")
        return bool(old) and as_number(old) != mark

    def _maximum_cells(self, column: int) -> list[str]:
        if self.system == "moodle":
            return [self.cell(line, column + 1) for line in self.lines]
        rows = [row for row in self.table.rows if "pointspossible" in map(label, row)]
        return [cell for row in rows for cell in row[column : column + 1]]


Body = dict[int, list[str]]


def _canvas(header: list[str], body: Body) -> list[Line] | None:
    if not ({"id", "section"} <= {*header} and {"student", "lastname"} & {*header}):
        return None
    lines = []
    for i, row in body.items():
        cells = dict(zip(header, row, strict=False))
        name = cells.get("student") or f"{cells.get('lastname', '')}, {cells.get('firstname', '')}"
        if key := _whole_number(cells["id"]):
            login = cells.get("sisloginid", "")
            aliases = tuple(filter(None, (key, cells.get("sisuserid"), login)))
            lines.append(Line(i, name, key, login if "@" in login else "", key, aliases))
    return lines


def _moodle(header: list[str], body: Body) -> list[Line] | None:
    # In German, its first column is "ID". A plain list's ids have no word before their number.
    plain = {*HEADINGS["id"], *HEADINGS["name"]} - {"id"}
    if len(header) < 5 or not all(header[:5]) or header[0] in plain:
        return None
    lines = []
    for i, row in body.items():
        if match := PARTICIPANT.fullmatch(row[0]):
            email = next(filter(EMAIL.match, row[2:5]), "")
            aliases = (email, email.partition("@")[0]) if email else ()
            lines.append(Line(i, row[1], str(int(match[1])), email, aliases=aliases))
    return lines if 2 * len(lines) > len(body) else None


def _plain(header: list[str], body: Body) -> list[Line] | None:
    where = {
        kind: header.index(next(name for name in names if name in header))
        for kind, names in HEADINGS.items()
        if {*names} & {*header}
    }
    if not {"id", "name", "last"} & {*where}:
        return None
    lines = []
    for i, row in body.items():
        cells = {kind: row[where[kind]] if kind in where else "" for kind in HEADINGS}
        name = cells["name"] or f"{cells['first']} {cells['last']}".strip()
        if name or cells["id"]:
            aliases = (cells["id"],) if cells["id"] else ()
            canvas_id = _whole_number(cells["canvas"])
            lines.append(Line(i, name, cells["id"], cells["email"], canvas_id, aliases))
    return lines


def _whole_number(cell: str) -> str:
    """An id, even after a spreadsheet has given it decimals or separated its thousands."""
    if re.fullmatch(r"(?i)\d[.,]?\d*e\+?\d+", cell):
        raise CourseError(f"A spreadsheet has rounded an id to {cell}. Download the file again.")
    digits = re.sub(r"[.,' ](?=\d{3})", "", re.sub(r"[.,]00?$", "", cell))
    return str(int(digits)) if digits.isdecimal() else ""


def _refuse_repeats(path: Path, lines: list[Line]) -> None:
    seen: dict[str, Line] = {}
    for line in lines:
        first = seen.setdefault(line.key or str(-line.row), line)
        if first.name != line.name:
            raise CourseError(
                f"In {path}, rows {first.row + 1} and {line.row + 1} give the id {line.key} to "
                "different people."
            )
