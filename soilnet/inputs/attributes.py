"""The columns of a file of samples, read as text or as numbers."""

import re
import unicodedata
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from soilnet.core.arrays import Array, Floats
from soilnet.core.errors import DataError, UsageError
from soilnet.core.journal import Journal
from soilnet.core.wording import listing

NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", re.ASCII)
WHOLE = re.compile(r"([+-]?\d{1,18})([.,]0{1,2}|\.0+)?", re.ASCII)
MISSING_WORDS = re.compile(r"n/?a|n\.a\.|#n/a|#[a-z/0]+[!?]|nan|null|<null>|<na>|nodata|-+|[–—?.]", re.IGNORECASE)
# By decimal mark: a number that has thousands marked with the other one, and a number that shows the mark for sure.
GROUPED = {mark: re.compile(rf"[+-]?[1-9]\d{{0,2}}([{other}]\d{{3}})+([{mark}]\d*)?") for mark, other in (".,", ",.")}
PLAIN = {mark: re.compile(rf"[+-]?\d*[{mark}]\d+([eE][+-]?\d+)?") for mark in ".,"}
DOUBTFUL = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
# Invisible, but part of Persian and Indic spelling.
JOINERS = "\u200c\u200d"
FULL_WIDTH = re.compile(r"[\uff01-\uff5e]")
SPACED_THOUSANDS = re.compile(r"(?<=\d)[ '’](?=\d{3}(\D|$))")


@dataclass(frozen=True)
class Attributes:
    source: str
    frame: pd.DataFrame
    journal: Journal
    typed: bool = True
    """Whether the file tells text from numbers and from missing values, as a GeoPackage does and a table does not."""
    _texts: dict[str, Array] = field(default_factory=dict, repr=False)

    def __len__(self) -> int:
        return len(self.frame)

    @property
    def columns(self) -> list[str]:
        return list(self.frame.columns)

    def find(self, name: str, option: str) -> str:
        """The column that an option names, in whatever letter case."""
        alike = [column for column in self.columns if column.casefold() == name.strip().casefold()]
        if name not in self.columns and len(alike) != 1:
            raise UsageError(
                f"{option} {name}: {self.source} has no such column. Its columns are {listing(self.columns, 60)}."
            )
        return name if name in self.columns else alike[0]

    def is_stored_as_text(self, column: str) -> bool:
        return self.typed and not pd.api.types.is_numeric_dtype(self.frame[column])

    def texts(self, column: str) -> Array:
        """Tidied text, and "" where there is none. A whole number has no decimals."""
        if column not in self._texts:
            self._texts[column] = _texts(self.frame[column])
        return self._texts[column]

    def numbers(self, column: str) -> Floats:
        """NaN where a cell holds no finite number."""
        if pd.api.types.is_numeric_dtype(self.frame[column]):
            values = self.frame[column].to_numpy(float, na_value=np.nan)
        else:
            which, distinct = pd.factorize(self.texts(column))
            bare = [_bare(text) for text in distinct]
            mark = self._decimal_mark(column, bare)
            values = np.array([_number(text, mark) for text in bare], float)[which]
        return np.where(np.isfinite(values), values, np.nan)

    def examples(self, column: str) -> str:
        distinct = [text for text in pd.unique(self.texts(column)) if text]
        shown = ", ".join(text[:24] for text in distinct[:3])
        return f"  {column}: {shown}{f', ... ({len(distinct):,} values)' if len(distinct) > 3 else ''}"

    def _decimal_mark(self, column: str, texts: list[str]) -> str:
        """1,234 and 1.234 are read as the column's other numbers say, or else as the rest of the file's do."""
        doubtful = [text for text in texts if _is_doubtful(text)]
        if not doubtful:
            return "."
        marks = _decimal_marks(texts) or self._file_marks
        if len(marks) == 1:
            (mark,) = marks
            grouped = [text for text in doubtful if mark not in text]
            if not grouped:
                return mark
            # One mistyped 1,5 among bulk densities must not make thousands of all the others.
            if self._file_marks == marks or any(GROUPED[mark].fullmatch(text) and mark in text for text in texts):
                reading = f"{_number(grouped[0], mark):g}"
                self.journal.warn("samples", f"In {column}, {grouped[0]} is read as {reading}, with thousands marked.")
                return mark
        elif not any("," in text for text in texts if _is_doubtful(text) or _decimal_marks([text])):
            if marks:
                self.journal.warn(
                    "samples", f"The file has both decimal marks. In {column}, {doubtful[0]} has decimals."
                )
            return "."
        raise DataError(
            f"In {self.source}, column {column}, {doubtful[0]} could have decimals or thousands. "
            "Save the numbers with one decimal mark throughout, and no thousands separator."
        )

    @cached_property
    def _file_marks(self) -> set[str]:
        return set() if self.typed else _decimal_marks(list(pd.unique(self.frame.head(500).to_numpy().ravel())))


def _texts(values: pd.Series) -> Array:
    try:
        which, distinct = pd.factorize(values)
    except TypeError:
        # GeoJSON may hold lists.
        which, distinct = pd.factorize(values.map(str, na_action="ignore"))
    return np.array([*map(_text, np.asarray(distinct)), ""], object)[which]


def _text(value: object) -> str:
    if isinstance(value, (float, np.floating)) and float(value).is_integer() and abs(float(value)) < 1e15:
        return str(int(value))
    text = unicodedata.normalize("NFC", str(value))
    if not text.isprintable():
        # Control characters are never part of a name, and XML cannot hold them.
        text = "".join(
            c for c in text if c.isspace() or c in JOINERS or unicodedata.category(c) not in ("Cc", "Cf", "Cs", "Cn")
        )
    return " ".join(text.split())


def _bare(text: str) -> str:
    """A number without its unit, its spaces and its typography."""
    if NUMBER.fullmatch(text):
        return text
    plain = unicodedata.normalize("NFKC", text) if FULL_WIDTH.search(text) else text
    return SPACED_THOUSANDS.sub("", plain.replace("−", "-").rstrip("°% "))


def _is_doubtful(text: str) -> bool:
    return DOUBTFUL.fullmatch(text) is not None


def _decimal_marks(texts: list[str]) -> set[str]:
    sure = [text for text in texts if not _is_doubtful(text)]
    return {mark for mark in ".," if any(PLAIN[mark].fullmatch(text) or GROUPED[mark].fullmatch(text) for text in sure)}


def _number(text: str, mark: str) -> float:
    if NUMBER.fullmatch(text) and mark == ".":
        return float(text)
    for decimal, thousands in (".,", ",.") if mark == "." else (",.", ".,"):
        if GROUPED[decimal].fullmatch(text) or PLAIN[decimal].fullmatch(text):
            return float(text.replace(thousands, "").replace(decimal, "."))
    return float(text) if NUMBER.fullmatch(text) else np.nan
