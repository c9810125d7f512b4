"""Tidy tables: one row for each run."""

import csv
from os import PathLike
from typing import Any


class Tidy:
    def rows(self) -> list[dict[str, Any]]:
        """The finished runs, ready for `pandas.DataFrame`."""
        raise NotImplementedError

    def to_csv(self, path: str | PathLike) -> None:
        rows = self.rows()
        if not rows:
            raise ValueError("no run has finished yet, so there is nothing to save")
        with open(path, "w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, list(rows[0]))
            writer.writeheader()
            writer.writerows(rows)
