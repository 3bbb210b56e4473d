"""soilnet's network as scikit-learn estimators, for tables that are already extracted from their rasters."""

from collections.abc import Mapping, Sequence
from numbers import Integral
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import check_array, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from soilnet.assessment.accuracy import shares_of
from soilnet.core.arrays import Array, Floats
from soilnet.core.colours import distinct_colours
from soilnet.core.covariates import Layer
from soilnet.core.options import usable_cores
from soilnet.core.survey import Samples
from soilnet.core.target import SoilProperty, SoilTypes, Target
from soilnet.inputs import limits
from soilnet.inputs.spread import spread_points
from soilnet.training.fit import fit
from soilnet.training.settings import Settings
from soilnet.workflows.training import check_for_property

Columns = Sequence[int | str]
AREA_POINTS = 1000


class _SoilNet(BaseEstimator):
    def __init__(
        self,
        *,
        categorical: Columns | None = None,
        coordinates: Columns | None = None,
        settings: Mapping[str, Any] | None = None,
        random_state: int | np.random.RandomState | None = Settings.seed,
        n_jobs: int | None = None,
    ) -> None:
        self.categorical = categorical
        self.coordinates = coordinates
        self.settings = settings
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _fit(self, table: Floats, observed: Array, target: Target) -> Self:
        categorical, self._coordinates = self._find(self.categorical), self._find(self.coordinates)
        if len(set(self._coordinates)) != len(self._coordinates) or len(self._coordinates) not in (0, 2):
            raise ValueError(f"coordinates must name two columns, x and y, not {self.coordinates!r}.")
        self._columns = [at for at in range(table.shape[1]) if at not in self._coordinates]
        if not self._columns:
            raise ValueError("X has no covariate beside its coordinates.")
        if (np.abs(table[:, categorical]) >= limits.LARGEST_CODE).any():
            raise ValueError(f"Category codes must be below {limits.LARGEST_CODE:,}. Renumber them.")
        names = getattr(self, "feature_names_in_", range(table.shape[1]))
        layers = [Layer(str(names[at]), "categorical" if at in categorical else "continuous") for at in self._columns]
        samples, area = _samples(*self._split(table), observed)
        settings, workers = self._settings(), self.n_jobs or 1
        if isinstance(target, SoilProperty):
            check_for_property(settings, target.name)
        workers = workers if workers > 0 else max(1, usable_cores() + 1 + workers)
        self.network_ = fit(samples, layers, target, area, settings, workers)
        return self

    def _settings(self) -> Settings:
        seed = self.random_state
        seed = seed if isinstance(seed, Integral) else check_random_state(seed).randint(2**31 - 1)  # type: ignore[assignment]
        return Settings(**{"seed": seed, **(self.settings or {}), **({} if self._coordinates else {"spatial": False})})

    def _find(self, columns: Columns | None) -> list[int]:
        """The positions of columns that are given by position or by name."""
        count = self.n_features_in_
        known: dict[Any, int] = {at: at % count for at in range(-count, count)}
        known |= {name: at for at, name in enumerate(getattr(self, "feature_names_in_", ()))}
        columns = [] if columns is None else [columns] if np.isscalar(columns) else list(columns)  # type: ignore[list-item]
        if unknown := [each for each in columns if each not in known or isinstance(each, bool | np.bool_)]:
            raise ValueError(f"X has no column {unknown[0]!r}. Give positions, or the names of a DataFrame's columns.")
        return [known[each] for each in columns]

    def _split(self, table: Floats) -> tuple[Floats, Floats | None]:
        patterns = check_array(table[:, self._columns], dtype=np.float32, order="C", input_name="X")
        return patterns, table[:, self._coordinates] if self._coordinates else None

    def _outputs(self, X: ArrayLike) -> Floats:
        check_is_fitted(self, "network_")
        table = validate_data(self, X, dtype=np.float64, reset=False)
        return self.network_.predict(*self._split(table)).astype(np.float64)


class SoilNetClassifier(ClassifierMixin, _SoilNet):
    """The network that maps soil types. It needs no scaling of its inputs and no tuning.

    Parameters
    ----------
    categorical
        The columns that hold numeric codes of categories, by position or by a DataFrame's names.
    coordinates
        The two columns that hold x and y in metres. With them the model draws on location and on the training
        samples nearby, and expects to predict anywhere in the rectangle around those samples.
    settings
        Training keywords of `soilnet.train`, such as `{"balance": True}` or `{"trainer": "quickprop", "hidden": 8}`.
    random_state
        The same seed and rows, in any order, give the same model.
    n_jobs
        Threads to train on: one by default, and every core for -1.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from sklearn.model_selection import cross_val_score
    >>> print(cross_val_score(SoilNetClassifier(), *load_iris(return_X_y=True), cv=3).mean() > 0.9)
    True
    """

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        table, labels = validate_data(self, X, y, dtype=np.float64, ensure_min_samples=2)
        check_classification_targets(labels)
        self.classes_, observed = np.unique(labels, return_inverse=True)
        count = len(self.classes_)
        if not 2 <= count <= limits.CLASSES:
            raise ValueError(f"y has {count:,} class{'es' * (count > 1)}, and from 2 to {limits.CLASSES} are needed.")
        types = SoilTypes("y", tuple(map(str, self.classes_)), tuple(range(count)), tuple(distinct_colours(count)))
        return self._fit(table, observed, types)

    def predict_proba(self, X: ArrayLike) -> Floats:
        """The activations as shares that sum to one, in the order of `classes_`."""
        return shares_of(self._outputs(X))

    def predict(self, X: ArrayLike) -> Array:
        best = self._outputs(X).argmax(axis=1)
        return self.classes_[best]


class SoilNetRegressor(RegressorMixin, _SoilNet):
    """The network that maps a soil property. Its parameters are those of `SoilNetClassifier`.

    Examples
    --------
    >>> import numpy as np
    >>> X = np.random.default_rng(0).random((200, 3))
    >>> regressor = SoilNetRegressor().fit(X, 4 + 3 * X[:, 0])
    >>> print(regressor.predict([[0.3, 0.5, 0.5]]).round(), regressor.predict_interval(X).shape)
    [5.] (200, 2)
    """

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        table, values = validate_data(self, X, y, dtype=np.float64, y_numeric=True, ensure_min_samples=2)
        return self._fit(table, values.astype(np.float64), SoilProperty("y"))

    def predict(self, X: ArrayLike) -> Floats:
        return self._outputs(X)[:, 0]

    def predict_interval(self, X: ArrayLike) -> Floats:
        """The lower and upper end of each row's 90% prediction interval."""
        return self._outputs(X)[:, 1:]


def _samples(patterns: Floats, positions: Floats | None, observed: Array) -> tuple[Samples, Floats]:
    """Samples in an order of their own, and positions that stand for the places to be predicted."""
    order = np.lexsort((observed, *patterns.T, *(() if positions is None else positions.T)))
    if positions is None:
        # Rows are then places of their own, and a map of just those places asks for random folds.
        positions = area = np.column_stack([np.random.default_rng(0).permutation(len(order)), np.zeros(len(order))])
    else:
        positions = positions[order]
        area = positions.min(axis=0) + np.ptp(positions, axis=0) * np.transpose(spread_points(np.arange(AREA_POINTS)))
    places = np.unique(positions, axis=0, return_inverse=True)[1].ravel()
    if not places.any():
        raise ValueError("All rows have the same coordinates. Leave out the parameter coordinates.")
    return Samples(patterns[order], observed[order], positions, places, places, order), area
