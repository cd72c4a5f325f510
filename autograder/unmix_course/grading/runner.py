"""The judge's side of running a notebook: asking workers, and surviving their deaths."""

import contextlib
import os
import shutil
import sys
import tempfile
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from unmix_course.course import CourseError
from unmix_course.grading.channel import Channel
from unmix_course.grading.launchers import Forking, Spawning
from unmix_course.grading.outputs import Outputs
from unmix_course.grading.watchdog import is_full, watching
from unmix_lab.calling import Attempt
from unmix_lab.rules import CPU_SECONDS
from unmix_lab.task import Task

Reply = TypeVar("Reply")
Worker = tuple[int, Channel]

MAX_FATAL_CELLS = 8  # after so many, only the cells that define something are run
STOPPED = {
    "TimeLimit": "[This cell ran out of time, and was left out.]",
    "Crash": "[This cell stopped Python, or passed a limit, and was left out.]",
}
CANNOT_CONFINE = (
    "Students' code cannot be confined on this machine ({}), so nothing was run. Confinement needs "
    "Linux 5.13 or later with Landlock enabled, and libseccomp. Grade on such a machine, or add "
    "--unconfined, which lets their code read and change all that you can."
)


class WorkerDied(Exception):
    """Its argument is "TimeLimit" or "Crash"."""


@dataclass(frozen=True)
class Run:
    """The outputs of each cell, and the attempts at each exercise."""

    outputs: list[list[dict[str, Any]]]
    attempts: dict[str, list[Attempt]]
    ran_out_of_time: bool


class Runner:
    """Runs one notebook at a time, beside a copy of the lab's data.

    `preload` names modules to import once, so that no worker has to.
    """

    def __init__(
        self,
        data: Path,
        seconds: float = CPU_SECONDS,
        *,
        confined: bool = True,
        preload: Collection[str] = (),
    ) -> None:
        if confined and sys.platform != "linux":
            raise CourseError(CANNOT_CONFINE.format("it does not run Linux"))
        self._home, self.seconds, self._confined = Path(tempfile.mkdtemp()), seconds, confined
        self._data, self._work = data, self._home / "work"
        self._work.mkdir()
        shutil.copytree(data, self._home / "data")
        can_fork = sys.platform == "linux" and hasattr(os, "fork")
        self._launcher = (
            Forking(self._home, confined, preload) if can_fork else Spawning(self._home)
        )

    def close(self) -> None:
        self._launcher.close()
        shutil.rmtree(self._home, ignore_errors=True)

    def run(self, cells: list[str], tasks: list[Task]) -> Run:
        """Run the cells, then the hidden cases. After a death, replay without what caused it.

        A cell's outputs are always taken before its worker has been sent any hidden case.
        """
        outputs = [Outputs() for _ in cells]
        attempts: dict[str, list[Attempt]] = {}
        fatal: set[int] = set()
        deaths = set()
        while len(attempts) < len(tasks):
            with self._worker() as worker:
                try:
                    for i, source in enumerate(cells):
                        if i not in fatal:
                            request = {"source": source, "bare": len(fatal) >= MAX_FATAL_CELLS}
                            outputs[i] = self._ask(worker, request, Outputs.filtered, tasks)
                except WorkerDied as death:
                    fatal.add(i)
                    deaths.add(death.args[0])
                    outputs[i] = Outputs()
                    outputs[i].add_text(STOPPED[death.args[0]])
                    if len(fatal) == 2 * MAX_FATAL_CELLS:  # and after as many again, no more are
                        fatal |= {*range(i, len(cells))}
                    continue
                try:
                    for task in tasks[len(attempts) :]:
                        attempts[task.name] = self._attempt(worker, task)
                except WorkerDied as death:
                    attempts[task.name] = [Attempt(error=death.args[0])] * len(task.cases)
                    deaths.add(death.args[0])
        return Run([each.items for each in outputs], attempts, "TimeLimit" in deaths)

    @contextlib.contextmanager
    def _worker(self) -> Iterator[Worker]:
        """A worker in an empty folder, with no trace of the one before."""
        for path in self._work.iterdir():
            shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink()
        if self._confined:
            (self._work / "data").symlink_to(self._home / "data")
        else:
            shutil.copytree(self._data, self._work / "data")
        with self._launcher.worker() as worker:
            if obstacle := worker[1].receive():
                raise CourseError(CANNOT_CONFINE.format(obstacle))
            yield worker

    def _attempt(self, worker: Worker, task: Task) -> list[Attempt]:
        request = {
            "name": task.name,
            "inputs": [case.args for case in task.cases],
            "n_results": len(task.results),
            "forbidden": task.forbidden,
        }

        def parse(reply: Any) -> list[Attempt]:
            return [Attempt.from_worker(each) for each, _ in zip(reply, task.cases, strict=True)]

        return self._ask(worker, request, parse, [task])

    def _ask(
        self,
        worker: Worker,
        request: dict[str, Any],
        parse: Callable[[Any], Reply],
        tasks: list[Task],
    ) -> Reply:
        pid, channel = worker
        seconds = self.seconds * max(task.cpu_factor for task in tasks)
        with watching(pid, seconds, self._work) as too_slow:
            try:
                channel.send(request)
                reply = parse(channel.receive())
            except Exception:  # whatever a worker sends, or fails to, is the worker's fault
                raise WorkerDied("TimeLimit" if too_slow.is_set() else "Crash") from None
        if too_slow.is_set() or is_full(self._work):
            raise WorkerDied("TimeLimit" if too_slow.is_set() else "Crash")
        return reply
