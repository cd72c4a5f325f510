"""The `reference` directive: docstrings of the public functions, and never their source."""

import inspect
import re
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util.docutils import SphinxDirective

import unmix


class Reference(SphinxDirective):
    """`{reference} unmix.metrics`: all that `unmix` exports from there, functions first."""

    required_arguments = 1

    def run(self) -> list[nodes.Node]:
        things = {name: getattr(unmix, name) for name in unmix.__all__}
        ours = [
            n
            for n, thing in things.items()
            if getattr(thing, "__module__", "").startswith(self.arguments[0])
        ]
        functions = [f".. autofunction:: unmix.{n}" for n in ours if inspect.isfunction(things[n])]
        classes = [
            f".. autoclass:: unmix.{n}()\n   :members:" for n in ours if inspect.isclass(things[n])
        ]
        return self.parse_text_to_nodes(
            "```{eval-rst}\n" + "\n\n".join(functions + classes) + "\n```"
        )


def tidy(app: Sphinx, what: str, name: str, thing: Any, options: Any, lines: list[str]) -> None:
    """Keep |x| from being read as a substitution, and a shape from getting a second bracket."""
    for i, line in enumerate(lines):
        if not line.lstrip().startswith(">>>"):
            lines[i] = re.sub(r"\*\* \((\*\(.*?\*)\)", r"** \1", line.replace("|", r"\|"))


def setup(app: Sphinx) -> None:
    app.add_directive("reference", Reference)
    app.setup_extension("sphinx.ext.autodoc")
    app.connect("autodoc-process-docstring", tidy, priority=900)
