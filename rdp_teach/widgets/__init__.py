"""Interactive views for notebooks. Each function returns a new `Explorer` with its own state."""

from .acting import one_merge, sweeps, watch
from .controls import menu, slider, stepper, toggle
from .coverage import neglect
from .explorer import Explorer
from .guarantees import hard_worlds, many_runs, rounds
from .laboratory import Laboratory
from .merging import merge_stepper
from .playground import play, tune
from .probabilities import follow, frequencies
from .telling import same_or_different

__all__ = [
    "Explorer",
    "Laboratory",
    "follow",
    "frequencies",
    "hard_worlds",
    "many_runs",
    "menu",
    "merge_stepper",
    "neglect",
    "one_merge",
    "play",
    "rounds",
    "same_or_different",
    "slider",
    "stepper",
    "sweeps",
    "toggle",
    "tune",
    "watch",
]
