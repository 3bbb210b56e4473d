"""The strata in which a finished map was sampled, and their areas."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from rasterio.windows import Window

from soilnet.assessment.design import Design
from soilnet.core.arrays import Array, Floats
from soilnet.core.covariates import Covariates
from soilnet.core.errors import UsageError
from soilnet.core.journal import Journal
from soilnet.core.options import CovariateOptions
from soilnet.core.target import SoilTypes
from soilnet.core.threads import in_parallel
from soilnet.core.wording import listing, percent
from soilnet.inputs.stack import open_stack
from soilnet.outputs.finished import FinishedMap

TILE = 1024


@dataclass(frozen=True)
class Strata:
    """Areas are in square metres."""

    names: list[str]
    codes: Floats
    areas: Floats
    mapped_areas: Floats
    """By soil type; for a property, the one area of the whole map."""

    def design(self, codes: Array, journal: Journal) -> Design:
        """For samples in the strata of these codes."""
        counts = self.counts(codes)
        design = Design(np.searchsorted(self.codes, codes), self.areas)
        if empty := [name for name, count in zip(self.names, counts, strict=True) if count == 0]:
            journal.warn("validation", f"Strata without a sample: {listing(empty)}.")
        if (missed := 1 - design.area / self.mapped_areas.sum()) > 1e-9:
            journal.warn(
                "validation", f"The estimates leave out the {percent(missed)} of the map that was not sampled."
            )
        if lone := [name for name, count in zip(self.names, counts, strict=True) if count == 1]:
            journal.warn("validation", f"Intervals are rough, since these strata have one sample: {listing(lone)}.")
        return design

    def counts(self, codes: Array) -> Array:
        return np.bincount(np.searchsorted(self.codes, codes), minlength=len(self.codes))


def open_strata(path: Path, finished: FinishedMap) -> Covariates:
    """A raster of strata, aligned to the map."""
    options = CovariateOptions(categorical=(path.stem,), like=finished.files[0])
    try:
        return open_stack(path, options, Journal())
    except UsageError as error:
        raise UsageError(f"--strata {path} must be a raster of one band.") from error


def measure_strata(finished: FinishedMap, source: Covariates | None, workers: int, journal: Journal) -> Strata:
    """`source` holds the strata, and may be the map itself. Without it the whole map is one stratum."""
    labels = finished.target.labels if isinstance(finished.target, SoilTypes) else ()

    def measure(window: Window) -> tuple[Array, pd.Series]:
        mapped = finished.read(window)[0]
        known = ~np.isnan(mapped)
        areas = finished.grid.cell_areas(np.arange(*window.toranges()[0])).repeat(known.sum(axis=1))
        types = mapped[known].astype(int) if labels else np.zeros(len(areas), int)
        codes = 0 * types if source is None else types if source is finished else source.read(window)[0][known]
        return np.bincount(types, areas, len(labels) or 1), pd.Series(areas).groupby(codes).sum()

    tiles = finished.grid.tiles(TILE, TILE)
    measured = in_parallel(measure, tiles, workers, lambda *done: journal.progress("Measuring areas", *done))
    by_type, by_stratum = zip(*measured, strict=True)
    areas = pd.concat(by_stratum).groupby(level=0).sum()
    named = {0: "the whole map"} if source is None else source.layers[0].category_names
    names = [named.get(int(code), str(int(code))) for code in areas.index]
    return Strata(names, areas.index.to_numpy(float), areas.to_numpy(), np.sum(by_type, axis=0))
