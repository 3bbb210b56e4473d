"""How much soilnet takes on. Past these it refuses before it reads the data."""

from soilnet.core.errors import DataError

CELLS = 100_000_000_000
LAYERS = 1_000
CATEGORIES = 2_000
"""In one categorical layer."""
LARGEST_CODE = 1 << 24
"""Of a category: covariates travel as float32, which holds every whole number up to here."""
CLASSES = 500
ROWS = 1_000_000
"""Of samples or horizons."""
COLUMNS = 2_000
TABLE_VALUES = 30_000_000
"""Rows times columns."""
TABLE_BYTES = 250_000_000
"""Of a text table, a GeoJSON file or an unpacked workbook."""
FEWEST_PLACES = 15
"""Cells with a usable sample: three for each of five folds."""


def refuse_past(limit: int, count: int, subject: object, things: str, advice: str) -> None:
    if count > limit:
        raise DataError(f"{subject} has {count:,} {things}, and the limit is {limit:,}. {advice}")


def refuse_large_file(path: object, size: int) -> None:
    refuse_past(TABLE_BYTES, size, path, "bytes", "Keep only the rows and columns that are needed.")


def refuse_large_table(source: object, rows: int, columns: int) -> None:
    advice = "Keep only those that are needed."
    refuse_past(ROWS, rows, source, "rows or more", advice)
    refuse_past(COLUMNS, columns, source, "columns", advice)
    refuse_past(TABLE_VALUES, rows * columns, source, "values or more", advice)
