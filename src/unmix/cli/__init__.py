"""The `unmix` command: separate a recording, or score a separation.

Each subcommand imports what it needs, so that help is instant.
"""

import io
import json
import math
import re
import sys
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

import unmix
from unmix.convolutive import METHODS

QUIET_SECONDS = 1.0  # work that ends sooner shows no progress
HEADINGS = {"si_sdr": "SI-SDR", "sdr": "SDR", "sir": "SIR", "sar": "SAR"}
TRACK = re.compile(r"source_[1-8]\.wav")  # the names that a run can write


class Commands(click.Group):
    """Shows bad input, and each warning, as one line with no traceback."""

    def invoke(self, context: click.Context) -> Any:
        if isinstance(sys.stdout, io.TextIOWrapper):  # its encoding may lack a file name's letters
            sys.stdout.reconfigure(errors="backslashreplace")
        try:
            with warnings.catch_warnings():
                warnings.showwarning = lambda message, *_, **__: _note(f"Warning: {message}")
                return super().invoke(context)
        except (ValueError, OSError, MemoryError) as error:
            raise click.ClickException(str(error) or "There is not enough memory.") from None


@click.group(cls=Commands)
def main() -> None:
    """Separate the sources in a recording, or score a separation."""


@main.command()
@click.argument("inputs", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option("-o", "--output", required=True, type=click.Path(path_type=Path), help="A folder.")
@click.option("-n", "--sources", type=int, help="How many.  [default: one a microphone]")
@click.option("--method", type=click.Choice(METHODS), default="auto", show_default=True)
@click.option("--report", is_flag=True, help="Also write report.html, with players and pictures.")
@click.option("--overwrite", is_flag=True, help="Replace the results of an earlier run.")
def separate(
    inputs: tuple[Path, ...],
    output: Path,
    sources: int | None,
    method: str,
    report: bool,
    overwrite: bool,
) -> None:
    """Write each source, as heard at the first microphone, to source_1.wav, source_2.wav, ...

    INPUTS is one file with a channel for each microphone, or one file for each microphone.
    """
    from unmix.cli.files import read_microphones

    if output.exists() and not output.is_dir():
        raise ValueError(f"{output} is a file. Give a folder for the tracks.")
    page = output / "report.html"
    earlier = [path for path in output.glob("*") if TRACK.fullmatch(path.name)]
    if page.exists() and (report or _is_report(page)):
        earlier.append(page)
    for path in filter(Path.exists, earlier):
        if any(each.exists() and each.samefile(path) for each in inputs):
            raise ValueError(f"{path} is an input, and would be lost. Choose another folder.")
    if earlier and not overwrite:
        raise ValueError(f"{min(earlier)} exists. Choose another folder, or add --overwrite.")

    show = _progress()
    x, rate = read_microphones(inputs, _note)
    tracks = unmix.separate(x, rate, n_sources=sources, method=method, on_progress=show)
    written = unmix.write_tracks(output, tracks, rate, overwrite=overwrite)
    if report:
        from unmix.cli.report import report_page  # slow to import

        page.write_bytes(report_page([path.name for path in inputs], x[0], tracks, rate, method))
        written.append(page)
    for path in set(earlier) - set(written):  # or they would pass for results of this run
        path.unlink()
    click.echo("\n".join(map(click.format_filename, written)))


@main.command()
@click.argument("estimates_dir", type=click.Path(path_type=Path))
@click.argument("references_dir", type=click.Path(path_type=Path))
@click.option("--mixture", type=click.Path(path_type=Path), help="The recording, to show the gain.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON in place of a table.")
def score(estimates_dir: Path, references_dir: Path, mixture: Path | None, as_json: bool) -> None:
    """Pair the sound files in two folders, and print SI-SDR and BSS Eval in dB.

    The pairing is the one with the best mean SI-SDR. Only a file's first channel counts.
    """
    from unmix.cli.files import read_first_channels, sound_files, to_one_length

    references, estimates = sound_files(references_dir), sound_files(estimates_dir)
    paths = [*references, *estimates, *([mixture] if mixture else [])]
    signals = to_one_length(*read_first_channels(paths))
    S, Y = ([signals[path] for path in group] for group in (references, estimates))
    if silent := [path for path, s in zip(references, S, strict=True) if s.min() == s.max()]:
        raise ValueError(f"{silent[0]} is silent, so nothing can be scored against it.")

    paired = unmix.score(Y, S, mixture=signals[mixture] if mixture else None)
    ratios = unmix.bss_eval([Y[j] for j in paired.permutation], S, pair=False)
    columns = {"si_sdr": paired.si_sdr, "improvement": paired.improvement}
    columns |= {"sdr": ratios.sdr, "sir": ratios.sir, "sar": ratios.sar}
    names = [click.format_filename(path.name) for path in estimates]
    rows = [
        {"reference": click.format_filename(path.name), "estimate": names[paired.permutation[j]]}
        | {key: float(values[j]) for key, values in columns.items() if values is not None}
        for j, path in enumerate(references)
    ]
    click.echo(_as_json(rows) if as_json else _as_table(rows))


def _is_report(page: Path) -> bool:
    """Whether this command wrote it: the name is common enough to be the user's own."""
    if not page.is_file():
        return False
    with page.open("rb") as file:
        return b"<title>Separation of " in file.read(300)


def _note(text: str) -> None:
    click.echo(text, err=True)


def _progress() -> Callable[[float], None]:
    start, shown = time.monotonic(), -1

    def show(share: float) -> None:
        nonlocal shown
        if time.monotonic() - start > QUIET_SECONDS and (tenths := int(10 * share)) > shown:
            shown = tenths
            end = "\r" if sys.stderr.isatty() and tenths < 10 else "\n"
            click.echo(f"Separating: {10 * tenths}%{end}", err=True, nl=False)

    return show


def _as_json(rows: list[dict[str, Any]]) -> str:
    """JSON has no infinity, so it is written as the text "inf" or "-inf"."""
    plain = [
        {k: str(v) if v in (math.inf, -math.inf) else v for k, v in row.items()} for row in rows
    ]
    return json.dumps(plain, indent=2)


def _as_table(rows: list[dict[str, Any]]) -> str:
    header = [HEADINGS.get(key, key) for key in rows[0]]
    cells = [[v if isinstance(v, str) else f"{v:.2f}" for v in row.values()] for row in rows]
    widths = [max(map(len, column)) for column in zip(header, *cells, strict=True)]
    return "\n".join(
        "  ".join(f"{cell:{'<' if i < 2 else '>'}{widths[i]}}" for i, cell in enumerate(line))
        for line in [header, *cells]
    )
