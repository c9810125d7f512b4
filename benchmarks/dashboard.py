"""Time the laboratory in real JupyterLab: `python benchmarks/dashboard.py`. It needs chromium.

Each slider is moved one step each way from the defaults, in a new dashboard, so that no run of the
new position is known. Times are seconds in the page, from the key press.
"""

import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "browser"))
from jupyter_lab import running_lab

CELL = "import rdp_teach as rt\nrt.widgets.Laboratory()"
ONLY_CELL = """source => {
    const notebook = jupyterapp.shell.currentWidget.model.sharedModel;
    notebook.deleteCellRange(0, notebook.cells.length);
    notebook.addCell({cell_type: "code", source, metadata: {tags: ["widget"]}});
}"""
# The first new picture; the first with all 20 runs at every size; the one with the whole line.
WATCH = """widget => {
    let start;
    window.times = [];
    widget.addEventListener("keydown", () => start = performance.now(), {capture: true});
    const pictures = () => [...widget.querySelectorAll("img")].map(img => img.src).join();
    const before = pictures();
    new MutationObserver(() => {
        if (pictures() === before) return;
        const text = widget.innerText, now = (performance.now() - start) / 1000;
        const reached = text.includes("running") ? 1 : text.includes("Still to") ? 2 : 3;
        while (times.length < reached) times.push(now);
    }).observe(widget, {childList: true, subtree: true});
}"""


def main() -> None:
    print("| Slider | To | First picture | Full picture | Whole line |\n|---|---|---|---|---|")
    with (
        tempfile.TemporaryDirectory() as folder,
        running_lab(Path(folder)) as lab,
        lab.open("08", run=False) as lesson,
    ):
        for caption in sys.argv[1:] or "εδγρμηn":
            for key in "ArrowLeft", "ArrowRight":
                lesson.page.evaluate(ONLY_CELL, CELL)
                lesson.run_all()
                widget = lesson.widgets.first
                slider = widget.locator(".widget-slider", has_text=caption).first
                readout = slider.locator(".widget-readout")
                before = readout.inner_text()
                widget.evaluate(WATCH)
                slider.locator(".noUi-handle").press(key)
                if readout.inner_text() == before:  # the default is at this end
                    continue
                lesson.page.wait_for_function("times.length == 3", polling=500)
                times = " | ".join(f"{t:.1f}" for t in lesson.page.evaluate("times"))
                print(f"| {caption} | {readout.inner_text()} | {times} |", flush=True)


if __name__ == "__main__":
    main()
