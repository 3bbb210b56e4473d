"""What `map` would use, found by the same readers and without training."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from soilnet.core.grid import Grid
from soilnet.core.journal import Journal
from soilnet.core.options import CovariateOptions, RunOptions, SampleOptions
from soilnet.core.plane import Plane
from soilnet.core.survey import Survey
from soilnet.inputs.area import sample_area
from soilnet.inputs.stack import open_stack

if TYPE_CHECKING:
    from soilnet.assessment.checks import Advice


@dataclass(frozen=True)
class Inspection:
    """Without samples, it has only the grid and the layers."""

    grid: Grid
    layers: list[dict[str, Any]]
    """As from `Stack.describe`."""
    cells: int
    """Those with a value in every layer."""
    survey: Survey | None = None
    checks: tuple["Advice", ...] = ()
    rasters: int = 0
    output_bytes: int = 0


def inspect_inputs(
    covariates: Path,
    samples: Path | None = None,
    covariate_options: CovariateOptions | None = None,
    sample_options: SampleOptions | None = None,
    options: RunOptions | None = None,
    journal: Journal | None = None,
) -> Inspection:
    """Read the inputs as `map` does. Nothing is written."""
    options, journal = options or RunOptions(), journal or Journal()
    with open_stack(covariates, covariate_options or CovariateOptions(), journal) as stack:
        if samples is None:
            return Inspection(stack.grid, stack.describe(), sample_area(stack, Plane.of(stack.grid)).cells)
        # These take longer to import than a folder of rasters takes to inspect.
        from soilnet.assessment.checks import sample_checks
        from soilnet.inputs.survey import read_survey
        from soilnet.mapping.products import products_for
        from soilnet.rasters.run import output_bytes

        survey = read_survey(stack, samples, sample_options or SampleOptions(), journal)
        cells, products = survey.area.cells, products_for(survey.target, options.float32)
        checks = tuple(sample_checks(survey))
        return Inspection(
            stack.grid, stack.describe(), cells, survey, checks, len(products), output_bytes(cells, products)
        )
