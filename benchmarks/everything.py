"""Time every public function and command, on a small input and on one ten times longer."""

import argparse
import inspect
import os
import platform
import subprocess
import time
import warnings
from collections.abc import Iterator
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import scipy
from threadpoolctl import threadpool_limits

import jobs
import unmix
from unmix_course import assess
from unmix_course.exercises import LABS

SCALES = (1, 10)
PAGE = """# Speed

`python run.py benchmark` writes this page. [benchmarks.md](benchmarks.md) compares quality as well.

Each function's time is the best of its runs in 0.3 s, on one thread, on a small input and then on
one ten times longer. "Speed" is the peer's time over ours, with the two taking turns. Ours
includes its input checks. Commands are timed once by the wall clock, from the shell, on all cores.

Measured on {machine}.

| function | small input | ms | ten times longer | peer | speed | ten times longer |
|---|---|--:|--:|---|--:|--:|
{functions}

Four functions stay under twice their peer's speed, because most of their time goes on a step that
the peer does in the same way. That is a matrix product for `fit_whitening` and for `wpe` on short
clips, the FFT for `room_images`, and decoding for `read_audio`, which also converts to floats.

| command | small input | s | ten times larger |
|---|---|--:|--:|
{commands}

Judging a model answer takes at most {check}.
That includes drawing its cases, which `check` only reads.
"""


def best_times(*calls: jobs.Call) -> list[float]:
    best, deadline = [np.inf] * len(calls), time.perf_counter() + 0.3
    while np.inf in best or time.perf_counter() < deadline:
        for i, call in enumerate(calls):
            start = time.perf_counter()
            call()
            best[i] = min(best[i], time.perf_counter() - start)
    return best


def function_rows(folder: Path) -> Iterator[str]:
    small, large = (
        jobs.one_matrix(k) | jobs.in_rooms(k, folder / str(k)) | jobs.many_views(k) for k in SCALES
    )
    public = {name for name in unmix.__all__ if inspect.isfunction(getattr(unmix, name))}
    assert set(small) == public, public ^ set(small)
    for name in sorted(public):
        times = [best_times(*filter(callable, each[name])) for each in (small, large)]
        peer = (
            [str(small[name][-2]), *(f"{t[1] / t[0]:.1f}×" for t in times)]
            if times[0][1:]
            else [""] * 3
        )
        cells = [
            f"`{name}`",
            small[name][0],
            *(f"{float(f'{1000 * t[0]:.2g}'):g}" for t in times),
            *peer,
        ]
        yield f"| {' | '.join(cells)} |"


def command_rows(folder: Path) -> Iterator[str]:
    def seconds(command: str, scale: int) -> str:
        start, place = time.perf_counter(), folder / str(scale)
        subprocess.run(
            command.format(10 * scale).split(), cwd=place, check=True, capture_output=True
        )
        return f"{time.perf_counter() - start:.2f}"

    commands = {
        "unmix --help": "",
        "unmix separate room.wav -o tracks": "2 × 3 s",
        "unmix score tracks truth": "2 × 3 s",
        "unmix-course --help": "",
        "unmix-course init .": "",
        "unmix-course sync": "",
        "unmix-course release lab02": "",
        "unmix-course demo demo --students {}": "10 students",
        "unmix-course collect lab02 demo/submissions.zip": "10 students",
        "unmix-course grade lab02 --seconds 2": "10 students",
        "unmix-course export lab02": "10 students",
        "unmix-course gradescope lab02": "",
    }
    for command, size in commands.items():
        small, large = (seconds(command, scale) for scale in SCALES)
        name = " ".join(command.split()[:2])
        cells = [size, small, large] if size else ["", min(small, large), ""]
        yield f"| `{name}` | {' | '.join(cells)} |"


def slowest_check() -> str:
    times = {
        each.name: best_times(partial(assess, each.name, each.reference))[0]
        for lab in LABS.values()
        for each in lab.exercises
    }
    *_, second, first = sorted(times, key=times.__getitem__)
    return (
        f"{times[first]:.1f} s for `{first}`, and {times[second]:.2f} s for any other (`{second}`)"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("page", type=Path, help="the Markdown file to write")
    page = parser.parse_args().page
    threadpool_limits(1)
    warnings.simplefilter("ignore")
    machine = (
        f"{platform.system()} {platform.machine()} with {os.cpu_count()} cores, Python "
        f"{platform.python_version()}, NumPy {np.__version__} and SciPy {scipy.__version__}"
    )
    with TemporaryDirectory() as scratch, redirect_stdout(None):
        rows = {"functions": function_rows, "commands": command_rows}
        tables = {name: "\n".join(make(Path(scratch))) for name, make in rows.items()}
    page.write_text(PAGE.format(machine=machine, check=slowest_check(), **tables), encoding="utf-8")
    print(f"Wrote {page}.")


if __name__ == "__main__":
    main()
