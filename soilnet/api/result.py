"""A model's rasters as a Dataset."""

from pathlib import PurePosixPath
from typing import Any

import numpy as np
import xarray as xr

from soilnet.api.axes import GRID_MAPPING, Axes
from soilnet.api.dataset import sheets_for
from soilnet.api.scoring import Scorer
from soilnet.core.journal import Journal
from soilnet.core.products import Product, Ramp
from soilnet.core.target import SoilTypes
from soilnet.mapping.tile import Mapper
from soilnet.model.model import Model

SOIL_TYPE = "soil_type"
NODATA = -9999
"""In files. It is one for all variables, so that any of them can be the bands of one raster."""


def predict_dataset(model: Model, covariates: xr.Dataset | xr.DataArray, workers: int, journal: Journal) -> xr.Dataset:
    axes, sheets = sheets_for(model.layers, covariates, journal)
    mapper = Mapper(model, axes.frame, float32=True)
    cube = Scorer(mapper, axes).score(sheets, workers)
    result = _labelled(cube[:, *axes.turn.values()], mapper, axes)
    return result.squeeze([dim for dim in axes.dims if dim not in covariates.dims])


def _labelled(cube: Any, mapper: Mapper, axes: Axes) -> xr.Dataset:
    """The variables are named as the files of a result folder, and the activations share one."""
    target, variables, coords = mapper.model.target, {}, axes.coords
    paths = [PurePosixPath(product.path) for product in mapper.products]
    types = [at for at, path in enumerate(paths) if path.parent.name == "activations"]
    if isinstance(target, SoilTypes):
        activations = cube[types[0] : types[-1] + 1].astype(np.float32, copy=False)
        storage = _encoding(mapper.products[types[0]])
        variables["activation"] = xr.Variable((SOIL_TYPE, *axes.dims), activations, encoding=storage)
        coords = coords.assign({SOIL_TYPE: np.array(target.labels, object)})
    for at, (path, product) in enumerate(zip(paths, mapper.products, strict=True)):
        if at not in types:
            variables[path.stem] = xr.Variable(axes.dims, cube[at], _attributes(product), _encoding(product))
    return xr.Dataset(variables, coords, {"target": target.name})


def _attributes(product: Product) -> dict[str, Any]:
    """Categories are named as the CF conventions have it."""
    if isinstance(product.style, Ramp):
        return {"long_name": product.title}
    return {
        "long_name": product.title,
        "flag_values": np.array([category.code for category in product.style], _stored_as(product)),
        "flag_meanings": " ".join("_".join(category.label.split()) for category in product.style),
    }


def _encoding(product: Product) -> dict[str, Any]:
    """In a file, codes are whole numbers again."""
    return {"dtype": _stored_as(product), "_FillValue": NODATA, "grid_mapping": GRID_MAPPING}


def _stored_as(product: Product) -> str:
    return np.promote_types(product.dtype, np.int16).name
