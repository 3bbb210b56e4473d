"""What a user may choose about training. Imports nothing heavy, so that `--help` is quick."""

from dataclasses import dataclass

SCHEMES = ("knndm", "random", "blocks", "group", "split")


@dataclass(frozen=True)
class Settings:
    seed: int = 0
    spatial: bool = True
    """Whether the model may draw on location and on the samples nearby."""
    balance: bool = False
    """Treat the soil types as equally common, so that rare ones reach the map."""
    validation: str = "knndm"
    folds: int = 5
    compare_forest: bool = False
