"""The names that a raster gives to its categories."""

from xml.etree import ElementTree

import rasterio.shutil
from rasterio.io import DatasetReader, MemoryFile

TEXT_FIELD = "2"
VALUE_USAGE = "5"


def category_names(dataset: DatasetReader) -> dict[int, dict[int, str]]:
    """By band index, the name of each code. rasterio has no call for these, but a VRT of any format spells them out."""
    with MemoryFile(ext=".vrt") as memory:
        rasterio.shutil.copy(dataset, memory.name, driver="VRT")
        root = ElementTree.fromstring(memory.read().decode("utf-8", "replace"))
    names = {}
    for index, band in enumerate(root.findall("VRTRasterBand"), start=1):
        listed = {code: entry.text or "" for code, entry in enumerate(band.iterfind("CategoryNames/Category"))}
        found = listed or _from_table(band) or _from_flags(dataset.tags(index))
        names[index] = {code: name.strip() for code, name in found.items() if name.strip()}
    return names


def _from_table(band: ElementTree.Element) -> dict[int, str]:
    fields = band.findall("GDALRasterAttributeTable/FieldDefn")
    texts = [at for at, field in enumerate(fields) if field.findtext("Type") == TEXT_FIELD]
    values = [
        at
        for at, field in enumerate(fields)
        if field.findtext("Usage") == VALUE_USAGE or field.findtext("Name", "").lower() == "value"
    ]
    names = {}
    for position, row in enumerate(band.iterfind("GDALRasterAttributeTable/Row") if texts else ()):
        code = (row[values[0]].text or "") if values else str(position)
        if code.lstrip("-").isdecimal():
            names[int(code)] = row[texts[0]].text or ""
    return names


def _from_flags(tags: dict[str, str]) -> dict[int, str]:
    """NetCDF's way."""
    codes, meanings = tags.get("flag_values", "").strip("{}").split(","), tags.get("flag_meanings", "").split()
    return {int(code): name for code, name in zip(codes, meanings, strict=False) if code.strip().isdecimal()}
