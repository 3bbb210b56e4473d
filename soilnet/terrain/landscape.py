"""The covariates of a simulated landscape, at any cells."""

from dataclasses import dataclass

import numpy as np

from soilnet.core.arrays import Floats, Integers
from soilnet.core.covariates import Layer
from soilnet.terrain import noise

CELL_SIZE = 25.0
ROCKS = {10: "Alluvium", 20: "Granite", 30: "Limestone", 40: "Sandstone", 50: "Shale"}
POTASSIUM = np.array([1.6, 3.1, 0.5, 0.9, 2.3], np.float32)
NAMED = ("elevation", "slope", "wetness", "geology", "ndvi", "northness", "rainfall", "potassium")
FAMILIES = ("reflectance", "climate", "landform", "radar")


@dataclass(frozen=True)
class Patch:
    """Blocks of cells, in arrays shaped (..., row, column), and the ground that every covariate is drawn from."""

    rows: Integers
    columns: Integers
    x: Floats
    y: Floats
    key: int
    elevation: Floats
    slope: Floats
    northness: Floats
    wetness: Floats
    rock: Integers
    """An index into `ROCKS`."""

    @classmethod
    def at(cls, rows: Integers, columns: Integers, size: int, seed: int) -> "Patch":
        """The rows and columns include a rim of one cell, which slope needs and the patch leaves out."""
        key, inner = seed % 2**40 * 4096, np.s_[..., 1:-1, 1:-1]
        elevation, above, spur = noise.relief(columns * CELL_SIZE, rows * CELL_SIZE, key)
        east = (elevation[..., 1:-1, 2:] - elevation[..., 1:-1, :-2]) / (2 * CELL_SIZE)
        north = (elevation[..., :-2, 1:-1] - elevation[..., 2:, 1:-1]) / (2 * CELL_SIZE)
        gradient = np.sqrt(east**2 + north**2 + 1e-12)
        rows, columns = np.ascontiguousarray(rows[inner]), np.ascontiguousarray(columns[inner])
        x, y, above, elevation = columns * CELL_SIZE, rows * CELL_SIZE, above[inner], elevation[inner]
        wetness = 6 + 6 / (1 + above / 25) - 4.5 * spur[inner] - 0.6 * np.log(gradient + 0.02)
        beds = noise.field(x, y, min(size * CELL_SIZE / 2, 9000), key + 20, 3) + (elevation - 380) / 250
        rock = np.where(above < 12, 0, 1 + np.digitize(beds, [-0.7, 0, 0.7]))
        return cls(
            rows, columns, x, y, key, elevation, np.degrees(np.arctan(gradient)), -north / gradient, wetness, rock
        )

    def field(self, wavelength: float, key: int, octaves: int = 2) -> Floats:
        return noise.field(self.x, self.y, wavelength, self.key + key, octaves)

    def speckle(self, key: int) -> Floats:
        return noise.speckle(self.rows, self.columns, self.key + key)

    def covariates(self, count: int) -> list[Floats]:
        """The first so many layers, in the order of `layers`."""
        return [self._named(NAMED[n]) if n < len(NAMED) else self._extra(n) for n in range(count)]

    def _named(self, name: str) -> Floats:
        match name:
            case "geology":
                return np.array(list(ROCKS), np.float32)[self.rock]
            case "ndvi":
                cover = 0.1 * (self.wetness - 9) + 0.45 * self.field(450, 21) + 0.15 * self.speckle(22)
                return 0.55 + 0.3 * np.tanh(cover)
            case "rainfall":
                return 650 + 0.3 * self.elevation + 60 * self.field(9000, 23, 1)
            case "potassium":
                return POTASSIUM[self.rock] * np.exp(0.3 * self.field(700, 24) + 0.1 * self.speckle(25))
        return getattr(self, name)

    def _extra(self, index: int) -> Floats:
        """Each has a scale, a range and a tie to the ground of its own."""
        key = 100 + index
        scale, tie, grain = np.random.default_rng([self.key, index]).uniform([0.5, -1, 0.3], [2, 1, 1]).tolist()
        match _family(index):
            case "reflectance":
                shade = 0.2 * tie * (self.wetness - 9) + self.field(400 * scale, key) + grain * self.speckle(key)
                return 0.12 * scale * np.exp(0.25 * shade)
            case "climate":
                return scale * (40 + 0.01 * tie * self.elevation + 3 * self.field(8000 * scale, key, 1))
            case "landform":
                return 10 * grain * (0.1 * tie * self.slope + self.field(1200 * scale, key))
        return (
            1.5 * (self.field(900 * scale, key, 1) + self.speckle(key)) + 0.1 * tie * self.slope * self.northness - 12
        )


def layers(count: int) -> tuple[Layer, ...]:
    names = [NAMED[n] if n < len(NAMED) else f"{_family(n)}_{(n - len(NAMED)) // 4 + 1:02}" for n in range(count)]
    return tuple(Layer(name, "categorical", ROCKS) if name == "geology" else Layer(name) for name in names)


def _family(index: int) -> str:
    return FAMILIES[index % len(FAMILIES)]
