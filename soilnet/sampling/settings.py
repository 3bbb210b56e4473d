"""How many sites or zones to make. Imports nothing heavy, so that `--help` is quick."""

from dataclasses import dataclass

from soilnet.core.errors import UsageError

SITE_LIMITS = 1, 5000
ZONE_LIMITS = 2, 250


@dataclass(frozen=True)
class SamplingSettings:
    count: int
    seed: int = 0

    def require(self, limits: tuple[int, int], things: str) -> None:
        if not limits[0] <= self.count <= limits[1]:
            raise UsageError(f"-n must be from {limits[0]} to {limits[1]:,} {things}, not {self.count:,}.")
