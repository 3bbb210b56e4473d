"""Colours for soil types."""

import numpy as np

from soilnet.core.arrays import Floats

# The earths, greens and blues of a printed soil map, ordered so that any first few are far apart.
SOIL_MAP_COLOURS = (
    "#c98a4b", "#5f9ec9", "#f0d878", "#6aa56a", "#b5524a", "#a58cc4", "#6b4a35", "#a9dcd0", "#f2b0b0", "#2f6f73",
    "#b9c95a", "#44558f", "#ee7f5c", "#8d8d88", "#8a3f6e", "#efe3cb", "#6f7530", "#d678a6", "#c4d0f0", "#2fb3a6",
)  # fmt: skip


def distinct_colours(count: int) -> tuple[str, ...]:
    """Colours as #rrggbb. Past the first twenty, each is the muted colour that is farthest from all before it."""
    colours = list(SOIL_MAP_COLOURS[:count])
    if count <= len(colours):
        return tuple(colours)
    levels = np.arange(30, 250, 9)
    candidates = np.stack(np.meshgrid(levels, levels, levels), axis=-1).reshape(-1, 3)
    seen = oklab(candidates)
    muted = (seen[:, 0] > 0.38) & (seen[:, 0] < 0.94) & (np.hypot(seen[:, 1], seen[:, 2]) < 0.16)
    candidates, seen = candidates[muted], seen[muted]
    taken = oklab(np.array([list(bytes.fromhex(colour[1:])) for colour in colours]))
    distances = np.linalg.norm(seen[:, None] - taken, axis=2).min(axis=1)
    while len(colours) < count:
        best = distances.argmax()
        colours.append("#{:02x}{:02x}{:02x}".format(*candidates[best]))
        distances = np.minimum(distances, np.linalg.norm(seen - seen[best], axis=1))
    return tuple(colours)


def oklab(rgb: np.ndarray) -> Floats:
    """Rows of sRGB bytes in Ottosson's Oklab space, where distance follows the difference that the eye sees."""
    shares = rgb / 255
    linear = np.where(shares <= 0.04045, shares / 12.92, ((shares + 0.055) / 1.055) ** 2.4)
    to_cones = [[0.412221, 0.536333, 0.051446], [0.211903, 0.680700, 0.107397], [0.088302, 0.281719, 0.629979]]
    to_lab = [[0.210454, 0.793618, -0.004072], [1.977998, -2.428592, 0.450594], [0.025904, 0.782772, -0.808676]]
    return np.cbrt(linear @ np.transpose(to_cones)) @ np.transpose(to_lab)
