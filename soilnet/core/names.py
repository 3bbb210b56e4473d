"""File names for users' labels, which may hold any text."""

import re
import unicodedata
from collections.abc import Iterable

# Leaves room for a folder within the 260 characters of a Windows path.
LONGEST_STEM = 60
WINDOWS_DEVICE = re.compile(r"con|prn|aux|nul|(com|lpt)[0-9¹²³]", re.IGNORECASE)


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


def _plain(label: str) -> str:
    """Letters, their accents, digits and hyphens, with one underscore for each run of anything else."""
    kept = (
        letter if letter == "-" or unicodedata.category(letter)[0] in "LMN" else " "
        for letter in unicodedata.normalize("NFC", label)
    )
    stem = "_".join("".join(kept).split())[:LONGEST_STEM].lstrip("-") or "unnamed"
    return f"{stem}_" if WINDOWS_DEVICE.fullmatch(stem) else stem


def _folded(stem: str) -> str:
    # Windows compares names in upper case, and macOS folds them.
    return unicodedata.normalize("NFD", stem.upper().casefold())
