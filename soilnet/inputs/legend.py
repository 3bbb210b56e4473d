"""The soil types of a map: their names, codes and colours, with the user's own legend if there is one."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path

from soilnet.core.colours import distinct_colours
from soilnet.core.errors import DataError
from soilnet.core.journal import Journal
from soilnet.core.names import from_csv_text
from soilnet.core.target import SoilTypes
from soilnet.core.wording import listing
from soilnet.inputs.attributes import WHOLE, Attributes
from soilnet.inputs.column_names import named
from soilnet.inputs.labels import label_key
from soilnet.inputs.tables import read_table
from soilnet.inputs.wording import natural_order

LARGEST_CODE = 2**31 - 2
COLOUR = r"(hex)?colou?r(hex|code)?|hex|rgb|fill"
CHANNELS = ("r|red", "g|green", "b|blue")
# From the surest to the least sure.
NEW_NAMES = (r"new.*|merge.*|rename.*|to|into", r"(soil|class|full|long)?name", r"label|legend|group|class", r"desc.*")


@dataclass(frozen=True)
class Entry:
    """What a legend says of one surveyed label. Any of it may be empty."""

    name: str = ""
    colour: str = ""
    code: int | None = None


def read_legend(path: Path, labels: Collection[str], encoding: str | None, journal: Journal) -> dict[str, Entry]:
    """By label key. The surveyed labels are in whichever column holds the most of them."""
    table = Attributes(str(path), read_table(path, encoding, journal=journal), journal, typed=False)
    cells = {column: [from_csv_text(text) for text in table.texts(column)] for column in table.columns}
    wanted = set(map(label_key, labels))
    key = max(cells, key=lambda column: len(wanted & set(map(label_key, cells[column]))))
    if not wanted & set(map(label_key, cells[key])):
        raise DataError(
            f"No column of the legend {path} holds the samples' labels, such as {listing(sorted(labels), 4)}."
        )

    others = [column for column in cells if column != key]
    colours, codes = named(others, COLOUR), named(others, "(new)?(code|value)")
    channels = [column for channel in CHANNELS for column in named(others, channel)[:1]]
    rest = [column for column in others if column not in (*colours, *codes, *channels, "activation")]
    names = [column for pattern in NEW_NAMES for column in named(rest, pattern)] or rest[: len(rest) == 1]
    if not (names or colours or codes or len(channels) == 3):
        raise DataError(f"The legend {path} needs a column `name` or `colour` beside the labels in {key}.")

    entries: dict[str, Entry] = {}
    for row, label in enumerate(cells[key]):
        rgb = ",".join(cells[column][row] for column in channels) if len(channels) == 3 else ""
        colour = _colour(cells[colours[0]][row] if colours else rgb.strip(","), path)
        entry = Entry(cells[names[0]][row] if names else "", colour, _code(cells[codes[0]][row]) if codes else None)
        if label and entries.setdefault(label_key(label), entry) != entry:
            raise DataError(f"The legend {path} has two different rows for {label}. Keep one.")
    if absent := sorted(label for label in labels if label_key(label) not in entries):
        journal.warn("samples", f"Not in the legend, and kept as they are: {listing(absent)}.")
    return entries


def renamed(labels: Iterable[str], legend: dict[str, Entry]) -> dict[str, str]:
    """The name on the map of each surveyed label."""
    names = {label: legend.get(label_key(label), Entry()).name or label for label in sorted(labels, key=natural_order)}
    spelling = {label_key(name): name for name in reversed(names.values())}
    return {label: spelling[label_key(name)] for label, name in names.items()}


def soil_types(column: str, labels: Collection[str], legend: dict[str, Entry], journal: Journal) -> SoilTypes:
    """The types stand in the order of their surveyed labels, so that renaming them does not change the map."""
    members = defaultdict(list)
    for label, name in renamed(labels, legend).items():
        members[name].append(label)
    if merged := [f"{name} ({listing(group, 4)})" for name, group in members.items() if len(group) > 1]:
        journal.note("samples", f"Merged by the legend: {listing(merged)}.")
    entries = [[legend.get(label_key(label), Entry()) for label in group] for group in members.values()]
    given = [next((entry.colour for entry in group if entry.colour), "") for group in entries]
    spare = (colour for colour in distinct_colours(len(given)) if colour not in given)
    choices = (
        [group[0].code for group in entries],
        [_code(name) for name in members],
        [_code(group[0]) for group in members.values()],
        range(1, len(members) + 1),
    )
    codes = next(codes for codes in choices if len(set(codes) - {None}) == len(members))
    if codes is choices[-1] and all(map(WHOLE.fullmatch, members)):
        journal.note("samples", f"Labels beyond ±{LARGEST_CODE:,} cannot be codes, so the types are numbered from 1.")
    aliases = tuple((label, name) for name, group in members.items() for label in group if label != name)
    colours = tuple(colour or next(spare) for colour in given)
    return SoilTypes(column, tuple(members), tuple(code for code in codes if code is not None), colours, aliases)


def _code(text: str) -> int | None:
    whole = WHOLE.fullmatch(text)
    return int(whole[1]) if whole and abs(int(whole[1])) <= LARGEST_CODE else None


def _colour(text: str, path: Path) -> str:
    if not text:
        return ""
    if digits := re.fullmatch(r"#?([0-9a-f]{6})([0-9a-f]{2})?", text.lower()):
        return f"#{digits[1]}"
    channels = re.fullmatch(r"(?:rgb)?\(?(\d{1,3})[ ,;]+(\d{1,3})[ ,;]+(\d{1,3})(?:[ ,;]+\d+)?\)?", text)
    if channels and max(map(int, channels.groups())) <= 255:
        return "#" + bytes(map(int, channels.groups())).hex()
    from matplotlib.colors import to_hex

    try:
        return to_hex(text.lower().replace(" ", ""))
    except ValueError as error:
        raise DataError(f"In the legend {path}, “{text}” is not a colour. Write it as #rrggbb.") from error
