"""Elementary functions and unit activations on vectors. Calls to the C library would not vectorise."""

from soilnet.network.compiling import formula, routine
from soilnet.network.vectors import (
    BLOCK,
    LANES,
    Pointer,
    Vector,
    exponent,
    floor,
    fma,
    if_less,
    load,
    maximum,
    minimum,
    power_of_two,
    splat,
    store,
)

ACTIVATIONS = ("relu", "tanh", "logistic", "linear", "ramp", "gaussian", "step")
RELU, TANH, LOGISTIC, LINEAR, RAMP, GAUSSIAN, STEP = range(len(ACTIVATIONS))


@formula
def clip(x: Vector, low: float, high: float) -> Vector:
    return minimum(maximum(x, low), high)


@formula
def exp(x: Vector) -> Vector:
    """A power of two times a fitted polynomial: relative error under 1e-6 within 10 of zero, and never infinite."""
    power = clip(x, -80.0, 80.0) * 1.4426950408889634
    whole = floor(power + 0.5)
    f = power - whole
    return fma(
        fma(fma(fma(fma(1.3218698e-3, f, 9.671744e-3), f, 0.055508935), f, 0.24022237), f, 0.69314686), f, 1.0
    ) * power_of_two(whole)


@formula
def log(x: Vector) -> Vector:
    """The exponent, and the series for artanh on what is left. Zero gives a large negative number, not infinity."""
    positive = maximum(x, 1e-30)
    whole = exponent(positive * 1.4142135623730951)
    rest = positive * power_of_two(0.0 - whole)
    t = (rest - 1.0) / (rest + 1.0)
    s = t * t
    return fma(whole, 0.6931471805599453, t * fma(fma(fma(2 / 7, s, 2 / 5), s, 2 / 3), s, 2.0))


@formula
def _tanh_fraction(x: Vector) -> tuple[Vector, Vector]:
    """The two halves of a fitted rational function that is within 2e-5 of tanh everywhere."""
    z = clip(x, -6.0, 6.0)
    s = z * z
    above = z * fma(fma(0.0015149347, s, 0.1148431), s, 1.0)
    return above, fma(fma(fma(5.6286354e-05, s, 0.017614324), s, 0.44813374), s, 1.0)


@formula
def _tanh_pair(x: Vector, y: Vector) -> tuple[Vector, Vector]:
    """Division is slow, so two vectors share one."""
    (above_x, below_x), (above_y, below_y) = _tanh_fraction(x), _tanh_fraction(y)
    shared = 1.0 / (below_x * below_y)
    return above_x * below_y * shared, above_y * below_x * shared


@formula
def logistic(x: Vector) -> Vector:
    return 1.0 / (1.0 + exp(0.0 - x))


@formula
def respond(kind: int, x: Vector) -> tuple[Vector, Vector]:
    """A unit's activation and its slope, for a weighted sum x."""
    if kind == RELU:
        return maximum(x, 0.0), if_less(0.0, x, 1.0, 0.0)
    if kind == TANH:
        above, below = _tanh_fraction(x)
        y = above / below
        return y, 1.0 - y * y
    if kind == LOGISTIC:
        y = logistic(x)
        return y, y * (1.0 - y)
    if kind == RAMP:
        return clip(x, -1.0, 1.0), if_less(x * x, 1.0, 1.0, 0.0)
    if kind == GAUSSIAN:
        y = exp(0.0 - x * x)
        return y, -2.0 * x * y
    if kind == STEP:
        return if_less(0.0, x, 1.0, -1.0), splat(0.0)
    return x, splat(1.0)


@routine
def activate_with_slopes(kind: int, sums: Pointer, slopes: Pointer, units: int, width: int) -> None:
    """Turn the sums of some units, a row of a block each, into activations, and keep their slopes."""
    for unit in range(units):
        for at in range(unit * BLOCK, unit * BLOCK + width, LANES):
            y, slope = respond(kind, load(sums + at))
            store(sums + at, y)
            store(slopes + at, slope)


@routine
def activate(kind: int, sums: Pointer, units: int) -> None:
    """The same for whole rows and without slopes. The two common kinds get a loop free of branches."""
    if kind == RELU:
        for at in range(0, units * BLOCK, LANES):
            store(sums + at, maximum(load(sums + at), 0.0))
    elif kind == TANH:
        for at in range(0, units * BLOCK, BLOCK):
            row = sums + at
            low = _tanh_pair(load(row), load(row + LANES))
            high = _tanh_pair(load(row + 2 * LANES), load(row + 3 * LANES))
            for part, value in enumerate(low + high):
                store(row + part * LANES, value)
    else:
        for at in range(0, units * BLOCK, LANES):
            store(sums + at, respond(kind, load(sums + at))[0])
