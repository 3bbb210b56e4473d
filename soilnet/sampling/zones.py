"""Landscape zones: the cells that each unit of a self-organising map wins."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from rasterio.windows import Window

from soilnet.core.arrays import Array, Floats
from soilnet.core.colours import oklab
from soilnet.core.covariates import Covariates
from soilnet.core.errors import DataError
from soilnet.core.products import Category
from soilnet.core.survey import Area
from soilnet.sampling.features import Features
from soilnet.sampling.kohonen import organise, principal_axes, winners
from soilnet.sampling.reasons import typical, zone_traits

MIDDLE_COLOUR = np.array([0.68, -0.01, 0.035])
COLOUR_REACH = np.array([0.22, 0.09, 0.12])
CELLS_AT_ONCE = 1 << 14


@dataclass(frozen=True)
class Zones:
    """The job that `write_rasters` runs. Zones count from 1, and its totals are their areas in square metres."""

    covariates: Covariates
    features: Features
    units: Floats

    @classmethod
    def learn(cls, covariates: Covariates, area: Area, count: int, seed: int) -> "Zones":
        features = Features.of(covariates.layers, area.patterns)
        cells = features(area.patterns)
        if (distinct := len(np.unique(cells, axis=0))) < count:
            raise DataError(
                f"The covariates tell only {distinct} kinds of cell apart. Ask for no more zones than that."
            )
        return cls(covariates, features, organise(cells, count, seed))

    def __call__(self, window: Window) -> tuple[list[Array], Floats]:
        patterns = self.covariates.read(window).reshape(len(self.covariates.layers), -1)
        usable = np.flatnonzero(~np.isnan(patterns).any(axis=0))
        codes = np.zeros((window.height, window.width), np.uint8)
        for start in range(0, len(usable), CELLS_AT_ONCE):
            cells = usable[start : start + CELLS_AT_ONCE]
            codes.flat[cells] = 1 + winners(self.features(patterns[:, cells].T), self.units)
        areas = self.covariates.grid.cell_areas(np.arange(*window.toranges()[0]))
        totals: Array = np.bincount(codes.ravel(), np.repeat(areas, window.width), len(self.units) + 1)
        return [codes], totals[1:]

    def categories(self, area: Area) -> tuple[Category, ...]:
        traits = zone_traits(self.covariates.layers, area.patterns, self._members(area))
        labels = [f"Zone {code}: {text}" for code, text in enumerate(traits, 1)]
        return tuple(map(Category, range(1, len(labels) + 1), labels, similar_colours(self.units)))

    def profiles(self, area: Area) -> pd.DataFrame:
        """A row for each zone, of each layer's median or commonest category."""
        layers = self.covariates.layers
        rows = [list(map(typical, layers, area.patterns[cells].T)) for cells in self._members(area)]
        return pd.DataFrame(rows, columns=[layer.name for layer in layers])

    def _members(self, area: Area) -> Array:
        return winners(self.features(area.patterns), self.units) == np.arange(len(self.units))[:, None]


def similar_colours(units: Floats) -> list[str]:
    """The units' three main differences become lightness, blue to yellow, and green to red. None is repeated."""
    places = (units - units.mean(axis=0)) @ principal_axes(units, 3)
    reach = np.abs(places).max(axis=0)
    wanted = MIDDLE_COLOUR + COLOUR_REACH * (places / np.maximum(reach, reach[0] / 2))[:, [0, 2, 1]]
    levels = np.arange(20, 255, 9)
    palette = np.stack(np.meshgrid(levels, levels, levels), axis=-1).reshape(-1, 3)
    free, colours = oklab(palette), []
    for colour in wanted:
        nearest = np.square(free - colour).sum(axis=1).argmin()
        colours.append("#{:02x}{:02x}{:02x}".format(*palette[nearest]))
        free[nearest] = np.inf
    return colours
