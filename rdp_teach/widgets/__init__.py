"""Interactive views for notebooks. Each function returns a new `Explorer` with its own state."""

from .controls import menu, slider, stepper, toggle
from .explorer import Explorer

__all__ = [
    "Explorer",
    "menu",
    "slider",
    "stepper",
    "toggle",
]
