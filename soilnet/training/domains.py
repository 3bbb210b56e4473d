"""Train a separate model for each category of a layer that has the samples for one."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.spatial import KDTree

from soilnet.core.arrays import Floats
from soilnet.core.covariates import Layer
from soilnet.core.errors import UsageError
from soilnet.core.survey import Samples
from soilnet.core.wording import counted, listing
from soilnet.network.domains import Domains
from soilnet.network.fitted import Network

FEWEST_PLACES, MOST_DOMAINS = 30, 32


def domain_layer(layers: Sequence[Layer], name: str) -> int:
    names = [layer.name for layer in layers if layer.kind == "categorical"]
    if name not in names:
        raise UsageError(
            f"--by needs a categorical layer, and {name} is not one. There {'are' if len(names) > 1 else 'is'} "
            f"{listing(names) or 'none'}; --categorical NAME makes a layer one."
        )
    return [layer.name for layer in layers].index(name)


def fit_domains(
    samples: Samples,
    layers: Sequence[Layer],
    name: str,
    area_positions: Floats,
    fit: Callable[[Samples, Floats], Network],
) -> Domains:
    index = domain_layer(layers, name)
    values, layer = samples.patterns[:, index], layers[index]
    categories, counts = np.unique(values[np.unique(samples.places, return_index=True)[1]], return_counts=True)
    largest = np.argsort(-counts, kind="stable")[:MOST_DOMAINS]
    own = [float(categories[at]) for at in largest if counts[at] >= FEWEST_PLACES]
    # The places that a domain's model will have to predict are about those whose nearest sample is one of its own.
    around = values[KDTree(samples.positions).query(area_positions)[1]]
    areas = [area_positions[around == each] if (around == each).any() else area_positions for each in own]
    parts = tuple(fit(samples.take(values == each), area) for each, area in zip(own, areas, strict=True))
    whole = fit(samples, area_positions)

    names = [layer.category_names.get(int(each), f"{each:.10g}") for each in own]
    sized = [
        f"{label} ({counted(int((values == each).sum()), 'sample')})" for label, each in zip(names, own, strict=True)
    ]
    text = (
        f"Each of these categories of {name} has a model of its own: {listing(sized, MOST_DOMAINS)}. "
        f"The others, such as those sampled in under {FEWEST_PLACES} places, share one that was trained on all samples."
        if own
        else f"No category of {name} is sampled in the {FEWEST_PLACES} places that a model of its own needs, "
        "so one model serves them all."
    )
    described = {label: part.history["description"] for label, part in zip(names, parts, strict=True)}
    return Domains(index, tuple(own), parts, whole, {**whole.history, "domains": {"text": text, "models": described}})
