"""How a model shows itself at a prompt and in a notebook."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from soilnet.core.target import SoilTypes
from soilnet.core.wording import counted, listing, percent
from soilnet.model.model import Model
from soilnet.outputs.report.findings import Json
from soilnet.outputs.report.summary import verdict

UNTESTED = "Loaded from a file, which does not hold its validation."


def as_text(model: Model, report: Json | None) -> str:
    layers = f"Covariates: {listing((layer.name for layer in model.layers), 20)}."
    return "\n".join([f"<soilnet.Model of {_subject(model)}>", *_sentences(report), layers])


def as_html(model: Model, report: Json | None) -> str:
    """Whatever users wrote is escaped, so it stays text."""
    environment = Environment(loader=PackageLoader(__package__, "."), autoescape=True, undefined=StrictUndefined)
    environment.filters["percent"] = percent
    types = model.target if isinstance(model.target, SoilTypes) else None
    context = {"subject": _subject(model), "sentences": _sentences(report), "layers": model.layers}
    return environment.get_template("model.html").render(context, types=types, report=report)


def _subject(model: Model) -> str:
    target = model.target
    kind = counted(len(target.labels), "soil type") if isinstance(target, SoilTypes) else "a property"
    return f"{target.name}: {kind}, from {counted(len(model.layers), 'covariate')}"


def _sentences(report: Json | None) -> list[str]:
    if report is None:
        return [UNTESTED]
    found = verdict(report)
    return [found.headline, *found.remarks]
