"""Choose the columns that name the samples and that are to be mapped, and the kind of map."""

import re
from collections.abc import Collection
from typing import Literal

import numpy as np
import pandas as pd

from soilnet.core.arrays import Array
from soilnet.core.errors import DataError
from soilnet.inputs import limits
from soilnet.inputs.attributes import MISSING_WORDS, Attributes
from soilnet.inputs.column_names import ANY_CLASS, IDENTIFIERS, SOIL_CLASS, named, sounds_like_classes

Task = Literal["classes", "property"]

# What a laboratory writes in place of a number.
NOT_MEASURED = re.compile(r"[<>≤≥~].*|n\.? ?d\.?|b\.?d\.?l?\.?|lod|loq|tr\.?|traces?", re.IGNORECASE)
MANY_VALUES = 20


def choose_id(table: Attributes, places: int, other_than: Collection[str | None]) -> str | None:
    """The column that names the samples: by its name, and by telling most of their places apart."""
    for pattern in IDENTIFIERS:
        for column in named(table.columns, pattern):
            if column not in other_than and len(set(table.texts(column)) - {""}) > places / 2:
                return column
    return None


def sample_ids(table: Attributes, column: str | None) -> Array:
    """The file's own ids, as numbers if they all are, or else the number of each row from 1."""
    if column is None:
        return np.arange(1, len(table) + 1)
    ids = table.texts(column)
    if all(map(re.compile(r"0|-?[1-9][0-9]{0,14}").fullmatch, ids)):
        return ids.astype(np.int64)
    return np.array([text or f"row {row}" for row, text in enumerate(ids, start=1)], object)


def choose_target(table: Attributes, other_than: Collection[str | None], task: Task | None) -> str:
    """The column whose name says that it is the soil class, or the only attribute that there is."""
    attributes = [column for column in table.columns if column not in other_than and table.texts(column).any()]
    by_name = [] if task == "property" else named(attributes, SOIL_CLASS) or named(attributes, ANY_CLASS)
    choices = by_name or attributes
    if not choices:
        raise DataError(f"{table.source} has no column of values to map. Add one with each sample's soil type.")
    groupings = (pd.factorize(table.texts(column))[0] for column in choices)
    first = next(groupings)
    # Any two columns without repeats group the samples alike.
    if len(choices) > 1 and (first.max() + 1 == len(first) or not all((other == first).all() for other in groupings)):
        shown = "\n".join(map(table.examples, [*by_name, *(name for name in attributes if name not in by_name)][:60]))
        raise DataError(f"Say which column of {table.source} to map, with --target:\n{shown}")
    # Of a code and a name, the name makes the better legend.
    column = max(choices, key=lambda name: sum(map(len, table.texts(name))))
    alike = [name for name in choices if name != column]
    why = "its name" if by_name else "being the only attribute"
    twins = f" ({', '.join(alike)} groups the samples alike)" if alike else ""
    table.journal.note("samples", f"Target: {column}, chosen for {why}{twins}.")
    return column


def choose_task(table: Attributes, column: str) -> Task:
    """Numbers are a property if they take many values. Text is classes, and so are codes under a class-like name."""
    texts, numbers = table.texts(column), table.numbers(column)
    known = np.isfinite(numbers)
    words = [text for text in texts[~known] if text and not MISSING_WORDS.fullmatch(text)]
    remarks = sum(bool(NOT_MEASURED.fullmatch(text)) for text in words)
    if not known.any() and not words:
        raise DataError(f"The column {column} of {table.source} is empty. Choose another with --target.")

    distinct = len(np.unique(numbers[known]))
    whole = bool((numbers[known] % 1 == 0).all())
    many = (
        distinct > MANY_VALUES
        or distinct > (known.sum() + remarks) / 2 > 2
        or (not whole and distinct > MANY_VALUES / 2)
    )
    class_like = sounds_like_classes(column)
    if known.sum() + remarks <= len(words) - remarks:
        if class_like or not (many and not whole):
            return "classes"
    elif class_like and whole:
        if distinct <= limits.CLASSES:
            return "classes"
    elif (many or remarks) and not class_like:
        return "property"
    elif table.is_stored_as_text(column) and whole:
        return "classes"
    raise DataError(
        f"The values of {column} in {table.source} could be class codes or measurements. "
        f"Say which, with --task classes or --task property.\n{table.examples(column)}"
    )
