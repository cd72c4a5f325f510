"""Never publishing stale output.

Sphinx and jupyter-cache look only at a page's own text. A page also depends on the library, the
data and the installed packages, so the cache and the built site are keyed on those too.
"""

import hashlib
import shutil
from collections.abc import Iterable
from importlib.metadata import version
from pathlib import Path

from sphinx.application import Sphinx
from sphinx.config import Config

import unmix
import unmix_course
import unmix_lab

PACKAGES = ("numpy", "scipy", "matplotlib", "soundfile")


def fingerprint(folders: Iterable[Path], *extras: str) -> str:
    """A hash of every file in the folders."""
    digest = hashlib.sha256(repr(extras).encode())
    for folder in folders:
        for path in sorted(folder.rglob("*")):
            if path.is_file() and "__pycache__" not in path.parts:
                digest.update(path.relative_to(folder).as_posix().encode() + path.read_bytes())
    return digest.hexdigest()[:16]


def results_key(root: Path) -> str:
    """The name of the cache that holds results for today's library, data and packages."""
    library, kit = (Path(package.__path__[0]) for package in (unmix, unmix_lab))
    return fingerprint([library, kit, root / "data"], *map(version, PACKAGES))


def discard_stale(app: Sphinx, config: Config) -> None:
    root, site = Path(app.srcdir), Path(app.outdir)
    course, results = Path(unmix_course.__path__[0]), results_key(root)
    cache = site.parent / ".jupyter_cache" / results
    for old in cache.parent.glob("*"):
        if old != cache:
            shutil.rmtree(old, ignore_errors=True)
    cache.parent.mkdir(parents=True, exist_ok=True)
    config.nb_execution_cache_path = str(cache)

    # Start the site afresh as well, so that nothing is left over from the other edition.
    config.unmix_fingerprint = fingerprint(
        [course, root / "solutions", Path(__file__).parent],
        *(results, config.unmix_edition, config.html_baseurl, str(config.unmix_left_out)),
    )
    stamp = site / ".fingerprint"
    if stamp.exists() and stamp.read_text(encoding="ascii") != config.unmix_fingerprint:
        shutil.rmtree(site)
    site.mkdir(parents=True, exist_ok=True)
    stamp.write_text(config.unmix_fingerprint, encoding="ascii")


def setup(app: Sphinx) -> None:
    app.add_config_value("unmix_fingerprint", "", "env")  # a change makes Sphinx read every page
    app.connect("config-inited", discard_stale, priority=200)
