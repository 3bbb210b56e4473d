"""Numbers that stand for 'missing' though nothing in the file says so."""

import numpy as np

from soilnet.core.arrays import Array

# Nothing is measured as exactly one of these, so they are fills even in a part of a raster that was not looked at.
SURE = (
    -9999.0, -9999.9, -9999.99, -32767.0, -32768.0, -99999.0, -999999.0, -9999999.0, -(2.0**31), -(2.0**63), -1e20, 1e20
)  # fmt: skip
LIKELY = (-99.0, -99.9, -999.0, -999.9, -999.99, -8888.0, 32767.0, 65535.0, 2.0**31, 2.0**32)
# In a legend these are ordinary codes, often for 'other'.
LIKELY_IN_QUANTITIES = (999.0, 999.9, 9999.0, 9999.9, 99999.0, 999999.0)
ENDS_OF_BYTES = {"uint8": (255.0,), "int8": (-128.0,)}


def find_fills(values: Array, codes: bool = False, dtype: str = "") -> tuple[float, ...]:
    """The customary fills that lie far from all the other values. Zero is never one.

    `values` are finite, `codes` says that they are categories, and `dtype` is the type that stored them.
    """
    candidates = SURE + LIKELY + (() if codes else LIKELY_IN_QUANTITIES + ENDS_OF_BYTES.get(dtype, ()))
    values = np.asarray(values, np.float32)
    if not values.size:
        return SURE
    low, high = values.min(), values.max()
    seen = [fill for fill in candidates if low <= np.float32(fill) <= high and (values == np.float32(fill)).any()]
    if seen:
        others = values[~np.isin(values, np.array(seen, np.float32))]
        if not others.size:
            return SURE
        low, high = others.min(), others.max()
    span = float(high) - float(low)

    def is_far(fill: float) -> bool:
        gap = max(float(low) - fill, fill - float(high))
        # However long its upper tail, a quantity that all but stops at zero does not leap to -9999.
        sunken = fill < 0 and low > fill / 10
        if fill in SURE:
            return sunken or gap > span / 2
        return fill in seen and (sunken or gap > max(span, abs(fill) / 2))

    return tuple(filter(is_far, candidates))
