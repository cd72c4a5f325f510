"""From a function's attempts to a mark and a diagnosis. `check` and the grader both end here."""

import builtins
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import compress

import numpy as np

from unmix_lab.calling import Attempt
from unmix_lab.comparisons import Fault
from unmix_lab.slips import filled, made
from unmix_lab.task import Case, Task
from unmix_lab.tiers import Tiers, diagnosis, improvement

PARTIAL_SHARE = 0.5  # a function that fails any case earns this share for each case it passes
UNWRITTEN = "NotImplementedError"
# What the grader reports, in place of an exception, when a function never returns.
STOPS = {
    "Undefined": "is not defined. Keep its name, and check that its cell runs without an error.",
    "TimeLimit": "ran out of time. Look for a loop that never ends.",
    "Crash": "stopped Python, by exiting or by using too much memory.",
}
NOT_PLAIN = (
    "\nThat earns full marks. But later cells may trip over a list, an np.matrix, a spare axis or "
    "the wrong type of number, so it is best to return plain arrays, as the docstring says."
)
ONLY_REAL = (
    "Your result is real, and should be complex. `np.zeros` and `np.empty` make real arrays unless "
    "you give them a dtype, and storing into one drops the imaginary part."
)
# NumPy's commonest complaints, in a beginner's terms.
ADVICE = {
    "could not be broadcast": (
        "Two shapes do not fit, so print both. A slice may be shorter than you meant. Or you may "
        "have one number a row, which must stand in a column: use `keepdims=True` or `[:, None]`."
    ),
    "truth value of an array": (
        "An `if` makes one choice, but an array needs one for each element: see `np.where`."
    ),
    "used as indices must be of integer": "Indices must be integers: try `.astype(int)`.",
    "cannot be interpreted as an integer": (
        "A count must be an int, but `/` and `np.ceil` give floats. Use `//` or `int(...)`."
    ),
    "mismatch in its core dimension": (
        "The shapes in a matrix product do not fit. Write them down, and check the transposes."
    ),
}


@dataclass(frozen=True)
class Verdict:
    """`score` is in marks, out of `max_score`. `reading` points into the book.

    `case` is the position of the first case that failed, or else 0.
    """

    passed: bool
    score: float
    max_score: float
    message: str
    reading: str = ""
    case: int = 0

    def _ipython_display_(self) -> None:
        """`check` has printed the message, so a notebook need not show it again."""


def judge(
    task: Task,
    attempts: list[Attempt],
    *,
    hidden: bool = False,
    others: Mapping[str, Verdict] | None = None,
) -> Verdict:
    """Judge one attempt a case.

    With `hidden`, the message holds nothing that the student's code produced. `others` holds the
    verdicts so far on the lab's other exercises.
    """
    if refusal := _refusal(task, attempts, hidden):
        return Verdict(False, 0.0, task.points, refusal)
    with np.errstate(all="ignore"):
        if isinstance(task.comparison, Tiers):
            return _by_tiers(task, task.comparison, attempts, hidden)
        faults = [_fault(task, *pair) for pair in zip(task.cases, attempts, strict=True)]
        if not any(faults):
            message = f"{task.name} passes all {len(faults)} cases."
            if not hidden and not all(map(_is_plain, task.cases, attempts)):
                message += NOT_PLAIN
            return Verdict(True, task.points, task.points, message)
        slip = next((slip for slip in task.slips if made(slip, task, attempts)), None)

    n_passed = faults.count(None)
    first, fault = next((i, fault) for i, fault in enumerate(faults) if fault)
    lines = [f"{task.name} passes {n_passed} of {len(faults)} cases."]
    if slip:
        lines.append(slip.message)
    if not (slip and (hidden or slip.fragile)):  # a breakdown's figures would only distract
        detail = "" if hidden else fault.detail
        lines.append(f"On {task.cases[first].label}, {fault.what} {detail}".strip())
    if not (slip or hidden):
        lines += _tips(task.cases[first], attempts[first])
    others = others or {}
    if broken := [name for name in task.builds_on if name in others and not others[name].passed]:
        lines.append(f"{task.name} builds on {_listed(broken)}, which failed too. Start there.")
    elif unchecked := [name for name in task.builds_on if name not in others and not slip]:
        lines.append(f"{task.name} builds on {_listed(unchecked)}: check there first.")
    # One case can be passed by luck, and a draft was handed out.
    earned = n_passed if n_passed > 1 and not (slip and slip.is_draft) else 0
    score = round(PARTIAL_SHARE * task.points * earned / len(faults), 2)
    return Verdict(False, score, task.points, "\n".join(lines), (slip or task).reading, first)


def _by_tiers(task: Task, tiers: Tiers, attempts: list[Attempt], hidden: bool) -> Verdict:
    """Every tier of every case earns an equal share. The first case to fall short is diagnosed."""
    rows: list[str] = []
    advice: list[str] = []
    first = n_reached = 0
    for i, (case, attempt) in enumerate(zip(task.cases, attempts, strict=True)):
        thresholds, tier, figure = tiers.thresholds[i], 0, ""
        if not (fault := _fault(task, case, attempt)):
            signals = attempt.arranged_like(case.expected)[0], case.expected[0], case.args[0]
            decibels = improvement(*signals)
            tier, figure = tiers.reached(i, decibels), f"{decibels:.1f} dB, "
            if tier < len(thresholds):
                fault = None if advice else diagnosis(*signals)
        n_reached += tier
        row = f"On {case.label}: {'' if hidden else figure}tier {tier} of {len(thresholds)}."
        if tier < len(thresholds):
            row += f" The next needs {thresholds[tier]:g} dB."
        rows.append(row)
        if fault and not advice:
            detail = "" if hidden else fault.detail
            first, advice = i, [f"On {case.label}, {fault.what} {detail}".strip()]
            advice += [tip for sign, tip in ADVICE.items() if sign in detail]
    score = round(task.points * n_reached / sum(map(len, tiers.thresholds)), 2)
    message = "\n".join([f"{task.name} earns {score:g} of {task.points:g} marks.", *rows, *advice])
    return Verdict(not advice, score, task.points, message, task.reading if advice else "", first)


def _tips(case: Case, attempt: Attempt) -> list[str]:
    """General advice, for a failure that matches no slip."""
    tips = [tip for sign, tip in ADVICE.items() if sign in attempt.error_text]
    pairs = zip(attempt.values, case.expected, strict=False)
    if any(np.iscomplexobj(theirs) and not np.iscomplexobj(ours) for ours, theirs in pairs):
        tips.append(ONLY_REAL)
    return tips


def _is_plain(case: Case, attempt: Attempt) -> bool:
    if len(attempt.values) != len(case.expected):  # a stacked pair unpacks as it should
        return True
    return not attempt.unusual and all(
        ours.shape == theirs.shape and np.can_cast(ours.dtype, theirs.dtype, "same_kind")
        for ours, theirs in zip(attempt.values, case.expected, strict=True)
    )


def _refusal(task: Task, attempts: list[Attempt], hidden: bool) -> str:
    """A reason to give no marks at all, if there is one."""
    if used := {name for attempt in attempts for name in attempt.forbidden}:
        if named := [name for name in task.forbidden if name in used]:
            return (
                f"{task.name} calls {_listed(named)}, directly or through another function. That "
                "does the whole job, so write it out yourself."
            )
        packages = "another package" if hidden else _listed(sorted(used))
        return (
            f"{task.name} uses {packages}. Answers may use only NumPy, SciPy and your own code, "
            "which must be in the notebook."
        )
    for attempt in attempts:
        if attempt.error in STOPS:
            return f"{task.name} {STOPS[attempt.error]}"
    if all(attempt.error == UNWRITTEN for attempt in attempts):
        calls = ", or a function that it calls," if task.builds_on else ""
        return f"{task.name}{calls} is not written yet: it still raises {UNWRITTEN}."
    return ""


def _fault(task: Task, case: Case, attempt: Attempt) -> Fault | None:
    if attempt.error:
        # A made-up exception's name could spell out a hidden case.
        known = hasattr(builtins, attempt.error) or attempt.error in ("LinAlgError", "AxisError")
        line = f"\n    {attempt.error_line}" if attempt.error_line else ""
        what = f"it raised {attempt.error if known else 'an exception'}."
        return Fault(what, attempt.error_text + line)
    got = attempt.arranged_like(case.expected)
    if len(got) != len(task.results):
        what = f"it must return {_listed(task.results)}."
        return Fault(what, f"It returned {attempt.malformed}.")
    for name, ours, theirs in zip(task.results, got, case.expected, strict=True):
        if ours.shape != theirs.shape:
            given = ", ".join(
                f"{parameter} is {arg.shape}"
                for parameter, arg in zip(task.parameters, case.args, strict=True)
                if isinstance(arg, np.ndarray)
            )
            wanted = f"{theirs.shape or 'a single number'}{' when ' if given else ''}{given}"
            return Fault(
                f"{name} has the wrong shape.",
                f"It is {ours.shape or 'a single number'}, and should be {wanted}.",
            )
        gaps = np.isnan(theirs)  # NaN is allowed, and required, where the reference has it
        if not np.isnan(ours[gaps]).all():
            return Fault(f"{name} has a number where it should have NaN.")
        if gaps.any() and not np.isfinite(ours[~gaps]).all():
            return Fault(f"{name} has NaN or infinity where it should have a number.")
        if not np.isfinite(ours[~gaps]).all():
            return Fault(
                f"{name} holds NaN or infinity. Look for a division by zero, an overflow, or the "
                "root or log of a negative number."
            )
        if np.iscomplexobj(ours) and not np.iscomplexobj(theirs):
            return Fault(f"{name} is complex, and should be real.")
    if changed := list(compress(task.parameters, attempt.changed)):
        return Fault(
            f"it changed its input {changed[0]}, so the caller's data are lost. Assigning to "
            "entries, -=, /= and .sort() all write into an array. Work on a .copy()."
        )
    try:
        return task.comparison.fault(case.args, filled(got), filled(case.expected), task.results)
    except np.linalg.LinAlgError:
        return Fault("its values are too large to compare.")


def _listed(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
