"""How long pictures take to draw, and widgets to answer in real JupyterLab."""

import statistics
import sys
import tempfile
import time
from pathlib import Path

import rdp_teach as rt

sys.path.append(str(Path(__file__).parents[1] / "tests" / "browser"))
from jupyter_lab import running_lab


def drawing_time(model: object) -> float:
    start = time.process_time()
    rt.drawing.draw(model).render("svg")
    return time.process_time() - start


for side in 3, 4, 10, 50, 150:
    world = rt.worlds.door_grid(side, side)
    print(f"{world!r}: {1000 * min(drawing_time(world) for _ in range(3)):.0f} ms of CPU")

with tempfile.TemporaryDirectory() as folder, running_lab(Path(folder)) as lab:
    for prefix, captions in ("02", ["← left", "→ right"]), ("03", ["next", "back"]):
        with lab.open(prefix) as lesson:
            times = [lesson.click(lesson.widgets.first, caption) for caption in captions * 10]
        print(f"lesson {prefix}: {statistics.median(times):.0f} ms from click to picture (median)")
