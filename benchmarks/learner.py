"""The default test alone, on seeds that played no part in tuning it.

    python benchmarks/learner.py [speed] [minimal] [spurious] [random] [strings] [FOLDER]

FOLDER holds MDPs in AALpy's DOT format. With no arguments, all the named parts run.
"""

import statistics
import sys
import time
from pathlib import Path

import numpy as np

import rdp_teach as rt
from rdp_teach import worlds
from rdp_teach.models import Edge

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from outside_mdps import read_mdp

SEEDS = range(1000, 1010)


def trial(world: rt.RDP, size: int, seed: int) -> tuple[int, float, float]:
    """States learned, gap, and CPU seconds from sample to score."""
    start = time.process_time()
    result = rt.learn(rt.sample(world, size, seed=seed))
    gap = rt.evaluate(world, result.policy).gap
    return result.pdfa.n_states, gap, time.process_time() - start


def report(name: str, runs: list[tuple[rt.RDP, int, int]]) -> None:
    states, gaps, seconds = np.transpose([trial(*run) for run in runs])
    n, good = np.array([world.minimise().n_states for world, _, _ in runs]), gaps <= 0.1
    print(
        f"{name} | {runs[0][1]:,} episodes | {len(runs)} runs | gap ≤ 0.1: {good.sum()} | "
        f"and minimal: {(good & (states == n)).sum()} | too many states: {(states > n).sum()} | "
        f"median {1000 * statistics.median(seconds):,.0f} ms",
        flush=True,
    )


def table(cases: list[tuple[str, tuple, list[int]]], seeds: range = SEEDS) -> None:
    for family, arguments, sizes in cases:
        world = getattr(worlds, family)(*arguments)
        for size in sizes:
            report(f"{family}{arguments}", [(world, size, seed) for seed in seeds])


def speed() -> None:
    small = [("rotating_bandit", (2,)), ("cheat_bandit", ()), ("door_grid", (2, 2))]
    table([*((*case, [300]) for case in small), ("door_grid", (4, 4), [10_000])])


def minimal() -> None:
    table(
        [
            ("door_grid", (3, 3), [1000]),
            ("door_grid", (4, 4), [3000]),
            ("door_grid", (5, 5), [10_000]),
            ("door_grid", (3, 3, 0.2), [3000]),
            ("enemy_corridor", (32,), [1000]),
            ("malfunction_bandit", (5,), [5000]),
            ("rotating_maze", (2,), [20_000]),
            ("rotating_maze", (3,), [60_000]),
        ]
    )


def spurious() -> None:
    sizes = [100, 1000, 10_000, 100_000]
    cases = [("rotating_bandit", (2,)), ("cheat_bandit", ()), ("door_grid", (3, 3))]
    table([(*case, sizes) for case in [*cases, ("enemy_corridor", (8,))]], range(1000, 1100))


def random() -> None:
    for shape, size in ((5, 2, 3), 1000), ((10, 3, 3), 3000), ((30, 3, 4), 20_000):
        report(f"random_rdp{shape}", [(worlds.random_rdp(*shape, s), size, s) for s in SEEDS])


def random_pdfa(states: int, symbols: int, rng: np.random.Generator) -> rt.PDFA:
    """As in the PAutomaC contest: each state emits a few of the symbols, and some may stop."""
    edges, stops = [], []
    for q in range(states):
        own = rng.choice(symbols, rng.integers(2, symbols // 2 + 2), replace=False)
        stops.append(rng.uniform(0.02, 0.4) if q == 0 or rng.random() < 0.5 else 0)
        chances = rng.dirichlet(np.ones(len(own))) * (1 - stops[-1])
        edges.append({s: Edge(p, rng.integers(states)) for s, p in zip(own, chances, strict=True)})
    return rt.PDFA(edges, stops)


def draw(pdfa: rt.PDFA, count: int, rng: np.random.Generator) -> list[tuple]:
    options = [(list(out), np.cumsum([p for p, _ in out.values()])) for out in pdfa.edges]
    strings = []
    for _ in range(count):
        q, string = 0, []
        while (i := options[q][1].searchsorted(rng.random())) < len(options[q][0]):
            string.append(options[q][0][i])
            q = pdfa.edges[q][string[-1]].next
        strings.append(tuple(string))
    return strings


def strings() -> None:
    """The contest's score: perplexity over distinct test strings, both sides normalised."""
    for states, symbols, size in (
        (12, 5, 20_000),
        (40, 12, 20_000),
        (75, 23, 20_000),
        (75, 23, 100_000),
    ):
        rng = np.random.default_rng(SEEDS[0] + states)
        truth = random_pdfa(states, symbols, rng)
        sample, test = draw(truth, size, rng), set(draw(truth, 2000, rng))
        start = time.process_time()
        learned = rt.learn_pdfa(sample)
        seconds = time.process_time() - start
        p, q = (np.array([pdfa.probability(s) for s in test]) for pdfa in (truth, learned))
        best, got = (np.exp(-p @ np.log(x / x.sum()) / p.sum()) for x in (p, q))
        print(
            f"{truth} | {size:,} strings | learned {learned.n_states} states in {seconds:.1f} s | "
            f"perplexity {got:.3f}, best possible {best:.3f}",
            flush=True,
        )


def outside(folder: str) -> None:
    for path in sorted(Path(folder).glob("*.dot")):
        world = read_mdp(path).minimise()
        report(f"{path.stem}, {world}", [(world, 20_000, seed) for seed in SEEDS[:3]])


if __name__ == "__main__":
    parts = {f.__name__: f for f in (speed, minimal, spurious, random, strings)}
    for part in sys.argv[1:] or parts:
        parts[part]() if part in parts else outside(part)
