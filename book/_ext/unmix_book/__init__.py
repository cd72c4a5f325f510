"""The Sphinx glue for the book."""

from typing import Any

from sphinx.application import Sphinx

from unmix_book import (
    assets,
    browser,
    execution,
    freshness,
    labs,
    numbering,
    omissions,
    playground,
    quiz,
    reference,
    typography,
)


def setup(app: Sphinx) -> dict[str, Any]:
    app.warningiserror = True  # however the build was started
    for part in (
        labs,
        quiz,
        playground,
        reference,
        numbering,
        omissions,
        freshness,
        execution,
        browser,
        typography,
        assets,
    ):
        part.setup(app)
    return {"parallel_read_safe": True}
