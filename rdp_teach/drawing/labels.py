"""Users' labels as short text."""

from collections.abc import Sequence

from ..models.checks import Label


def name(label: Label, limit: int = 28) -> str:
    """One line for any label: (0, 2, "button") becomes 0,2,button."""
    if isinstance(label, tuple) and label:
        parts = (f"({name(p)})" if isinstance(p, tuple) and p else name(p) for p in label)
        text = ",".join(parts)
    else:
        text = f"{label:g}" if isinstance(label, float) else str(label)
    text = printable(text[: limit + 1]) or '""'
    return text if len(text) <= limit else text[: limit - 1] + "…"


def printable(text: str) -> str:
    """Control characters spelt out, because SVG cannot hold them."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def is_step(symbol: Label) -> bool:
    """Is this symbol an (action, observation, reward)?"""
    return isinstance(symbol, tuple) and len(symbol) == 3 and isinstance(symbol[2], float)


def symbol_name(symbol: Label) -> str:
    """A step as "action / observation / reward"; any other symbol by its name."""
    return " / ".join(map(name, symbol)) if is_step(symbol) else name(symbol)


def first_few(lines: Sequence[str], limit: int = 4) -> list[str]:
    """At most `limit` lines, the last of which counts those left out."""
    if len(lines) <= limit:
        return list(lines)
    return [*lines[: limit - 1], f"and {len(lines) - limit + 1:,} more"]


def literal(text: str) -> str:
    """Text that matplotlib will not read as mathematics."""
    return text.replace("$", r"\$")
