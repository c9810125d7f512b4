"""The paper's algorithms and bounds, and experiments that measure what they promise."""

from .algorithms import Round, pac_learn, pac_learn_bounded, schedule
from .chain import Links, links
from .curves import Curve, Rate, failure_rate
from .guarantees import Bounds, bounds
from .sweeps import Sweep, short_stop, slope
from .trials import Experiment

__all__ = [
    "Bounds",
    "Curve",
    "Experiment",
    "Links",
    "Rate",
    "Round",
    "Sweep",
    "bounds",
    "failure_rate",
    "links",
    "pac_learn",
    "pac_learn_bounded",
    "schedule",
    "short_stop",
    "slope",
]
