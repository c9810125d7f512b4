"""The questions that the default test puts to a set of suffixes, and their tallies.

Every question asks what an action showed, so the agent's own choices are never evidence.

    PATH    after exactly these steps, what did this action show?
    FIRST   the first time that this action followed this observation, what did it show?
    LATER   when it followed it again, exactly k steps on, what did it show?

FIRST sees far: every route to a distant door counts towards the same question. Its answers are
compared only at equal delays, so it does not matter where episodes were cut.
"""

import math
from typing import NamedTuple

import numpy as np

from .records import Witness, spell
from .suffixes import Suffixes, Text

HORIZON = 128  # steps that FIRST and LATER look ahead
MOST = 200_000  # suffixes that are tallied, which bounds the memory
PATH, FIRST, LATER = range(3)
KIND = 61  # a cell is one integer: kind << KIND, plus context × codes, plus the answer's code


class Tally(NamedTuple):
    """One sample's answers. A stratum is a question at one delay."""

    strata: np.ndarray  # sorted
    sizes: np.ndarray  # answers in each stratum
    stratum: np.ndarray  # for each entry: its place in `strata`,
    cell: np.ndarray  # its question and answer,
    count: np.ndarray  # and how often that was given


class Table(NamedTuple):
    """Two samples side by side: one row for each answer to a question that both were asked."""

    cell: np.ndarray
    question: np.ndarray  # numbered from 0
    here: np.ndarray
    there: np.ndarray
    expected: np.ndarray  # what `here` would be on average if both came from one state


class Questions:
    def __init__(self, text: Text) -> None:
        self.text, self.width = text, text.end + 1
        self.deepest = int((KIND - 1) / math.log2(self.width + 1))
        self.digits = (self.width + 1) ** np.arange(self.deepest - 1)
        # The code of the first symbol with the same action: it names a question's action.
        self.head = text.action.searchsorted(text.action)
        # again[i]: steps since the same action last followed the same observation
        kinds = (text.observation.max() + 1) * (text.action.max() + 1)
        small = np.min_scalar_type(kinds)  # short integers sort in linear time
        pair = (text.observation * (text.action.max() + 1)).astype(small)[text.codes[:-1]]
        pair += text.action.astype(small)[text.codes[1:]]
        order = np.argsort(pair, kind="stable").astype(np.int32)
        gaps = np.where(np.diff(pair[order]) == 0, np.minimum(np.diff(order), HORIZON), HORIZON)
        self.again = np.full(len(text.codes), HORIZON, np.uint8)
        self.again[order[1:] + 1] = gaps

    def tally(self, u: Suffixes) -> Tally:
        text, width = self.text, self.width
        starts = u.positions[:MOST, None]
        lengths = u.lengths[:MOST, None] + (not text.has_actions)

        # Paths branch, so those longer than log₂ of the sample are seldom walked twice.
        depth = np.arange(min(self.deepest, max(2, len(starts).bit_length() - 1)))
        codes = text.codes.take(starts + depth, mode="clip").astype(np.int64)
        codes[:, 1:] += np.cumsum((codes[:, :-1] + 1) * self.digits[: len(depth) - 1], 1) * width
        paths = codes[depth < lengths]

        reach = np.clip(lengths[:, 0] - 1, 0, HORIZON - 1)
        delay = np.arange(1, reach.sum() + 1) - np.repeat(np.cumsum(reach) - reach, reach)
        at = np.repeat(starts[:, 0], reach) + delay
        context = text.observation.take(text.codes.take(at - 1)) * HORIZON + delay
        kind = (self.again.take(at) < delay) + FIRST
        delayed = (kind << KIND) + context * width + text.codes.take(at)

        keys, count = np.unique(np.concatenate([paths, delayed]), return_counts=True)
        kind, context, code = self.parts(keys)
        strata = keys - code + self.head[code]
        new, stratum = _runs(strata)
        cell = keys - (kind == FIRST) * (context % HORIZON) * width
        return Tally(strata[new], np.bincount(stratum, count), stratum, cell, count)

    def parts(self, cell: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        return cell >> KIND, *np.divmod(cell & ((1 << KIND) - 1), self.width)

    def table(self, u: Tally, v: Tally) -> Table | None:
        if not len(u.strata) or not len(v.strata):
            return None
        at = np.minimum(v.strata.searchsorted(u.strata), len(v.strata) - 1)
        share_u = np.where(v.strata[at] == u.strata, u.sizes / (u.sizes + v.sizes[at]), 0)
        share_v = np.bincount(at, share_u, len(v.strata))
        share = np.concatenate([share_u[u.stratum], share_v[v.stratum]])
        shared = np.flatnonzero(share)
        if not len(shared):
            return None
        cell, row = np.unique(np.concatenate([u.cell, v.cell])[shared], return_inverse=True)
        count = np.concatenate([u.count, v.count])[shared]
        here = np.bincount(row, count * (shared < len(u.cell)))
        code = self.parts(cell)[2]
        _, question = _runs(cell - code + self.head[code])
        expected = np.bincount(row, count * share[shared])
        return Table(cell, question, here, np.bincount(row, count) - here, expected)

    def witness(self, table: Table, row: int) -> Witness:
        """Put one row of a table into words."""
        kind, context, _ = map(int, self.parts(table.cell[row]))
        rows = np.flatnonzero(table.question == table.question[row])
        rows = np.append(row, rows[rows != row])
        if kind == PATH:
            path = []
            while context:
                context, digit = divmod(context, self.width + 1)
                path.append(digit - 1)
            when = after(self.text, path)
        else:
            observation, delay = divmod(context, HORIZON)
            symbol = self.text.alphabet[int(np.argmax(self.text.observation == observation))]
            seen = spell(symbol[1] if self.text.has_actions else symbol)
            when = (
                f"on first following {seen}" if kind == FIRST else f"{delay} steps on, after {seen}"
            )
        codes = self.parts(table.cell[rows])[2]
        return witness(self.text, when, codes, table.here[rows], table.there[rows])


def after(text: Text, path: list[int]) -> str:
    steps = [text.alphabet[code] for code in path]
    words = [f"{spell(s[0])} → {spell(s[1])}" if text.has_actions else spell(s) for s in steps]
    return f"after {', '.join(words)}" if path else "at once"


def witness(
    text: Text, when: str, codes: np.ndarray, here: np.ndarray, there: np.ndarray
) -> Witness:
    symbols = [text.alphabet[code] if code < text.end else "the end" for code in codes]
    question, answers = f"{when}, there came", list(map(spell, symbols))
    if text.has_actions:
        question = f"{when}, the action {spell(symbols[0][0])} showed"
        answers = [spell(o) for _, o, _ in symbols]
        if len(set(answers)) < len(answers):
            answers = [f"{spell(o)} with reward {spell(r)}" for _, o, r in symbols]
    return Witness(question, tuple(answers), tuple(map(int, here)), tuple(map(int, there)))


def _runs(ordered: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where each run of equal values starts, and the number of each value's run."""
    new = np.ones(len(ordered), bool)
    new[1:] = ordered[1:] != ordered[:-1]
    return new, np.cumsum(new) - 1
