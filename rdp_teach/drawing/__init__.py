"""Pictures of models and results. Every function that draws returns a `Picture`."""

from .automata import automaton, positions
from .families import fairground, sketch
from .film import Film
from .floor import floor_plan, grid, layers
from .graph import Graph
from .growth import state_name
from .guarantees import orders, runs
from .labels import first_few, literal, name, symbol_name
from .matching import choices, true_states
from .measurements import complexity, learning_curve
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
from .verdicts import race, witness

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
    "complexity",
    "draw",
    "fairground",
    "figure",
    "first_few",
    "floor_plan",
    "grid",
    "latest",
    "layers",
    "learning_curve",
    "literal",
    "mimebundle",
    "moment",
    "name",
    "orders",
    "positions",
    "race",
    "runs",
    "sketch",
    "state_name",
    "strings",
    "symbol_name",
    "tint",
    "true_states",
    "witness",
]
