"""A model as a tree of plain values and arrays, and back.

The tree mirrors the dataclasses of a model, so their field names are the file format: renaming or removing one needs
a new format version and a migration. A new field needs only a default. The annotations say what each value must be,
and each class checks that its own parts fit together, because the kernels check nothing.
"""

import math
import types
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from functools import cache
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

import numpy as np

from soilnet.core.arrays import Array, Floats, Integers

KIND = "kind of record"
DTYPES = {Floats: ("float32", "float64"), Integers: ("int64",), Array: ("int64", "float64")}


def to_record(value: Any) -> Any:
    if is_dataclass(value):
        return {KIND: type(value).__name__} | {
            each.name: to_record(getattr(value, each.name)) for each in fields(value)
        }
    if isinstance(value, Mapping):
        return {str(key): to_record(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [to_record(item) for item in value]
    return value.item() if isinstance(value, np.generic) else value


def from_record(kind: Any, record: Any) -> Any:
    """Build a value of this annotated type. Raises TypeError, ValueError or LookupError if the record is not one."""
    origin, parts = get_origin(kind), get_args(kind)
    if kind is Any:
        return record
    if kind in DTYPES:
        return _array(kind, record)
    if origin in (Union, types.UnionType):
        return None if record is None and type(None) in parts else _one_of(parts, record)
    if origin is tuple:
        kinds = [parts[0]] * len(_expect(list, record)) if parts[-1] is Ellipsis else parts
        return tuple(from_record(*pair) for pair in zip(kinds, _expect(list, record), strict=True))
    if origin is Mapping:
        return {parts[0](key): from_record(parts[1], item) for key, item in _expect(dict, record).items()}
    if origin is Literal:
        return parts[parts.index(record)]
    if kind in (int, str, bool):
        return _expect(kind, record)
    if kind is float:
        if math.isnan(record):
            raise ValueError("a number is NaN")
        return float(record)
    return _one_of((kind,), record)


def _one_of(kinds: tuple[Any, ...], record: Any) -> Any:
    """Only the classes that the annotations lead to can be built, so a file cannot name code to run."""
    if not isinstance(kinds[0], type) or kinds[0] in (int, float, str):
        return from_record(kinds[0], record)
    classes = {each.__name__: each for kind in kinds for each in (kind, *kind.__subclasses__())}
    chosen = classes[_expect(dict, record)[KIND]]
    hints = _hints(chosen)
    return chosen(**{name: from_record(hints[name], item) for name, item in record.items() if name != KIND})


@cache
def _hints(kind: type) -> dict[str, Any]:
    return get_type_hints(kind)


def _array(kind: Any, record: Any) -> Any:
    allowed = DTYPES[kind]
    if _expect(np.ndarray, record).dtype.name not in allowed or not record.dtype.isnative or not record.ndim:
        raise TypeError(f"an array of {record.dtype} stands for one of {allowed[0]}")
    if not np.isfinite(record).all():
        raise ValueError("an array holds what is not a number")
    return np.ascontiguousarray(record)


def _expect(kind: type, record: Any) -> Any:
    if type(record) is not kind:
        raise TypeError(f"a {type(record).__name__} stands for a {kind.__name__}")
    return record
