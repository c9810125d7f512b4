"""One file of slides for each notebook. slides.js deals the cells out, in the viewer's fonts."""

from html import escape
from pathlib import Path

import nbformat

from . import NOTEBOOKS
from .rendering import cell_html, page, relink, title, write


def build(into: Path) -> Path:
    contents = ""
    for path in NOTEBOOKS:
        cells = nbformat.read(path, 4).cells
        heading, name = title(cells[0].source), f"{path.stem}.html"
        body = "".join(
            f'<div class="cell {cell.cell_type}-cell {" ".join(cell.metadata.get("tags", ()))}" '
            f'data-cell="{i}">{cell_html(cell)}</div>\n'
            for i, cell in enumerate(cells)
        )
        write(into / "slides" / name, page(heading, relink(body, _move), "slides.css", "slides.js"))
        contents += f'<p><a href="{name}">{escape(heading)}</a></p>'
    body = f"<main><h1>Slides</h1>{contents}<p>Arrow keys turn the slides; F fills the screen.</p>"
    return write(into / "slides" / "index.html", page("Slides", body, "book.css"))


def _move(link: str) -> str:
    """Other lessons lie beside this one, and the manual is in the book."""
    return link.replace("../", "../book/").rsplit(".", 1)[0] + ".html"
