"""Draw a map of soil types, which xarray alone would draw as a ramp of numbers."""

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.patches import Patch

from soilnet.core.errors import UsageError
from soilnet.core.target import SoilTypes

MOST_PIXELS = 2000
"""Along a side. A larger map is thinned."""
LEGEND_ROWS = 20


def plot_codes(codes: xr.DataArray, types: SoilTypes, ax: Axes | None, legend: bool) -> Axes:
    if not isinstance(codes, xr.DataArray) or codes.ndim != 2:
        raise UsageError("Give one map of codes to plot, such as result.soil_map.")
    codes = codes.thin(-(-max(codes.shape) // MOST_PIXELS)).compute()
    indices = np.full(codes.shape, np.nan)
    for index, code in enumerate(types.codes):
        indices[codes.values == code] = index
    scale = {"cmap": ListedColormap(types.colours), "vmin": -0.5, "vmax": len(types.codes) - 0.5}
    drawn = codes.copy(data=indices).plot.imshow(
        ax=ax, add_colorbar=False, add_labels=False, interpolation="nearest", **scale
    )  # type: ignore[call-overload]
    ax = drawn.axes
    ax.set_aspect("equal")
    ax.ticklabel_format(style="plain", useOffset=False)
    ax.locator_params(nbins=4)
    if legend:
        patches, columns = [Patch(color=colour) for colour in types.colours], -(-len(types.labels) // LEGEND_ROWS)
        box = ax.legend(patches, [""] * len(patches), loc="upper left", bbox_to_anchor=(1, 1), ncols=columns)
        # Set afterwards: a legend skips a label that starts with an underscore, and reads dollars as mathematics.
        for text, label in zip(box.get_texts(), types.labels, strict=True):
            text.set(text=label, parse_math=False)
    return ax
