"""formgrader, on a Jupyter server of our own, opens what our grader wrote, plots and all."""

import json
import socket
import subprocess
import sys
import time
from urllib.error import URLError
from urllib.request import ProxyHandler, Request, build_opener

import pytest
from nbgrader.api import Gradebook

from courses import exported, filled_in, hand_in, new_course
from unmix_course.course import Course
from unmix_course.grading.batch import grade

PARTLY = "def numerical_rank(C, floor):\n    return sum(np.linalg.eigvalsh(C) > floor)"
DOT = "R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7"  # a GIF of one pixel


def fetch(address, method="GET"):
    request = Request(address, headers={"Authorization": "token test"}, method=method)
    with build_opener(ProxyHandler({})).open(request) as reply:
        return reply.read().decode()


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    course = new_course(tmp_path_factory.mktemp("course"), "lab02")
    answer = "Rotations keep it white. <img src=x onerror=alert(1)>"
    answer += " ![sketch](attachment:my%20sketch.gif) ![lost](attachment:lost.png)"
    notebook = filled_in(course, "lab02", why_not_enough=answer, numerical_rank=PARTLY)
    cell = next(cell for cell in notebook.cells if cell.id == "why_not_enough")
    cell.attachments = {"my sketch.gif": {"image/gif": DOT}}
    hand_in(course, "lab02", "ada", notebook)
    (course.root / "book").mkdir()  # the book is published after the release
    (course.root / "book/02-whitening.md").touch()
    (course.root / "_config.yml").write_text("html: {baseurl: 'https://example.org/ica'}", "utf-8")
    list(grade(Course(course.root), "lab02"))
    return course


def test_feedback_has_the_students_plots_and_a_link_to_the_book(course):
    page = (course.feedback("lab02", "ada") / "lab02.html").read_text(encoding="utf-8")
    assert page.count('<img src="data:image/png') == 3
    assert '<a href="https://example.org/ica/book/02-whitening.html#' in page


@pytest.fixture(scope="module")
def address(course):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    options = ["--ip=127.0.0.1", f"--port={port}", "--allow-root", "--IdentityProvider.token=test"]
    server = subprocess.Popen(
        [sys.executable, "-m", "jupyter_server", *options],
        cwd=course.root,
        stderr=subprocess.DEVNULL,
    )

    address = f"http://127.0.0.1:{port}"
    try:
        for _ in range(300):
            try:
                fetch(f"{address}/api/status")
                break
            except URLError:
                time.sleep(0.2)
        yield address
    finally:
        server.terminate()
        server.wait()


def test_a_mark_typed_in_chromium_reaches_the_export(course, address, browser):
    with Gradebook(course.db_url) as gradebook:
        notebook_id = gradebook.find_submission_notebook("lab02", "lab02", "ada").id
    page, alerts = browser.new_page(extra_http_headers={"Authorization": "token test"}), []
    page.route(lambda url: not url.startswith(address), lambda route: route.abort())
    page.on("dialog", lambda dialog: (alerts.append(dialog.message), dialog.dismiss()))
    page.goto(f"{address}/formgrader/submissions/{notebook_id}/", wait_until="networkidle")
    text = page.inner_text("body")
    assert "Rotations keep it white" in text and "whiten passes all" in text and "onerror" in text
    assert page.get_by_alt_text("sketch").evaluate("image => image.naturalWidth") == 1
    before = float(exported(course, "lab02")["ada"]["score"])
    page.fill("#why_not_enough", "1.5")
    with page.expect_response(lambda response: response.request.method == "PUT"):
        page.keyboard.press("Tab")
    assert float(exported(course, "lab02")["ada"]["score"]) == pytest.approx(before + 1.5)
    assert 10 < before < 11 and not alerts


@pytest.mark.parametrize(
    "button",
    [
        "submission/lab02/ada/autograde",
        "assignment/lab02/generate_feedback",
        "assignment/lab02/ada/generate_feedback",
    ],
)
def test_its_own_grading_buttons_are_off_and_remove_nothing(course, address, button):
    reply = json.loads(fetch(f"{address}/formgrader/api/{button}", "POST"))
    assert not reply["success"] and "unmix-course grade" in reply["error"]
    assert (course.autograded("lab02", "ada") / "lab02.ipynb").exists()
    assert (course.feedback("lab02", "ada") / "lab02.html").exists()
