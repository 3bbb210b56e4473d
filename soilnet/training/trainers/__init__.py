"""Ways to lower a network's loss. Each is a generator of checkpoints, so that its caller decides when to stop."""

from typing import NamedTuple

from soilnet.core.arrays import Floats


class Checkpoint(NamedTuple):
    step: int
    weights: Floats
    """A copy, which the trainer does not touch again."""
    loss: float
    """On the training examples."""
