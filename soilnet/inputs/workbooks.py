"""The cells of a spreadsheet's sheet of samples, as text."""

import warnings
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice
from pathlib import Path

import pyogrio

from soilnet.core.errors import DataError, UsageError
from soilnet.core.journal import Journal
from soilnet.core.wording import listing
from soilnet.inputs import limits
from soilnet.inputs.column_names import coordinate_pairs

WORKBOOKS = (".xlsx", ".xlsm", ".ods", ".xls", ".numbers")
# The header is looked for in this many rows.
HEAD_ROWS = 60

Row = list[str]
Sheets = dict[str, Callable[[], Iterable[Iterable[object]]]]
"""By name, a way to go through a sheet's rows from the top."""


def workbook_rows(path: Path, sheet: str | None, journal: Journal) -> Iterator[Row]:
    """The rows that hold anything, of the sheet that is named, or else of the only one that looks like samples."""
    if path.suffix.lower() in (".xls", ".numbers"):
        raise DataError(f"{path} is a kind of spreadsheet that is not read. Save it as .xlsx or CSV.")
    try:
        with zipfile.ZipFile(path) as archive:
            limits.refuse_large_file(path, sum(member.file_size for member in archive.infolist()))
        opened = _open_document if path.suffix.lower() == ".ods" else _excel
        with warnings.catch_warnings(action="ignore"), opened(path) as sheets:
            starts = {name: list(islice(_cells(rows()), HEAD_ROWS)) for name, rows in sheets.items()}
            chosen = _choose_sheet(starts, sheet, path)
            if sheet is None and len(sheets) > 1:
                journal.note("samples", f"Of {path.name}, the sheet {chosen} is read.")
            yield from _cells(sheets[chosen]())
    except (DataError, UsageError, PermissionError, FileNotFoundError):
        raise
    except Exception as error:
        # A damaged workbook fails in whichever of zipfile, zlib, the XML parser and openpyxl meets the damage first.
        raise DataError(f"{path} cannot be read as a workbook ({error}). Save it again as .xlsx or CSV.") from error


@contextmanager
def _excel(path: Path) -> Iterator[Sheets]:
    import openpyxl

    with path.open("rb") as file:
        pages = openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets
        for page in pages:
            # Many programs write a wrong size.
            page.reset_dimensions()
        yield {page.title: partial(page.iter_rows, values_only=True) for page in pages}


@contextmanager
def _open_document(path: Path) -> Iterator[Sheets]:
    def rows(name: str) -> Iterable[Iterable[object]]:
        return zip(*pyogrio.raw.read(path, layer=name, HEADERS="DISABLE", FIELD_TYPES="STRING")[3], strict=True)

    yield {name: partial(rows, name) for name, _ in pyogrio.list_layers(path)}


def _cells(rows: Iterable[Iterable[object]]) -> Iterator[Row]:
    return filter(any, (["" if value is None else str(value).strip() for value in row] for row in rows))


def _choose_sheet(starts: dict[str, list[Row]], sheet: str | None, path: Path) -> str:
    if sheet is not None:
        if sheet not in starts:
            raise UsageError(f"--layer {sheet}: {path} has no such sheet. Its sheets are {listing(starts)}.")
        return sheet
    tables = [name for name, rows in starts.items() if len(rows) > 1 and max(map(len, rows)) > 1]
    placed = [name for name in tables if any(coordinate_pairs(row) for row in starts[name])]
    if len(placed or tables) > 1:
        raise DataError(f"{path} has several sheets: {listing(placed or tables)}. Choose one with --layer.")
    return (placed or tables or list(starts))[0]
