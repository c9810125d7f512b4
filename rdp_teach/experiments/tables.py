"""Tidy tables: one row for each run."""

import csv
from io import StringIO
from os import PathLike
from typing import Any

from ..io.files import replace_file


class Tidy:
    def rows(self) -> list[dict[str, Any]]:
        """The finished runs, ready for `pandas.DataFrame`."""
        raise NotImplementedError

    def to_csv(self, path: str | PathLike) -> None:
        rows = self.rows()
        if not rows:
            raise ValueError("no run has finished yet, so there is nothing to save")
        text = StringIO()
        writer = csv.DictWriter(text, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
        replace_file(path, text.getvalue().encode())
