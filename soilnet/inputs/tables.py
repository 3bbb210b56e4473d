"""Read a CSV file or a workbook as people save it."""

import codecs
import csv
import re
import warnings
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

import pandas as pd

from soilnet.core.errors import DataError, UsageError
from soilnet.core.wording import listing
from soilnet.inputs import limits
from soilnet.inputs.column_names import coordinate_pairs

TEXT_TABLES = (".csv", ".tsv", ".tab", ".txt", ".dat", ".xyz")
WORKBOOKS = (".xlsx", ".xlsm")
DELIMITERS = "\t;|,"
# The header is looked for in this many rows.
HEAD_ROWS = 60
NUMERAL = re.compile(r"[+-]?[\d.,]*\d")

Row = list[str]


def read_table(path: Path, encoding: str | None = None, sheet: str | None = None) -> pd.DataFrame:
    """Every cell as trimmed text, and an empty one as "". Titles above the header and empty rows are passed over."""
    path = Path(path)
    if path.suffix.lower() in (".xls", ".ods", ".numbers"):
        raise DataError(f"{path} is a kind of spreadsheet that is not read. Save it as .xlsx or CSV.")
    if path.suffix.lower() in WORKBOOKS:
        return _frame(_workbook_rows(path, sheet), path)
    return _frame(_text_rows(path, encoding), path)


def check_encoding(encoding: str | None) -> None:
    try:
        "a".encode(encoding or "utf-8")
    except (LookupError, UnicodeError) as error:
        raise UsageError(f"--encoding {encoding} is not known. Usual ones are cp1252, cp1250 and utf-16.") from error


def not_decodable(path: Path, encoding: str | None) -> DataError:
    return DataError(
        f"{path} is not {encoding or 'UTF-8'} text. Name its encoding with --encoding (cp1252 for western Europe, "
        "cp1250 for central Europe, utf-16 for Excel's Unicode text), or save it as UTF-8."
    )


def refuse_large_file(path: Path, size: int) -> None:
    limits.refuse_past(limits.TABLE_BYTES, size, path, "bytes", "Keep only the rows and columns that are needed.")


def refuse_large_table(source: object, rows: int, columns: int) -> None:
    advice = "Keep only those that are needed."
    limits.refuse_past(limits.ROWS, rows, source, "rows or more", advice)
    limits.refuse_past(limits.COLUMNS, columns, source, "columns", advice)
    limits.refuse_past(limits.TABLE_VALUES, rows * columns, source, "values or more", advice)


def _text_rows(path: Path, encoding: str | None) -> Iterator[Row]:
    check_encoding(encoding)
    refuse_large_file(path, path.stat().st_size)
    codec = "utf-8-sig" if codecs.lookup(encoding or "utf-8").name == "utf-8" else encoding
    try:
        with path.open(encoding=codec) as file:
            head = file.read(1 << 18)
            if "\0" in head:
                raise not_decodable(path, encoding)
            delimiter = _delimiter(head.split("\n")[: 4 * HEAD_ROWS])
            file.seek(0)
            # Counting first refuses an endless table before any of it is held.
            _count_lines(file, delimiter, path)
            file.seek(0)
            lines = file if delimiter != " " else (line.strip() for line in file)
            yield from _split(lines, delimiter, path)
    except UnicodeError as error:
        raise not_decodable(path, encoding) from error


def _count_lines(lines: Iterable[str], delimiter: str, path: Path) -> None:
    rows = values = 0
    for line in lines:
        if line.strip(delimiter + " \n"):
            rows += 1
            values += line.count(delimiter) + 1 if delimiter != " " else 1
            if rows > limits.ROWS + HEAD_ROWS or values > limits.TABLE_VALUES:
                refuse_large_table(path, rows, -(-values // rows))


def _delimiter(lines: list[str]) -> str:
    """The one that gives the most rows the same number of cells. A decimal comma does too, so the comma comes last."""
    lines = [line[:60_000] for line in lines if line.strip()]

    def agreeing_rows(delimiter: str) -> int:
        widths = Counter(len(next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))) for line in lines)
        return max((count for width, count in widths.items() if width > 1), default=0)

    scores = {delimiter: agreeing_rows(delimiter) for delimiter in DELIMITERS}
    best = max(scores.values())
    if best <= len(lines) / 3 and agreeing_rows(" ") > len(lines) * 0.8:
        return " "
    return next(delimiter for delimiter, score in scores.items() if score >= 0.7 * best)


def _split(lines: Iterable[str], delimiter: str, path: Path) -> Iterator[Row]:
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    start = 1
    try:
        for row in reader:
            if reader.line_num > start and _swallowed(row, delimiter):
                raise csv.Error("a quotation mark is not closed")
            start = reader.line_num + 1
            yield row
    except csv.Error as error:
        raise DataError(f"{path}, line {start}: {error}. Mend that line.") from error


def _swallowed(row: Row, delimiter: str) -> bool:
    """Whether a cell of several lines is no remark, but the rows after a stray quotation mark."""
    lines = [line for cell in row for line in cell.split("\n")[1:]]
    return any(len(cells := line.split(delimiter)) > 2 and any(map(NUMERAL.fullmatch, cells)) for line in lines)


def _workbook_rows(path: Path, sheet: str | None) -> Iterator[Row]:
    import openpyxl

    try:
        with zipfile.ZipFile(path) as archive:
            refuse_large_file(path, sum(member.file_size for member in archive.infolist()))
        with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
            pages = {
                page.title: page for page in openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets
            }
            for page in pages.values():
                # Many programs write a wrong size.
                page.reset_dimensions()
            starts = {name: list(islice(_filled(_cells(page.values)), HEAD_ROWS)) for name, page in pages.items()}
            yield from _cells(pages[_choose_sheet(starts, sheet, path)].values)
    except (DataError, UsageError, OSError):
        raise
    except Exception as error:
        # A damaged workbook fails in whichever of zipfile, zlib, the XML parser and openpyxl meets the damage first.
        raise DataError(f"{path} cannot be read as a workbook ({error}). Save it again as .xlsx or CSV.") from error


def _cells(rows: Iterable[tuple[object, ...]]) -> Iterator[Row]:
    return (["" if value is None else str(value) for value in row] for row in rows)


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


def _filled(rows: Iterable[Row]) -> Iterator[Row]:
    """The rows that hold anything, trimmed, and without empty cells at their ends."""
    for row in rows:
        cells = [cell.strip() for cell in row]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            yield cells


def _frame(rows: Iterable[Row], path: Path) -> pd.DataFrame:
    rows = _filled(rows)
    head = list(islice(rows, HEAD_ROWS))
    if len(head) < 2:
        raise DataError(f"{path} holds no table. It needs a row of column names, and rows of values below it.")
    at = _header_row(head)
    header = head[at]
    body: list[Row] = []
    for row in chain(head[at + 1 :], rows):
        if len(row) > len(header):
            raise DataError(
                f"{path}, row {len(body) + 1} ({', '.join(row)[:80]}) has {len(row)} values under {len(header)} column "
                "names. Name every column, and put quotation marks round text that holds the separator."
            )
        if row != header:
            body.append(row + [""] * (len(header) - len(row)))
            if len(body) % 1024 == 1:
                refuse_large_table(path, len(body), len(header))
    refuse_large_table(path, len(body), len(header))
    return pd.DataFrame(body, columns=_distinct(header), dtype=object)


def _header_row(head: list[Row]) -> int:
    """The fullest row above the values. R and pandas leave its first cell empty."""
    counts = [sum(map(bool, row[1:])) + 1 for row in head]
    usual = sorted(counts)[len(counts) // 2]
    numbers = [sum(bool(NUMERAL.fullmatch(cell)) for cell in row) for row in head]
    first_values = next((at for at, count in enumerate(counts) if count >= usual and numbers[at]), len(head))
    above = [at for at in range(first_values) if counts[at] >= usual or counts[at] > max(usual / 2, 2)]
    return max(above, key=lambda at: counts[at]) if above else min(first_values, len(head) - 1)


def _distinct(header: Row) -> Row:
    names: dict[str, None] = {}
    for position, cell in enumerate(header, start=1):
        name = " ".join(cell.split()) or f"column {position}"
        while name in names:
            name = f"{name} (column {position})"
        names[name] = None
    return list(names)
