"""What an exercise and a lab consist of, and how an exercise becomes data."""

import inspect
import re
import zlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from unmix_lab.calling import call
from unmix_lab.comparisons import Comparison
from unmix_lab.data import Array
from unmix_lab.task import Case, KnownSlip, Task

# A label that completes "On ..., the result is wrong", then the arguments. Or a whole Case, if
# the right results are a known truth and not whatever the reference returns.
Cases = Iterable[tuple[Any, ...] | Case]


@dataclass(frozen=True)
class Slip:
    """A plausible wrong version, and what to tell a student whose function behaves like it.

    Attributes
    ----------
    message
        Names the misconception, without giving the answer.
    section
        The heading in the lab's chapter that explains it, if not the exercise's own.
    features, fragile, is_draft
        See `unmix_lab.task.KnownSlip`.
    """

    function: Callable[..., Any]
    message: str
    section: str = ""
    features: tuple[str, ...] = ()
    fragile: bool = False
    is_draft: bool = False


@dataclass(frozen=True)
class Exercise:
    """One function for students to write. It has the name and parameters of its reference.

    Attributes
    ----------
    reference
        The kernel in `unmix` that is the model answer.
    contract
        The docstring that students see: everything that the cases rely on.
    results
        A name for each returned value, for messages.
    cases
        Draws the cases from a generator. Visible and hidden ones usually differ only in the seed.
    section
        The heading in the lab's chapter that teaches it.
    hints
        From a nudge to an outline, but never the code.
    slips
        Tried in order, so put the most specific first.
    forbidden
        Functions that would do the whole job, such as "scipy.stats.kurtosis".
    builds_on
        Earlier exercises that the model answer calls. Only a lab's last exercise has any.
    hidden_cases
        Draws the hidden cases, if they come from material that the visible ones must not use.
    cpu_factor
        Multiplies the grader's time limit.
    """

    reference: Callable[..., Any]
    contract: str
    results: tuple[str, ...]
    points: int
    cases: Callable[[np.random.Generator], Cases]
    section: str
    hints: tuple[str, ...]
    slips: tuple[Slip, ...]
    comparison: Comparison = field(default_factory=Comparison)
    forbidden: tuple[str, ...] = ()
    builds_on: tuple[str, ...] = ()
    hidden_cases: Callable[[np.random.Generator], Cases] | None = None
    cpu_factor: float = 1.0

    @property
    def name(self) -> str:
        return self.reference.__name__

    @property
    def parameters(self) -> list[str]:
        return list(inspect.signature(self.reference).parameters)

    def solve(self, label: str, *args: Any) -> Case:
        """The case whose right results are the reference's."""
        attempt = call(self.reference, args, len(self.results))
        if not attempt.values:
            raise RuntimeError(f"The reference {self.name} fails on {label}: {attempt}")
        return Case(label, list(args), attempt.values)


@dataclass(frozen=True)
class Lab:
    """One row of the course: a chapter, its solution module and its lab.

    Attributes
    ----------
    page
        The chapter's file in `book/`, without the suffix.
    data
        Makes the arrays that the notebook gets from `load`.
    """

    number: int
    page: str
    modules: tuple[str, ...]
    exercises: tuple[Exercise, ...]
    data: Callable[[], dict[str, Array]]

    @property
    def name(self) -> str:
        return f"lab{self.number:02d}"

    def task(self, exercise: Exercise, seed: int | None, book_url: str = "") -> Task:
        """Run the reference and the slips on the cases of `seed`. None gives the visible cases."""
        stream = [0] if seed is None else [1, seed]
        rng = np.random.default_rng([zlib.crc32(exercise.name.encode()), *stream])
        n_results = len(exercise.results)
        draw = exercise.cases if seed is None else exercise.hidden_cases or exercise.cases
        cases = [each if isinstance(each, Case) else exercise.solve(*each) for each in draw(rng)]
        slips = [
            KnownSlip(
                slip.message,
                self.reading(slip.section or exercise.section, book_url),
                # The line that raised is source code, which must not be handed out.
                [replace(call(slip.function, c.args, n_results), error_line="") for c in cases],
                list(slip.features),
                slip.fragile,
                slip.is_draft,
            )
            for slip in exercise.slips
        ]
        return Task(
            name=exercise.name,
            parameters=exercise.parameters,
            results=list(exercise.results),
            points=float(exercise.points),
            comparison=exercise.comparison,
            cases=cases,
            slips=slips,
            hints=list(exercise.hints),
            forbidden=list(exercise.forbidden),
            builds_on=list(exercise.builds_on),
            reading=self.reading(exercise.section, book_url),
            cpu_factor=float(exercise.cpu_factor),
        )

    def reading(self, section: str, book_url: str) -> str:
        """A pointer to a section of the chapter, with its address if the book has one."""
        text = f'Chapter {self.number}, "{section}"'
        return f"{text}: {section_link(book_url, self.page, section)}" if book_url else text


def section_link(book_url: str, page: str, section: str) -> str:
    """The address of a section of a chapter."""
    return f"{book_url.rstrip('/')}/book/{page}.html#{anchor(section)}"


def anchor(heading: str) -> str:
    """The id that Sphinx gives a section."""
    return re.sub(r"[^a-z0-9]+", "-", heading.lower()).strip("-")
