"""The random forest that a soil mapper would otherwise use, for comparison."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from soilnet.core.arrays import Floats
from soilnet.core.covariates import Layer
from soilnet.core.survey import Samples
from soilnet.core.target import SoilTypes, Target
from soilnet.training.codes import MOST_CATEGORIES, commonest

TREES = 300
MOST_SAMPLES_A_TREE = 10_000


@dataclass(frozen=True, eq=False)
class Forest:
    """scikit-learn's forest on the covariates, with a column for each category."""

    estimator: Any
    categories: dict[int, Floats]
    target: Target

    @classmethod
    def fit(cls, samples: Samples, layers: Sequence[Layer], target: Target, seed: int) -> "Forest":
        from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

        settings = {"random_state": seed % 2**32, "max_samples": min(len(samples), MOST_SAMPLES_A_TREE)}
        if isinstance(target, SoilTypes):
            estimator = RandomForestClassifier(TREES, **settings)
        else:
            estimator = RandomForestRegressor(TREES, max_features=1 / 3, **settings)
        categories = {
            index: commonest(samples.patterns[:, index], MOST_CATEGORIES)
            for index, layer in enumerate(layers)
            if layer.kind == "categorical"
        }
        forest = cls(estimator, categories, target)
        estimator.fit(forest.columns(samples.patterns), samples.observed)
        return forest

    def columns(self, patterns: Floats) -> Floats:
        dummies = (patterns[:, [index]] == codes for index, codes in self.categories.items())
        return np.hstack([np.delete(patterns, list(self.categories), axis=1), *dummies])

    def predict(self, patterns: Floats, positions: Floats | None = None) -> Floats:
        if not isinstance(self.target, SoilTypes):
            values = self.estimator.predict(self.columns(patterns))
            return np.pad(values[:, None], ((0, 0), (0, 2)), constant_values=np.nan)
        shares = np.zeros((len(patterns), len(self.target.labels)))
        shares[:, self.estimator.classes_] = self.estimator.predict_proba(self.columns(patterns))
        return shares
