"""How QGIS draws the samples."""

from xml.etree.ElementTree import Element

from soilnet.core.target import SoilTypes, Target
from soilnet.outputs.markup import node

SAMPLES_FILE, SAMPLES_LAYER = "sample_predictions.gpkg", "sample_predictions"
INK, MISS = "#222222", "#d7301f"

Rule = tuple[str, str, Element]
"""A label, a QGIS expression, and the marker for the samples that meet it."""


def sample_style(target: Target) -> list[Element]:
    """Soil types in the map's colours, so that a pit that disagrees stands out; a property by its held-out error."""
    rules = _type_rules(target) if isinstance(target, SoilTypes) else _property_rules()
    rules.append(("Not used", 'NOT "used"', marker("cross2", INK, size=1.1)))
    lines = (
        node("rule", key=f"rule{number}", label=label, filter=condition, symbol=number)
        for number, (label, condition, _) in enumerate(rules)
    )
    symbols = (node("symbol", marker, type="marker", name=number) for number, (_, _, marker) in enumerate(rules))
    renderer = node("renderer-v2", node("rules", *lines, key="root"), node("symbols", *symbols), type="RuleRenderer")
    return [renderer, node("previewExpression", '"id"')]


def _type_rules(target: SoilTypes) -> list[Rule]:
    return [
        (label, f'"used" AND "observed_code" = {code}', marker("circle", colour))
        for label, code, colour in zip(target.labels, target.codes, target.colours, strict=True)
    ]


def _property_rules() -> list[Rule]:
    return [
        (
            "Within its held-out 90% interval",
            '"observed" >= "lower" AND "observed" <= "upper"',
            marker("circle", "#ffffff"),
        ),
        ("Above it", '"observed" > "upper"', marker("triangle", MISS, size=2.8)),
        ("Below it", '"observed" < "lower"', marker("triangle", "#2b8cbe", size=2.8, angle=180)),
        ("Not held out", '"used" AND "predicted" IS NULL', marker("circle", "#999999")),
    ]


def marker(shape: str, colour: str, size: float = 1.8, outline: float = 0.15, angle: int = 0) -> Element:
    """Sizes are in millimetres."""
    settings = {
        "name": shape,
        "color": colour,
        "size": size,
        "angle": angle,
        "outline_color": INK,
        "outline_width": outline,
    }
    options = (node("Option", type="QString", name=name, value=value) for name, value in settings.items())
    return node("layer", node("Option", *options, type="Map"), **{"class": "SimpleMarker"})
