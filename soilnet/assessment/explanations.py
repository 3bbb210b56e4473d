"""What the network has learned, in a soil scientist's terms."""

from dataclasses import asdict, dataclass
from typing import Any

from soilnet.assessment.curves import Curve, response_curves
from soilnet.assessment.importance import Importance
from soilnet.assessment.sentences import Sentence, in_units, sentences
from soilnet.core.covariates import Layer
from soilnet.core.survey import Survey
from soilnet.core.target import SoilTypes, Target
from soilnet.core.validation import Predictor, Validation

MOST_CURVES = 16


@dataclass(frozen=True)
class Explanations:
    target: Target
    layers: tuple[Layer, ...]
    importance: Importance
    curves: list[Curve]
    """Of the most important covariates, in that order."""
    sentences: list[Sentence]

    def as_dict(self) -> dict[str, Any]:
        """Plain values for JSON. Covariates stand in order of importance, and soil types in the target's order."""
        return {
            "importance": self._importance(),
            "curves": [self._curve(curve) for curve in self.curves],
            "sentences": [asdict(sentence) for sentence in self.sentences],
        }

    @property
    def _labels(self) -> tuple[str, ...]:
        return self.target.labels if isinstance(self.target, SoilTypes) else (self.target.name,)

    def _importance(self) -> dict[str, Any]:
        rises, shares, of_types = self.importance.overall, self.importance.shares, isinstance(self.target, SoilTypes)
        order = _ranked(self.importance)
        by_class = zip(self._labels, self.importance.shares_by_class.round(4), strict=True)
        return {
            "measure": "Brier score" if of_types else "mean squared error",
            "layers": [
                {"name": self.layers[i].name, "rise": float(rises[i]), "share": float(shares[i])} for i in order
            ],
            "location": {"rise": self.importance.location, "share": float(shares[-1])},
            "by_class": [
                {"label": label, "shares": own[order].tolist(), "location": float(own[-1])}
                for label, own in by_class
                if of_types
            ],
        }

    def _curve(self, curve: Curve) -> dict[str, Any]:
        named = curve.layer.kind == "categorical"
        return {
            "layer": curve.layer.name,
            "kind": curve.layer.kind,
            "values": [float(str(value)) for value in curve.values],  # 0.1, not float32's 0.10000000149
            "names": [in_units(curve.layer, code, 0) for code in curve.values] if named else None,
            "effects": {
                label: [float(f"{effect:.4g}") for effect in effects]
                for label, effects in zip(self._labels, curve.effects.T, strict=True)
            },
        }


def explain_map(survey: Survey, validation: Validation, predictor: Predictor, importance: Importance) -> Explanations:
    """Curves and sentences describe `predictor`, which makes the map; confusions are those of the validation."""
    curves = response_curves(survey, predictor, _ranked(importance)[:MOST_CURVES])
    said = sentences(survey, validation, predictor, importance)
    return Explanations(survey.target, survey.layers, importance, curves, said)


def _ranked(importance: Importance) -> list[int]:
    return [int(index) for index in (-importance.overall).argsort(kind="stable")]
