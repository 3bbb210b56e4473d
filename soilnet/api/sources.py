"""Covariates as the user gives them: in xarray, or by a path."""

from collections.abc import Iterator
from contextlib import contextmanager

import xarray as xr

from soilnet.api.calls import AnyPath, existing
from soilnet.api.dataset import covariates_for, covariates_in, sheets_for
from soilnet.core.covariates import Covariates, Layer
from soilnet.core.errors import UsageError
from soilnet.core.journal import Journal
from soilnet.core.options import CovariateOptions
from soilnet.inputs.stack import open_stack, open_stack_for

Source = xr.Dataset | xr.DataArray | AnyPath


@contextmanager
def reading(
    source: Source, options: CovariateOptions, journal: Journal, layers: tuple[Layer, ...] | None = None
) -> Iterator[Covariates]:
    """Every usable layer, or else those of a model."""
    if not isinstance(source, xr.Dataset | xr.DataArray):
        given = existing(source), options, journal
        with open_stack_for(layers, *given) if layers else open_stack(*given) as stack:
            yield stack
    elif (options.like, options.resolution, options.mask) != (None, None, None):
        raise UsageError("A Dataset already has its grid. Give like, resolution and mask to open_covariates.")
    elif layers:
        yield covariates_for(layers, *sheets_for(layers, source, journal))
    else:
        yield covariates_in(source, options, journal)
