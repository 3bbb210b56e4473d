"""Shows a run on standard error: notices, progress bars, and one message if it fails."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskID, TaskProgressColumn, TextColumn, TimeRemainingColumn

from soilnet.core.errors import SoilnetError
from soilnet.core.journal import Journal, Notice


def say(text: str) -> None:
    """Print a result on standard output, even where the console's code page lacks some of its letters."""
    encoding = sys.stdout.encoding or "utf-8"
    click.echo(text.encode(encoding, "backslashreplace").decode(encoding))


def conclude(report: dict[str, Any], folder: Path, *remarks: str) -> None:
    """Say how far to trust a result, and what to open."""
    from soilnet.outputs.report.summary import summary_lines

    mapped = report["map"]["cells"] is not None
    first = (
        f"Open {folder / 'soilmap.qgz'} in QGIS" if mapped else f"Give {folder / 'model.soilnet'} to `soilnet predict`"
    )
    say("\n".join(["", *summary_lines(report), *remarks, "", f"{first}, and read {folder / 'report.html'}"]))


@contextmanager
def terminal() -> Iterator[Journal]:
    """A journal that prints. With SOILNET_PROGRESS=lines, progress is plain lines for another program to read."""
    console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)
    columns = TextColumn("{task.description:<22}"), BarColumn(), TaskProgressColumn()
    bars = Progress(*columns, TimeRemainingColumn(elapsed_when_finished=True), console=console)
    tasks: dict[str, TaskID] = {}

    def show_notice(notice: Notice) -> None:
        console.print(
            ("Warning: " if notice.warning else "") + notice.text, style="yellow" if notice.warning else "dim"
        )

    def show_progress(stage: str, done: int, total: int) -> None:
        if os.environ.get("SOILNET_PROGRESS") == "lines":
            console.print(f"progress {done}/{total} {stage}")
            return
        if stage not in tasks or bars.tasks[tasks[stage]].finished:  # a later step may have the same name
            bars.start()
            tasks[stage] = bars.add_task(stage)
        bars.update(tasks[stage], completed=done, total=total)

    try:
        yield Journal(show_notice, show_progress)
    except (SoilnetError, OSError) as error:
        failure = click.ClickException(str(error))
        failure.exit_code = getattr(error, "exit_status", 1)  # type: ignore[misc]
        raise failure from error
    except KeyboardInterrupt as stop:
        for note in getattr(stop, "__notes__", ()):
            console.print(note)
        raise
    finally:
        if tasks:
            bars.stop()
