"""Worlds to learn. Each function returns an `RDP`."""

from .bandits import cheat_bandit, malfunction_bandit, rotating_bandit
from .generated import random_rdp
from .grids import door_grid, enemy_corridor, rotating_maze

__all__ = [
    "cheat_bandit",
    "door_grid",
    "enemy_corridor",
    "malfunction_bandit",
    "random_rdp",
    "rotating_bandit",
    "rotating_maze",
]
