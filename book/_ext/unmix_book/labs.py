"""The `answer` and `lab` directives, and the two editions that they make."""

import os
from collections.abc import Callable
from typing import TypeVar

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.errors import ConfigError
from sphinx.util.docutils import SphinxDirective

from unmix_course.answers import answer_body
from unmix_course.course import CourseError
from unmix_course.exercises import find_exercise, find_lab

EDITIONS = ("self-study", "class")
Found = TypeVar("Found")


def _look_up(find: Callable[[str], Found], directive: SphinxDirective) -> Found:
    """What a directive's argument names. A misspelling is reported with its page and line."""
    try:
        return find(directive.arguments[0])
    except CourseError as error:
        raise directive.error(str(error)) from None


class Answer(SphinxDirective):
    """`{answer} whiten`: the only way in which a page may show a lab's answer."""

    required_arguments = 1

    def run(self) -> list[nodes.Node]:
        lab, exercise = _look_up(find_exercise, self)
        call = f"{exercise.name}({', '.join(exercise.parameters)})"
        if self.config.unmix_edition == "class":
            link = f"[lab {lab.number}](#{lab.name})"
            text = f"```{{div}} unmix-answer\nYou write `{call}` in {link}.\n```"
        else:
            text = (
                f":::{{dropdown}} Answer from lab {lab.number}: `{call}`\n"
                f"```python\ndef {call}:\n{answer_body(exercise)}\n```\n:::"
            )
        return self.parse_text_to_nodes(text)


class LabSummary(SphinxDirective):
    """`{lab} lab02`: the lab's exercises, and its folder to download."""

    required_arguments = 1

    def run(self) -> list[nodes.Node]:
        lab = _look_up(find_lab, self)
        items = "".join(
            f"1. `{each.name}`: {each.contract.splitlines()[0]}\n" for each in lab.exercises
        )
        modules = " and ".join(f"`{module}`" for module in lab.modules)
        notebook = f"../lite/lab/index.html?path={lab.name}/{lab.name}.ipynb"
        links = (
            f'<a class="unmix-button" href="{notebook}">Solve in the browser</a> '
            f'<a class="unmix-button" href="../labs/{lab.name}.zip" download>Download the lab</a>'
        )
        return self.parse_text_to_nodes(
            f"```{{admonition}} Lab {lab.number}\n:name: {lab.name}\n:class: unmix-lab\n\n{items}\n"
            f"{links}\n\nThe browser needs nothing installed. The download works in JupyterLab, VS "
            "Code and Colab: see [working on the labs](#app-labs). The library's own versions are "
            f"in {modules}.\n```"
        )


def choose_edition(app: Sphinx, config: Config) -> None:
    config.unmix_edition = os.environ.get("UNMIX_EDITION") or config.unmix_edition
    if config.unmix_edition not in EDITIONS:
        raise ConfigError(f"The edition must be one of {EDITIONS}, not {config.unmix_edition!r}.")


def setup(app: Sphinx) -> None:
    app.add_config_value("unmix_edition", "self-study", "env")
    app.add_directive("answer", Answer)
    app.add_directive("lab", LabSummary)
    app.connect("config-inited", choose_edition, priority=100)
