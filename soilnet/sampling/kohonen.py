"""Kohonen's self-organising map: units on a lattice compete for cells, and a winner's neighbours learn with it."""

import numpy as np

from soilnet.core.arrays import Floats, Integers
from soilnet.sampling.features import squared_distances

ORDERING_EPOCHS = 30
SETTLING_EPOCHS = 30


def lattice(count: int) -> Floats:
    """Each unit's place on a nearly square hexagonal lattice, with neighbours one apart."""
    rows, columns = np.divmod(np.arange(count), int(np.ceil(np.sqrt(count))))
    return np.column_stack([columns + rows % 2 / 2, rows * np.sqrt(0.75)])


def principal_axes(features: Floats, count: int) -> Floats:
    """(feature, count): the directions of most spread, each with a fixed sign, and zeros past the last."""
    axes = np.linalg.eigh(np.atleast_2d(np.cov(features.T, bias=True)))[1][:, ::-1][:, :count]
    axes = axes * np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(axes.shape[1])])
    return np.pad(axes, ((0, 0), (0, count - axes.shape[1])))


def winners(features: Floats, units: Floats) -> Integers:
    return squared_distances(features, units).argmin(axis=1)


def organise(features: Floats, count: int, seed: int) -> Floats:
    """(unit, feature) by the batch rule, from a start near the plane of most spread."""
    places = lattice(count)
    apart = squared_distances(places, places)
    units = (places - places.mean(axis=0)) / np.sqrt(count) @ principal_axes(features, 2).T
    units += np.random.default_rng(seed).normal(0, 0.01, units.shape)
    for radius in np.geomspace(np.sqrt(count) / 2, 0.3, ORDERING_EPOCHS):
        counts, sums = _claims(features, units)
        pull = np.exp(-apart / (2 * radius**2)) + 1e-12
        units = pull @ sums / (pull @ counts)[:, None]
    # With the neighbourhood gone each unit settles on the mean of its own cells, as strata should.
    for _ in range(SETTLING_EPOCHS):
        counts, sums = _claims(features, units)
        units = sums / np.maximum(counts, 1)[:, None]
        _employ_idle(features, units)
    return units


def _employ_idle(features: Floats, units: Floats) -> None:
    """Move each unit that wins no cell to the cell that is worst served."""
    for _ in units:
        distances = squared_distances(features, units)
        counts = np.bincount(distances.argmin(axis=1), minlength=len(units))
        if counts.all():
            return
        units[counts.argmin()] = features[distances.min(axis=1).argmax()]


def _claims(features: Floats, units: Floats) -> tuple[Integers, Floats]:
    """How many cells each unit wins, and their sum."""
    won = winners(features, units)
    sums = [np.bincount(won, feature, len(units)) for feature in features.T]
    return np.bincount(won, minlength=len(units)), np.column_stack(sums)
