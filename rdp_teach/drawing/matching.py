"""Which true state does a learned state stand for? Only pictures ask; the learner never knows."""

from ..models import PDFA, RDP, Agent, Policy
from ..models.checks import Label


def true_states(model: PDFA | Policy, world: RDP) -> dict[int, Label]:
    """For each learned state, the world's state after the shortest history that reaches it."""
    # Search pairs of states: after a wrong merge, the model's own shortest path may be impossible.
    reached, queue, seen = {0: 0}, [(0, 0)], {(0, 0)}
    for q, real in queue:
        if len(reached) == model.n_states:
            break
        for symbol, edge in model.edges[q].items():
            if symbol in world.edges[real]:
                pair = edge if isinstance(edge, int) else edge.next, world.edges[real][symbol].next
                if pair not in seen:
                    seen.add(pair)
                    queue.append(pair)
                    reached.setdefault(*pair)
    return {q: world.states[real] for q, real in reached.items()}


def choices(policy: Agent, world: RDP) -> dict[Label, Label]:
    """For each of the world's states, what a policy does after the shortest history to it."""
    memory, queue = {0: policy.start}, [0]
    for q in queue:
        for step, (_, after) in world.edges[q].items():
            if after not in memory:
                memory[after] = policy.next(memory[q], *step)
                queue.append(after)
    return {world.states[q]: policy.action(state) for q, state in memory.items()}
