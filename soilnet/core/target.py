"""What is mapped: soil types, or a soil property."""

from dataclasses import dataclass


@dataclass(frozen=True)
class SoilTypes:
    """The classes of a map, in the order of the activations."""

    name: str
    labels: tuple[str, ...]
    codes: tuple[int, ...]
    """The value of each type in the hardened map."""
    colours: tuple[str, ...]
    """Each as #rrggbb."""
    aliases: tuple[tuple[str, str], ...] = ()
    """Pairs of a label as surveyed and the label that the user's legend gave it."""


@dataclass(frozen=True)
class SoilProperty:
    """A number, such as pH or clay content."""

    name: str
    depth: tuple[float, float] | None = None


Target = SoilTypes | SoilProperty
