"""All that a run hands to its report."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from soilnet.core.grid import Grid
from soilnet.core.journal import Notice
from soilnet.core.products import MapSummary, Product
from soilnet.core.survey import Survey
from soilnet.core.target import Target
from soilnet.core.validation import Validation

Json = dict[str, Any]


class Explained(Protocol):
    def as_dict(self) -> Json: ...


@dataclass(frozen=True)
class Findings:
    """`predict` has no survey and no validation; `train` has no summary and no products."""

    grid: Grid
    target: Target
    layers: Sequence[Json]
    """As from `Stack.describe`."""
    notices: Sequence[Notice] = ()
    settings: Mapping[str, Any] = field(default_factory=dict)
    inputs: Mapping[str, Any] = field(default_factory=dict)
    """The name of the file in each role."""
    survey: Survey | None = None
    validation: Validation | None = None
    summary: MapSummary | None = None
    products: Sequence[Product] = ()
    """The rasters that are already in the report's folder."""
    outside_share: float = 0.0
    """The share of the area that is outside applicability."""
    model: Mapping[str, Any] = field(default_factory=dict)
    """As from `Model.describe`."""
    explanations: Explained | None = None
