"""The slides, the book and the student edition, as built from the stored notebooks."""

import io
import re
import zipfile
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from urllib.parse import unquote, urljoin, urlsplit
from urllib.request import url2pathname

import nbformat
import pytest

from tools.publish import NOTEBOOKS, book, slides, student
from tools.publish.rendering import MARKDOWN

every_notebook = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)

#: The cells that reach past a slide's edge or into its footer, with everything unfolded.
OVERFLOWING = """() => {
    for (const fold of document.querySelectorAll('details')) fold.open = true;
    return [...document.querySelectorAll('.cell')].filter(cell =>
        [cell, ...cell.querySelectorAll('*')].some(part => {
            const box = part.getBoundingClientRect();
            return box.bottom > 695 || box.right > 1280;
        })
    ).map(cell => `cell ${cell.dataset.cell}: ${cell.textContent.slice(0, 60)}`);
}"""


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("built")
    slides.build(folder)
    book.build(folder)
    return folder


@contextmanager
def viewing(lab, path):
    """A page at 1280×720 that must load its pictures, raise no error and ask for no network."""
    page, faults = lab.browser.new_page(viewport={"width": 1280, "height": 720}, offline=True), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("requestfailed", lambda request: faults.append(request.url))
    page.goto(path.as_uri())
    assert page.evaluate("[...document.images].filter(i => !i.naturalWidth).map(i => i.alt)") == []
    yield page
    page.close()
    assert faults == []


def solutions(path):
    cells = nbformat.read(path, 4).cells
    return [cell for cell in cells if "solution" in cell.metadata.get("tags", ())]


@every_notebook
def test_every_cell_is_on_a_slide_and_fits(lab, built, path):
    with viewing(lab, built / "slides" / f"{path.stem}.html") as page:
        numbers = page.locator(".slide .cell").evaluate_all("c => c.map(c => +c.dataset.cell)")
        assert list(dict.fromkeys(numbers)) == list(range(len(nbformat.read(path, 4).cells)))
        assert page.evaluate(OVERFLOWING) == []


def test_keys_turn_the_slides_and_unfold_solutions(lab, built):
    with viewing(lab, built / "slides" / f"{NOTEBOOKS[1].stem}.html") as page:
        shown = page.locator(".slide:visible")
        while not shown.locator(".solution").count():
            before = shown.get_attribute("data-foot")
            page.keyboard.press("ArrowRight")
            assert shown.get_attribute("data-foot") != before
        assert not shown.locator(".solution pre").is_visible()
        page.keyboard.press("ArrowRight")
        assert shown.locator(".solution pre").is_visible()
        page.keyboard.press("End")
        assert "Takeaways" in shown.inner_text()


def test_a_result_waits_for_its_prediction(lab, built):
    with viewing(lab, built / "slides" / f"{NOTEBOOKS[8].stem}.html") as page:
        page.evaluate("show(slides.findIndex(slide => slide.querySelector('.veiled .output')))")
        result = page.locator(".current .output").last
        assert not result.is_visible()
        page.keyboard.press("Space")
        assert result.is_visible()


@every_notebook
def test_the_book_has_maths_and_folded_solutions(lab, built, path):
    with viewing(lab, built / "book" / "notebooks" / f"{path.stem}.html") as page:
        assert page.locator("main > details:not([open])").count() == len(solutions(path))
        prose = page.locator("main > :not(pre, .output)").evaluate_all(
            "parts => parts.map(part => part.innerText).join()"
        )
        assert not re.findall(r"\$[^$\n]*\\[a-z]+|\$\$", prose)
        assert page.evaluate("document.documentElement.scrollWidth") <= 1280


def test_the_reference_can_be_searched_offline(lab, built):
    with viewing(lab, built / "book" / book.API) as page:
        page.get_by_role("searchbox").fill("door_grid")
        page.locator(".search-result a", has_text="door_grid").first.wait_for()


def test_every_link_leads_somewhere(built):
    """This covers the links of the README, the manual and the lessons too."""
    text = cache(lambda path: path.read_text("utf-8"))
    broken = []
    for path in (path for path in built.rglob("*.html") if "api" not in path.parts[-4:]):
        for link in re.findall(r'<a href="([^":]+)"', text(path)):
            url = urlsplit(urljoin(path.as_uri(), link))
            target, anchor = Path(url2pathname(url.path)), unquote(url.fragment)
            if not target.exists() or (anchor and f'id="{anchor}"' not in text(target)):
                broken.append((path.name, link))
    assert broken == []


def test_a_formula_that_cannot_be_set_is_named():
    with pytest.raises(ValueError, match="x\\^1\\^2"):
        MARKDOWN.render("$x^1^2$")


def test_the_student_edition_lacks_only_the_solutions(tmp_path):
    with zipfile.ZipFile(student.build(tmp_path)) as archive:
        files = {name.split("/", 1)[1]: archive.read(name) for name in archive.namelist()}
    assert {"start.py", "pyproject.toml", "README.md", "rdp_teach/pipeline.py"} <= set(files)
    assert not [name for name in files if "ipynb" in name and b"Solution<" in files[name]]
    for path in NOTEBOOKS:
        edition = nbformat.read(io.StringIO(files[f"notebooks/{path.name}"].decode()), 4)
        nbformat.validate(edition)
        removed = solutions(path)
        assert edition.cells == [c for c in nbformat.read(path, 4).cells if c not in removed]
