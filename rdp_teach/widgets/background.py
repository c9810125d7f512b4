"""An explorer for slow views: it draws on a thread, so the controls always answer."""

import threading
import time
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from IPython.core.getipython import get_ipython

from .explorer import Explorer, Frame


class Background(Explorer):
    """The first view is drawn in the cell, so that it can be stored; later ones on a thread.

    `draw` should yield often: each yield lets a newer position take over.
    """

    _thread: threading.Thread | None = None

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        shell: Any = get_ipython()
        cell = getattr(shell, "parent_header", {}).get("metadata", {}).get("cellId")

        def retire(running: Any) -> None:
            """Rerunning the cell takes the controls away, so nobody could stop the work."""
            if running.cell_id == cell:
                shell.events.unregister("pre_run_cell", retire)
                self._draw = lambda **_: "This widget's cell was run again, and made a new one."
                self.refresh()

        if cell:
            shell.events.register("pre_run_cell", retire)

    def refresh(self, action: Callable[[], Any] | None = None) -> None:
        if action:
            action()
        if not self.parts:
            return super().refresh()
        self._wanted, earlier = object(), self._thread

        def work() -> None:
            Explorer.refresh(self)
            if earlier:
                earlier.join()

        self._thread = threading.Thread(target=work, daemon=True)
        self._thread.start()

    def wait(self) -> None:
        """Return when the view is complete."""
        if self._thread:
            self._thread.join()


def paced(work: Iterable[Any], view: Callable[[], Frame], shown: Frame) -> Iterator[Frame]:
    """Do `work` step by step. Drawing is dear, so `view` replaces `shown` only now and then."""
    last = time.monotonic()
    for _ in work:
        if time.monotonic() - last > 3:
            shown, last = view(), time.monotonic()
        yield shown
