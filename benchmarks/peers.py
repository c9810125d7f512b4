"""AALpy, AdaCT and the default test side by side: episodes, time and peak memory.

    python benchmarks/peers.py [episodes] [time] [memory]      (all three by default)

Needs the `bench` extra. Times are CPU seconds. Memory is read with `resource`, so on Unix only.
"""

import math
import multiprocessing
import resource
import statistics
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from typing import Any

from aalpy.learning_algs import run_Alergia_GSM

import rdp_teach as rt
from rdp_teach import planning, worlds
from rdp_teach.models import Edge

WORLDS = {
    "bandit 2": worlds.rotating_bandit(2),
    "bandit 4": worlds.rotating_bandit(4),
    "corridor 8": worlds.enemy_corridor(8),
    "corridor 32": worlds.enemy_corridor(32),
    "door 3×3": worlds.door_grid(3, 3),
    "door 4×4": worlds.door_grid(4, 4),
    "cheat": worlds.cheat_bandit(),
}
SIZES = [10, 20, 30, 50, 100, 200, 300, 500, 1000, 2000, 3000, 5000, 10_000, 20_000, 30_000]
SEEDS = range(1000, 1010)  # the default test was tuned on seeds below 100


def aalpy(episodes: rt.Episodes) -> tuple[rt.Policy, float]:
    """AALpy's best setting. Only its own call is timed; its model then gets our planner."""
    data = [[(a, (o, r)) for a, o, r in episode] for episode in episodes]
    start = time.process_time()
    model = run_Alergia_GSM(
        data, "smm", eps=0.05, edsm=True, compat_on_pta_trans=False, compat_on_pta_count=False
    )
    spent = time.process_time() - start
    number: dict[Any, int] = {}
    for state in [model.initial_state, *model.states]:
        number.setdefault(state, len(number))
    edges = [
        {
            (action, *outcome): Edge(p / len(episodes.actions), number[after])
            for action, moves in state.transitions.items()
            for after, outcome, p in moves
        }
        for state in number
    ]
    stops = [max(0, 1 - sum(p for p, _ in out.values())) for out in edges]
    return planning.plan(rt.PDFA(edges, stops), 0.9, episodes.actions), spent


def ours(test: str, episodes: rt.Episodes) -> tuple[rt.Policy, float]:
    start = time.process_time()
    return rt.learn(episodes, test=test).policy, time.process_time() - start


LEARNERS: dict[str, Callable[[rt.Episodes], tuple[rt.Policy, float]]] = {
    "default": partial(ours, "sharp"),
    "AALpy": aalpy,
    "AdaCT": partial(ours, "adact"),
}


def needed(learner: str, world: rt.RDP) -> tuple[float, float]:
    """The least sizes at which 8 of 10 seeds lose ≤ 0.1: on every history, and at the start."""
    start = math.inf
    for size in SIZES:
        fails = fails_at_start = 0
        for seed in SEEDS:
            score = rt.evaluate(world, LEARNERS[learner](rt.sample(world, size, seed=seed))[0])
            fails += score.gap > 0.1
            fails_at_start += score.optimal - score.value > 0.1
            if fails > 2 and (fails_at_start > 2 or start < size):
                break
        if fails_at_start <= 2:
            start = min(start, size)
        if fails <= 2:
            return size, start
    return math.inf, start


def episodes() -> None:
    print("episodes for every history (for the start) |", " | ".join(LEARNERS))
    ratios = []
    for name, world in WORLDS.items():
        row = {learner: needed(learner, world) for learner in LEARNERS}
        print(name, *(f"{a:,} ({b:,})" for a, b in row.values()), sep=" | ", flush=True)
        ratios.append(row["default"][0] / min(row["AALpy"][0], SIZES[-1]))
    print(f"default / AALpy, geometric mean: at most {statistics.geometric_mean(ratios):.3f}")


def times() -> None:
    print("seconds | episodes |", " | ".join(LEARNERS), "| AALpy / default")
    for size, names in (10_000, list(WORLDS)), (100_000, ["bandit 2", "corridor 32", "door 4×4"]):
        for name in names:
            logs = [rt.sample(WORLDS[name], size, seed=seed) for seed in SEEDS[:5]]
            row = {
                learner: statistics.median(
                    learn(log)[1] for log in logs[: 1 if learn is aalpy else 5]
                )
                for learner, learn in LEARNERS.items()
            }
            ratio = f"{row['AALpy'] / row['default']:.0f}"
            print(
                name, f"{size:,}", *(f"{t:.3f}" for t in row.values()), ratio, sep=" | ", flush=True
            )


def peak(learner: str, name: str, size: int) -> str:
    seconds = LEARNERS[learner](rt.sample(WORLDS[name], size, seed=SEEDS[0]))[1]
    unit = 1 if sys.platform == "darwin" else 1024
    used = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit
    return f"{seconds:.2f} s | {used / 1e6:,.0f} MB"


def memory() -> None:
    print("learner | world | episodes | time | peak of a fresh process, sampling included")
    cases = [(learner, "door 4×4", 100_000) for learner in LEARNERS]
    cases += [("default", name, 1_000_000) for name in ("door 4×4", "corridor 32", "bandit 2")]
    for case in cases:
        with ProcessPoolExecutor(1, multiprocessing.get_context("forkserver")) as pool:
            print(*case, pool.submit(peak, *case).result(), sep=" | ", flush=True)


if __name__ == "__main__":
    parts = {"episodes": episodes, "time": times, "memory": memory}
    for part in sys.argv[1:] or parts:
        parts[part]()
