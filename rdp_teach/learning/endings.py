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
            shown = np.bincount(text.observation, np.bincount(text.codes))
            last = np.bincount(
                text.observation[text.codes[text.ends[lengths > 0] - 1]], None, len(shown)
            )
            self.final = ((last == shown) & (last > self.needed))[text.observation]

    def ended(self, u: Suffixes, code: int) -> bool:
        """Whether the edge with this code and these suffixes leads to the end of the world."""
        if self.final[code]:
            return True
        if len(u) <= self.needed or (self.text.codes[u.positions] != self.text.end).any():
            return False
        return bool(np.isin(u.positions, self.early).sum() > self.needed)
