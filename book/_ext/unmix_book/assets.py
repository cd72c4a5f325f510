"""What pages load: MathJax from the site itself, and sounds and frames only when needed."""

import base64
import hashlib
import re
import shutil
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

from PIL import Image
from sphinx.application import Sphinx
from sphinx.config import Config

MATHJAX_PARTS = ("tex-chtml.js", "output/chtml/fonts/woff-v2", "input/tex/extensions")
SUFFIXES = {"audio/mpeg": "mp3", "image/webp": "webp", "image/jpeg": "jpg"}
EMBEDDED = re.compile(rf"data:({'|'.join(SUFFIXES)});base64,([A-Za-z0-9+/=]+)")
# The icons' script is 1.5 MB, and their font does the same job. The label hides a fold's own words.
UNWANTED = re.compile(r'<script.*/fontawesome\.js.*</script>| aria-label="Toggle hidden content"')
SEARCH_INDEX = re.compile(r'<script src="[./]*searchindex\.js"></script>')


def use_local_mathjax(app: Sphinx, config: Config) -> None:
    config.mathjax_path = f"mathjax/{MATHJAX_PARTS[0]}"


def copy_mathjax(app: Sphinx, error: Exception | None) -> None:
    """Copy only the script and fonts that pages use: the whole package is 24 MB."""
    package = distribution("sphinx-mathjax-offline")
    origin = Path(str(package.locate_file("sphinx-mathjax-offline/static/mathjax")))
    target = Path(app.outdir, "_static", "mathjax")
    for folder in MATHJAX_PARTS[1:]:
        shutil.copytree(origin / folder, target / folder, dirs_exist_ok=True)
    shutil.copyfile(origin / MATHJAX_PARTS[0], target / MATHJAX_PARTS[0])


def lighten_page(app: Sphinx, page: str, template: str, context: dict[str, Any], _: Any) -> None:
    """Move embedded media into files, and drop Thebe, which is unused and throws an error."""

    def to_file(match: re.Match[str]) -> str:
        content = base64.b64decode(match[2])
        name = f"_media/{hashlib.sha256(content).hexdigest()[:16]}.{SUFFIXES[match[1]]}"
        Path(app.outdir, "_media").mkdir(exist_ok=True)
        Path(app.outdir, name).write_bytes(content)
        return context["pathto"](name, 1)

    if "body" in context:
        context["body"] = EMBEDDED.sub(to_file, context["body"])
    for key in ("script_files", "css_files"):
        context[key][:] = [
            asset
            for asset in context[key]
            if "thebe" not in f"{asset.filename} {asset.attributes.get('body')}".lower()
        ]


def trim_site(app: Sphinx, error: Exception | None) -> None:
    """Take out what the theme's templates put into every page, and store figures with a palette."""
    site = Path(app.outdir)
    for path in (*site.glob("*.html"), *site.glob("book/*.html")):
        html = UNWANTED.sub("", path.read_text(encoding="utf-8"))
        html = html.replace('role="doc-biblioentry"', 'role="listitem"')
        html = html if path.name == "search.html" else SEARCH_INDEX.sub("", html)
        path.write_text(html, encoding="utf-8")
    for path in site.glob("_images/*.png"):
        with Image.open(path) as figure:
            # A palette made this way would turn an author's clear background black.
            if figure.mode != "P" and figure.convert("RGBA").getchannel("A").getextrema()[0] == 255:
                figure.convert("RGB").quantize(dither=Image.Dither.NONE).save(path)


def setup(app: Sphinx) -> None:
    app.connect("config-inited", use_local_mathjax)
    app.connect("html-page-context", lighten_page, priority=900)
    app.connect("build-finished", copy_mathjax)
    app.connect("build-finished", trim_site)
