"""State merging counts repeats, so measurements that hardly ever repeat give it nothing."""

import re
from collections.abc import Collection
from itertools import islice

from .checks import Label
from .episodes import Episodes

FEW, MANY = 20, 1000  # numbers of different values
_DECIMAL = re.compile(r"[-+]?\d*[.,]\d+([eE][-+]?\d+)?")


def check_discrete(episodes: Episodes) -> None:
    """Refuse episodes whose actions, observations or rewards are measurements."""
    for i, name in enumerate(("the action", "the observation", "the reward")):
        check_repeats({step[i] for step in episodes.alphabet}, episodes.n_steps, name)


def check_repeats(values: Collection[Label], steps: int, name: str) -> None:
    """`values` are the different values that `name` took in so many steps."""
    mostly_new = len(values) > steps / 2
    if len(values) < FEW or not (mostly_new or len(values) > MANY):
        return
    reals = len(set(islice((x for value in values for x in _reals(value)), 20 * MANY)))
    if reals > MANY or (mostly_new and reals >= FEW):
        cause = "is real-valued"
    elif mostly_new and len(values) > 10 * MANY:
        cause = "hardly ever repeats"
    else:
        return
    raise ValueError(
        f"{name} {cause}: it takes {len(values):,} different values in {steps:,} steps, so "
        "almost every symbol is unique and no two histories can be compared. Round it or bin it "
        "into a few values first, as with DataFrame.round, pandas.cut or episodes.observe(round)"
    )


def _reals(value: Label) -> list[Label]:
    """The parts of a label that are numbers with a fraction, or text that spells one."""
    if isinstance(value, tuple):
        return [x for part in value for x in _reals(part)]
    if isinstance(value, str):
        return [value] if _DECIMAL.fullmatch(value.strip()) else []
    return [value] if isinstance(value, float) and not value.is_integer() else []
