"""The fitted whole: all that it takes to map an area."""

from dataclasses import dataclass
from typing import Any

from soilnet.assessment.applicability import Applicability
from soilnet.core.covariates import Layer
from soilnet.core.plane import Plane
from soilnet.core.survey import Samples
from soilnet.core.target import Target
from soilnet.network import domains  # noqa: F401  # a model file can hold only the kinds of `Fitted` that are imported
from soilnet.network.fitted import Fitted


@dataclass(frozen=True, eq=False)
class Model:
    target: Target
    layers: tuple[Layer, ...]
    plane: Plane
    """The frame of the survey's positions."""
    predictor: Fitted
    applicability: Applicability
    set_threshold: float
    """The least share of the activations that puts a soil type in the conformal set."""
    extremes: tuple[float, float] = (0.0, 1.0)
    """For a property, the ends of its colour ramp."""
    samples: Samples | None = None
    """The training samples. A model that does not draw on location keeps none."""
    sample_ids: tuple[str, ...] | None = None

    @property
    def spatial(self) -> bool:
        return self.predictor.spatial

    def describe(self) -> dict[str, Any]:
        """Plain data for the report. The sizes are of one network."""
        committee = self.predictor.networks[0].committee
        return {
            "spatial": self.spatial,
            "members": len(committee.weights),
            "hidden_units": committee.layout.hidden_units,
            "weights": int((committee.weights[0] != 0).sum()),
            "applicability_threshold": self.applicability.threshold,
            **self.predictor.history,
        }
