"""Hold a setting to its annotation, whether it comes from Python, the command line or a file."""

import math
import operator
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache
from numbers import Integral, Real
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin, get_type_hints

from soilnet.core.errors import UsageError

WORDS = {bool: "true or false", int: "a whole number", float: "a number", str: "text", Path: "a file's name"}


@dataclass(frozen=True)
class Within:
    """The limits of an annotated number."""

    low: float
    high: float = math.inf

    def __str__(self) -> str:
        return f"from {self.low:,g}" + (f" to {self.high:,g}" if self.high < math.inf else " up")


@cache
def annotations_of(*classes: type) -> dict[str, Any]:
    return {name: kind for each in classes for name, kind in get_type_hints(each, include_extras=True).items()}


def checked(values: dict[str, Any], kinds: dict[str, Any]) -> dict[str, Any]:
    """The values in their annotated types, with lists as tuples."""
    result = {}
    for name, value in values.items():
        if name not in kinds:
            guess = "".join(f" Did you mean {each}?" for each in get_close_matches(name, kinds, 1))
            raise UsageError(f"There is no setting {name!r}.{guess}")
        try:
            result[name] = _as(kinds[name], value)
        except (TypeError, ValueError, OverflowError):
            raise UsageError(f"The setting {name} must be {_in_words(kinds[name])}, not {value!r}.") from None
    return result


def _as(kind: Any, value: Any) -> Any:
    origin, parts = get_origin(kind), get_args(kind)
    if origin is Annotated and parts[1].low <= _as(parts[0], value) <= parts[1].high:
        return _as(parts[0], value)
    if origin in (Union, UnionType):
        for part in parts:
            try:
                return _as(part, value)
            except (TypeError, ValueError):
                continue
    if origin is Literal and isinstance(value, str) and value in parts:
        return value
    if origin is tuple and isinstance(value, list | tuple):
        kinds = parts[:1] * len(value) if parts[-1] is Ellipsis else parts
        return tuple(_as(*pair) for pair in zip(kinds, value, strict=True))
    if kind is int and isinstance(value, Integral) and not isinstance(value, bool):
        return operator.index(value)
    if kind is float and isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value):
        return float(value)
    if kind is Path:
        return Path(value)
    if origin is None and kind not in (int, float) and isinstance(value, kind):
        return value
    raise TypeError


def _in_words(kind: Any) -> str:
    origin, parts = get_origin(kind), get_args(kind)
    if origin is Annotated:
        return f"{_in_words(parts[0])} {parts[1]}"
    if origin is Literal:
        return " or ".join(f'"{part}"' for part in parts)
    if origin is tuple:
        return f"a list{'' if parts[-1] is Ellipsis else ' of two'}, each {_in_words(parts[0])}"
    if origin in (Union, UnionType):
        return ", or ".join(_in_words(part) for part in parts if part is not NoneType)
    return WORDS.get(kind) or f"a {kind.__name__}"
