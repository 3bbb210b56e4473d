"""Read a CSV file or a workbook as people save it."""

import codecs
import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import TextIO

import pandas as pd

from soilnet.core.errors import DataError, UsageError
from soilnet.core.journal import Journal
from soilnet.core.wording import counted
from soilnet.inputs import limits
from soilnet.inputs.column_names import coordinate_pairs
from soilnet.inputs.workbooks import HEAD_ROWS, WORKBOOKS, Row, workbook_rows

TEXT_TABLES = (".csv", ".tsv", ".tab", ".txt", ".dat", ".xyz")
DELIMITERS = "\t;|,"
LONGEST_LINE = 1_000_000
NUMERAL = re.compile(r"[+-]?[\d.,]*\d")


def read_table(
    path: Path, encoding: str | None = None, sheet: str | None = None, journal: Journal | None = None
) -> pd.DataFrame:
    """Every cell as trimmed text, and an empty one as "". Titles above the header and empty rows are passed over."""
    path, journal = Path(path), journal or Journal()
    if path.suffix.lower() in WORKBOOKS:
        return _frame(workbook_rows(path, sheet, journal), path, journal)
    check_encoding(encoding)
    limits.refuse_large_file(path, path.stat().st_size)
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
            return _frame(_split(lines, delimiter, path), path, journal, delimiter)
    except UnicodeError as error:
        raise not_decodable(path, encoding) from error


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


def _count_lines(file: TextIO, delimiter: str, path: Path) -> None:
    rows = values = 0
    for line in iter(partial(file.readline, LONGEST_LINE), ""):
        if len(line) == LONGEST_LINE:
            raise DataError(f"{path} has a line of over {LONGEST_LINE:,} characters, so it is no table of samples.")
        if line.strip(delimiter + " \n"):
            rows += 1
            values += line.count(delimiter) + 1 if delimiter != " " else len(line.split())
            if rows > limits.ROWS + HEAD_ROWS or values > limits.TABLE_VALUES:
                limits.refuse_large_table(path, rows, -(-values // rows))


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
            if any(cells := list(map(str.strip, row))):
                yield cells
    except csv.Error as error:
        raise DataError(f"{path}, line {start}: {error}. Mend that line.") from error


def _swallowed(row: Row, delimiter: str) -> bool:
    """Whether a cell of several lines is no remark, but the rows after a stray quotation mark."""
    lines = [line for cell in row for line in cell.split("\n")[1:]]
    return any(len(cells := line.split(delimiter)) > 2 and any(map(NUMERAL.fullmatch, cells)) for line in lines)


def _frame(rows: Iterable[Row], path: Path, journal: Journal, delimiter: str | None = None) -> pd.DataFrame:
    """Only a text table, which has a `delimiter`, can have values that slipped into the wrong column."""
    rows = iter(rows)
    head = list(islice(rows, HEAD_ROWS))
    if len(head) < 2:
        raise DataError(f"{path} holds no table. It needs a row of column names, and rows of values below it.")
    at = _header_row(head)
    header, below = head[at], head[at + 1 :]
    # R gives its row names no heading. Where commas separate, the extra value may be half of a number.
    if delimiter not in (None, ",") and _has_row_names(header, below):
        header = ["", *header]
    names, width, short = _trimmed(header), len(_trimmed(header)), 0
    body: list[Row] = []
    for row in chain(below, rows):
        cells = _trimmed(row)
        if delimiter and len(cells) > width and len(row) > len(header):
            raise DataError(
                f"{path}, row {len(body) + 1} ({', '.join(cells)[:80]}) has {len(cells)} values under {width} column "
                "names. Name every column, and put quotation marks round text that holds the separator."
            )
        if cells != names:
            short += 1 < len(row) < width
            body.append(cells[:width] + [""] * (width - len(cells)))
            if len(body) % 1024 == 1:
                limits.refuse_large_table(path, len(body), width)
    limits.refuse_large_table(path, len(body), width)
    if delimiter and short:
        journal.warn(
            "samples",
            f"In {path.name}, {counted(short, 'row')} {'has' if short == 1 else 'have'} fewer values than there are "
            "columns. The last columns are taken to be the empty ones.",
        )
    return pd.DataFrame(body, columns=_distinct(names), dtype=object)


def _trimmed(row: Row) -> Row:
    end = len(row)
    while not row[end - 1]:
        end -= 1
    return row[:end]


def _has_row_names(header: Row, below: list[Row]) -> bool:
    distinct = len({row[0] for row in below}) == len(below)
    return distinct and all(len(row) == len(header) + 1 for row in below) and any(row[-1] for row in below)


def _header_row(head: list[Row]) -> int:
    """The row that names coordinates, or else the fullest above the values. R and pandas leave its first cell empty."""
    for at, row in enumerate(head):
        for pair in coordinate_pairs(row):
            values = [
                below[row.index(name)] for below in head[at + 1 : at + 3] for name in pair if len(below) >= len(row)
            ]
            if sum(bool(NUMERAL.fullmatch(value)) for value in values) > 1 and not any(map(NUMERAL.fullmatch, row)):
                return at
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
