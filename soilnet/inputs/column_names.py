"""What soil surveyors call their columns. Patterns match a name in lower case, without punctuation or unit."""

import re
from collections.abc import Iterable

from soilnet.inputs.wording import is_named, words

_SYSTEM = r"(utm|gps|wgs|gda|nad|etrs|mga|rd|dd|deg|decimal|m|\d)*"
_AXIS = rf"{_SYSTEM}(point|coord[a-z]*|pos)?{{}}(coo?r?d?[a-z]*|pos)?{_SYSTEM}"
EASTING = _AXIS.format("(x|e|east|eastings?|este|rechtswert|ostwert)")
NORTHING = _AXIS.format("(y|n|north|northings?|norte|hochwert|nordwert)")
LONGITUDE = _AXIS.format("(lon|long|lng|longitude?|longitudine|laenge|länge)")
LATITUDE = _AXIS.format("(lat|latitude?|latitudine|breite)")
GEOMETRY = r"wkt(geom)?|geom(etry)?|thegeom"

_RANK = r"(type|class|group|series|unit|mapunit|name|order|taxon|family|code|label)"
SOIL_CLASS = (
    rf"(soils?{_RANK}*|(wrb|rsg|usda|fao|asc)(\d*|soil|rsg){_RANK}*|tax(on(omy|name)?|[gsno][a-z]{{2,6}}|class[a-z]*)"
    rf"|series|greatgroup|greatsoilgroup|subgroup|suborder|referencesoilgroup|mapunit|musym|compname"
    r"|bodenty?p|bodemtype|typedesol|typesol|tipo(de)?s(ue|o)lo)\d*"
)
ANY_CLASS = r"(class(es)?|classification|label)(name|code|id)?\d*"
CLASS_WORDS = r"class(es)?|type|group|unit|series|code|category|zone|cluster|taxon|terron|label|order"

_THING = r"(sample|site|pit|profile|pedon|point|station|plot|core|auger|obs|observation|source|poly|polygon|location)"
# From the surest to the least sure.
IDENTIFIERS = (r"u?id", rf"(soil)?{_THING}u?id", rf"(soil)?{_THING}(no|nr|num|number|code|name|key)?", r"fid|objectid")

_DEPTH = r"(hzn?|horizon|layer)?(depth|dep)?{}(depth|dep|limit|boundary)?(cm|mm|m|r)?"
TOP = _DEPTH.format("(top|upper|upp|from|start|min|uhdi|hzdept)")
BOTTOM = _DEPTH.format("(bottom|bot|lower|low|to|end|max|base|lhdi|hzdepb)")
INTERVAL = r"(hzn?|horizon|layer|sample)?(depth|interval|depthinterval|depthrange)(cm|mm|m)?"


def named(columns: Iterable[str], pattern: str) -> list[str]:
    return [column for column in columns if is_named(column, pattern)]


def coordinate_pairs(columns: Iterable[str]) -> list[tuple[str, str]]:
    """The pairs of columns that may be x and y: projected ones first, and a bare E and N only for want of others."""
    columns = [column for column in columns if len(column) < 40]
    pairs = []
    for across, up in ((EASTING, NORTHING), (LONGITUDE, LATITUDE)):
        xs, ys = (sorted(named(columns, axis), key=lambda name: words(name) in (["e"], ["n"])) for axis in (across, up))
        pairs += list(zip(xs, ys, strict=False))
    return pairs


def sounds_like_classes(column: str) -> bool:
    if is_named(column, f"{SOIL_CLASS}|{ANY_CLASS}"):
        return True
    return any(re.fullmatch(CLASS_WORDS, word) for word in words(re.sub(r"[(\[].*", "", column)))
