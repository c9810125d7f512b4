"""The test of AdaCT (Balle, Castro and Gavaldà, 2013), on which the paper's theorem rests.

    distinct  iff  max(L∞, prefix-L∞)(Ŝu, Ŝv) > √( 2/min(mu, mv) · ln(8(su + sv)/δ₀) )
    δ₀ = δ / (n(n|Σ| + |Σ| + 1))

Here m counts a sample's strings, s counts their prefixes, and n bounds the number of states.
"""

import math

import numpy as np

from ..models import checks
from .merging import Test
from .records import Verdict, Witness, spell_symbol
from .suffixes import Suffixes


class AdaCT(Test):
    def __init__(self, delta: float, n: int) -> None:
        self.delta, self.n = checks.fraction(delta, "delta", "(0, 1)"), checks.whole(n, "n")

    def threshold(self, u: Suffixes, v: Suffixes) -> float:
        n, sigma = self.n, len(u.text.alphabet)
        delta0 = self.delta / (n * (n * sigma + sigma + 1))
        prefixes = int(u.lengths.sum() + v.lengths.sum()) + len(u) + len(v)
        return math.sqrt(2 / min(len(u), len(v)) * math.log(8 * prefixes / delta0))

    def verdict(self, u: Suffixes, v: Suffixes) -> Verdict:
        if not len(u) or not len(v):
            return Verdict(0.0, math.inf)
        evidence, witness = distance(u, v)
        return Verdict(evidence, self.threshold(u, v), witness)


def distance(u: Suffixes, v: Suffixes) -> tuple[float, Witness]:
    """The largest difference in the frequency of a prefix. A whole string is one that ends in ζ."""
    text, width = u.text, u.text.width
    best, best_path, answers = -1.0, (), (np.zeros(0), np.zeros(0))
    # Depth first. A prefix is no more frequent than its parent, so most branches are never opened.
    todo: list[tuple[tuple[int, ...], np.ndarray, np.ndarray]] = [((), u.positions, v.positions)]
    while todo:
        path, here, there = todo.pop()
        if max(len(here) / len(u), len(there) / len(v)) <= best:
            continue
        next_here, next_there = text.codes[here], text.codes[there]
        a, b = np.bincount(next_here, minlength=width), np.bincount(next_there, minlength=width)
        gaps = np.abs(a / len(u) - b / len(v))
        if gaps.max() > best:
            best, best_path, answers = float(gaps.max()), path, (a, b)
        open_ = (np.maximum(a / len(u), b / len(v)) > best) & (a > 0) & (b > 0)
        for code in np.flatnonzero(open_[:-1]).tolist():
            todo.append(((*path, code), here[next_here == code] + 1, there[next_there == code] + 1))

    a, b = answers
    codes = [c for c in np.argsort(-np.abs(a / len(u) - b / len(v)), kind="stable") if a[c] + b[c]]
    names = [*(spell_symbol(text, symbol) for symbol in text.alphabet), "the end"]
    start = "".join(f" {names[code]}," for code in best_path) + " then" * bool(best_path)
    rest = [("anything else", len(u) - a.sum(), len(v) - b.sum())] if best_path else []
    shown, here_counts, there_counts = zip(
        *[(names[c], a[c], b[c]) for c in codes], *rest, strict=True
    )
    counts = tuple(map(int, here_counts)), tuple(map(int, there_counts))
    return best, Witness(f"the suffix began with{start}", shown, *counts)
