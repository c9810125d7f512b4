"""An explorer for slow views: it draws on a thread, so the controls always answer."""

import threading
import time
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from .explorer import Explorer, Frame


class Background(Explorer):
    """The first view is drawn in the cell, so that it can be stored; later ones on a thread.

    `draw` should yield often: each yield lets a newer position take over.
    """

    _thread: threading.Thread | None = None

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
        if time.monotonic() - last > 2:
            shown, last = view(), time.monotonic()
        yield shown
