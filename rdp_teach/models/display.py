"""What every model shares: it cannot be changed, and it draws itself in a notebook."""

from collections.abc import Iterable, Mapping
from typing import Any, NoReturn


class Model:
    """Base of the frozen dataclasses that a notebook can draw."""

    def _set(self, **fields: Any) -> None:
        """Replace fields by their checked values, during construction."""
        vars(self).update(fields)

    def _repr_mimebundle_(self, include: Any = None, exclude: Any = None) -> Any:
        from rdp_teach import drawing  # here, so that the maths loads without any graphics

        return drawing.mimebundle(self)


class FrozenDict(dict):
    """A dict that refuses changes and, unlike a mapping proxy, can go to a worker process."""

    def _refuse(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise TypeError("models cannot be changed; build a new one")

    __setitem__ = __delitem__ = __ior__ = _refuse
    clear = pop = popitem = setdefault = update = _refuse

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(frozenset(self.items()))

    def __reduce__(self) -> tuple[type, tuple[Mapping | Iterable]]:
        return FrozenDict, (dict(self),)


def count(n: int, noun: str) -> str:
    """'1 state' or '1,024 states'."""
    return f"{n:,} {noun}{'' if n == 1 else 's'}"
