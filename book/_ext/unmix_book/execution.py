"""Running the pages on every core, ahead of Sphinx, which then finds their results in the cache."""

import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import jupytext
from jupyter_cache import get_cache
from jupyter_cache.base import CacheBundleIn
from jupyter_cache.executors.utils import single_nb_execution
from nbformat import NotebookNode
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.util.logging import getLogger

OPTIONS = {
    "coalesce_streams": True,  # Sphinx would add a new line wherever a printout was cut
    "extra_arguments": ["--log-level=ERROR"],  # or each kernel warns of its own local connection
}


def run_ahead(app: Sphinx, env: BuildEnvironment, pages: list[str]) -> None:
    cache, waiting = get_cache(app.config.nb_execution_cache_path), {}
    for path in (Path(env.doc2path(page)) for page in pages):
        if "{code-cell}" in (text := path.read_text(encoding="utf-8")):
            try:
                cache.match_cache_notebook(notebook := jupytext.reads(text, fmt="md:myst"))
            except KeyError:
                waiting[path] = notebook
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # also makes every build round alike

    def run(path: Path, notebook: NotebookNode) -> bool:
        folder, timeout = str(path.parent), app.config.nb_execution_timeout
        result = single_nb_execution(notebook, folder, timeout, False, **OPTIONS)
        return not result.err  # Sphinx runs a page that failed again, and reports it

    with ThreadPoolExecutor(min(os.cpu_count() or 1, 8)) as pool:
        for path, ran in zip(waiting, pool.map(run, waiting, waiting.values()), strict=True):
            getLogger(__name__).info(f"ran {path.name}")
            if ran:
                bundle = CacheBundleIn(waiting[path], str(path), data={"execution_seconds": 0})
                cache.cache_notebook_bundle(bundle, check_validity=False, overwrite=True)


def setup(app: Sphinx) -> None:
    app.connect("env-before-read-docs", run_ahead)
