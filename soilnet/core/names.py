"""Users' labels, which may hold any text, as file names and as cells of a spreadsheet."""

import re
import unicodedata
from collections.abc import Iterable

# Leaves room for a folder within the 260 characters of a Windows path.
LONGEST_STEM = 60
WINDOWS_DEVICE = re.compile(r"con|prn|aux|nul|(com|lpt)[0-9¹²³]", re.IGNORECASE)
FORMULA = re.compile(r"'*([=@\t\r]|[+-](?![0-9.]*\Z))")


def file_stems(labels: Iterable[str]) -> list[str]:
    """A file name for each label, valid everywhere and distinct even where letter case is ignored.

    >>> file_stems(["Gleysol/Histosol", "CaB", "CAB", "CON", "Rędzina"])
    ['Gleysol_Histosol', 'CaB', 'CAB_2', 'CON_', 'Rędzina']
    """
    stems, taken = [], set()
    for label in labels:
        plain = stem = _plain(label)
        number = 1
        while _folded(stem) in taken:
            number += 1
            stem = f"{plain}_{number}"
        taken.add(_folded(stem))
        stems.append(stem)
    return stems


def csv_text(label: str) -> str:
    """Put an apostrophe before a label that a spreadsheet would run as a formula.

    >>> csv_text("=1+1"), csv_text("-3")
    ("'=1+1", '-3')
    """
    return f"'{label}" if FORMULA.match(label) else label


def from_csv_text(cell: str) -> str:
    """Undo `csv_text`."""
    return cell.removeprefix("'") if FORMULA.match(cell) else cell


def _plain(label: str) -> str:
    """Letters, their accents, digits and hyphens, with one underscore for each run of anything else."""
    label = re.sub(r"\A-(?=[0-9])", "minus ", label)  # a name that begins with a hyphen passes for an option
    kept = (
        letter if letter == "-" or unicodedata.category(letter)[0] in "LMN" else " "
        for letter in unicodedata.normalize("NFC", label)
    )
    stem = "_".join("".join(kept).split())[:LONGEST_STEM].lstrip("-") or "unnamed"
    return f"{stem}_" if WINDOWS_DEVICE.fullmatch(stem) else stem


def _folded(stem: str) -> str:
    # Windows compares names in upper case, and macOS folds them.
    return unicodedata.normalize("NFD", stem.upper().casefold())
