"""Two details of typesetting that neither MathJax nor `glue` sees to."""

import re
from typing import Any

from sphinx.application import Sphinx

PUNCTUATED = re.compile(r'<span class="math [^>]*>[^<]*</span>[.,:;?)]+')
HYPHEN = re.compile(r'(?<=<span class="pasted-text">)-(?=\d)')


def typeset(app: Sphinx, page: str, template: str, context: dict[str, Any], _: Any) -> None:
    """Keep a formula on one line with its comma, and give computed numbers a true minus sign."""
    if "body" in context:
        body = PUNCTUATED.sub(r'<span class="unmix-unbroken">\g<0></span>', context["body"])
        context["body"] = HYPHEN.sub("−", body)


def setup(app: Sphinx) -> None:
    app.connect("html-page-context", typeset)
