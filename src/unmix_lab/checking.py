"""What a student calls in a lab: `check`, `hint`, `example` and `solved`."""

import copy
import os
import sys
import textwrap
import time
from collections.abc import Callable
from typing import Any

from unmix_lab.calling import attempt_cases
from unmix_lab.data import data_file, data_names
from unmix_lab.judging import Verdict, judge
from unmix_lab.printing import limited_printing
from unmix_lab.rules import CPU_SECONDS
from unmix_lab.task import Task
from unmix_lab.usage import UsageError

_latest: dict[str, Verdict] = {}
_hints_shown: dict[str, int] = {}


def check(name: str, function: Callable[..., Any] | None = None) -> Verdict:
    """Try `function` on the exercise's visible cases, and print what is wrong, if anything.

    The grader applies the same rules to other cases of the same kinds.
    """
    task = _task(name, 'check("center", center)')
    _latest.pop(name, None)  # an old pass must not outlive a check that never finishes
    if not callable(function):
        raise UsageError(
            f'Give the function itself, with no quotes or brackets: check("{name}", {name}). If '
            f"you did, {name} now names something else, so run the cell that defines it again."
        )
    inputs = [case.args for case in task.cases]
    start = time.perf_counter()
    try:
        with limited_printing():
            attempts = attempt_cases(function, inputs, len(task.results), task.forbidden)
    except KeyboardInterrupt:
        print(f"✗ {name} was interrupted. If it seemed stuck, look for a loop that never ends.")
        raise
    seconds, allowed = time.perf_counter() - start, CPU_SECONDS * task.cpu_factor
    verdict = _latest[name] = judge(task, attempts, others=_latest)

    lines = verdict.message.splitlines()
    if seconds > allowed / 2:
        lines.append(
            f"It took {seconds:.0f} s here. The grader may be slower, and usually gives no marks "
            f"after {allowed:g} s. Replace loops over samples by array operations."
        )
    if verdict.reading:
        lines.append(f"Read: {verdict.reading}")
    if not verdict.passed:
        lines.append(f'Stuck? Try hint("{name}") or example("{name}").')
    # nbgrader's Validate button knows a failure only by its output on stderr.
    validating = os.environ.get("NBGRADER_EXECUTION") == "validate" and not verdict.passed
    text = "\n".join(_wrapped(line, "  ") for line in lines)[2:]
    print("✓" if verdict.passed else "✗", text, file=sys.stderr if validating else sys.stdout)
    return verdict


def hint(name: str) -> None:
    """Print an exercise's hints: one more each time it is called."""
    hints = _task(name, 'hint("center")').hints
    _hints_shown[name] = min(_hints_shown.get(name, 0) + 1, len(hints))
    for number, text in enumerate(hints[: _hints_shown[name]], 1):
        print(_wrapped(f"Hint {number} of {len(hints)}: {text}"))
    if _hints_shown[name] < len(hints):
        print("Run this again for the next one.")


def example(name: str) -> tuple[list[Any], Any]:
    """(arguments, a right result) for the case on which `check` last failed, or else the first."""
    task = _task(name, 'example("center")')
    case = task.cases[_latest[name].case if name in _latest else 0]
    arguments, expected = copy.deepcopy((case.args, case.expected))
    return arguments, expected[0] if len(expected) == 1 else tuple(expected)


def solved(*names: str) -> bool:
    """Whether these exercises passed their latest `check`. If not, say which are still to do."""
    for name in names:
        _check_name(name, 'solved("center", "whiten")')
    waiting = [name for name in names if not (name in _latest and _latest[name].passed)]
    if waiting:
        print(f"This cell will run once `check` passes for: {', '.join(waiting)}.")
    return not waiting


def _task(name: str, usage: str) -> Task:
    _check_name(name, usage)
    return Task.load(data_file(f"checks/{name}.json"))


def _check_name(name: object, usage: str) -> None:
    if not isinstance(name, str):
        raise UsageError(f"Give the exercise's name first, in quotes, as in {usage}.")
    known = data_names("checks/*.json")
    if known and name not in known:  # with none at all, it is the folder that is wrong
        raise UsageError(
            f'This lab has no exercise "{name}". Check the name. It has {", ".join(known)}.'
        )


def _wrapped(text: str, indent: str = "") -> str:
    return textwrap.fill(
        text,
        88,
        initial_indent=indent,
        subsequent_indent="  ",
        break_long_words=False,
        break_on_hyphens=False,
    )
