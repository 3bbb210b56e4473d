"""Soil type labels: which spellings are one class, and which words mean that there is no label."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable

import numpy as np

from soilnet.core.arrays import Array
from soilnet.core.wording import counted, listing
from soilnet.inputs.attributes import JOINERS, MISSING_WORDS, WHOLE, Attributes

FILL = re.compile(r"-(99+|3276[78])(\.0+)?")


def label_key(label: str) -> str:
    """Equal for spellings of one class. Names ignore case and spaces; short codes keep their case, as legends use it.

    >>> label_key("Gleysol") == label_key("gleysol "), label_key("3.0") == label_key("3")
    (True, True)
    >>> label_key("CaB") == label_key("CAB")
    False
    """
    bare = re.sub(rf"[\s{JOINERS}]", "", unicodedata.normalize("NFKC", label))
    if whole := WHOLE.fullmatch(bare):
        return str(int(whole[1]))
    return bare if _is_short_code(bare) else bare.casefold().rstrip(".")


def read_labels(table: Attributes, column: str, known: Iterable[str] = ()) -> Array:
    """Each row's label in its commonest spelling, or "". Labels that are `known` are never taken for missing."""
    texts = table.texts(column)
    counts = Counter(filter(None, texts))
    for word in _missing(table, column, counts, set(known)):
        rows = counted(counts.pop(word), "row")
        table.journal.note("samples", f"In {column}, “{word}” is read as a missing label, not as a soil type ({rows}).")
    spellings = defaultdict(list)
    for text in sorted(counts, key=lambda text: (-counts[text], not text[0].isupper(), text.isupper(), text)):
        spellings[label_key(text)].append(text)
    numbered = all(map(WHOLE.fullmatch, counts))
    chosen = {text: key if numbered else alike[0] for key, alike in spellings.items() for text in alike}
    _report_spellings(table, column, list(spellings.values()))
    return np.array([chosen.get(text, "") for text in texts], object)


def _is_short_code(bare: str) -> bool:
    if len(bare) <= 3:
        return True
    is_word = bare.isalpha() and (bare.islower() or bare.isupper() or bare.istitle())
    return len(bare) <= 5 and not is_word


def _missing(table: Attributes, column: str, counts: Counter[str], known: set[str]) -> list[str]:
    words = [text for text in counts if MISSING_WORDS.fullmatch(text) and text not in known]
    others = [text for text in counts if text not in words]
    for word in [word for word in words if word.isalpha() and len(word) <= 3]:
        # Among codes, NA is one more, unless the file writes NA for its other missing values. Na is never missing.
        among_codes = (
            any(len(text) <= 4 and not WHOLE.fullmatch(text) for text in others)
            and np.median(list(map(len, others))) <= 4
        )
        labelled = table.texts(column) != word
        elsewhere = any((table.texts(other)[labelled] == word).any() for other in table.columns if not table.typed)
        if table.typed or word in ("Na", "Nan") or (among_codes and not elsewhere and word != "NaN"):
            words.remove(word)
            others.append(word)
    for word in {"NA", "Na", "na"} & set(others):
        table.journal.note("samples", f"In {column}, “{word}” is read as a soil type, not as a missing label.")
    return words + [text for text in others if FILL.fullmatch(text) and text not in known]


def _report_spellings(table: Attributes, column: str, classes: list[list[str]]) -> None:
    if merged := [" = ".join(alike) for alike in classes if len(alike) > 1]:
        table.journal.note("samples", f"Spellings taken for one soil type: {listing(merged)}.")
    stored = set(table.frame[column].dropna().astype(str).unique()) if table.is_stored_as_text(column) else set()
    if padded := sorted({text.strip() for text in stored if text != text.strip()} - {""}):
        table.journal.note("samples", f"Spaces round a label are ignored: {listing(padded)}.")
    by_letters = defaultdict(list)
    for alike in classes:
        by_letters[alike[0].casefold()].append(alike[0])
    if apart := [" / ".join(sorted(codes)) for codes in by_letters.values() if len(codes) > 1]:
        table.journal.warn(
            "samples",
            f"Short codes that differ only by case are kept apart: {listing(apart)}. To merge them, give a --legend.",
        )
