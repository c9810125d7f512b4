"""One episode at a time, for watching. `sample` is the quick way to draw many."""

from bisect import bisect
from collections.abc import Iterable
from itertools import accumulate

import numpy as np

from .models import RDP, Agent, check_agent, check_world, checks
from .models.checks import Label, Symbol
from .sampling import Seed


def act(world: RDP, state: Label, action: Label, rng: np.random.Generator) -> Symbol:
    """Do one action, and return the step (action, observation, reward)."""
    outcomes = world.outcomes(state, action)
    _, observation, reward = outcomes[_pick((p for p, _, _ in outcomes), rng)]
    return action, observation, reward


def replay(world: RDP, actions: Iterable[Label], seed: Seed = None) -> list[Symbol]:
    """The episode in which the agent does these actions."""
    rng, state, episode = checks.generator(seed), check_world(world).start, []
    for action in actions:
        episode.append(act(world, state, action, rng))
        state = world.next(state, *episode[-1])
    return episode


def rollout(world: RDP, policy: Agent, steps: int, seed: Seed = None) -> list[Symbol]:
    """The episode in which the agent follows a policy for some steps."""
    rng, state, episode = checks.generator(seed), check_world(world).start, []
    check_agent(policy, world.observations)
    memory = policy.start
    for _ in range(checks.whole(steps, "steps", 0)):
        chances = world.action_chances(policy.action(memory))
        action = list(chances)[_pick(chances.values(), rng)]
        episode.append(act(world, state, action, rng))
        state, memory = world.next(state, *episode[-1]), policy.next(memory, *episode[-1])
    return episode


def _pick(chances: Iterable[float], rng: np.random.Generator) -> int:
    """A random index. For one draw this is much quicker than `rng.choice`."""
    ends = list(accumulate(chances))
    return bisect(ends, rng.random() * ends[-1])
