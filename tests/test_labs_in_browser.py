"""The labs under Pyodide, in Chromium. This Pyodide has NumPy, but no SciPy or matplotlib."""

import json
import re
import shutil

import jupytext
import pytest
from playwright.sync_api import expect

from courses import ROOT, exported, hand_in, new_course
from sites import numpy_only_pyodide, served
from unmix_course.exercises import LABS
from unmix_course.grading.batch import grade
from unmix_course.solutions import is_answer

START = """async address => {
  window.python = await (await import(address)).loadPyodide({packages: ["numpy"]});
}"""
RUN = """async ([archive, code]) => {
  const lines = [];
  python.setStdout({batched: line => lines.push(line)});
  python.unpackArchive(await (await fetch(archive)).arrayBuffer(), "zip", {extractDir: "/labs"});
  python.runPython(code, {globals: python.toPy({__name__: "__main__"})});
  return lines.join("\\n");
}"""
ENTER = """import sys
for name in [name for name in sys.modules if name.startswith("unmix_lab")]:
    del sys.modules[name]
sys.path.insert(0, "/labs/{lab}")
"""


@pytest.fixture(scope="module")
def address(browser, npm, sites, tmp_path_factory):
    """The class edition, told to fetch Pyodide from beside it."""
    folder = tmp_path_factory.mktemp("host")
    numpy_only_pyodide(folder / "pyodide")
    shutil.copytree(sites["class"], folder / "ica")
    path = folder / "ica/lite/jupyter-lite.json"
    settings = json.loads(path.read_bytes())
    plugins = settings["jupyter-config-data"].setdefault("litePluginSettings", {})
    kernel = plugins.setdefault("@jupyterlite/pyodide-kernel-extension:kernel", {})
    assert "pyodideUrl" not in kernel  # readers get it from its usual host
    with served(folder) as host:
        kernel |= {"pyodideUrl": f"{host}/pyodide/package/pyodide.mjs", "disablePyPIFallback": True}
        path.write_text(json.dumps(settings), encoding="utf-8")
        yield host


@pytest.fixture(scope="module")
def pyodide(browser, address):
    page = browser.new_page()
    page.goto(f"{address}/pyodide/")
    page.evaluate(START, f"{address}/pyodide/package/pyodide.mjs")
    return page


@pytest.mark.parametrize("lab", LABS)
def test_model_answers_pass_check(pyodide, address, lab):
    cells = [c for c in jupytext.read(ROOT / f"solutions/{lab}.md").cells if c.cell_type == "code"]
    setup = re.split(r"(?m)^(?:from|import) scipy", cells[0].source)[0]
    checks = [f'check("{each.name}", {each.name})' for each in LABS[lab].exercises]
    code = "\n".join([setup, *(cell.source for cell in cells if is_answer(cell)), *checks])
    output = pyodide.evaluate(RUN, [f"{address}/ica/labs/{lab}.zip", ENTER.format(lab=lab) + code])
    assert output.count("✓") == len(checks) and "later cells may trip" not in output, output


def test_a_lab_is_solved_kept_and_handed_in(browser, address, tmp_path):
    expect.set_options(timeout=60_000)
    page = browser.new_page(viewport={"width": 1200, "height": 2400})
    page.route(re.compile(r"^http(?!://127\.0\.0\.1)"), lambda route: route.abort())
    page.goto(f"{address}/ica/book/02-whitening.html")
    page.get_by_role("link", name="Solve in the browser").click()
    cells = page.locator(".jp-CodeCell")

    def run(index, text=None):
        cell = cells.nth(index)
        cell.locator(".cm-content").click()
        if text:
            page.keyboard.press("Control+A")
            page.keyboard.insert_text(text)
        page.keyboard.press("Control+Enter")
        return cell

    expect(page.locator(".jp-Notebook-ExecutionIndicator[data-status=idle]")).to_be_visible()
    expect(run(0).locator(".jp-OutputArea")).to_contain_text("`check` still works")
    run(2, "def center(X):\n    return X - X.mean(axis=0)")
    expect(run(3)).to_contain_text("wrong axis")
    expect(run(1, 'hint("center")')).to_contain_text("Hint 1 of")
    run(2, "def center(X):\n    return X - X.mean(axis=1)[:, None]")
    expect(run(3)).to_contain_text("✓ center passes")

    expect(page.locator(".lm-TabBar-tab.jp-mod-dirty")).to_have_count(0)  # saved, unasked
    page.reload()
    expect(cells.nth(2)).to_contain_text("[:, None]")
    page.get_by_role("menuitem", name="File").click()
    with page.expect_download() as download:
        page.locator(".lm-Menu").get_by_text("Download", exact=True).click()
    course = new_course(tmp_path, "lab02")
    hand_in(course, "lab02", "ada", download.value.path().read_text(encoding="utf-8"))
    page.close()
    list(grade(course, "lab02"))
    assert list(exported(course, "lab02")["ada"].values()) == ["ada", "2", "16", "graded"]
