"""The classical checks of a set of samples, as advice in plain words."""

from dataclasses import dataclass

import numpy as np

from soilnet.assessment.covariate_statistics import OUTLIER_DEVIATIONS, CovariateStatistics, covariate_statistics
from soilnet.core.survey import Survey
from soilnet.core.target import SoilTypes
from soilnet.core.validation import Folds
from soilnet.core.wording import counted, listing, percent

SAMPLES_A_NODE = 5
TOLERATED_ERROR = 0.1
RARE = 5
NOTABLE_SHARE = 0.05


@dataclass(frozen=True)
class Advice:
    check: str
    """A short title."""
    text: str
    warning: bool = False
    """Whether the samples fall short."""


def sample_checks(
    survey: Survey, weights: int | None = None, folds: Folds | None = None, hidden_units: int = 0
) -> list[Advice]:
    """Judge the samples against a network of this many weights and hidden units, and against the area to be mapped."""
    statistics = covariate_statistics(survey, folds)
    inputs = sum(layer.categories or 1 for layer in statistics)
    outputs = len(survey.target.labels) if isinstance(survey.target, SoilTypes) else 1
    samples = len(survey.samples)
    advice = [
        _masters(samples, inputs, outputs),
        _nodes(samples, inputs + outputs, hidden_units),
        _weights(samples, weights) if weights else None,
        _rare_types(survey, survey.target) if isinstance(survey.target, SoilTypes) else None,
        _conflicts(survey),
        _outliers(statistics),
        _unlike_folds(statistics) if folds else None,
        _coverage(statistics),
    ]
    return [each for each in advice if each is not None]


def _masters(samples: int, inputs: int, outputs: int) -> Advice:
    least = 2 * (inputs + 1) * outputs
    if samples >= 2 * least:
        verdict = "enough"
    elif samples >= least:
        verdict = "above the minimum, though more would help"
    else:
        verdict = "too few by this rule: more samples or fewer covariates" + " or soil types" * (outputs > 1)
        verdict += " would make the map steadier"
    text = (
        f"For {counted(inputs, 'input')} and {counted(outputs, 'output')}, Masters’ rule asks for at least {least:,} "
        f"samples and calls {2 * least:,} reasonable. There are {samples:,}, which is {verdict}."
    )
    return Advice("Number of samples", text, samples < least)


def _nodes(samples: int, outer_nodes: int, hidden_units: int) -> Advice:
    nodes = outer_nodes + hidden_units
    short = samples < SAMPLES_A_NODE * nodes
    text = (
        f"{SAMPLES_A_NODE} samples for each of {nodes:,} {'' if hidden_units else 'input and output '}nodes would be "
        f"{SAMPLES_A_NODE * nodes:,}. The survey {'falls short of' if short else 'meets'} that."
    )
    return Advice("Samples a node", text, short)


def _weights(samples: int, weights: int) -> Advice:
    needed = round(weights / TOLERATED_ERROR)
    text = (
        f"With {weights:,} weights and a tolerated error of {percent(TOLERATED_ERROR)}, it takes {needed:,} samples "
        "before a good fit in training is proof of a good map. "
    )
    if samples >= needed:
        return Advice("Samples a weight", text + "The survey meets that.")
    text += "This survey has fewer, as nearly all do, which is why the map is judged on held-out samples."
    return Advice("Samples a weight", text, warning=True)


def _rare_types(survey: Survey, target: SoilTypes) -> Advice:
    counts = np.bincount(survey.samples.observed, minlength=len(target.labels))
    rare = [f"{label} ({count})" for label, count in zip(target.labels, counts, strict=True) if count < RARE]
    if not rare:
        return Advice("Rare soil types", f"Every soil type has at least {RARE} samples.")
    text = (
        f"Fewer than {RARE} samples are too few to learn or to test a type: {listing(rare)}. "
        "Sample more, or merge with a similar type through --legend."
    )
    return Advice("Rare soil types", text, warning=True)


def _conflicts(survey: Survey) -> Advice:
    samples = survey.samples
    rows = np.ascontiguousarray(samples.patterns + 0)  # Adding zero gives -0.0 the bytes of 0.0.
    _, first, pattern = np.unique(rows.view(f"V{rows[0].nbytes}").ravel(), return_index=True, return_inverse=True)
    conflicting = np.isin(pattern, pattern[samples.observed != samples.observed[first][pattern]])
    what = "soil type" if isinstance(survey.target, SoilTypes) else "value"
    if not conflicting.any():
        return Advice("Identical inputs", f"No two samples have the same covariates and a different {what}.")
    ids = list(dict.fromkeys(map(str, survey.table["id"].to_numpy()[samples.records[conflicting]])))
    text = (
        f"{conflicting.sum():,} samples ({percent(conflicting.mean())}) have the same covariates as another but a "
        f"different {what}, so these covariates cannot tell them apart. Check their records, or add finer covariates. "
        f"Their ids: {listing(ids)}."
    )
    return Advice("Identical inputs", text, warning=True)


def _outliers(statistics: list[CovariateStatistics]) -> Advice:
    counts = {layer.name: layer.overall.outliers for layer in statistics if layer.overall and layer.overall.outliers}
    far = f"more than {OUTLIER_DEVIATIONS} standard deviations from the mean"
    if not counts:
        return Advice("Outliers", f"No sample lies {far} of a covariate.")
    named = [f"{name} ({counts[name]:,})" for name in sorted(counts, key=lambda name: -counts[name])]
    text = f"Some samples lie {far} of {listing(named)}. That is usual in a skewed layer; check that they are real."
    return Advice("Outliers", text, warning=True)


def _unlike_folds(statistics: list[CovariateStatistics]) -> Advice:
    unlike = [
        layer.name
        for layer in statistics
        if layer.overall
        and any(abs(fold.mean - layer.overall.mean) > layer.overall.deviation for fold in layer.by_fold)
    ]
    if not unlike:
        return Advice("Folds", "In every fold, each covariate’s mean is within a standard deviation of the survey’s.")
    text = (
        f"In some fold the mean of {listing(unlike)} is over a standard deviation from the survey’s. "
        "Validation therefore also tests the model on land unlike that which it learned from."
    )
    return Advice("Folds", text, warning=True)


def _coverage(statistics: list[CovariateStatistics]) -> Advice:
    worst_first = sorted(statistics, key=lambda layer: -layer.uncovered)
    gaps = [f"{layer.name} ({percent(layer.uncovered)})" for layer in worst_first if layer.uncovered > NOTABLE_SHARE]
    if not gaps:
        text = f"On each covariate, the samples span the values of at least {percent(1 - NOTABLE_SHARE)} of the area."
        return Advice("Coverage of the area", text)
    text = (
        f"Part of the area has values beyond the samples’ range, or categories that no sample has: {listing(gaps)}. "
        "New samples would help most there; soilnet suggest finds sites."
    )
    return Advice("Coverage of the area", text, warning=True)
