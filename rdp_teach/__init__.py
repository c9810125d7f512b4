"""Reinforcement learning in Regular Decision Processes: sample, learn, plan, evaluate."""

from . import planning, worlds
from .measures import Parameters, Score, evaluate, parameters
from .models import (
    MDP,
    PDFA,
    RDP,
    RESET,
    Episodes,
    Policy,
    Strings,
    Transducer,
    memoryless_policy,
    uniform_policy,
)
from .sampling import sample

__all__ = [
    "MDP",
    "PDFA",
    "RDP",
    "RESET",
    "Episodes",
    "Parameters",
    "Policy",
    "Score",
    "Strings",
    "Transducer",
    "evaluate",
    "memoryless_policy",
    "parameters",
    "planning",
    "sample",
    "uniform_policy",
    "worlds",
]
