"""Build the XML that QGIS and GDAL read."""

import re
from xml.etree.ElementTree import Element, indent, tostring

# XML has no way to write these, and one of them in a label would make the whole file unreadable.
UNWRITABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def node(tag: str, /, *content: Element | str | float, **attributes: object) -> Element:
    """An element with children or with text."""
    element = Element(tag, {name: str(value) for name, value in attributes.items()})
    for item in content:
        if isinstance(item, Element):
            element.append(item)
        else:
            element.text = str(item)
    return element


def document(root: Element) -> bytes:
    indent(root)
    return UNWRITABLE.sub(" ", tostring(root, encoding="unicode") + "\n").encode()
