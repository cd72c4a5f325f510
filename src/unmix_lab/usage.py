"""Telling a student that the kit itself was called wrongly."""

from collections.abc import Sequence


class UsageError(ValueError):
    """The message says what to change, so a notebook shows it with no traceback."""

    def _render_traceback_(self) -> list[str]:
        return [f"✗ {self}"]


def row_labels(labels: str | Sequence[object], n_rows: int) -> list[str]:
    """One label a row. A single word is numbered: "Track" gives "Track 1", "Track 2", ..."""
    if isinstance(labels, str):
        return [f"{labels} {i + 1}" for i in range(n_rows)] if n_rows > 1 else [labels]
    if not hasattr(labels, "__len__"):
        raise UsageError(f'The labels come after the signals, as in "Track", not {labels!r}.')
    if len(labels) != n_rows:
        raise UsageError(f"There are {len(labels)} labels for {n_rows} signals. Give one a row.")
    return [str(label) for label in labels]
