"""Pictures of models and results. Every function that draws returns a `Picture`."""

from .automata import automaton, positions
from .floor import floor_plan, grid, layers
from .graph import Graph
from .labels import first_few, literal, name, symbol_name
from .matching import choices, true_states
from .models import draw, mimebundle, moment
from .picture import Picture, above, beside
from .samples import strings
from .style import (
    BLUE,
    GREEN,
    GREY,
    INK,
    ORANGE,
    PALE,
    PALETTE,
    PURPLE,
    RED,
    SHADES,
    SKY,
    YELLOW,
    figure,
    tint,
)

__all__ = [
    "BLUE",
    "GREEN",
    "GREY",
    "INK",
    "ORANGE",
    "PALE",
    "PALETTE",
    "PURPLE",
    "RED",
    "SHADES",
    "SKY",
    "YELLOW",
    "Graph",
    "Picture",
    "above",
    "automaton",
    "beside",
    "choices",
    "draw",
    "figure",
    "first_few",
    "floor_plan",
    "grid",
    "layers",
    "literal",
    "mimebundle",
    "moment",
    "name",
    "positions",
    "strings",
    "symbol_name",
    "tint",
    "true_states",
]
