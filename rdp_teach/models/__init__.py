"""The objects that the method passes along: RDP → episodes → PDFA → MDP → policy."""

from .episodes import RESET, Episodes, Final, Strings
from .mdp import MDP, Transition
from .pdfa import PDFA, Edge
from .policy import Agent, Policy, Transducer, memoryless_policy, uniform_policy
from .rdp import RDP, Outcome

__all__ = [
    "MDP",
    "PDFA",
    "RDP",
    "RESET",
    "Agent",
    "Edge",
    "Episodes",
    "Final",
    "Outcome",
    "Policy",
    "Strings",
    "Transducer",
    "Transition",
    "memoryless_policy",
    "uniform_policy",
]
