"""The learned automaton as a memory for any Markov agent."""

from typing import Any

import gymnasium
from gymnasium.spaces import Discrete, Tuple
from gymnasium.utils import RecordConstructorArgs

from ..models import RESET, Final, Policy
from .spaces import actions_of, check_policy, labeller


class WithMemory(gymnasium.Wrapper, RecordConstructorArgs):
    """Shows (observation, state of the automaton). Only the policy's edges are used."""

    def __init__(self, env: gymnasium.Env, policy: Policy) -> None:
        if not isinstance(policy, Policy):
            raise TypeError(f"expected a learned policy, such as result.policy, got {policy!r}")
        if not set(policy.choices) <= set(actions_of(env)):
            raise ValueError("this policy has other actions; learn it from rt.gym.sample(env, ...)")
        check_policy(env, policy)
        RecordConstructorArgs.__init__(self, policy=policy, _disable_deepcopy=True)
        super().__init__(env)
        self._policy, self._state = policy, policy.start
        self._label = labeller(env.observation_space)
        self.observation_space = Tuple((env.observation_space, Discrete(policy.n_states)))

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[tuple, dict]:
        seen, info = self.env.reset(seed=seed, options=options)
        self._state = self._policy.next(self._policy.start, RESET, self._label(seen), 0.0)
        return (seen, self._state), info

    def step(self, action: Any) -> tuple[tuple, Any, bool, bool, dict]:
        seen, reward, terminated, truncated, info = self.env.step(action)
        label = Final(self._label(seen)) if terminated else self._label(seen)
        self._state = self._policy.next(self._state, int(action), label, float(reward))
        return (seen, self._state), reward, terminated, truncated, info
