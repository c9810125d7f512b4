"""Running the Graphviz that pygraphviz bundles. There may be no `dot` program to call."""

import os
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import numpy as np
import pygraphviz

#: Neither Graphviz nor matplotlib may run on two threads at once.
RENDERING = threading.RLock()


def run(dot: str, program: str, format: str, dpi: float = 72) -> bytes:
    """Lay out DOT source and draw it."""
    with RENDERING, _quiet():
        graph = pygraphviz.AGraph(string=dot)
        graph.graph_attr["dpi"] = dpi
        return graph.draw(format=format, prog=program)


def springs(n: int, edges: Iterable[tuple[int, int]]) -> np.ndarray:
    """Places for n nodes with neighbours about 1 apart, turned to be wide, with node 0 left."""
    lines = [*map(str, range(n)), *(f"{u}--{v}" for u, v in edges if u != v)]
    plain = run(f"strict graph {{mode=sgd; start=1; {';'.join(lines)}}}", "neato", "plain")
    points = np.array([s.split()[2:4] for s in plain.splitlines() if s.startswith(b"node")], float)
    points -= points.mean(axis=0)
    points = points @ np.linalg.svd(points)[2].T
    return points * np.where(points[0] > 0, -1, 1)


@contextmanager
def _quiet() -> Iterator[None]:
    """Keep the C libraries' remarks on fonts out of the notebook, where they look like errors."""
    saved = os.dup(2)
    try:
        with open(os.devnull, "wb") as sink:
            os.dup2(sink.fileno(), 2)
            yield
    finally:
        os.dup2(saved, 2)
        os.close(saved)
