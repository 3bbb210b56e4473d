"""A conditioned Latin hypercube (Minasny and McBratney 2006): a few sites whose covariates stand for the area's.

Each quantity is cut into as many equally likely strata as there are sites. The aim is a site in every stratum, each
category in proportion, and the area's rank correlations. Easting and northing count as two more quantities, which
spreads the sites over the ground.
"""

import numpy as np
import pandas as pd

from soilnet.core.arrays import Floats, Integers
from soilnet.core.covariates import Layer
from soilnet.core.survey import Area

TRIED_A_MOVE = 1000
MOVES = 2000


def latin_hypercube(area: Area, layers: tuple[Layer, ...], count: int, seed: int) -> Integers:
    """Indices into the area's cells, row by row. Each site in turn moves to the best of some cells drawn at random."""
    random = np.random.default_rng(seed)
    strata, ranks = _stratify(area, layers, count)
    cells = len(strata)
    sites = random.choice(cells, count, replace=False)
    taken = np.isin(np.arange(cells), sites)
    # The sites' counts in the strata, and their sums of products of ranks, less what the area would have them be.
    surplus = np.bincount(strata.ravel()) * (-count / cells)
    np.add.at(surplus, strata[sites], 1)
    misfit = ranks[sites].T @ ranks[sites] - ranks.T @ ranks * (count / cells)
    # Under this weight, random sites would lose as much on correlations as on strata.
    weight = strata.shape[1] / ranks.shape[1] ** 2
    lengths = np.square(ranks).sum(axis=1)
    for move in range(min(30 * count, max(MOVES, 2 * count))):
        site = sites[move % count]
        taken[site] = False
        surplus[strata[site]] -= 1
        misfit -= np.outer(ranks[site], ranks[site])
        tried = np.append(site, random.integers(cells, size=TRIED_A_MOVE))
        tried = tried[~taken[tried]]
        correlation = 2 * ((ranks[tried] @ misfit) * ranks[tried]).sum(axis=1) + lengths[tried] ** 2
        site = sites[move % count] = tried[np.argmin(2 * surplus[strata[tried]].sum(axis=1) + weight * correlation)]
        taken[site] = True
        surplus[strata[site]] += 1
        misfit += np.outer(ranks[site], ranks[site])
    return sites[np.lexsort((area.columns[sites], area.rows[sites]))]


def _stratify(area: Area, layers: tuple[Layer, ...], count: int) -> tuple[Integers, Floats]:
    """Each cell's stratum in each layer, numbered through all layers, and its standardised ranks in the quantities."""
    values = pd.DataFrame(np.column_stack([area.patterns, area.positions]))
    quantities = np.array([layer.kind != "categorical" for layer in layers] + [True, True])
    shares = (values.rank().to_numpy() - 0.5) / len(values)
    strata = np.where(quantities, shares * count, values.rank(method="dense") - 1).astype(np.int64)
    sizes = strata.max(axis=0) + 1
    return strata + np.cumsum(sizes) - sizes, (shares[:, quantities] - 0.5) * np.sqrt(12)
