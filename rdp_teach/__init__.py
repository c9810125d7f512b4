"""Reinforcement learning in Regular Decision Processes: sample, learn, plan, evaluate."""

from importlib import import_module
from types import ModuleType

from . import planning, worlds
from .learning import learn_pdfa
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
from .pipeline import Result, learn
from .playing import replay, rollout
from .sampling import sample

__all__ = [
    "MDP",
    "PDFA",
    "RDP",
    "RESET",
    "Episodes",
    "Parameters",
    "Policy",
    "Result",
    "Score",
    "Strings",
    "Transducer",
    "evaluate",
    "learn",
    "learn_pdfa",
    "memoryless_policy",
    "parameters",
    "planning",
    "replay",
    "rollout",
    "sample",
    "uniform_policy",
    "worlds",
]


def __getattr__(name: str) -> ModuleType:
    """Load the graphics on first use, so that the maths imports quickly without them."""
    if name not in ("drawing", "exercises", "widgets"):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return import_module(f"{__name__}.{name}")
