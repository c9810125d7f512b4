"""From a sample to a PDFA: merge states, then turn the counts into probabilities."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from ..models import PDFA, Edge, Strings, checks
from ..models.checks import Label
from .adact import AdaCT
from .merging import Merger, Test
from .records import Step, Verdict
from .sharp import Sharp
from .suffixes import Suffixes, Text

MAX_STATES = 2000
OwnTest: TypeAlias = Callable[[Suffixes, Suffixes, float], Verdict | bool]


@dataclass(frozen=True)
class Automaton:
    pdfa: PDFA
    steps: tuple[Step, ...]
    counts: tuple[dict[Label, int], ...]  #: `counts[q][symbol]`, for the states of `pdfa`
    numbering: dict[int, int]  #: a state's number in `steps` → its number in `pdfa`


def learn_pdfa(
    strings: Strings | Iterable[Iterable[Label]],
    delta: float = 0.05,
    test: str | OwnTest = "sharp",
    max_states: int = MAX_STATES,
) -> PDFA:
    """Learn a PDFA from plain strings. It gives every string a probability above zero."""
    sample = strings if isinstance(strings, Strings) else Strings.from_lists(strings)
    return learn_automaton(sample, delta, test, max_states).pdfa


def learn_automaton(
    sample: Strings,
    delta: float = 0.05,
    test: str | OwnTest = "sharp",
    max_states: int = MAX_STATES,
) -> Automaton:
    """The PDFA together with the decisions and counts behind it."""
    delta = checks.fraction(delta, "delta", "(0, 1)")
    max_states = checks.whole(max_states, "max_states", 1, MAX_STATES)
    text = Text(sample)
    merger = Merger(text, max_states)
    steps = tuple(merger.run(_test(test, text, delta, max_states)))

    tallies, edges = merger.counts(), merger.log.graph(len(steps)).edges
    folded = {step.state: step.target for step in steps if step.kind == "fold"}
    for state, target in folded.items():
        tallies[target] += tallies[state]
    counts = {
        q: {text.alphabet[code]: int(row[code]) for code in np.flatnonzero(row[:-1])}
        for q, row in enumerate(tallies)
    }
    reached = [0]
    for q in reached:  # a fold can leave states that nothing leads to
        reached += {edges[q, symbol] for symbol in counts[q]}.difference(reached)
    number = {q: i for i, q in enumerate(sorted(reached))}

    rows, stops, unseen, visits = [], [], [], []
    for q in number:
        visits.append(int(tallies[q].sum()))
        # Good–Turing: what was seen only once says how much has not been seen at all.
        spare = min(np.count_nonzero(tallies[q] == 1), visits[-1] / 2) + 0.5
        total = visits[-1] + spare
        rows.append({s: Edge(n / total, number[edges[q, s]]) for s, n in counts[q].items()})
        stops.append(tallies[q, -1] / total)
        unseen.append(spare / total)
    numbering = number | {q: number[target] for q, target in folded.items() if target in number}
    pdfa = PDFA(rows, stops, unseen, visits)
    return Automaton(pdfa, steps, tuple(counts[q] for q in number), numbering)


def _test(test: Any, text: Text, delta: float, max_states: int) -> Test:
    if callable(test):
        return _Own(test, delta)
    if test not in ("sharp", "adact"):
        raise ValueError(f"test must be 'sharp', 'adact' or a function (u, v, delta), got {test!r}")
    return Sharp(text, delta) if test == "sharp" else AdaCT(delta, max_states)


@dataclass
class _Own(Test):
    """A test written as one function: are these two sets of suffixes distinct?"""

    function: OwnTest
    delta: float

    def verdict(self, u: Suffixes, v: Suffixes) -> Verdict:
        answer = self.function(u, v, self.delta)
        if not isinstance(answer, Verdict | bool | np.bool_):
            raise TypeError(f"a test must return True, False or a Verdict, got {answer!r}")
        return answer if isinstance(answer, Verdict) else Verdict(float(answer), 0.5)
