"""Options that several commands share, and their way into the settings classes."""

from collections.abc import Callable
from dataclasses import fields
from pathlib import Path
from typing import Any, TypeVar, get_args

import click

from soilnet.training.recipe import PROTOCOLS, Search, Trainer
from soilnet.training.settings import SCHEMES

Command = TypeVar("Command", bound=Callable[..., Any])
Options = TypeVar("Options")

EXISTING = click.Path(exists=True, path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)
FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


def _one_of(names: Any, purpose: str) -> dict[str, Any]:
    return {"type": click.Choice(list(names)), "metavar": "NAME", "help": f"{purpose}: {', '.join(names)}."}


SHARED: dict[str, dict[str, Any]] = {
    "--target": {"metavar": "COLUMN", "help": "The column to map."},
    "--task": {"type": click.Choice(["classes", "property"]), "help": "Whether the target is soil types or a number."},
    "--legend": {"type": EXISTING, "metavar": "TABLE", "help": "Your own class names, colours and merges."},
    "--depth": {"metavar": "TOP-BOTTOM", "help": "Map a property's mean over a depth interval, such as 0-30."},
    "--horizons": {"type": EXISTING, "metavar": "TABLE", "help": "Horizons, where they have a table of their own."},
    "--id": {"metavar": "COLUMN", "help": "The column that names each sample or profile."},
    "--x": {"metavar": "COLUMN", "help": "A table's easting or longitude."},
    "--y": {"metavar": "COLUMN", "help": "A table's northing or latitude."},
    "--crs": {"metavar": "CRS", "help": "The CRS of a table's coordinates, such as EPSG:4326."},
    "--layer": {"metavar": "NAME", "help": "The layer or sheet that holds the samples."},
    "--encoding": {"metavar": "NAME", "help": "The samples' text encoding, if not UTF-8."},
    "--categorical": {"metavar": "NAME", "multiple": True, "help": "Treat a layer as categories. Repeatable."},
    "--continuous": {"metavar": "NAME", "multiple": True, "help": "Treat a layer as a quantity. Repeatable."},
    "--exclude": {"metavar": "NAME", "multiple": True, "help": "Leave a layer out. Repeatable."},
    "--like": {"type": EXISTING, "metavar": "RASTER", "help": "Map on this raster's grid."},
    "--resolution": {"type": click.FloatRange(0, min_open=True), "metavar": "R", "help": "Cell size, in map units."},
    "--mask": {"type": EXISTING, "metavar": "VECTOR", "help": "Keep to the inside of these polygons."},
    "--no-spatial": {"flag_value": False, "default": None, "help": "Use the covariates alone, as for another area."},
    "--balance": {"is_flag": True, "default": None, "help": "Treat rare soil types as if they were common."},
    "--validation": {"type": click.Choice(SCHEMES), "help": "The folds. [default: knndm, which match the map]"},
    "--group": {"metavar": "COLUMN", "help": "Keep samples with the same value here in one fold."},
    "--compare-forest": {"is_flag": True, "default": None, "help": "Also score a random forest on the same folds."},
    "--seed": {"type": click.IntRange(0), "metavar": "N", "help": "The same seed and data give the same result."},
    "--config": {"type": FILE, "metavar": "FILE", "help": "Settings in TOML, such as a result's settings.toml."},
    "--by": {"metavar": "LAYER", "help": "Train a model for each category of this layer."},
    "--stability": {"type": int, "metavar": "N", "help": "Repeat N times; say how far the map moves."},
    "--protocol": _one_of(PROTOCOLS, "A classical protocol"),
    "--trainer": _one_of(get_args(Trainer), "Train one classical network by"),
    "--hidden": {"metavar": "UNITS", "help": "Its shape: 0, 12, 12,4 or 6:tanh+6:gaussian."},
    "--search": _one_of(get_args(Search), "Search for its size"),
    "--select": {"is_flag": True, "default": None, "help": "Add its covariates one by one, while they help."},
    "--prune": {"is_flag": True, "default": None, "help": "Cut its units and links that add nothing."},
    "--workers": {"type": click.IntRange(1), "metavar": "N", "help": "Threads. [default: every core]"},
    "--scheduler": {"metavar": "ADDRESS", "help": "Score the tiles on this Dask cluster."},
    "--tile-size": {"type": click.IntRange(16, 4096), "metavar": "CELLS", "help": "The side of a tile of work."},
    "--float32": {"is_flag": True, "help": "Store full precision, not whole percents."},
    "--cog": {"is_flag": True, "help": "Write cloud-optimised GeoTIFFs."},
    "--resume": {"is_flag": True, "help": "Continue a run that was stopped."},
    "--overwrite": {"is_flag": True, "help": "Replace an earlier result."},
}

TARGET = "--target --task --legend --depth --horizons"
TRAINING = "--no-spatial --balance --validation --group --compare-forest --seed"
CLASSICAL = "--config --by --stability --protocol --trainer --hidden --search --select --prune"
TABLE = "--id --x --y --crs --layer --encoding"
LAYERS = "--categorical --continuous --exclude"
GRID = "--like --resolution --mask"
RASTERS = "--scheduler --tile-size --float32 --cog --resume"


def shared(*groups: str) -> Callable[[Command], Command]:
    """Give a command the shared options named in these space-separated lists."""

    def decorate(command: Command) -> Command:
        for name in reversed(" ".join(groups).split()):
            setting = name.removeprefix("--").removeprefix("no-").replace("-", "_")
            command = click.option(name, setting, **SHARED[name])(command)
        return command

    return decorate


def gather(kind: type[Options], given: dict[str, Any]) -> Options:
    """Build a settings class from the options that were given; the class supplies the other defaults."""
    names = {field.name for field in fields(kind)}  # type: ignore[arg-type]
    return kind(**{name: value for name, value in given.items() if name in names and value is not None})
