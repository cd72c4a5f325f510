"""Helpers for tests that build the book, serve it, and give it a Pyodide that needs no internet."""

import contextlib
import hashlib
import json
import os
import shutil
import subprocess
import sys
import tarfile
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

from filelock import FileLock
from jupyter_cache import get_cache
from jupyter_cache.base import CacheBundleIn
from jupyterlite_pyodide_kernel.constants import PYODIDE_PYTHON_VERSION, PYODIDE_VERSION
from unmix_book.freshness import results_key

from courses import ROOT
from unmix_course.template import init

AXE = "axe-core@4.14.1"


@contextlib.contextmanager
def tested_results():
    """Where the pages' outputs go as nbval runs them. The real book never reads from here."""
    folder = ROOT / "_build/.tested"
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):
        for old in folder.iterdir():
            if old.name != results_key(ROOT):
                shutil.rmtree(old)
        yield folder


def keep_results(path, notebook):
    with tested_results() as folder:
        bundle = CacheBundleIn(notebook, str(path), data={"execution_seconds": 0})
        cache = get_cache(folder / results_key(ROOT))
        cache.cache_notebook_bundle(bundle, check_validity=False, overwrite=True)


def new_book(folder):
    """With the results of the real build, if they are up to date, or else with nbval's."""
    init(folder)
    built = ROOT / "_build/.jupyter_cache"
    with tested_results() as tested:
        cache = built if (built / results_key(ROOT)).exists() else tested
        shutil.copytree(cache, folder / "_build/.jupyter_cache")
    return folder


def build(folder, **variables):
    command = [sys.executable, "-c", "from jupyter_book.cli.main import main; main()", "build", "."]
    environment = os.environ | {"UNMIX_EDITION": ""} | variables
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True)
    return done.returncode, (done.stdout + done.stderr).decode(errors="replace")


@contextlib.contextmanager
def served(folder):
    """A plain static host, with no ranges and no special headers. Gives its address."""

    class Quiet(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=folder)) as server:
        server.socket.listen(128)
        server.handle_error = lambda *_: None  # a page that is closed drops its connections
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def npm_package(name, folder):
    folder.mkdir(parents=True, exist_ok=True)
    subprocess.run([shutil.which("npm"), "pack", "--silent", name], cwd=folder, check=True)
    with tarfile.open(next(folder.glob("*.tgz"))) as archive:
        archive.extractall(folder, filter="data")
    return folder / "package"


def numpy_only_pyodide(folder):
    """Pyodide from npm, with NumPy and what the notebook kernel needs from PyPI."""
    home = npm_package(f"pyodide@{PYODIDE_VERSION}", folder)
    lock = json.loads((home / "pyodide-lock.json").read_bytes())
    known = lock["packages"]
    known["comm"] = known["six"] | {"name": "comm", "version": "0.2.3", "imports": ["comm"]}
    wanted = ["numpy", "micropip", "ipython", "jedi", "comm"]
    for name in wanted:
        wanted += {each.replace("_", "-") for each in known[name]["depends"]} - {*wanted}
    platform = f"pyemscripten_{lock['info']['abi_version']}_wasm32"
    options = ["--no-deps", "--only-binary=:all:", "--platform", platform, "--dest", home, "-q"]
    options += ["--python-version", PYODIDE_PYTHON_VERSION]
    pins = [name if name == "numpy" else f"{name}=={known[name]['version']}" for name in wanted]
    subprocess.run([sys.executable, "-m", "pip", "download", *options, *pins], check=True)
    lock["packages"] = {}
    for wheel in home.glob("*.whl"):
        name, version = wheel.name.lower().split("-")[:2]
        details = {
            "file_name": wheel.name,
            "sha256": hashlib.sha256(wheel.read_bytes()).hexdigest(),
        }
        lock["packages"][name.replace("_", "-")] = (
            known[name.replace("_", "-")] | details | {"version": version}
        )
    (home / "pyodide-lock.json").write_text(json.dumps(lock), encoding="utf-8")
    return home
