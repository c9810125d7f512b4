"""State merging: the one loop behind every learner here.

Each string runs through the graph until it meets an edge that has no target. Such an edge is a
candidate. The candidate with most visits is tested against the safe states, and is merged into
one of them or promoted to be one. Its strings then run on.
"""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Iterator

import numpy as np

from ..models.checks import Label
from .records import Log, Step, Verdict
from .suffixes import Suffixes, Text

Candidate = tuple[int, int]  # a state and the code of a symbol


class Test:
    """A distinctness test. A subclass gives `verdict`, and may choose among ties more cleverly."""

    joins = False  #: whether the suffixes of a merged candidate join the state's sample

    def verdict(self, u: Suffixes, v: Suffixes) -> Verdict:
        raise NotImplementedError

    def choose(self, u: Suffixes, candidate: Candidate, merger: "Merger") -> tuple[int, bool]:
        """The target, which is `len(merger.pools)` for a new state, and whether it is sure."""
        verdicts = [self.verdict(u, v) for v in merger.pools]
        alike = [q for q, verdict in enumerate(verdicts) if not verdict.distinct]
        if not alike and not merger.full:
            return len(verdicts), True
        closest = min(alike or range(len(verdicts)), key=lambda q: verdicts[q].evidence)
        return closest, len(alike) == 1

    def review(self, merger: "Merger") -> Iterator[Step]:
        """Decisions to take once the graph is complete."""
        return iter(())

    def explain(self, step: Step, state: int) -> Verdict:
        return self.verdict(step.suffixes, step.before.pools[state])


class Merger:
    """The graph as it grows."""

    def __init__(self, text: Text, max_states: int) -> None:
        self.text, self.max_states = text, max_states
        self.pools = [Suffixes(text, text.starts)]  # the sample that each safe state is tested on
        self.joined: list[list[np.ndarray]] = [[]]  # suffixes that have yet to enter it
        self.edges: list[dict[int, int]] = [{}]  # edges[q][code] is a state
        self.waiting: dict[Candidate, list[int]] = {}  # the positions held at each candidate
        self.queue: list[tuple[int, Candidate]] = []
        self.state_at = np.zeros(len(text.codes), np.int16)  # the state that read each position
        self.log = Log(self.pools[0], self.advance(text.starts.tolist(), 0))

    @property
    def full(self) -> bool:
        return len(self.pools) == self.max_states

    def run(self, test: Test) -> Iterator[Step]:
        while self.queue:
            _, candidate = heapq.heappop(self.queue)
            if candidate not in self.waiting:  # decided already, under a larger count
                continue
            positions = self.waiting.pop(candidate)
            u = Suffixes(self.text, np.array(positions, np.int32))
            target, sure = test.choose(u, candidate, self)
            promoted = target == len(self.pools)
            if promoted:
                self.pools.append(u)
                self.joined.append([])
                self.edges.append({})
            elif test.joins:
                self.join(u, target)
            self.edges[candidate[0]][candidate[1]] = target
            yield self.log.record(
                kind="promote" if promoted else "merge",
                edge=self.named(candidate),
                visits=len(u),
                target=target,
                state=target,
                sure=sure,
                suffixes=u,
                pool=self.pools[target],
                arrivals=self.advance(positions, target),
                test=test.explain,
            )
        yield from test.review(self)

    def advance(self, positions: Iterable[int], state: int) -> dict[tuple[int, Label], int]:
        """Run suffixes from `state` to their next candidate, and give its new size.

        Each position is read once in the whole run, so all calls together take linear time.
        """
        codes, state_at, edges = self.text.codes.data, self.state_at.data, self.edges
        arrivals = defaultdict(list)
        for i in positions:
            state_at[i] = q = state
            while (q := edges[q].get(codes[i])) is not None:  # type: ignore[assignment]
                i += 1
                state_at[i] = q
            arrivals[state_at[i], codes[i]].append(i + 1)
        sizes = {}
        for candidate, arrived in arrivals.items():
            if candidate[1] != self.text.end:
                held = self.waiting.setdefault(candidate, [])
                held += arrived
                sizes[self.named(candidate)] = len(held)
                heapq.heappush(self.queue, (-len(held), candidate))
        return sizes

    def join(self, u: Suffixes, state: int) -> None:
        """Add to a state's sample, in batches: a test must count a changed sample afresh."""
        self.joined[state].append(u.positions)
        if 2 * sum(map(len, self.joined[state])) > len(self.pools[state]):
            positions = np.concatenate([self.pools[state].positions, *self.joined[state]])
            self.pools[state], self.joined[state] = Suffixes(self.text, positions), []

    def named(self, candidate: Candidate) -> tuple[int, Label]:
        return candidate[0], self.text.alphabet[candidate[1]]

    def counts(self) -> np.ndarray:
        """How often each state read each code, the end included."""
        width = self.text.end + 1
        cells = self.state_at.astype(np.int32) * width + self.text.codes
        return np.bincount(cells, minlength=len(self.pools) * width).reshape(-1, width)
