"""The rasters of a map, in the order in which a tile gives them."""

import numpy as np

from soilnet.core.names import file_stems
from soilnet.core.products import Category, Product, Ramp
from soilnet.core.target import SoilProperty, SoilTypes, Target

SHARES = Ramp(0, 1, ("#ffffe5", "#d9f0a3", "#78c679", "#238443", "#004529"))
DOUBTS = ("#fff7ec", "#fdd49e", "#fc8d59", "#d7301f", "#7f0000")
VALUES = ("#440154", "#414487", "#2a788e", "#22a884", "#7ad151", "#fde725")
APPLICABLE = (Category(0, "Outside: unlike any sample", "#b2182b"), Category(1, "Inside", "#e0ecf4"))
DOUBT_TITLES = {
    "ignorance": "Ignorance: how evenly the types share a cell",
    "exaggeration": "Exaggeration: 1 less the largest activation",
    "confusion": "Confusion: how close the two best types are",
}


def products_for(
    target: Target, float32: bool = False, extremes: tuple[float, float] = (0, 1), threshold: float = 0.5
) -> list[Product]:
    """`extremes` end a property's colours, and the `threshold` of applicability is the middle of dissimilarity's."""
    own = _of_types(target, float32) if isinstance(target, SoilTypes) else _of_property(target, extremes)
    dtype, nodata, scale = ("float32", np.nan, 1.0) if float32 else ("uint16", 65535, 0.001)
    title, ramp = "Dissimilarity from the samples", Ramp(0, 2 * threshold, DOUBTS)
    return [
        *own,
        Product("uncertainty/dissimilarity.tif", title, dtype, nodata, ramp, scale),
        Product("uncertainty/applicability.tif", "Area of applicability", "uint8", 255, APPLICABLE),
    ]


def _of_types(target: SoilTypes, float32: bool) -> list[Product]:
    def share(path: str, title: str, ramp: Ramp) -> Product:
        return (
            Product(path, title, "float32", np.nan, ramp) if float32 else Product(path, title, "uint8", 255, ramp, 0.01)
        )

    categories, count = tuple(map(Category, target.codes, target.labels, target.colours)), len(target.labels)
    stems, codes = file_stems(target.labels), _storage(target.codes)
    return [
        Product("soil_map.tif", target.name, *codes, categories),
        Product("uncertainty/second_choice.tif", "Second choice", *codes, categories),
        *(share(f"activations/{stem}.tif", label, SHARES) for stem, label in zip(stems, target.labels, strict=True)),
        *(share(f"uncertainty/{name}.tif", title, Ramp(0, 1, DOUBTS)) for name, title in DOUBT_TITLES.items()),
        Product("uncertainty/set_size.tif", "Types in the 90% set", *_storage((count,)), Ramp(1, count, DOUBTS)),
    ]


def _of_property(target: SoilProperty, extremes: tuple[float, float]) -> list[Product]:
    titles = {
        "prediction": target.name,
        "lower": "Lower end of the 90% interval",
        "upper": "Upper end of the 90% interval",
    }
    return [Product(f"{name}.tif", title, "float32", np.nan, Ramp(*extremes, VALUES)) for name, title in titles.items()]


def _storage(codes: tuple[int, ...]) -> tuple[str, int]:
    """The smallest type that holds the codes, and its nodata: the largest value or, if it has a sign, the least."""
    # tifffile complains of a large positive nodata in a signed type, and GDAL passes nodata as a double.
    kinds = {"uint8": 2**8 - 1, "uint16": 2**16 - 1, "int32": -(2**31), "int64": -(2**53)}
    return next(
        (name, nodata)
        for name, nodata in kinds.items()
        if np.iinfo(name).min <= min(codes) and max(codes) <= np.iinfo(name).max and nodata not in codes
    )
