"""Decide what a run may replace, so that a result appears whole and nothing else is ever lost."""

import filecmp
import hashlib
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path, PurePosixPath

from soilnet.core.errors import UsageError
from soilnet.core.options import RunOptions
from soilnet.core.version import VERSION
from soilnet.outputs.workspace import workspace
from soilnet.rasters.run import SHARDS

MANIFEST = ".soilnet-files"
"""Lists a result's files, one a line. Only these are ever replaced."""
ASSESSMENTS = f"assessments/*/{MANIFEST}"
MAP_FILES = (
    "soilmap.qgz", "soil_map.tif", "prediction.tif", "lower.tif", "upper.tif", "legend.csv", "activations.vrt",
    "sample_predictions.gpkg", "report.html", "report.json", "confusion_matrix.csv", "model.soilnet", "settings.toml",
)  # fmt: skip
# What GDAL and SQLite leave beside a file that was opened. It would be misread as belonging to a new file.
COMPANIONS = (".aux.xml", ".ovr", "-wal", "-shm")
# These make a folder look finished, so they are the first to go and the last to come.
FRONT_PAGES = (".qgz", ".html", ".json")


@contextmanager
def result_folder(
    destination: Path,
    options: RunOptions,
    inputs: Sequence[Path],
    fingerprint: str | None = None,
    names: Sequence[str] = MAP_FILES,
) -> Iterator[Path]:
    """Yield a staging folder whose files become the result, in place of any earlier one.

    `inputs` are the files and folders that the run reads, and `names` the files that it is expected to write.
    With `options.resume` and an equal fingerprint, the staging folder is that of the stopped run, as it was left.
    """
    with workspace(destination) as work:
        folder = work.destination
        _earlier_result(folder, options, inputs, names)
        with work.staging(options, fingerprint) as staging:
            yield staging
            kept = _among(folder, _listed(folder), inputs)
            new = [name for name in _files(staging) if not (name in kept and _same(folder, staging, name))]
            earlier = _earlier_result(folder, options, inputs, new)
            _refuse_inputs(folder, new, inputs)
            listing = "".join(f"{name}\n" for name in sorted([*new, *kept]))
            (staging / MANIFEST).write_text(listing, encoding="utf-8")
            outgoing = _with_companions(folder, [name for name in earlier if name not in kept])
            incoming = _front_pages_last([MANIFEST, *new])
            work.publish(staging, _front_pages_last(outgoing)[::-1], incoming, _holds_only(folder, outgoing))


@contextmanager
def added_files(
    destination: Path, options: RunOptions, inputs: Sequence[Path], names: Sequence[str], fingerprint: str | None = None
) -> Iterator[Path]:
    """Yield a staging folder whose files are all added to a folder of the user's, or none of them.

    `names` are the files expected. One that exists is replaced only with `options.overwrite`, and never an input.
    """
    with workspace(destination) as work:
        _replaced(work.destination, options, inputs, names)
        with work.staging(options, fingerprint) as staging:
            yield staging
            new = _files(staging)
            work.publish(staging, _replaced(work.destination, options, inputs, new), new, whole=False)


def fingerprint(files: Iterable[Path], *settings: object) -> str:
    """Differs if a file has been written to or a setting changed. The settings need a stable `repr`."""
    parts = [part for file in files for part in _parts(file.resolve())]
    stamps = [(str(part), part.stat().st_size, part.stat().st_mtime_ns) for part in parts]
    return hashlib.sha256(repr((VERSION, stamps, settings)).encode()).hexdigest()[:16]


def _parts(path: Path) -> list[Path]:
    """The files that make up an input."""
    if path.is_dir():
        return sorted(part for part in path.iterdir() if part.is_file() and not part.name.startswith("."))
    others = (".dbf", ".prj", ".cpg") if path.suffix.lower() == ".shp" else ()
    return [path, *(path.with_suffix(suffix) for suffix in others if path.with_suffix(suffix).exists())]


def _earlier_result(folder: Path, options: RunOptions, inputs: Sequence[Path], names: Sequence[str]) -> list[str]:
    """The files of the result that is to be replaced. Refuses if anything else is in the way."""
    if _among(folder, ["."], inputs):
        raise UsageError(
            f"{folder} is a folder of inputs, and a result written there would later be read as more of them. "
            f"Name another with -o, such as {folder / 'soilmap'}."
        )
    earlier = _listed(folder)
    if earlier and not options.overwrite:
        raise UsageError(f"{folder} holds an earlier result. Add --overwrite to replace it, or name another with -o.")
    # The model of a result can be used to map it again, and then stays.
    _refuse_inputs(folder, [name for name in [*earlier, *names] if not name.endswith(".soilnet")], inputs)
    taken, own = _existing(folder, names), [folder / name for name in _with_companions(folder, earlier)]
    if foreign := sorted(set(taken) - set(_among(folder, taken, own))):
        raise UsageError(
            f"{folder} has files that the result would replace, and that soilnet has no record of writing: "
            f"{', '.join(foreign)}. Move them, or name another folder with -o."
        )
    if not earlier:
        return _existing(folder, [MANIFEST])
    # Assessments of the earlier map would pass for those of the new one.
    judged = [path.parent / name for path in folder.glob(ASSESSMENTS) for name in (*_listed(path.parent), MANIFEST)]
    return [MANIFEST, *earlier, *(path.relative_to(folder).as_posix() for path in judged)]


def _replaced(folder: Path, options: RunOptions, inputs: Sequence[Path], names: Sequence[str]) -> list[str]:
    _refuse_inputs(folder, names, inputs)
    existing = _existing(folder, names)
    if existing and not options.overwrite:
        raise UsageError(f"{folder} already has {', '.join(existing)}. Add --overwrite to replace them.")
    if folders := [name for name in existing if (folder / name).is_dir()]:
        raise UsageError(f"{folder / folders[0]} is a folder where a file is to go. Move it, or name another with -o.")
    return _with_companions(folder, existing)


def _refuse_inputs(folder: Path, names: Iterable[str], inputs: Sequence[Path]) -> None:
    if clashes := _among(folder, names, inputs):
        raise UsageError(
            f"{folder / clashes[0]} is an input, and the result would replace it. "
            "Move it out of that folder, or name another with -o."
        )


def _among(folder: Path, names: Iterable[str], files: Iterable[Path]) -> list[str]:
    """The names that lead to one of the files, be it through a link or in another letter case."""
    identities = {_identity(file) for file in files} - {None}
    return [name for name in names if _identity(folder / name) in identities]


def _identity(path: Path) -> object:
    if not path.exists():
        return None
    status = path.stat()
    return (status.st_dev, status.st_ino) if status.st_ino else path.resolve()  # some network drives number no file


def _listed(folder: Path) -> list[str]:
    """The files in a folder's manifest that are still there."""
    if not (folder / MANIFEST).is_file():
        return []
    names = (folder / MANIFEST).read_text(encoding="utf-8", errors="replace").splitlines()
    return [name for name in names if (folder / name).is_file() and (folder / name).resolve().is_relative_to(folder)]


def _existing(folder: Path, names: Iterable[str]) -> list[str]:
    """Those of the names, and of the rasters' styles, that are taken."""
    wanted = {*names}
    wanted |= {str(PurePosixPath(name).with_suffix(".qml")) for name in wanted if name.endswith(".tif")}
    return sorted(name for name in wanted if os.path.lexists(folder / name))


def _with_companions(folder: Path, names: Sequence[str]) -> list[str]:
    companions = (name + ending for name in names for ending in COMPANIONS)
    return sorted({*names, *(name for name in companions if (folder / name).is_file())})


def _files(staging: Path) -> list[str]:
    names = (path.relative_to(staging) for path in staging.rglob("*") if path.is_file())
    return [name.as_posix() for name in names if name.parts[0] not in (SHARDS, MANIFEST)]


def _holds_only(folder: Path, names: Sequence[str]) -> bool:
    own = {path for name in names for path in (folder / name, *(folder / name).parents)}
    return all(path in own for path in folder.rglob("*"))


def _same(folder: Path, staging: Path, name: str) -> bool:
    return filecmp.cmp(folder / name, staging / name, shallow=False)


def _front_pages_last(names: Iterable[str]) -> list[str]:
    return sorted(names, key=lambda name: (name.endswith(FRONT_PAGES), name))
