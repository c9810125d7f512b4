"""The default test."""

import math
import os
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from ..models import checks
from .evidence import evidence, surprise
from .merging import Candidate, Merger, Test
from .questions import FIRST, LATER, PATH, Questions
from .records import Step, Verdict
from .review import Review
from .suffixes import Suffixes, Text

P = dict(
    pi0=0.8,
    path=2.0,
    first=1.0,
    later=0.3,
    c=1.0,
    bound=3.0,
    sure=3.0,
    sib=8.0,
    new=(6, 3, 1),
    lw=1.0,
)
P.update(eval(os.environ.get("SHARP", "{}")))


class Sharp(Test):
    joins = True

    def __init__(self, text: Text, delta: float) -> None:
        self.text, self.delta = text, checks.fraction(delta, "delta", "(0, 1)")
        self.questions = Questions(text)
        self.tally = lru_cache(256)(self.questions.tally)
        self.counted: list[Suffixes] = []
        self.first = np.zeros((16, text.end + 1))
        self.tried = np.zeros((16, text.end + 1))
        self.seen: dict[int, set[int]] = defaultdict(set)
        self.sibling: dict[tuple[int, int], int] = {}
        self.wins = np.array([[P["sib"], 0.5, 0.5], [0, 2, 1], [0, 0, 1.0]])

    def compare(self, u, v):
        table = self.questions.table(self.tally(u), self.tally(v))
        if table is None:
            return 0.0, 0.0, math.log(1 / self.delta), None, 0
        cell, question, a, b, ea = table
        m, n = np.bincount(question, a), np.bincount(question, b)
        answers = np.bincount(question)
        cells = evidence(a, m[question], b, n[question], ea)
        row = int(cells.argmax())
        g = np.bincount(question, surprise(a, ea) + surprise(b, a + b - ea))
        size = m * n / (m + n)
        factor = g - np.maximum(answers - 1, 1) / 2 * np.log1p(P["c"] * size)
        key = cell[np.cumsum(answers) - 1]
        kind = key >> 61
        top = key < self.questions.width
        weight = np.minimum(size, 50) * (answers > 1) * ~top
        total = np.bincount(kind, weight, 3)
        prior = (
            np.minimum(
                0.5,
                np.array([P["path"], P["first"], P["later"]])[kind] * weight / (total[kind] + 1e-9),
            )
            + 1e-300
        )
        terms = np.logaddexp(np.log1p(-prior), np.log(prior) + factor)
        terms[top | (answers == 1)] = 0
        later = kind == LATER
        odds = terms[~later].sum() + (terms[later].max() if later.any() else 0)
        asked = max(1, int((answers - 1).sum()))
        return odds, cells[row], math.log(2 * asked * self.text.end / self.delta), table, row

    def verdict(self, u: Suffixes, v: Suffixes) -> Verdict:
        _, e, t, table, row = self.compare(u, v)
        return Verdict(float(e), t, table and self.questions.witness(table, row))

    def first_steps(self, u):
        c = np.bincount(self.text.codes[u.positions], minlength=self.text.end + 1)
        c[-1] *= not self.text.has_actions
        return c, np.bincount(self.text.action, c)[self.text.action]

    def choose(self, u: Suffixes, candidate: Candidate, merger: Merger) -> tuple[int, bool]:
        pools, k = merger.pools, len(merger.pools)
        if k > len(self.first):
            self.first, self.tried = np.vstack([self.first] * 2), np.vstack([self.tried] * 2)
        q = merger.log.steps[-1].target if merger.log.steps else 0
        self.first[q], self.tried[q] = self.first_steps(pools[q])
        a, m = self.first_steps(u)
        cols = np.flatnonzero(a)
        a, m, b, n = a[cols], m[cols], self.first[:k, cols], self.tried[:k, cols]
        # full G over the candidate's answers; the rest of each action is one lump
        share = m / (m + n)
        g = surprise(a, (a + b) * share) + surprise(b, (a + b) * (1 - share))
        lead = np.flatnonzero(np.diff(self.text.action[cols], prepend=-1))
        if len(cols):
            rest = n[:, lead] - np.add.reduceat(b, lead, axis=1)
            g = np.add.reduceat(g, lead, axis=1) + surprise(rest, rest * (1 - share[:, lead]))
            df = np.maximum(np.diff(lead, append=len(cols)) - (rest == 0), 1)
            factor = g - df / 2 * np.log1p(P["c"] * (share * n)[:, lead])
            one = np.logaddexp(math.log(1 - P["pi0"]), math.log(P["pi0"]) + factor).sum(axis=1)
        else:
            one = np.zeros(k)

        o = int(self.text.observation[candidate[1]])
        group = np.full(k, 2)
        group[list(self.seen[o])] = 1
        sibling = self.sibling.get((candidate[0], o))
        if sibling is not None:
            group[sibling] = 0
        situation = group.min()
        prior = self.wins[situation][group] / np.bincount(group)[group]
        score = np.log(prior / prior.sum()) - one
        new = -P["new"][situation]
        best, alike = -np.inf, False
        for q in np.argsort(-score, kind="stable").tolist():
            if score[q] + P["bound"] < max(best, new - 3):
                break
            odds, e, t, _, _ = self.compare(u, pools[q])
            score[q] -= odds
            best = max(best, score[q])
            alike |= e <= t
        total, target = np.logaddexp.reduce(score), int(score.argmax())
        if total < new and not merger.full:
            target, sure = k, not alike
        else:
            sure = bool(score[target] - total > math.log(1 - self.delta))
            self.wins[situation, group[target]] += 1
        self.seen[o].add(target)
        self.sibling.setdefault((candidate[0], o), target)
        return target, sure

    def review(self, merger: Merger) -> Iterator[Step]:
        self.tally.cache_clear()
        return Review(merger, self.delta).run()
