"""Elementary functions and unit activations on vectors. Calls to the C library would not vectorise."""

from soilnet.network.compiling import formula, routine
from soilnet.network.vectors import (
    LANES,
    Pointer,
    Vector,
    count_from,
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
def tanh(x: Vector) -> Vector:
    """A fitted rational function, within 5e-6 everywhere."""
    z = clip(x, -6.5, 6.5)
    s = z * z
    above = fma(fma(fma(4.272668e-6, s, 2.3485112e-3), s, 0.12382321), s, 1.0)
    below = fma(fma(fma(1.5016117e-4, s, 0.021405221), s, 0.45715251), s, 1.0)
    return z * above / below


@formula
def logistic(x: Vector) -> Vector:
    return 1.0 / (1.0 + exp(0.0 - x))


@formula
def respond(kind: int, x: Vector) -> tuple[Vector, Vector]:
    """A unit's activation and its slope, for a weighted sum x."""
    if kind == RELU:
        return maximum(x, 0.0), if_less(0.0, x, 1.0, 0.0)
    if kind == TANH:
        y = tanh(x)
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
def activate_slab(kind: int, span: tuple[int, int], sums: Pointer, slopes: Pointer, size: tuple[int, int]) -> None:
    """Turn the sums of a span of units into activations, and keep their slopes, for a size of (rows, row length)."""
    rows, stride = size
    for column in range(span[0] // LANES * LANES, span[1], LANES):
        units = count_from(column)
        inside = if_less(units, span[0], 0.0, if_less(units, span[1], 1.0, 0.0))
        for at in range(column, rows * stride, stride):
            x = load(sums + at)
            y, slope = respond(kind, x)
            store(sums + at, if_less(0.0, inside, y, x))
            store(slopes + at, if_less(0.0, inside, slope, load(slopes + at)))


@routine
def activate_all(kind: int, sums: Pointer, count: int) -> None:
    """The same for a layer of one kind, without slopes. The two common kinds get a loop free of branches."""
    if kind == RELU:
        for at in range(0, count, LANES):
            store(sums + at, maximum(load(sums + at), 0.0))
    elif kind == TANH:
        for at in range(0, count, LANES):
            store(sums + at, tanh(load(sums + at)))
    else:
        for at in range(0, count, LANES):
            store(sums + at, respond(kind, load(sums + at))[0])
