"""Pictures of models and results. Every function that draws returns a `Picture`."""

from .automata import automaton, positions
from .film import Film
from .floor import floor_plan, grid, layers
from .graph import Graph
from .labels import first_few, literal, name, symbol_name
from .matching import choices, true_states
from .models import draw, mimebundle, moment
from .picture import Picture, above, beside
from .samples import latest, strings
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
from .verdicts import witness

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
    "Film",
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
    "latest",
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
    "witness",
]
