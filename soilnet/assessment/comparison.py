"""A finished map beside independent samples, and the figures that follow."""

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import numpy as np

from soilnet.assessment.accuracy import confusion_matrix, kappa
from soilnet.assessment.design import Design, Estimate
from soilnet.assessment.intervals import Bootstrap
from soilnet.assessment.property_errors import property_errors
from soilnet.core.arrays import Array, Floats, Integers

Figures = dict[str, Any]


@dataclass(frozen=True)
class Comparison:
    mapped: Array
    """The index of the soil type at each sample; or rows of a property's prediction, lower and upper bound."""
    observed: Array
    """Soil types that the map does not know are numbered after its own."""
    positions: Floats
    groups: Integers
    design: Design | None
    """How the samples were drawn. Without it the figures are of the samples alone, and no area is estimated."""

    def of_soil_types(self, types: int, credits: Floats | None = None) -> Figures:
        sample, hits = self._sample, self.mapped == self.observed
        shares = confusion_matrix(self.mapped, self.observed, types, sample.weights)
        figures = {
            **self._mean("overall_accuracy", hits, share=True),
            "kappa": kappa(shares),
            "commonest_share": shares.sum(axis=0).max(),
            "confusion_matrix": confusion_matrix(self.mapped, self.observed, types),
            "area_matrix": shares if self.design else None,
        }
        if credits is not None:
            tau = sample.tau(credits, self.mapped, self.observed)
            figures |= self._mean("weighted_accuracy", credits[self.mapped, self.observed], share=True)
            figures |= {"tau": tau.value, "tau_interval": np.minimum(tau.interval, 1) if self.design else None}
        return figures

    def by_soil_type(self, types: int) -> list[Figures]:
        hits = self.mapped == self.observed
        users, producers = (self._sample.means_within(hits, each, types) for each in (self.mapped, self.observed))
        return [
            {
                "samples_mapped": user.samples,
                "samples_observed": producer.samples,
                "users_accuracy": self._share(user),
                "producers_accuracy": self._share(producer),
                "area": self.design and self._share(share, self.design.area),
            }
            for user, producer, share in zip(users, producers, self._sample.shares(self.observed, types), strict=True)
        ]

    def of_property(self) -> Figures:
        predicted, lower, upper = self.mapped.T
        errors = predicted - self.observed
        return {
            **asdict(property_errors(predicted, self.observed, self._sample.weights)),
            "rmse_interval": np.sqrt(np.maximum(self._mean("squares", errors**2)["squares_interval"], 0)),
            **self._mean("bias", errors),
            **self._mean("coverage", (lower <= self.observed) & (self.observed <= upper), share=True),
            **self._mean("observed_mean", self.observed),
        }

    @cached_property
    def _sample(self) -> Design:
        return self.design or Design(np.zeros(len(self.observed), int), np.ones(1))

    def _mean(self, name: str, values: Array, share: bool = False) -> Figures:
        """Without a design, samples may huddle, so the interval comes from redrawing whole neighbourhoods."""
        estimate, error = self._sample.mean(values), None
        if self.design:
            interval, error = estimate.share_interval if share else estimate.interval, estimate.standard_error
        else:
            bootstrap = Bootstrap(self.positions, self.groups, np.ones(len(values)))
            interval = bootstrap.share_interval(values) if share else bootstrap.interval(values)
        return {name: estimate.value, f"{name}_interval": interval, f"{name}_standard_error": error}

    def _share(self, estimate: Estimate, whole: float = 1) -> Figures:
        value = {"value": whole * estimate.value}
        if not self.design:
            return value
        spread = {"standard_error": whole * estimate.standard_error, "margin": whole * estimate.margin}
        return value | spread | {"interval": np.multiply(whole, estimate.share_interval)}
