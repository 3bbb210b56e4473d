"""The map at the head of the report: its frame and scale, and the layers that the reader can switch between."""

from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

import numpy as np

from soilnet.core.arrays import Array, Floats, Integers
from soilnet.core.grid import Grid
from soilnet.core.products import Category, Product, Ramp
from soilnet.core.wording import length
from soilnet.outputs.report.charts import dots, round_length, thinned
from soilnet.outputs.report.findings import Findings
from soilnet.outputs.report.pictures import palette, picture, read_shades, silhouette
from soilnet.outputs.report.sample_colours import colourings

WIDTH, MOST_HEIGHT = 700, 600
# Cells in the picture of the map itself, and in all the activations' or all the other layers' pictures together.
MAP_CELLS, GROUP_CELLS = 700_000, 2_200_000
MOST_KEYS = 48
GROUPS = {"": "Map", "activations": "Activation of each soil type", "uncertainty": "Uncertainty"}


@dataclass(frozen=True)
class MapLayer:
    name: str
    """The raster's path without its suffix, or a like name for a layer of samples."""
    group: str
    title: str
    legend: Ramp | tuple[Category, ...]
    image: str = ""
    dots: tuple[tuple[str, str], ...] = ()
    """Pairs of a colour and an SVG path."""
    unlisted: int = 0
    """How many categories the legend has no room for."""


@dataclass(frozen=True)
class Frame:
    """The grid on the page, in its proportions on the ground."""

    grid: Grid
    width: float
    height: float
    metres: float
    """The frame's width on the ground, along its middle row."""

    @classmethod
    def of(cls, grid: Grid) -> "Frame":
        cell_width, cell_height = grid.cell_sides(np.array([grid.height // 2]))
        across, down = grid.width * float(cell_width[0]), grid.height * float(cell_height[0])
        scale = min(WIDTH / across, MOST_HEIGHT / down)
        return cls(grid, across * scale, down * scale, across)

    @property
    def sheet_width(self) -> float:
        """With room for the scale bar and its caption beneath a narrow map."""
        return max(self.width, WIDTH / 2)

    @property
    def share_of_page(self) -> float:
        return self.sheet_width / WIDTH

    @property
    def scale_bar(self) -> tuple[float, str]:
        """Its length on the page, and its caption."""
        metres = round_length(self.metres / self.width * WIDTH / 4)
        return metres / self.metres * self.width, length(metres)

    @property
    def north_up(self) -> bool:
        transform = self.grid.transform
        return self.grid.crs is not None and transform.b == transform.d == 0 and transform.e < 0 < transform.a

    def place(self, rows: Array, columns: Array) -> tuple[Floats, Floats]:
        return (columns + 0.5) * (self.width / self.grid.width), (rows + 0.5) * (self.height / self.grid.height)


@dataclass(frozen=True)
class MapView:
    frame: Frame
    layers: list[MapLayer]
    ground: str
    """A silhouette of the mapped cells, if there are rasters."""
    veil: str
    """A silhouette of the cells outside applicability, if there are any."""
    samples: str
    """An SVG path of the samples that are drawn."""
    drawn: int


def map_view(folder: Path, findings: Findings) -> MapView:
    frame, layers, ground, veil = Frame.of(findings.grid), [], "", ""
    groups = [GROUPS.get(PurePosixPath(product.path).parent.name, "Other") for product in findings.products]
    for product, group in zip(findings.products, groups, strict=True):
        shades = read_shades(folder, product, min(MAP_CELLS, GROUP_CELLS / groups.count(group)))
        layers.append(_raster_layer(product, group, shades))
        ground = ground or silhouette(shades > 0)
        if product.path == "uncertainty/applicability.tif" and not isinstance(product.style, Ramp):
            outside = shades == 1 + [category.code for category in product.style].index(0)
            veil = silhouette(outside) if outside.any() else ""
    layers.sort(key=lambda layer: layer.group != GROUPS[""])
    if findings.survey is None:
        return MapView(frame, layers, ground, veil, "", 0)
    survey = findings.survey
    shown = thinned(len(survey.samples))
    points = survey.table.geometry.iloc[survey.samples.records[shown]]
    x, y = frame.place(*survey.grid.cells(points.x.to_numpy(), points.y.to_numpy()))
    for name, title, keys, kinds in colourings(survey, findings.validation):
        kinds = kinds[shown]
        paths = tuple((keys[kind].colour, dots(x[kinds == kind], y[kinds == kind])) for kind in _commonest_first(kinds))
        layers.append(_fit_legend(MapLayer(f"samples/{name}", "Samples", title, keys, dots=paths), kinds))
    return MapView(frame, layers, ground, veil, dots(x, y), len(x))


def _raster_layer(product: Product, group: str, shades: Integers) -> MapLayer:
    layer = MapLayer(
        product.path.removesuffix(".tif"), group, product.title, product.style, picture(shades, palette(product))
    )
    return layer if isinstance(product.style, Ramp) else _fit_legend(layer, shades[shades > 0] - 1)


def _commonest_first(kinds: Integers) -> Integers:
    counts = np.bincount(kinds)
    return np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]


def _fit_legend(layer: MapLayer, kinds: Integers) -> MapLayer:
    """Cut a long legend to the categories that cover most."""
    if isinstance(layer.legend, Ramp) or len(layer.legend) <= MOST_KEYS:
        return layer
    present = _commonest_first(kinds)
    keys = tuple(layer.legend[kind] for kind in np.sort(present[:MOST_KEYS]))
    return replace(layer, legend=keys, unlisted=len(present) - len(keys))
