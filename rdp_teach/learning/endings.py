"""Telling an episode that the world ended from one that was merely cut."""

import math

import numpy as np

from ..models import Final
from .suffixes import Suffixes, Text


class Endings:
    """Marked episodes are believed. Without marks, an end is a place where far more episodes
    stop than chance allows, and none goes on."""

    def __init__(self, text: Text, delta: float) -> None:
        self.text = text
        self.final = np.array([text.has_actions and isinstance(s[1], Final) for s in text.alphabet])
        self.needed = math.inf  # how many stops in a row are too many for chance
        if text.has_actions and text.end and not self.final.any():
            stop = len(text.starts) / len(text.codes)
            self.needed = math.log(100 * text.width / delta) / -math.log(stop)
            lengths = text.ends - text.starts
            self.early = text.ends[lengths < lengths.max()]  # the longest may have met a limit
            # An observation that nothing ever follows ends the world wherever it is shown.
            seen, kinds = text.observation, text.observation[-1] + 1
            shown = np.bincount(seen, np.bincount(text.codes))
            last, early = (
                np.bincount(seen[text.codes[ends - 1]], minlength=kinds)
                for ends in (text.ends, self.early)
            )
            self.final = ((last == shown) & (early > self.needed))[seen]

    def ended(self, u: Suffixes, code: int) -> bool:
        """Whether the edge with this code and these suffixes leads to the end of the world."""
        if self.final[code]:
            return True
        if len(u) <= self.needed or (self.text.codes[u.positions] != self.text.end).any():
            return False
        return bool(np.isin(u.positions, self.early).sum() > self.needed)
