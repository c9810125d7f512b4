"""Episodes and strings as rows of boxes."""

from ..models import Strings
from ..models.display import count
from .graph import Graph
from .labels import is_step, name
from .picture import Picture
from .style import GREEN, tint


def strings(sample: Strings, rows: int = 4, steps: int = 6) -> Picture:
    """The first few strings of a sample, one box for each symbol."""
    graph, first = Graph(unit=1), list(sample[:rows])
    boxes = [[list(map(name, s)) if is_step(s) else [name(s)] for s in r[:steps]] for r in first]
    width = 9 * max((len(t) for row in boxes for box in row for t in box), default=1) + 16
    height = 17 * max((len(box) for row in boxes for box in row), default=1) + 10
    for i, string in enumerate(first):
        y = -i * (height + 10)
        graph.caption(f"#{i}", (-width / 2 - 24, y))
        for t, box in enumerate(boxes[i]):
            pays = is_step(string[t]) and string[t][2] > 0
            look = {"fillcolor": tint(GREEN), "color": GREEN} if pays else {}
            size = {"width": width / 72, "height": height / 72, "fontsize": 14}
            graph.node((i, t), "\n".join(box), (t * (width + 6), y), shape="box", **size, **look)
        end = f"{len(string) - steps:,} more" if len(string) > steps else "stop"
        graph.caption(end, (len(boxes[i]) * (width + 6) - width / 2 + 5 * len(end) + 4, y))
    graph.look["label"] = repr(sample)
    lengths = ", ".join(str(len(string)) for string in first)
    return graph.picture(f"{sample!r}. Lengths of the first {count(len(first), 'row')}: {lengths}.")
