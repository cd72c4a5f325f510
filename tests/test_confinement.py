"""A student's code reaches nothing but the lab. The files and servers here are the tests' own."""

import os
import select
import socket
import subprocess
import sys
from contextlib import closing

import nbgrader
import psutil
import pytest

import unmix
import unmix_course
from courses import exported, filled_in, hand_in, new_course, run
from unmix_course.grading import runner as runners
from unmix_course.grading.runner import Runner
from unmix_course.grading.watchdog import watching
from unmix_lab.task import Task

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="confinement needs Linux")
LAB = "lab02"


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    course = new_course(tmp_path_factory.mktemp("course"), LAB, plots=False)
    hand_in(course, LAB, "ada", filled_in(course, LAB))
    return course


@pytest.fixture(scope="module")
def printed(course):
    """Runs cells in a confined worker, and returns what they print."""
    task = Task.load(course.hidden(LAB) / "center.json")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHON_API_TOKEN", "hunter2")
        with closing(Runner(course.source(LAB) / "data", seconds=3)) as runner:

            def printed(*cells):
                outputs = runner.run(list(cells), [task]).outputs
                return "".join(item.get("text", "") for items in outputs for item in items)

            yield printed


def test_the_allowed_libraries_and_a_scratch_folder_work(printed):
    cell = """
import concurrent.futures, decimal, sqlite3, tempfile, numpy as np, soundfile
from scipy import io, ndimage, optimize, special, stats
import matplotlib.pyplot as plt, mpl_toolkits.mplot3d
from unmix_lab import load
plt.plot([1, 2]); plt.title(r"$\\alpha$"); plt.savefig("plot.png")
soundfile.write("sound.wav", load("lab02")["voices"][0] / 20, 16000)
with tempfile.TemporaryFile() as file: file.write(b"x")
with concurrent.futures.ThreadPoolExecutor(2) as pool: print(*pool.map(abs, [-1, -2]))
"""
    assert printed(cell) == "1 2\n"
    assert printed("import os; print(os.listdir())") == "['data']\n"  # nothing is left for the next


def test_no_file_of_the_course_or_of_the_answers_can_be_read(course, printed):
    paths = [
        course.root / "private/seed",
        course.hidden(LAB) / "center.json",
        course.source(LAB) / f"{LAB}.ipynb",
        course.submitted(LAB, "ada") / f"{LAB}.ipynb",
        course.root / "gradebook.db",
        unmix.instantaneous.whitening.__file__,
        unmix_course.__file__,
        nbgrader.__file__,
        f"/proc/{os.getpid()}/environ",
    ]
    for path in paths:
        assert printed(f"print(open({str(path)!r}, 'rb').read(9))").startswith("PermissionError"), (
            path
        )
    assert printed(f"import os; print(os.listdir({str(course.root)!r}))").startswith(
        "PermissionError"
    )


@pytest.mark.parametrize(
    "action",
    [
        "open(path, 'w')",
        "os.open(path, os.O_RDONLY | os.O_TRUNC)",
        "os.truncate(path, 0)",
        "os.remove(path)",
        "os.rename(path, 'mine')",
        "os.link(path, 'mine')",
        "os.chmod(path, 0)",
        "os.utime(path, (0, 0))",
        "open(path + '.new', 'w')",
        "open('data/lab02.npz', 'w')",
    ],
)
def test_no_file_outside_can_be_changed(printed, tmp_path, action):
    (path := tmp_path / "marks").write_bytes(b"kept")
    before = path.stat()
    assert printed(f"import os; path = {str(path)!r}; {action}").startswith("PermissionError")
    assert path.stat() == before and list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize(
    ("family", "kind"),
    [("AF_INET", "SOCK_STREAM"), ("AF_INET", "SOCK_DGRAM"), ("AF_UNIX", "SOCK_STREAM")],
)
def test_no_server_can_be_reached(printed, tmp_path_factory, family, kind):
    with socket.socket(getattr(socket, family), getattr(socket, kind)) as server:
        server.bind(
            ("127.0.0.1", 0) if family == "AF_INET" else str(tmp_path_factory.mktemp("s") / "s")
        )
        if kind == "SOCK_STREAM":
            server.listen()
        cell = f"from socket import *; s = socket({family}, {kind})"
        output = printed(f"{cell}; s.connect({server.getsockname()!r}); s.send(b'x')")
        assert output.startswith("PermissionError") and not select.select([server], [], [], 0.1)[0]


def test_no_process_can_be_started_or_signalled(printed):
    bystander = subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE)
    for action in ("os.fork()", "subprocess.run(['true'])", f"os.kill({bystander.pid}, 9)"):
        assert printed(f"import os, subprocess; {action}").startswith("PermissionError")
    bystander.communicate(b"\n")
    assert bystander.returncode == 0


def test_the_instructors_variables_are_not_there(printed):
    cell = "print(sorted(os.environ), ctypes.CDLL(None).getenv(b'PYTHON_API_TOKEN'))"
    assert printed("import ctypes, os", cell) == "['HOME', 'TMPDIR'] 0\n"


@pytest.mark.parametrize(
    ("cell", "outcome"),
    [
        ("import resource as r; r.setrlimit(r.RLIMIT_AS, (-1, -1))", "ValueError"),
        ("x = bytearray(5 * 2**30)", "MemoryError"),
        ("open('big', 'wb').write(bytes(20 * 2**20))", "File too large"),
        ("for i in range(10): open(str(i), 'wb').write(bytes(10**7))", "passed a limit"),
        (
            "import threading as t\nfor _ in range(80): t.Timer(9, int).start()\nt.Event().wait(2)",
            "passed a limit",
        ),
        (
            "import signal as s; s.pthread_sigmask(s.SIG_BLOCK, s.valid_signals())\nwhile 1: pass",
            "out of time",
        ),
    ],
    ids=["lifting", "memory", "file", "files", "threads", "time"],
)
def test_limits_hold(printed, cell, outcome):
    output = printed(cell, "print('next')")
    assert outcome in output and output.endswith("next\n")


def test_waiting_for_a_processor_costs_no_time(tmp_path):
    child = subprocess.Popen([sys.executable, "-c", "while True: pass"])
    try:
        with watching(child.pid, 0.5, tmp_path) as too_slow:
            psutil.Process(child.pid).suspend()
            assert not too_slow.wait(1)
            psutil.Process(child.pid).resume()
            assert too_slow.wait(60)
    finally:
        child.kill()
        child.wait()


def test_nothing_is_left_running(course):
    before = set(psutil.Process().children(recursive=True))
    with closing(Runner(course.source(LAB) / "data")) as runner:
        lingers = "import threading; threading.Timer(1000, int).start()"
        runner.run([lingers], [Task.load(course.hidden(LAB) / "center.json")])
    assert set(psutil.Process().children(recursive=True)) == before


def test_a_machine_that_cannot_confine_grades_only_when_told_to(tmp_path, monkeypatch):
    course = new_course(tmp_path, LAB, plots=False)
    trace = tmp_path / "ran"
    marker = f"open({str(trace)!r}, 'w')\ndef center(X):\n    return X - X.mean(1)[:, None]"
    hand_in(course, LAB, "ada", filled_in(course, LAB, center=marker))
    (tmp_path / "old").mkdir()
    (tmp_path / "old/landlock.py").write_text("raise OSError('no Landlock here')", "utf-8")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "old"))
    monkeypatch.chdir(tmp_path)
    code, output = run("grade", LAB)
    assert code == 1 and "no Landlock here" in output and "--unconfined" in output
    assert not trace.exists() and exported(course, LAB)["ada"]["score"] == ""
    assert run("grade", LAB, "--unconfined")[0] == 0
    assert trace.exists() and exported(course, LAB)["ada"]["score"] == "12"


def test_grading_works_with_no_fork(tmp_path, monkeypatch):
    course = new_course(tmp_path, LAB, plots=False)
    stops = "def numerical_rank(C, floor):\n    import os; os._exit(0)"
    hand_in(course, LAB, "ada", filled_in(course, LAB, numerical_rank=stops))
    monkeypatch.setattr(runners, "Forking", lambda home, *_: runners.Spawning(home))
    monkeypatch.chdir(tmp_path)
    assert run("grade", LAB, "--unconfined")[0] == 0
    assert exported(course, LAB)["ada"]["score"] == "10"
