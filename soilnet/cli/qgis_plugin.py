"""`soilnet qgis-plugin`."""

from pathlib import Path

import click

from soilnet.cli.terminal import say, terminal


@click.command("qgis-plugin")
@click.option(
    "-o",
    "--output",
    type=click.Path(path_type=Path),
    default="soilnet-qgis.zip",
    show_default=True,
    help="The zip to write, or a folder for it.",
)
@click.option("--overwrite", is_flag=True, help="Replace the zip if it exists.")
def command(output: Path, overwrite: bool) -> None:
    """Write the QGIS plugin.

    It is set to run this installation of soilnet.
    """
    with terminal():
        from soilnet.outputs.plugin_zip import write_plugin

        path = output if output.suffix.lower() == ".zip" else output / "soilnet-qgis.zip"
        write_plugin(path, overwrite)
    say(f"Wrote {path}")
    say("In QGIS, choose Plugins > Manage and Install Plugins > Install from ZIP.")
    say("Then look for soilnet in the Processing Toolbox.")
