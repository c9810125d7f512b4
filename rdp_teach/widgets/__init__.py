"""Interactive views for notebooks. Each function returns a new `Explorer` with its own state."""

from .controls import menu, slider, stepper, toggle
from .explorer import Explorer
from .merging import merge_stepper
from .playground import play, tune
from .probabilities import follow, frequencies

__all__ = [
    "Explorer",
    "follow",
    "frequencies",
    "menu",
    "merge_stepper",
    "play",
    "slider",
    "stepper",
    "toggle",
    "tune",
]
