"""How to read the inputs and write the outputs. Imports nothing heavy, so that `--help` is quick."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal


def usable_cores() -> int:
    """The cores that this process may run on."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@dataclass(frozen=True)
class CovariateOptions:
    """Which layers to use, of what kind, on what grid."""

    categorical: tuple[str, ...] = ()
    continuous: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    like: Path | None = None
    resolution: float | None = None
    mask: Path | None = None


@dataclass(frozen=True)
class SampleOptions:
    """What to map, and how to read the file of samples."""

    target: str | None = None
    task: Literal["classes", "property"] | None = None
    x: str | None = None
    y: str | None = None
    crs: str | None = None
    layer: str | None = None
    encoding: str | None = None
    id: str | None = None
    legend: Path | None = None
    depth: str | None = None
    horizons: Path | None = None
    group: str | None = None
    """A column whose equal values stay in one validation fold."""


@dataclass(frozen=True)
class RunOptions:
    """Where the work runs and how its rasters are stored. None of it changes what the model predicts."""

    workers: int = field(default_factory=usable_cores)
    scheduler: str | None = None
    tile_size: int | None = None
    """Cells along the side of a tile; by default chosen from the inputs."""
    float32: bool = False
    cog: bool = False
    overwrite: bool = False
    resume: bool = False


@dataclass(frozen=True)
class AssessOptions:
    """How the samples that judge a finished map were drawn, and how it is marked."""

    design: Literal["simple", "stratified"] | None = None
    strata: Path | None = None
    """A raster of the strata, where they are not the map's own soil types."""
    credit: Path | None = None
