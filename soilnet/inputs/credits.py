"""A table of partial credit for mapping one soil type where a similar one is found."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from soilnet.core.arrays import Floats, Integers
from soilnet.core.errors import DataError
from soilnet.core.journal import Journal
from soilnet.core.names import from_csv_text
from soilnet.core.target import SoilTypes
from soilnet.core.wording import listing
from soilnet.inputs.attributes import Attributes
from soilnet.inputs.labels import label_key
from soilnet.inputs.later_samples import map_names
from soilnet.inputs.tables import read_table

LAYOUT = "It needs a row for each soil type as mapped, named in the first column, and a column for each as observed."


def read_credits(
    path: Path, target: SoilTypes, labels: Sequence[str], encoding: str | None, journal: Journal
) -> Floats:
    """A row for each type of the map and a column for each of `labels`. Pairs that are not given earn nothing."""
    table = Attributes(str(path), read_table(path, encoding), journal, typed=False)
    first, *others = table.columns
    rows, columns = (_places(names, target, labels, path) for names in (list(table.texts(first)), others))
    given = np.column_stack([_credits(table, column) for column in others])[rows >= 0][:, columns >= 0]
    rows, columns = rows[rows >= 0], columns[columns >= 0]
    credits = np.eye(len(labels))
    credits[np.ix_(rows, columns)] = np.where(np.isnan(given), credits[np.ix_(rows, columns)], given)
    if (credits.diagonal() != 1).any():
        short = labels[int(credits.diagonal().argmin())]
        raise DataError(f"In {path}, {short} earns less than 1 against itself. Give credits, not distances.")
    if absent := [label for index, label in enumerate(labels) if index not in {*rows, *columns}]:
        journal.warn("validation", f"Not in the table of credits, so given no partial credit: {listing(absent)}.")
    own = credits[: len(target.labels), : len(target.labels)]
    if (own != own.T).any():
        journal.note("validation", "The credits are not symmetric. Rows are read as mapped, and columns as observed.")
    return credits[: len(target.labels)]


def _places(headings: list[str], target: SoilTypes, labels: Sequence[str], path: Path) -> Integers:
    """Each heading's index among the labels, or -1."""
    headings = [from_csv_text(heading) for heading in headings]
    names = map_names(headings, target)
    places = pd.Index(map(label_key, labels)).get_indexer([label_key(names[heading]) for heading in headings])
    if places.max(initial=-1) < 0:
        raise DataError(f"The table of credits {path} does not name the map's {listing(target.labels, 4)}. {LAYOUT}")
    if (counts := np.bincount(places[places >= 0])).max() > 1:
        raise DataError(f"The table of credits {path} has {labels[int(counts.argmax())]} more than once. {LAYOUT}")
    return places


def _credits(table: Attributes, column: str) -> Floats:
    texts, numbers = table.texts(column), table.numbers(column)
    if (bad := (texts != "") & ~((numbers >= 0) & (numbers <= 1))).any():
        raise DataError(f"In {table.source}, column {column}, “{texts[bad][0]}” is no credit. Give one from 0 to 1.")
    return numbers
