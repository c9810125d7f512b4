"""A second look at the finished graph, with every visit counted.

While the graph grew, each test saw only the strings that waited at one edge. Now each state knows
all its visits. A state stays only if some path from it and from each earlier state ends in two
states whose next steps differ significantly. This is the minimisation of an automaton, with a
statistical test in place of equality, and it holds whatever policy made the log.
"""

import math
from collections.abc import Iterator

import numpy as np

from .evidence import evidence
from .merging import Merger
from .questions import after, witness
from .records import Step, Verdict


class Review:
    def __init__(self, merger: Merger, delta: float) -> None:
        self.merger, self.text, self.edges = merger, merger.text, merger.edges
        self.counts = merger.counts()
        self.visits = self.counts.sum(axis=1)
        self.counts[:, -1] *= not self.text.has_actions
        self.tried = np.array([np.bincount(self.text.action, row) for row in self.counts])
        n = len(self.counts)
        self.threshold = math.log(max(1, n * np.count_nonzero(self.counts)) / delta)
        # differ[u, v]: the strongest evidence that one answer to one action has different chances
        self.differ = np.array(
            [self.evidence(u, slice(None))[1].max(-1, initial=0) for u in range(n)]
        )
        self.differ = np.maximum(self.differ, self.differ.T)

    def evidence(self, u: int, v: int | slice) -> tuple[np.ndarray, np.ndarray]:
        codes = np.flatnonzero(self.counts[u])
        actions = self.text.action[codes]
        here = self.counts[u, codes], self.tried[u, actions]
        return codes, evidence(*here, self.counts[v, codes], self.tried[v, actions])

    def search(self, u: int, v: int) -> tuple[int, int, list[int]]:
        """The nearest pair that differs when u and v follow one path, or else the most unlike."""
        paths: dict[tuple[int, int], list[int]] = {(u, v): []}
        pairs = [(u, v)]
        for p, q in pairs:
            if self.differ[p, q] > self.threshold:
                return p, q, paths[p, q]
            for code, target in self.edges[p].items():
                pair = target, self.edges[q].get(code, target)
                if pair[0] != pair[1] and pair not in paths and self.trusted(p, q, code):
                    paths[pair] = [*paths[p, q], code]
                    pairs.append(pair)
        p, q = max(pairs, key=self.differ.__getitem__)
        return p, q, paths[p, q]

    def trusted(self, p: int, q: int, code: int) -> bool:
        return min(self.counts[p, code], self.counts[q, code]) >= 5

    def explain(self, step: Step, state: int) -> Verdict:
        p, q, path = self.search(step.state, state)
        if self.differ[p, q] <= 1e-6:
            return Verdict(0.0, self.threshold)
        codes, strength = map(
            np.concatenate, zip(self.evidence(p, q), self.evidence(q, p), strict=True)
        )
        code = codes[strength.argmax()]
        rest = np.unique(
            codes[(self.text.action[codes] == self.text.action[code]) & (codes != code)]
        )
        codes = np.append(code, rest)
        counts = self.counts[p, codes], self.counts[q, codes]
        return Verdict(
            float(self.differ[p, q]),
            self.threshold,
            witness(self.text, after(self.text, path), codes, *counts),
        )

    def run(self) -> Iterator[Step]:
        kept = np.zeros(len(self.counts), bool)
        kept[0] = True
        for born in [step for step in self.merger.log.steps if step.kind == "promote"]:
            u = born.target
            rivals = np.flatnonzero(kept & (self.differ[u] <= self.threshold)).tolist()
            strength = {v: self.differ[self.search(u, v)[:2]] for v in rivals}
            alike = [v for v in rivals if strength[v] <= self.threshold]
            kept[u] = not alike
            if alike or not born.sure:
                yield self.merger.log.record(
                    kind="fold" if alike else "keep",
                    edge=born.edge,
                    visits=int(self.visits[u]),
                    target=min(alike, key=strength.__getitem__, default=u),
                    state=u,
                    sure=len(alike) <= 1,
                    suffixes=born.suffixes,
                    pool=born.pool,
                    arrivals={},
                    test=self.explain,
                )
