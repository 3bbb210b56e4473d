"""Numbers and lists as they stand in a sentence."""

import math
from collections.abc import Iterable

MISSING = "–"


def percent(share: float | None, decimals: int = 0) -> str:
    """A share as a percentage that never rounds a little to none, or nearly all to all."""
    if share is None:
        return MISSING
    step = 0.1**decimals
    if 0 < 100 * share < step / 2:
        return f"<{step:.{decimals}f}%"
    if 0 < 100 * (1 - share) < step / 2 and not math.isclose(share, 1):
        return f">{100 - step:.{decimals}f}%"
    return f"{share:.{decimals}%}"


def number(value: float | None, digits: int = 3) -> str:
    """At least this many significant digits, with an exponent only for the very large and the very small."""
    if value is None:
        return MISSING
    return f"{value:,.0f}" if 10 ** (digits - 1) <= abs(value) < 1e12 else f"{value + 0.0:.{digits}g}"


def length(metres: float) -> str:
    return f"{number(metres)} m" if metres < 1000 else f"{number(metres / 1000)} km"


def counted(count: int, noun: str) -> str:
    """Such as "1 sample" and "2,554 samples"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listing(items: Iterable[object], most: int = 8) -> str:
    """Such as "a, b and c", or "a, b and 12 more"."""
    names = [str(item) for item in items]
    if len(names) > most + 1:
        names[most:] = [f"{len(names) - most:,} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def in_columns(rows: Iterable[Iterable[str]]) -> list[str]:
    """The lines of a table for a terminal: names to the left, and figures to the right."""
    columns = list(zip(*rows, strict=True))
    widths = [max(map(len, column)) for column in columns]
    return [
        "  ".join([name.ljust(widths[0]), *map(str.rjust, figures, widths[1:])]).rstrip()
        for name, *figures in zip(*columns, strict=True)
    ]
