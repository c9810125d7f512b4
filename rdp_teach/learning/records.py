"""What the learner writes down: one `Step` for each decision, with its reasons."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from ..models.checks import Label
from ..models.display import count
from .suffixes import Suffixes


@dataclass(frozen=True)
class Witness:
    """The question on which two samples disagree most, and how each of them answers it."""

    question: str  #: such as "after right, right, the action down showed"
    answers: tuple[str, ...]  #: all the answers given, with the one that differs most first
    here: tuple[int, ...]  #: how often the candidate gave each answer
    there: tuple[int, ...]  #: the same for the safe state

    def __str__(self) -> str:
        return (
            f"{self.question} {self.answers[0]} {self.here[0]:,} of {sum(self.here):,} times here "
            f"and {self.there[0]:,} of {sum(self.there):,} there"
        )


@dataclass(frozen=True)
class Verdict:
    """The result of one test. There is no witness if the samples share no question."""

    evidence: float
    threshold: float
    witness: Witness | None = None

    @property
    def distinct(self) -> bool:
        return bool(self.evidence > self.threshold)

    def __str__(self) -> str:
        word, sign = ("distinct", ">") if self.distinct else ("not told apart", "≤")
        reason = f": {self.witness}" if self.witness else ""
        return f"{word} (evidence {self.evidence:.3g} {sign} {self.threshold:.3g}){reason}"


@dataclass
class Graph:
    """The learner's graph at one moment."""

    pools: dict[int, Suffixes]  #: the safe states, each with the sample it is tested on
    edges: dict[tuple[int, Label], int]  #: (state, symbol) → state
    candidates: dict[tuple[int, Label], int]  #: edges with no target yet, and their visits

    def apply(self, step: "Step") -> None:
        if step.kind == "fold":
            del self.pools[step.state]
            for (q, symbol), target in list(self.edges.items()):
                self.edges[q, symbol] = step.target if target == step.state else target
            for q, symbol in [edge for edge in self.edges if edge[0] == step.state]:
                self.edges.setdefault((step.target, symbol), self.edges.pop((q, symbol)))
        elif step.kind != "keep":
            del self.candidates[step.edge]
            self.edges[step.edge] = step.target
            self.candidates.update(step.arrivals)
            self.pools[step.target] = step.pool


@dataclass(frozen=True, eq=False)
class Step:
    """One decision.

    While the graph grows, the candidate at the end of `edge` is promoted to the new state
    `target`, or merged into the safe state `target`. The default test then reviews the finished
    graph: it keeps `state`, which `edge` once created, or folds it into `target`.
    """

    kind: Literal["promote", "merge", "keep", "fold"]
    edge: tuple[int, Label]  #: (state, symbol)
    visits: int
    target: int
    sure: bool  #: False if the data was too thin to rule the other choices out
    state: int  #: the state under review; while the graph grows, the same as `target`
    suffixes: Suffixes = field(repr=False)  #: the candidate's sample
    pool: Suffixes = field(repr=False)  #: the target's sample after this step
    arrivals: Mapping[tuple[int, Label], int] = field(repr=False)  #: candidates that grew
    test: Callable[["Step", int], Verdict] = field(repr=False)
    log: "Log" = field(repr=False)
    index: int

    @cached_property
    def before(self) -> Graph:
        """The graph as the learner saw it when it took this decision."""
        return self.log.graph(self.index)

    @property
    def after(self) -> Graph:
        return self.log.graph(self.index + 1)

    @cached_property
    def verdicts(self) -> dict[int, Verdict]:
        """The test against each safe state, spelled out on demand from the stored samples."""
        reviewing = self.kind in ("keep", "fold")
        rivals = [q for q in self.before.pools if not reviewing or q < self.state]
        return {q: self.test(self, q) for q in rivals}

    @property
    def closest(self) -> int:
        """The safe state that was chosen, or else the one that came nearest."""
        if self.kind in ("merge", "fold"):
            return self.target
        verdicts = self.verdicts
        return min(verdicts, key=lambda q: verdicts[q].evidence - verdicts[q].threshold)

    def __str__(self) -> str:
        source, symbol = self.edge
        visits, verdict = count(self.visits, "visit"), self.test(self, self.closest)
        who = f"the candidate after {spell(symbol)} from state {source} ({visits})"
        decision = {
            "promote": f"Promote {who} to state {self.target}{'' if self.sure else ', on trial'}.",
            "merge": f"Merge {who} into state {self.target}{'' if self.sure else ', a guess'}.",
            "keep": f"Review: keep state {self.state} ({visits}).",
            "fold": f"Review: fold state {self.state} ({visits}) into state {self.target}.",
        }[self.kind]
        return f"{decision} Against state {self.closest}: {verdict}."


@dataclass
class Log:
    """The first graph and the steps since. Any later graph follows by replaying them."""

    root: Suffixes
    candidates: Mapping[tuple[int, Label], int]
    steps: list[Step] = field(default_factory=list)

    def graph(self, steps: int) -> Graph:
        graph = Graph({0: self.root}, {}, dict(self.candidates))
        for step in self.steps[:steps]:
            graph.apply(step)
        return graph

    def record(self, **fields: Any) -> Step:
        self.steps.append(Step(**fields, log=self, index=len(self.steps)))
        return self.steps[-1]


def spell(label: Label) -> str:
    """A label as it reads in a sentence: no quotes, and 1 for 1.0."""
    if isinstance(label, tuple):
        return f"({', '.join(map(spell, label))})"
    return f"{label:.12g}" if isinstance(label, float) else str(label)
