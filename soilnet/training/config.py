"""The file that `--config` reads and that each result holds: flat TOML, whose keys are the options' names."""

import tomllib
from pathlib import Path
from textwrap import indent
from typing import Any

import tomli_w

from soilnet.core.errors import UsageError
from soilnet.core.options import CovariateOptions, RunOptions, SampleOptions
from soilnet.core.version import VERSION
from soilnet.training.recipe import Recipe
from soilnet.training.setting_types import annotations_of, checked
from soilnet.training.settings import Settings

SETTINGS_FILE = "settings.toml"
STORAGE = ("float32", "cog")
"""A file may say how rasters are stored, but not where the work runs or what it may replace."""


def read_config(path: Path) -> dict[str, Any]:
    """The files that it names are found from its own folder."""
    kinds = annotations_of(Settings, Recipe, CovariateOptions, SampleOptions)
    kinds = kinds | {name: annotations_of(RunOptions)[name] for name in STORAGE}
    try:
        table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        values = checked({name.replace("-", "_"): value for name, value in table.items()}, kinds)
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise UsageError(f"{path} is not TOML in UTF-8: {error}.") from error
    except UsageError as error:
        raise UsageError(f"{path}: {error}") from error
    if values.get("resolution", 1) <= 0:
        raise UsageError(f"{path}: The setting resolution must be above zero.")
    files = {name: path.parent / value for name, value in values.items() if isinstance(value, Path)}
    for name, file in files.items():
        if not file.exists():
            raise UsageError(f"{path} gives {file} as its {name}, and there is no such file.")
    return values | files


def write_config(path: Path, values: dict[str, Any], run: RunOptions) -> None:
    """Defaults are written as comments, so that they still follow if a later run names another protocol or trainer."""
    values = values | {name: getattr(run, name) for name in STORAGE}
    kind = "protocol" if "protocol" in values else "trainer"
    defaults = Settings(**{kind: values.get(kind)}).flat() | {name: getattr(RunOptions, name) for name in STORAGE}
    chosen, usual = "", ""
    for name, value in values.items():
        if value not in (None, ()):
            entry = tomli_w.dumps({name: value.resolve().as_posix() if isinstance(value, Path) else value})
            if name in (kind, "seed") or value != defaults.get(name):
                chosen += entry
            else:
                usual += indent(entry, "# ")
    heading = f"# To repeat this run: soilnet map COVARIATES SAMPLES --config {path.name}"
    path.write_text(f"{heading}\n{chosen}\n# As by default in soilnet {VERSION}:\n{usual}", encoding="utf-8")
