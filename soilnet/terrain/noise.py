"""Random fields and synthetic relief as functions of position, so that any part of any map can be made alone."""

import math

import numpy as np
from numba import njit

from soilnet.core.arrays import Floats, Integers

VALLEY_SPACING = 5600.0
RELIEF = 260.0
GULLY_SPACING = 1700.0
GULLY_OCTAVES = 5


def field(x: Floats, y: Floats, wavelength: float, key: int, octaves: int = 2) -> Floats:
    """A smooth random surface with a mean of 0 and a standard deviation near 1. Each key gives another."""
    return _field(x.ravel(), y.ravel(), float(wavelength), key, octaves).reshape(x.shape)


def speckle(rows: Integers, columns: Integers, key: int) -> Floats:
    """Independent in every cell, bell-shaped, with a mean of 0 and a standard deviation of 1."""
    return _speckle(rows.ravel(), columns.ravel(), key).reshape(rows.shape)


def relief(x: Floats, y: Floats, key: int) -> Floats:
    """At positions in metres: the elevation, the height above the main valley, and -1 (gully) to 1 (spur)."""
    return _relief(x.ravel(), y.ravel(), key).reshape(3, *x.shape)


@njit(nogil=True, cache=True)
def _draws(i: int, j: int, key: int) -> tuple[float, float]:
    """Two numbers from -1 to 1 that belong to one node of a lattice."""
    bits = np.uint64(i * 0x2545F4914F6CDD1D + j * 0x5851F42D4C957F2D + key * 0x14057B7EF767814F)
    bits = (bits ^ (bits >> np.uint64(31))) * np.uint64(0x7FB5D329728EA185)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x61C8864680B583EB)
    return np.int32(bits >> np.uint64(32)) / 2.0**31, np.int32(bits ^ (bits >> np.uint64(29))) / 2.0**31


@njit(nogil=True, cache=True)
def _ease(t: float) -> float:
    return t * t * t * (10 + t * (6 * t - 15))


@njit(nogil=True, cache=True)
def _noise(x: float, y: float, key: int) -> float:
    """Gradient noise: a blend of the random planes through the four nearest nodes."""
    i, j = math.floor(x), math.floor(y)
    total = 0.0
    for corner in range(4):
        a, b = i + corner % 2, j + corner // 2
        east, north = _draws(a, b, key)
        total += _ease(1 - abs(x - a)) * _ease(1 - abs(y - b)) * (east * (x - a) + north * (y - b))
    return 5.7 * total


@njit(nogil=True, cache=True)
def _field(x: Floats, y: Floats, wavelength: float, key: int, octaves: int) -> Floats:
    values = np.zeros(len(x), np.float32)
    weight, frequency = math.sqrt(0.75 / (1 - 0.25**octaves)), 1 / wavelength
    for octave in range(octaves):
        # Each octave's lattice is turned and shifted, or its nodes would show as a pattern.
        turn, shift = _draws(octave, 0, key)
        c, s = frequency * math.cos(3 * turn), frequency * math.sin(3 * turn)
        for n in range(len(x)):
            values[n] += weight * _noise(c * x[n] - s * y[n] + shift, s * x[n] + c * y[n] + turn, key * 16 + octave)
        weight, frequency = weight / 2, frequency * 2.1
    return values


@njit(nogil=True, cache=True)
def _speckle(rows: Integers, columns: Integers, key: int) -> Floats:
    values = np.empty(len(rows), np.float32)
    for n in range(len(rows)):
        first, second = _draws(rows[n], columns[n], key)
        values[n] = (first + second) * math.sqrt(1.5)
    return values


@njit(nogil=True, cache=True)
def _hills(x: float, y: float, key: int) -> float:
    """Height above flat-floored valleys, which wind along the zero contour of a random surface."""
    u, v = (0.8 * x - 0.6 * y) / VALLEY_SPACING, (0.6 * x + 0.8 * y) / VALLEY_SPACING
    across = _noise(u + 0.3, v + 0.4, key) + 0.3 * _noise(2.3 * v + 0.7, 2.3 * u + 0.2, key + 1)
    rise = math.sqrt(across * across + 0.04) - 0.2
    return RELIEF * rise / (1 + 0.5 * rise)


@njit(nogil=True, cache=True)
def _wave(turns: float) -> float:
    """Nearly the sine of so many turns, at a fraction of the cost."""
    t = 2 * (turns - math.floor(turns + 0.5))
    return 4 * t * (1 - abs(t))


@njit(nogil=True, cache=True)
def _gullies(x: float, y: float, east: float, north: float, key: int) -> tuple[float, float]:
    """Corrugations whose waves travel along (east, north): their height, and their gradient in that direction."""
    i, j = math.floor(x), math.floor(y)
    height = gradient = 0.0
    for corner in range(4):
        a, b = i + corner % 2, j + corner // 2
        turns = (x - a) * east + (y - b) * north + _draws(a, b, key)[0]
        weight = _ease(1 - abs(x - a)) * _ease(1 - abs(y - b))
        height += weight * _wave(turns)
        gradient += weight * _wave(turns + 0.25)
    return height, 2 * math.pi * gradient


@njit(nogil=True, cache=True)
def _relief(x: Floats, y: Floats, key: int) -> Floats:
    """Gullies run down the hills, and smaller ones down the sides of those, so that they branch as streams do."""
    values = np.empty((3, len(x)), np.float32)
    for n in range(len(x)):
        above = _hills(x[n], y[n], key)
        east, north = _hills(x[n] + 1, y[n], key) - above, _hills(x[n], y[n] + 1, key) - above
        elevation = 240 + above + 35 * _noise(x[n] / 9000 + 0.5, y[n] / 9000 + 0.3, key + 2)
        spacing, spur = GULLY_SPACING, 0.0
        for octave in range(GULLY_OCTAVES):
            steepness = math.sqrt(east * east + north * north + 0.002)
            along_east, along_north = -north / steepness, east / steepness
            height, gradient = _gullies(x[n] / spacing, y[n] / spacing, along_east, along_north, key + 3 + octave)
            depth = 0.2 * 0.72**octave * (steepness - 0.02) * (above + 2) / (above + 25)
            elevation += depth * spacing * height
            east, north = east + depth * gradient * along_east, north + depth * gradient * along_north
            spur += 0.45 * 0.6**octave * height * above / (above + 25)
            spacing /= 2.05
        values[0, n], values[1, n], values[2, n] = elevation, above, spur
    return values
