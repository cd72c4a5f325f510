"""Calling a student's function on one case, and recording what happened as plain data."""

import linecache
import traceback
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from numbers import Number
from typing import Any

import numpy as np

from unmix_lab.data import Array
from unmix_lab.rules import is_library, outside_packages, watching

MAX_RESULT_VALUES = 2_000_000


@dataclass(frozen=True)
class Attempt:
    """One call of a function.

    Attributes
    ----------
    values
        The numeric arrays that it returned.
    malformed
        What it returned in words, if that was not the right number of them.
    error, error_text, error_line
        The type and message of the exception that it raised, and the line that raised it.
    unusual
        Whether it returned a list, an np.matrix or the like, in place of a plain array.
    changed
        Whether it altered each argument.
    forbidden
        What it used that it may not.
    """

    values: list[Array] = field(default_factory=list)
    malformed: str = ""
    error: str = ""
    error_text: str = ""
    error_line: str = ""
    unusual: bool = False
    changed: list[bool] = field(default_factory=list)
    forbidden: list[str] = field(default_factory=list)

    @classmethod
    def from_worker(cls, fields: dict[str, Any]) -> "Attempt":
        """Rebuild an attempt from a process that cannot be trusted to keep to the types."""
        return cls(
            [value for value in fields["values"] if isinstance(value, np.ndarray)],
            malformed=str(fields["malformed"]),
            error=str(fields["error"]),
            error_text=str(fields["error_text"]),
            changed=[bool(each) for each in fields["changed"]],
            forbidden=[str(name) for name in fields["forbidden"]],
        )

    def arranged_like(self, models: list[Array]) -> list[Array]:
        """The values, forgiving what changes nothing.

        That is a pair stacked in one array, a vector as a column, or imaginary parts that are
        only rounding.
        """
        values = self.values
        if len(values) == 1 < len(models) and values[0].shape == (len(models), *models[0].shape):
            values = [np.asarray(row) for row in values[0]]
        if len(values) != len(models):
            return values
        arranged = []
        for value, model in zip(values, models, strict=True):
            if model.ndim < 2 and value.squeeze().shape == model.squeeze().shape:
                value = value.reshape(model.shape)
            rounding = 1e-7 * abs(value * 1.0).max(initial=0)
            is_real = not np.iscomplexobj(model) and np.all(abs(value.imag) <= rounding)
            arranged.append(value.real if is_real else value)
        return arranged


def attempt_cases(
    function: Any,
    inputs: Sequence[Sequence[Any]],
    n_results: int,
    forbidden: Sequence[str],
    any_package: bool = False,
) -> list[Attempt]:
    """Try an answer on each input, under the rules. `check` and the grader both do it this way."""
    if not any_package and (packages := outside_packages(function)):
        return [Attempt(forbidden=sorted(packages))] * len(inputs)
    if not callable(function):
        return [Attempt(error="Undefined")] * len(inputs)
    return [call(function, args, n_results, forbidden) for args in inputs]


def call(
    function: Callable[..., Any], args: Sequence[Any], n_results: int, forbidden: Sequence[str] = ()
) -> Attempt:
    """Call `function` on copies of `args`. Warnings are no fault, so they are silenced."""
    copies = [arg.copy() if isinstance(arg, np.ndarray) else arg for arg in args]
    with warnings.catch_warnings(), np.errstate(all="ignore"), watching(forbidden) as used:
        warnings.simplefilter("ignore")
        try:
            result = function(*copies)
            parts = result if n_results > 1 and isinstance(result, tuple | list) else [result]
            values, malformed = _as_arrays(parts, n_results)
        except (Exception, SystemExit) as error:
            name, text = type(error).__name__, str(error).strip()[:500]
            return Attempt(error=name, error_text=text, error_line=_students_line(error))
    changed = [
        isinstance(arg, np.ndarray) and not np.array_equal(arg, copy, equal_nan=True)
        for arg, copy in zip(args, copies, strict=True)
    ]
    unusual = any(
        part.dtype == object if type(part) is np.ndarray else not np.isscalar(part)
        for part in parts
    )
    return Attempt(values, malformed, unusual=unusual, changed=changed, forbidden=sorted(used))


def _as_arrays(parts: Sequence[Any], n_results: int) -> tuple[list[Array], str]:
    if any(part is None for part in parts):
        return [], "None, so either a `return` is missing or the result was never set"
    if len(parts) not in (1, n_results):
        return [], f"{len(parts)} values"
    values = []
    for part in parts:
        try:
            value = _in_usual_type(np.asarray(part))
        except ValueError:
            return [], "several arrays of different shapes"
        if value.dtype.kind not in "biufc":
            return [], _described(part)
        if value.size > MAX_RESULT_VALUES:
            return [], f"a huge array, of shape {value.shape}"
        values.append(value.copy())
    return values, "" if len(values) == n_results else "one value"


def _in_usual_type(value: Array) -> Array:
    """Numbers in a type that np.linalg accepts, as they are by the time the grader sees them."""
    if value.dtype == object and all(isinstance(each, Number) for each in value.flat):
        value = np.array(value.tolist())
    usual = {"e": float, "g": float, "G": complex}  # for half and extended precision
    return value.astype(usual.get(value.dtype.char, value.dtype), copy=False)


def _described(part: Any) -> str:
    """Completes "It returned ...", for something that makes no array of numbers."""
    if isinstance(part, Iterator):
        return "a generator. Collect its values, as with `np.array(list(...))`"
    if callable(part):
        return "a function, without calling it. Look for missing brackets, as in `X.copy()`"
    if isinstance(part, np.ndarray | list | tuple):
        return "something that is not all numbers"
    return f"something of type {type(part).__name__}, in place of numbers"


def _students_line(error: BaseException) -> str:
    """The innermost line of the traceback that is not inside a library."""
    for frame, number in reversed(list(traceback.walk_tb(error.__traceback__))):
        if not is_library(frame):
            return linecache.getline(frame.f_code.co_filename, number, frame.f_globals).strip()
    return ""
