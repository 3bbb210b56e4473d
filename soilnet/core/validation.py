"""What cross-validation finds, in the form that the report and the model both draw on."""

from dataclasses import dataclass
from typing import Protocol

from soilnet.core.arrays import Floats, Integers


class Predictor(Protocol):
    """Anything fitted to samples."""

    def predict(self, patterns: Floats, positions: Floats | None = None) -> Floats:
        """One row a pattern: the activations, or a property's prediction and its lower and upper bound.

        Without positions, the answer is that for a place far from every sample.
        """
        ...


@dataclass(frozen=True)
class Folds:
    """A division of the samples for validation."""

    scheme: str
    """One of knndm, random, blocks, group and split."""
    reason: str
    """Which folds these are and why, in plain words."""
    fold: Integers
    """Each sample's fold, from 0; -1 for one that is never held out."""
    distances: Floats
    """Metres from each held-out sample to the nearest that trained its model; NaN if never held out."""
    map_distances: Floats
    """Metres from each cell of the survey's `Area` to the nearest sample."""
    weights: Floats
    """The weight of each held-out error in the map's accuracy, with a mean of one; 0 if never held out."""
    clustered: bool = False
    """Whether clusters or blocks of neighbouring samples were held out whole."""

    @property
    def count(self) -> int:
        return int(self.fold.max()) + 1


@dataclass(frozen=True)
class Validation:
    """Held-out predictions, laid out as by `Predictor.predict`, with NaN rows for samples never held out."""

    folds: Folds
    predictors: tuple[Predictor, ...]
    """The predictor of each fold, fitted without it."""
    predicted: Floats
    covariates_only: Floats | None = None
    """The same without location, where the model draws on it."""
    forest: Floats | None = None
    """A random forest's on the same folds, where asked for. It has no bounds: those columns are NaN."""
