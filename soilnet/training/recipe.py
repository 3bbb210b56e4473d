"""The settings of a classical network. A protocol is a preset of them. docs/classical.md describes each."""

import re
from dataclasses import dataclass
from typing import Annotated, Any, Literal, get_args

from soilnet.core.errors import UsageError
from soilnet.core.wording import listing
from soilnet.training.setting_types import Within, annotations_of, checked

Trainer = Literal["adam", "backprop", "quickprop", "delta-bar-delta", "conjugate-gradient", "annealing"]
Search = Literal["sweep", "grow", "genetic"]
Activation = Literal["tanh", "logistic", "relu", "linear", "ramp", "gaussian", "step"]
Hidden = tuple[tuple[tuple[int, str], ...], ...]
"""Layers of slabs, each a number of units and their activation."""

USUAL_UNITS, MOST_UNITS = 12, 1024
Rate = Annotated[float, Within(1e-6, 100)]
Momentum = Annotated[float, Within(0, 0.999)]
Share = Annotated[float, Within(0, 1)]
Count = Annotated[int, Within(1, 100_000)]

PROTOCOLS: dict[str, dict[str, Any]] = {
    "zhu": {
        "trainer": "conjugate-gradient",
        "anneal": True,
        "restarts": 3,
        "stop": "limit",
        "search": "sweep",
        "error": "squared",
        "output": "sigmoid",
        "targets": (0.0, 1.0),
    },
}
RIVALS = {"hidden": ("search", "sizes"), "search": ("hidden",)}
"""What a setting displaces in a preset or a file."""
TAKEN_BY = {
    "rate": ("adam", "backprop", "quickprop", "delta-bar-delta"),
    "batch": ("adam", "backprop"),
    "momentum": ("backprop",),
    "layer_rates": ("backprop",),
}


@dataclass(frozen=True)
class Recipe:
    """None leaves a choice to the other settings, the trainer or the kind of target."""

    protocol: Literal["zhu"] | None = None
    hidden: str | int | tuple[int, ...] | None = None
    activation: Activation = "tanh"
    error: Literal["cross-entropy", "squared"] | None = None
    output: Literal["softmax", "sigmoid"] | None = None
    targets: tuple[Share, Share] | None = None

    trainer: Trainer | None = None
    start: Annotated[float, Within(1e-6, 10)] | None = None
    rate: Rate | tuple[Rate, Rate] | None = None
    momentum: Momentum | tuple[Momentum, Momentum] | None = None
    layer_rates: tuple[Rate, ...] | None = None
    batch: Count | Literal["epoch"] | None = None
    anneal: bool = False
    restarts: Annotated[int, Within(1, 1000)] = 1

    monitor: Annotated[float, Within(0, 0.5)] = 0.2
    stop: Literal["rise", "error", "limit"] = "rise"
    epochs: Count | None = None
    patience: Count | None = None
    small_error: Annotated[float, Within(0)] | None = None
    noise: Annotated[float, Within(0, 10)] = 0.0
    shaping: bool = False
    prune: bool | Literal["units", "links"] = False

    search: Search | None = None
    sizes: tuple[Annotated[int, Within(0, MOST_UNITS)], ...] | None = None
    scaling: Literal["standard", "range", "ramps"] = "standard"
    logs: bool = False
    select: bool = False
    max_correlation: Share | None = None

    def __post_init__(self) -> None:
        vars(self).update(checked(vars(self), annotations_of(Recipe)))
        if self.trainer is None:
            vars(self).update(trainer="annealing" if self.has_steps else "adam")
        if self.hidden is None and self.search is None:
            vars(self).update(hidden=USUAL_UNITS)
        for faulty, reason in self._faults():
            if faulty:
                raise UsageError(reason)

    @property
    def layers(self) -> Hidden:
        """The hidden layers, or usual ones until a search has found better."""
        hidden = USUAL_UNITS if self.hidden is None else self.hidden
        return parse_hidden(",".join(map(str, hidden)) if isinstance(hidden, tuple) else str(hidden), self.activation)

    @property
    def has_steps(self) -> bool:
        return any(activation == "step" for slabs in self.layers for _, activation in slabs)

    @property
    def head(self) -> str:
        """The output units' activation, for soil types."""
        return self.output or ("sigmoid" if self.error == "squared" else "softmax")

    def _faults(self) -> list[tuple[Any, str]]:
        depth, chooses = len(self.layers) + 1, self.stop == "rise" or self.search or self.select or self.prune
        low, high = self.targets or (0, 1)
        foreign = [
            (
                getattr(self, name) is not None and self.trainer not in takers,
                f"The trainer {self.trainer} has no {name}: that is a setting of {listing(takers)}.",
            )
            for name, takers in TAKEN_BY.items()
        ]
        return [
            *foreign,
            (
                self.has_steps and self.trainer != "annealing",
                f"A step has no gradient for {self.trainer} to follow. Use --trainer annealing, or another activation.",
            ),
            (self.search and self.hidden is not None, "--search chooses the hidden units: leave out it or --hidden."),
            (self.sizes is not None and self.search != "sweep", "sizes lists what --search sweep is to try."),
            (self.sizes == (), "sizes is empty. List the hidden sizes to try, or leave it out."),
            (
                isinstance(self.rate, tuple) and self.trainer not in TAKEN_BY["batch"],
                f"The trainer {self.trainer} adapts its own steps, so its rate is one number and not a schedule.",
            ),
            (
                self.layer_rates is not None and (len(self.layer_rates) != depth or self.search == "genetic"),
                f"layer_rates needs a known number of layers, and a factor for each layer of weights: here {depth}.",
            ),
            (self.layer_rates and 0 in (self.sizes or ()), "layer_rates cannot serve sizes both of 0 and above."),
            (
                self.anneal and self.trainer == "annealing",
                "anneal alternates annealing with another trainer: name one.",
            ),
            (
                (self.stop == "error") != (self.small_error is not None),
                'stop = "error" and small_error, the error to stop at, go together.',
            ),
            (self.patience and self.stop != "rise", 'patience is a setting of stop = "rise".'),
            (
                chooses and not self.monitor,
                'With monitor = 0 no samples are left to judge stop = "rise", a search, selection or pruning.',
            ),
            (
                (low, high) != (0, 1) and (self.head != "sigmoid" or low >= high),
                'targets are a low and a high value for sigmoid outputs. Set output = "sigmoid".',
            ),
            (self.logs and self.scaling == "ramps", "Ramps lie between quantiles, which logs would not change."),
        ]


def parse_hidden(text: str, activation: str) -> Hidden:
    """Commas part layers, and plus signs the slabs of a layer.

    >>> parse_hidden("6+6:gaussian,4", "tanh")
    (((6, 'tanh'), (6, 'gaussian')), ((4, 'tanh'),))
    """
    if text.strip() == "0":
        return ()
    slab = re.compile(rf"\s*([1-9][0-9]{{0,8}})(?::({'|'.join(get_args(Activation))}))?\s*")
    found = [[slab.fullmatch(each) for each in layer.split("+")] for layer in text.split(",")]
    if not all(map(all, found)):
        raise UsageError(
            f"--hidden {text} is no shape. Give 0, a number of units (12), two layers (12,4) or slabs "
            f"(6:tanh+6:gaussian). The activations are {listing(get_args(Activation))}."
        )
    hidden = tuple(tuple((int(each[1]), each[2] or activation) for each in layer if each) for layer in found)
    if len(hidden) > 2 or max(widths(hidden)) > MOST_UNITS:
        raise UsageError(f"--hidden {text} is too large: at most two layers, of {MOST_UNITS:,} units each.")
    return hidden


def widths(hidden: Hidden) -> list[int]:
    return [sum(units for units, _ in slabs) for slabs in hidden]


def overlay(under: dict[str, Any], over: dict[str, Any]) -> dict[str, Any]:
    """The settings of both, where those `over` win."""
    displaced = {rival for name in over for rival in RIVALS.get(name, ())}
    return {name: value for name, value in under.items() if name not in displaced} | over
