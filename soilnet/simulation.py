"""A simulated soil survey with a known truth. Every value is a function of position, so it can be of any size."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import geopandas as gpd
import numpy as np
from rasterio.crs import CRS
from rasterio.transform import Affine
from rasterio.windows import Window

from soilnet.core.arrays import Array, Floats, Integers
from soilnet.core.colours import distinct_colours
from soilnet.core.errors import UsageError
from soilnet.core.grid import Grid
from soilnet.core.journal import Journal
from soilnet.core.options import RunOptions
from soilnet.core.products import Category, Product, Ramp
from soilnet.outputs.styles import write_styles
from soilnet.rasters.run import write_rasters
from soilnet.terrain import landscape
from soilnet.terrain.landscape import CELL_SIZE, ROCKS, Patch

DRIVERS = ("elevation", "slope", "wetness", "geology")
"""The covariates that the soil follows. Others are at most correlated with these."""

# A soil type's score rises by so much for a standard deviation of elevation, slope and wetness, and on one rock.
RULES = {
    "Gleysol": (-0.3, -0.5, 1.6, "Shale"),
    "Leptosol": (0.3, 1.6, -0.6, "Granite"),
    "Cambisol": (0.0, 0.4, 0.0, "Shale"),
    "Podzol": (1.3, -0.3, -0.4, "Sandstone"),
    "Luvisol": (-0.3, -0.7, -0.6, "Limestone"),
    "Fluvisol": (-1.2, -0.3, 0.6, "Alluvium"),
    "Histosol": (1.2, -1.0, 1.0, "Granite"),
    "Regosol": (-0.9, 1.2, 0.3, "Sandstone"),
    "Stagnosol": (0.4, -1.3, 0.2, "Shale"),
    "Umbrisol": (1.2, 0.7, 0.5, "Granite"),
    "Phaeozem": (-0.3, 0.3, 0.9, "Limestone"),
    "Arenosol": (-0.9, -0.2, -1.1, "Sandstone"),
    "Calcisol": (0.4, 0.6, -1.3, "Limestone"),
    "Planosol": (-0.9, -1.2, 0.0, "Granite"),
    "Vertisol": (-1.3, 0.2, -0.2, "Shale"),
}
# Past fifteen types, each is divided by qualifiers that shift its rule.
QUALIFIERS = {"Haplic": (0, 0, 0), "Gleyic": (0, -0.2, 0.8), "Skeletic": (0, 0.8, -0.2), "Dystric": (0.8, 0, 0)}
ROCK_EFFECT = 1.3
HIDDEN_EFFECT = 0.55
PATCHINESS = 0.32
ROCK_PH = np.array([6.0, 5.2, 7.0, 5.4, 6.0], np.float32)
EPSG = 3035
PROPERTIES = ("ph", "organic_carbon")


@dataclass(frozen=True)
class SimulationSettings:
    size: int = 300
    """Cells of 25 m along each side."""
    layers: int = 8
    classes: int = 8
    samples: int = 600
    clustering: float = 0.0
    """From 0, samples at random over the whole area, to 1, all of them in a few tight clusters."""
    seed: int = 0

    def __post_init__(self) -> None:
        limits = {
            "size": (16, 100_000),
            "layers": (len(DRIVERS), 500),
            "classes": (2, len(RULES) * len(QUALIFIERS)),
            "samples": (1, self.size**2),
            "clustering": (0, 1),
        }
        for name, (low, high) in limits.items():
            if not low <= getattr(self, name) <= high:
                raise UsageError(f"A simulated survey's {name} must be from {low} to {high:,}: {getattr(self, name)}.")


class Simulation:
    """Covariates that can be read like any stack, with the soils beneath them and a survey of those."""

    def __init__(self, settings: SimulationSettings) -> None:
        self.settings = settings
        transform = Affine(CELL_SIZE, 0, 4_300_000, 0, -CELL_SIZE, 3_100_000)
        self.grid = Grid(settings.size, settings.size, transform, CRS.from_epsg(EPSG))
        self.layers = landscape.layers(settings.layers)
        self.labels, self._weights, self._rock_effects = _rules(settings.classes)
        self._calibrate()

    def read(self, window: Window) -> Floats:
        return np.stack(self._tile(window).covariates(len(self.layers)))

    def truth(self, window: Window | None = None) -> dict[str, Array]:
        """`soil_type`, as 1 plus the index of its label, and each property, before any error of measurement."""
        return self._soils(self._tile(window or self.grid.window))

    @cached_property
    def samples(self) -> gpd.GeoDataFrame:
        return self.dig(*np.divmod(_sample_cells(self.settings), self.settings.size))

    def dig(self, rows: Integers, columns: Integers) -> gpd.GeoDataFrame:
        """Pits in these cells: the true soil type, and properties as a laboratory would report them."""
        patch = self._cells(rows, columns)
        soils = {name: values.ravel() for name, values in self._soils(patch).items()}
        errors = [patch.speckle(key).ravel().astype(float) for key in range(60, 64)]
        table = {
            "id": [f"P{number:04}" for number in range(1, len(rows) + 1)],
            "soil_type": np.array(self.labels)[soils["soil_type"] - 1],
            "ph": (soils["ph"] + 0.1 * errors[0]).round(2),
            "organic_carbon": (soils["organic_carbon"] * (1 + 0.05 * errors[1])).round(2),
        }
        x, y = self.grid.centres(rows + 0.18 * errors[2], columns + 0.18 * errors[3])
        return gpd.GeoDataFrame(table, geometry=gpd.points_from_xy(x.round(1), y.round(1)), crs=EPSG)

    @property
    def products(self) -> list[Product]:
        """The covariates' rasters, then the truth's."""
        grey = Ramp(0, 1, ("#000000", "#ffffff"))
        products = [
            Product(f"covariates/{layer.name}.tif", layer.name, "uint8", 0, _categories(ROCKS))
            if layer.kind == "categorical"
            else Product(f"covariates/{layer.name}.tif", layer.name, "float32", np.nan, grey)
            for layer in self.layers
        ]
        products.append(Product("true_map.tif", "True map", "uint8", 0, _categories(dict(enumerate(self.labels, 1)))))
        return products + [Product(f"true_{name}.tif", f"True {name}", "float32", np.nan, grey) for name in PROPERTIES]

    def __call__(self, window: Window) -> tuple[list[Array], Floats]:
        """One tile of every product."""
        patch = self._tile(window)
        tiles = [*patch.covariates(len(self.layers)), *self._soils(patch).values()]
        tiles[DRIVERS.index("geology")] = tiles[DRIVERS.index("geology")].astype(np.uint8)
        return tiles, np.zeros(0)

    def _tile(self, window: Window) -> Patch:
        (top, bottom), (left, right) = np.array(window.toranges(), int)
        rows, columns = np.mgrid[top - 1 : bottom + 1, left - 1 : right + 1]
        return Patch.at(rows, columns, self.settings.size, self.settings.seed)

    def _cells(self, rows: Integers, columns: Integers) -> Patch:
        down, across = np.mgrid[-1:2, -1:2]
        size, seed = self.settings.size, self.settings.seed
        return Patch.at(rows[:, None, None] + down, columns[:, None, None] + across, size, seed)

    def _factors(self, patch: Patch) -> list[Floats]:
        """Three covariates, two broad factors that no covariate shows, and two too patchy for any survey to resolve."""
        extent = self.settings.size * CELL_SIZE
        hidden = [patch.field(extent / 3, key) for key in (30, 31)]
        return [patch.elevation, patch.slope, patch.wetness, *hidden, *(patch.field(110, key, 1) for key in (32, 33))]

    def _calibrate(self) -> None:
        """Standardise the factors, and offset the scores until the types run from common to rare with none absent."""
        random = np.random.default_rng([self.settings.seed, 0])
        pilot = self._cells(*random.integers(self.settings.size, size=(2, 4000)))
        factors = np.reshape(self._factors(pilot), (-1, 4000))
        self._means, self._spreads = factors.mean(axis=1), factors.std(axis=1)
        scores = (
            self._weights @ ((factors.T - self._means) / self._spreads).T + self._rock_effects[:, pilot.rock.ravel()]
        )
        wanted = random.permutation(np.geomspace(1, 4, len(self.labels)))
        odds, boost = np.exp(8.0 * (scores - scores.max(axis=0)).astype(float)), np.ones(len(wanted))
        for _ in range(100):
            boost = wanted / np.einsum("kn,n->k", odds, 1 / np.einsum("k,kn->n", boost, odds))
        self._rock_effects = self._rock_effects + (np.log(boost / boost.max())[:, None] / 8).round(3).astype(np.float32)

    def _soils(self, patch: Patch) -> dict[str, Array]:
        scaled = zip(self._factors(patch), self._means, self._spreads, strict=True)
        factors = [(values - mean) / spread for values, mean, spread in scaled]
        best, soil_type = np.full(patch.rock.shape, -np.inf, np.float32), np.zeros(patch.rock.shape, np.uint8)
        for code, (weights, effects) in enumerate(zip(self._weights, self._rock_effects, strict=True), 1):
            score = sum(map(np.multiply, weights, factors), effects[patch.rock])
            soil_type[score > best] = code
            np.maximum(best, score, out=best)
        elevation, slope, wetness, first, second, patchy, patchier = factors
        ph = ROCK_PH[patch.rock] - 0.22 * elevation + 0.1 * wetness + 0.25 * first + 0.2 * patchy
        carbon = np.exp(0.9 + 0.45 * wetness + 0.35 * elevation - 0.2 * slope + 0.25 * second + 0.2 * patchier)
        return {"soil_type": soil_type, "ph": ph, "organic_carbon": carbon}


def simulate(settings: SimulationSettings | None = None) -> Simulation:
    """A survey in memory. Its rasters are computed as they are read."""
    return Simulation(settings or SimulationSettings())


def write_survey(
    folder: Path,
    settings: SimulationSettings | None = None,
    options: RunOptions | None = None,
    journal: Journal | None = None,
) -> Simulation:
    """Write covariates/, samples.gpkg, true_map.tif with true_legend.csv, and each property's true_*.tif."""
    folder, simulation = Path(folder), simulate(settings)
    (folder / "covariates").mkdir(parents=True, exist_ok=True)
    run = options or RunOptions(), journal or Journal()
    write_rasters(simulation, simulation.grid, simulation.products, folder, *run, (256, 256), "Simulating")
    write_styles(folder, [product for product in simulation.products if not isinstance(product.style, Ramp)])
    simulation.samples.to_file(folder / "samples.gpkg", layer="samples", VERSION="1.2")
    legend = "".join(f"{code},{label}\n" for code, label in enumerate(simulation.labels, 1))
    (folder / "true_legend.csv").write_text(f"code,label\n{legend}", encoding="utf-8")
    return simulation


def _rules(classes: int) -> tuple[tuple[str, ...], Floats, Floats]:
    """The labels, each one's weights on the factors, and its gain on each rock."""
    kinds = [(qualifier, group) for qualifier in QUALIFIERS for group in RULES][:classes]
    labels = tuple(group if classes <= len(RULES) else f"{qualifier} {group}" for qualifier, group in kinds)
    terrain = [np.add(RULES[group][:3], QUALIFIERS[qualifier]) for qualifier, group in kinds]
    # Steps of the golden angle give every type its own taste in the unseen factors, however many there are.
    angles = np.arange(classes) * np.pi * (3 - np.sqrt(5))
    hidden = HIDDEN_EFFECT * np.array([np.cos(angles), np.sin(angles)])
    patchy = PATCHINESS * np.array([np.cos(2 * angles), np.sin(2 * angles)])
    rocks = [[ROCK_EFFECT * (rock == RULES[group][3]) for rock in ROCKS.values()] for _, group in kinds]
    return labels, np.column_stack([terrain, hidden.T, patchy.T]).astype(np.float32), np.array(rocks, np.float32)


def _sample_cells(settings: SimulationSettings) -> Integers:
    """Distinct cells, as row times size plus column."""
    random, size, count = np.random.default_rng([settings.seed, 1]), settings.size, settings.samples
    centres = random.uniform(0.05, 0.95, (12, 2)) * size
    spread, cells = max(0.025 * size, 0.1 * np.sqrt(count)), np.zeros(0, np.int64)
    while len(cells) < count:
        near = random.normal(random.choice(centres, count), spread)
        drawn = np.where(random.random((count, 1)) < settings.clustering, near, random.uniform(0, size, (count, 2)))
        cells = np.append(cells, drawn[((drawn >= 0) & (drawn < size)).all(axis=1)].astype(np.int64) @ [size, 1])
        cells = cells[np.sort(np.unique(cells, return_index=True)[1])]
        spread *= 1.1  # full clusters must grow
    return cells[:count]


def _categories(names: dict[int, str]) -> tuple[Category, ...]:
    return tuple(map(Category, names, names.values(), distinct_colours(len(names))))
