"""What every call from Python needs: its keywords as settings classes, and a journal that logs."""

import logging
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from soilnet.core.errors import UsageError
from soilnet.core.journal import Journal, Notice
from soilnet.core.options import usable_cores
from soilnet.training.recipe import Recipe
from soilnet.training.setting_types import annotations_of, checked
from soilnet.training.settings import Settings

AnyPath = str | os.PathLike[str]

LOG = logging.getLogger("soilnet")


@dataclass(frozen=True)
class Threads:
    """The one option of a run that applies where no file is written."""

    workers: int = field(default_factory=usable_cores)


def logging_journal() -> Journal:
    """Python shows the warnings unasked, and the other notices at the level INFO."""

    def log(notice: Notice) -> None:
        LOG.log(logging.WARNING if notice.warning else logging.INFO, "%s", notice.text)

    return Journal(log)


def sort_keywords(given: Mapping[str, Any], *classes: type) -> list[Any]:
    """One of each settings class, from the keywords that name its fields. None leaves a field at its default."""
    fields = [annotations_of(Settings, Recipe) if each is Settings else annotations_of(each) for each in classes]
    kinds = {name: kind for own in fields for name, kind in own.items()}
    plain = {name: _plain(name, value, kinds.get(name)) for name, value in given.items() if value is not None}
    values = checked(plain, kinds)
    for name, value in values.items():
        if isinstance(value, Path):
            existing(value)
        if name in ("workers", "tile_size") and value < 1:
            raise UsageError(f"The setting {name} must be 1 or more, not {value}.")
    return [
        each(**{name: value for name, value in values.items() if name in own})
        for each, own in zip(classes, fields, strict=True)
    ]


def existing(path: AnyPath) -> Path:
    if not isinstance(path, str | os.PathLike):
        raise UsageError(f"The path of a file or folder is needed here, not a {type(path).__name__}.")
    if not Path(path).exists():
        raise UsageError(f"There is no file or folder {Path(path).absolute()}.")
    return Path(path)


def _plain(name: str, value: Any, kind: Any) -> Any:
    """What is natural in Python, in the form that the command line would have given it."""
    if kind == tuple[str, ...] and isinstance(value, str):
        return (value,)
    if name == "crs":
        return f"EPSG:{value}" if isinstance(value, int) else str(value)
    if name == "depth" and isinstance(value, tuple | list):
        return "-".join(map(str, value))
    if isinstance(value, range | set):
        return sorted(value)
    return value.tolist() if hasattr(value, "tolist") else value
