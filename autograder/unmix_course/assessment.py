"""Grading one function in this process."""

import contextlib
import io
import os
import sys
from collections.abc import Callable, Iterator
from numbers import Integral
from typing import Any

from unmix_course.exercises import find_exercise
from unmix_lab.calling import attempt_cases
from unmix_lab.judging import Verdict, judge


def assess(exercise_name: str, function: Callable[..., Any], *, seed: int = 0) -> Verdict:
    """Grade `function` on cases drawn from `seed`. It needs no course folder.

    Nothing confines the function, so pass only code that you would run anyway.

    Returns
    -------
    Verdict
        `.passed`, `.message`, and `.score` in marks out of `.max_score`.

    Examples
    --------
    >>> verdict = assess("center", lambda X: X - X.mean(axis=0))
    >>> verdict.passed, verdict.score, "wrong axis" in verdict.message
    (False, 0.0, True)
    """
    lab, exercise = find_exercise(exercise_name)
    if not isinstance(seed, Integral) or seed < 0:
        raise ValueError(f"seed must be a whole number of 0 or more, not {seed!r}.")
    task = lab.task(exercise, int(seed))
    # An instructor may try out the course's own code. A student may not hand it in.
    ours = str(getattr(function, "__module__", "")).partition(".")[0] in ("unmix", "unmix_course")
    trusted = ours and "NBGRADER_EXECUTION" not in os.environ
    with _unseen():
        inputs = [case.args for case in task.cases]
        attempts = attempt_cases(function, inputs, len(task.results), task.forbidden, trusted)
    return judge(task, attempts)


@contextlib.contextmanager
def _unseen() -> Iterator[None]:
    """Whatever is printed or drawn could show a hidden case, and nbgrader gives 0 for stderr."""
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
        if "NBGRADER_EXECUTION" not in os.environ:
            yield
            return
        from IPython.utils.capture import capture_output

        with capture_output():
            yield
        if pyplot := sys.modules.get("matplotlib.pyplot"):
            pyplot.close("all")  # or the notebook would show them when the cell ends
