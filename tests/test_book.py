"""The book's table, its two editions, and its refusal to publish anything stale or broken."""

import re
import shutil

import pytest

import unmix
from courses import ROOT
from leaks import EXERCISES, answers_in
from sites import build, new_book
from unmix_course.definitions import anchor
from unmix_course.exercises import LABS


def page(folder, name):
    return (folder / "_build/html/book" / f"{name}.html").read_text(encoding="utf-8")


@pytest.fixture
def book(tmp_path):
    return new_book(tmp_path)


@pytest.mark.parametrize("lab", LABS.values(), ids=LABS)
def test_chapter_module_and_lab_belong_together(lab):
    text = (ROOT / "book" / f"{lab.page}.md").read_text(encoding="utf-8")
    assert lab.page.startswith(f"{lab.number:02d}-") and f"{{lab}} {lab.name}" in text
    assert f"book/{lab.page}" in (ROOT / "_toc.yml").read_text(encoding="utf-8")
    assert {exercise.reference.__module__ for exercise in lab.exercises} == set(lab.modules)
    assert sorted(re.findall(r"\{answer\} (\w+)", text)) == sorted(e.name for e in lab.exercises)


def test_every_chapter_has_a_lab():
    chapters = {path.stem for path in (ROOT / "book").glob("[0-9]*.md")}
    assert chapters == {lab.page for lab in LABS.values()}


def test_only_the_self_study_edition_holds_answers(sites):
    assert answers_in(sites["self-study"]) == {exercise.name for exercise in EXERCISES}
    assert answers_in(sites["class"]) == set()
    for lab in LABS.values():
        text = (sites["class"] / f"book/{lab.page}.html").read_text(encoding="utf-8")
        assert text.count(f'href="#{lab.name}"') == len(lab.exercises)
        assert (sites["class"] / f"labs/{lab.name}.zip").exists()
        for exercise in lab.exercises:  # where `check` sends students
            for section in {exercise.section, *(slip.section for slip in exercise.slips)} - {""}:
                assert f'id="{anchor(section)}"' in text, (lab.name, section)


def test_chapters_can_be_left_out(book):
    kept = ["06-beyond-fastica", "glossary", "labs", "bibliography"]
    chapters = "".join(f"- file: book/{name}\n" for name in kept)
    toc = f"format: jb-book\nroot: book/welcome\noptions: {{numbered: true}}\nchapters:\n{chapters}"
    (book / "_toc.yml").write_text(toc, encoding="utf-8")
    code, output = build(book)
    assert code == 0, output
    text = page(book, kept[0])
    assert "an equation of chapter 4" in text and "04-fastica" not in text and "Fig. 6.1" in text
    assert [path.name for path in (book / "_build/html/labs").iterdir()] == ["lab06.zip"]
    assert not (book / "_build/html/book/04-fastica.html").exists()


def test_the_reference_has_every_public_function_with_an_example(sites):
    text = (sites["class"] / "book/reference.html").read_text(encoding="utf-8")
    for name in unmix.__all__:
        if callable(thing := getattr(unmix, name)):
            assert f'id="unmix.{name}"' in text
            assert isinstance(thing, type) or ">>>" in thing.__doc__, name


def test_edits_in_src_and_data_reach_the_site_and_warnings_stop_it(book):
    shutil.copytree(ROOT / "src", book / "src")
    for path in (book / "book").glob("*.md"):
        path.unlink()
    (book / "_toc.yml").write_text("format: jb-book\nroot: book/page\n", encoding="utf-8")
    source = (
        "---\njupytext: {text_representation: {format_name: myst}}\n"
        "kernelspec: {name: python3, display_name: Python}\n---\n# Page\n```{code-cell}\n"
        "import pathlib, unmix\n"
        "print(unmix.WORD + pathlib.Path('../data/word').read_text())\n```\n"
    )
    (book / "book/page.md").write_text(source, encoding="utf-8")
    library = book / "src/unmix/__init__.py"

    for in_src, in_data in [("old", "stale"), ("new", "stale"), ("new", "fresh")]:
        library.write_bytes(
            (ROOT / "src/unmix/__init__.py").read_bytes() + f"WORD = {in_src!r}".encode()
        )
        (book / "data/word").write_text(in_data, encoding="utf-8")
        code, output = build(book, PYTHONPATH=str(book / "src"))
        assert code == 0 and in_src + in_data in page(book, "page"), output

    (book / "book/page.md").write_text(source + "See {ref}`nowhere`.", encoding="utf-8")
    for _ in range(2):  # a second try must not pass either
        code, output = build(book, PYTHONPATH=str(book / "src"))
        assert code != 0 and "nowhere" in output
