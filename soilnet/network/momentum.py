"""Steps of classical backpropagation, without a return to Python between them."""

from typing import NamedTuple

from soilnet.core.arrays import Floats, Integers
from soilnet.network.backward import Examples, loss_and_gradient
from soilnet.network.compiling import kernel
from soilnet.network.descent import Corruption, draw_batch
from soilnet.network.layout import Plan
from soilnet.network.vectors import LANES, address, load, store


class Motion(NamedTuple):
    weights: Floats
    gradient: Floats
    change: Floats
    """Each weight's last change."""
    factors: Floats
    """What multiplies the rate for each weight."""


@kernel
def momentum_steps(
    plan: Plan,
    state: Motion,
    data: tuple[Examples, Corruption],
    schedule: tuple[Integers, float, float],
    scratch: tuple[Examples, Floats],
) -> float:
    """The generalised delta rule, once for each batch of picks. Returns the batches' mean loss."""
    (examples, corruption), (picks, rate, momentum), (batch, workspace) = data, schedule, scratch
    loss = 0.0
    for step in range(len(picks)):
        draw_batch(examples, corruption, picks[step], batch)
        loss += loss_and_gradient(plan, state.weights, batch, state.gradient, workspace)
        for at in range(0, len(state.weights), LANES):
            downhill = load(address(state.gradient) + at) * load(address(state.factors) + at) * rate
            change = load(address(state.change) + at) * momentum - downhill
            store(address(state.change) + at, (change + 1e-20) - 1e-20)  # subnormal numbers are very slow
            store(address(state.weights) + at, load(address(state.weights) + at) + change)
    return loss / len(picks)
