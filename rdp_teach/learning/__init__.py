"""Learning a PDFA by state merging. Start reading at `merging.py`."""

from .adact import AdaCT
from .estimation import MAX_STATES, Automaton, OwnTest, learn_automaton, learn_pdfa
from .records import Graph, Step, Verdict, Witness, spell
from .sharp import Sharp
from .suffixes import Suffixes, suffixes_after

__all__ = [
    "MAX_STATES",
    "AdaCT",
    "Automaton",
    "Graph",
    "OwnTest",
    "Sharp",
    "Step",
    "Suffixes",
    "Verdict",
    "Witness",
    "learn_automaton",
    "learn_pdfa",
    "spell",
    "suffixes_after",
]
