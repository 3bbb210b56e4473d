"""The `soilnet` command."""

import os
import signal
from importlib import import_module

import click

from soilnet.core.version import VERSION

COMMANDS = (
    "map", "train", "predict", "demo", "inspect", "assess", "terrain", "suggest", "zones", "explain", "qgis-plugin",
)  # fmt: skip


class Commands(click.Group):
    """Finds each command in the module of its name, and lists them in the order of a survey's needs."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"soilnet.cli.{cmd_name.replace('-', '_')}").command if cmd_name in COMMANDS else None


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(VERSION, prog_name="soilnet")
def main() -> None:
    """Digital soil mapping: from rasters and soil pits to a soil map that you can defend.

    \b
    soilnet demo                          try it on a simulated survey
    soilnet map covariates/ samples.gpkg  map your own
    """
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads would spin on the cores that ours need
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # when told to stop, tidy up as after Ctrl+C
