"""The `question` directive: multiple choice that explains every option, and needs no script."""

from typing import Any, ClassVar

from docutils import nodes
from docutils.parsers.rst import directives
from sphinx.application import Sphinx
from sphinx.util.docutils import SphinxDirective


class Question(SphinxDirective):
    """The question, then a bullet list. Each item is an option, then a paragraph that explains it.

    `:correct:` counts the options from 1.
    """

    has_content = True
    option_spec: ClassVar[dict[str, Any]] = {"correct": directives.positive_int}

    def run(self) -> list[nodes.Node]:
        self.assert_has_content()
        *question, options = self.parse_content_to_nodes()
        if not isinstance(options, nodes.bullet_list) or any(len(o.children) < 2 for o in options):
            raise self.error("End a question with a list of options, each with an explanation.")
        if not 1 <= self.options.get("correct", 0) <= len(options):
            raise self.error("Give the number of the right option as :correct:.")
        box = nodes.container("", *question, classes=["unmix-question"])
        for number, item in enumerate(options.children, 1):
            option, *explanation = item.children
            right = number == self.options["correct"]
            explanation[0].insert(0, nodes.strong(text="Right. " if right else "No. "))  # type: ignore[attr-defined]
            box += _html(f'<details class="{"right" if right else "wrong"}"><summary>')
            box += _html(f'<span class="visually-hidden">Option {number}:</span>')
            box += nodes.inline("", "", *option.children)
            box += [_html("</summary>"), *explanation, _html("</details>")]
        return [box]


def _html(text: str) -> nodes.raw:
    return nodes.raw("", text, format="html")


def setup(app: Sphinx) -> None:
    app.add_directive("question", Question)
