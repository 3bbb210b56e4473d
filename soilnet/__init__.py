"""Digital soil mapping with a multilayer perceptron.

The examples in this package use the simulated survey in the project's `data` folder.

>>> import soilnet
>>> covariates = soilnet.open_covariates("data/covariates")
>>> model = soilnet.train(covariates, "data/samples.gpkg", target="soil_type")
>>> model.predict(covariates).activation.dims
('soil_type', 'y', 'x')
"""

from importlib import import_module
from typing import TYPE_CHECKING

from soilnet.core.errors import DataError, SoilnetError, UsageError
from soilnet.core.version import VERSION as __version__

# Each name is imported at its first use: the command line passes through here, and must answer `--help` at once.
_HOMES = {
    "open_covariates": "opening",
    "train": "training",
    "Model": "model",
    "load": "model",
    "map_soils": "commands",
    "predict_soils": "commands",
    "derive_terrain": "commands",
    "suggest_sites": "commands",
    "SoilNetClassifier": "estimators",
    "SoilNetRegressor": "estimators",
}

if TYPE_CHECKING:
    from soilnet.api.commands import derive_terrain, map_soils, predict_soils, suggest_sites
    from soilnet.api.estimators import SoilNetClassifier, SoilNetRegressor
    from soilnet.api.model import Model, load
    from soilnet.api.opening import open_covariates
    from soilnet.api.training import train
else:  # hidden from type checkers, which would take any misspelt name for one of these

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'soilnet' has no attribute {name!r}")
        return getattr(import_module(f"soilnet.api.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *_HOMES})


__all__ = [
    "DataError",
    "Model",
    "SoilNetClassifier",
    "SoilNetRegressor",
    "SoilnetError",
    "UsageError",
    "__version__",
    "derive_terrain",
    "load",
    "map_soils",
    "open_covariates",
    "predict_soils",
    "suggest_sites",
    "train",
]
