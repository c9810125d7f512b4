"""Reinforcement learning in Regular Decision Processes: sample, learn, plan, evaluate."""

from importlib import import_module
from types import ModuleType

from . import experiments, io, planning, rules, truth, worlds
from .experiments import pac_learn, pac_learn_bounded
from .io import load, read_episodes, read_strings, save, write_strings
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
from .validation import HeldOut, held_out

__all__ = [
    "MDP",
    "PDFA",
    "RDP",
    "RESET",
    "Episodes",
    "HeldOut",
    "Parameters",
    "Policy",
    "Result",
    "Score",
    "Strings",
    "Transducer",
    "evaluate",
    "experiments",
    "held_out",
    "io",
    "learn",
    "learn_pdfa",
    "load",
    "memoryless_policy",
    "pac_learn",
    "pac_learn_bounded",
    "parameters",
    "planning",
    "read_episodes",
    "read_strings",
    "replay",
    "rollout",
    "rules",
    "sample",
    "save",
    "truth",
    "uniform_policy",
    "worlds",
    "write_strings",
]


def __getattr__(name: str) -> ModuleType:
    """Load graphics and Gymnasium on first use, so that the maths imports quickly without them."""
    if name not in ("drawing", "exercises", "gym", "widgets"):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return import_module(f"{__name__}.{name}")
