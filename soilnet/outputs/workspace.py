"""The hidden folder in which one run at a time prepares the files for a destination."""

import errno
import os
import secrets
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from soilnet.core.errors import DataError, UsageError
from soilnet.core.options import RunOptions
from soilnet.outputs.moves import Move, move_all, undo_moves
from soilnet.rasters.cluster import check_cluster
from soilnet.rasters.run import SHARDS

SUFFIX = ".soilnet-partial"
LOCK, RECORD, EARLIER = "lock", "moves.json", "earlier"
NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


@dataclass(frozen=True)
class Workspace:
    """Holds the staging folder and, for an instant, the files that it replaces."""

    destination: Path
    path: Path

    @contextmanager
    def staging(self, options: RunOptions, fingerprint: str | None) -> Iterator[Path]:
        """Yield a folder to write in. It outlives an error only if it holds tiles that `--resume` can use."""
        folder = self._stopped_run(fingerprint) if options.resume else None
        if folder is None:
            self._clear()
            # A new name, since the cluster workers of a stopped run may still be writing under the old one.
            folder = self.path / f"{fingerprint}-{secrets.token_hex(3)}"
        (folder / SHARDS).mkdir(parents=True, exist_ok=True)
        try:
            if options.scheduler:
                check_cluster(options.scheduler, folder)
            yield folder
        except BaseException as error:
            resumable = fingerprint is not None and any(self.path.glob("**/*.shard"))
            if not resumable and not (self.path / RECORD).exists():
                self._clear()
            if isinstance(error, OSError) and error.errno in NO_ROOM:
                kept = f" with --resume, or delete the finished tiles in {self.path}" if resumable else ""
                raise DataError(
                    f"{self.destination} could not be written ({error.strerror}), and is as it was. "
                    f"Free some disk space and run again{kept}."
                ) from error
            if resumable:
                error.add_note(f"The finished tiles are kept in {self.path}. Add --resume to go on from them.")
            raise
        self._clear()

    def publish(self, staging: Path, outgoing: Sequence[str], incoming: Sequence[str], whole: bool) -> None:
        """Take files out of the destination and put the staging folder's in or, if `whole`, exchange the folders."""
        moves: list[Move] = [(staging / SHARDS, self.path / SHARDS)]
        if not self.destination.exists():
            moves.append((staging, self.destination))
        elif whole and self._can_exchange():
            shutil.copymode(self.destination, staging)
            moves += [(self.destination, self.path / EARLIER), (staging, self.destination)]
        else:
            moves += [(self.destination / name, self.path / EARLIER / name) for name in outgoing]
            moves += [(staging / name, self.destination / name) for name in incoming]
        try:
            move_all(moves, self.path / RECORD)
        except PermissionError as error:
            raise DataError(
                f"{error.filename} could not be replaced, so {self.destination} is as it was. "
                "Close it in QGIS or any other program, and run again with --resume."
            ) from error
        for folder in sorted({parent for name in outgoing for parent in Path(name).parents[:-1]}, reverse=True):
            with suppress(OSError):  # it stays if anything is in it
                (self.destination / folder).rmdir()

    def _can_exchange(self) -> bool:
        """Not if that would take away the workspace, or the folder that the user's shell stands in."""
        return not any(path.is_relative_to(self.destination) for path in (self.path, Path.cwd().resolve()))

    def _stopped_run(self, fingerprint: str | None) -> Path | None:
        stopped = next(self.path.glob("*-*/"), None)
        if stopped is None or fingerprint is None:
            return None
        if not stopped.name.startswith(f"{fingerprint}-"):
            raise DataError(
                f"The stopped run into {self.destination} cannot be resumed: its model, inputs or settings have "
                "changed. Leave out --resume to start again."
            )
        return stopped

    def _clear(self) -> None:
        for path in self.path.iterdir():
            if path.is_dir():
                shutil.rmtree(path, ignore_errors=True)
            elif path.name != LOCK:
                path.unlink()


@contextmanager
def workspace(destination: Path) -> Iterator[Workspace]:
    """Claim a destination, and mend it if a run was killed while it moved files in."""
    destination = destination.resolve()
    if destination.exists() and not destination.is_dir():
        raise UsageError(f"{destination} is a file. Name a folder with -o.")
    if destination.exists() and not os.access(destination, os.W_OK):
        raise DataError(f"{destination} is read-only. Name another folder with -o.")
    path = _make_folder(destination)
    lock = FileLock(path / LOCK)
    try:
        lock.acquire(blocking=False)
    except Timeout as error:
        raise UsageError(f"Another run is writing to {destination}. Wait for it, or name another folder.") from error
    try:
        undo_moves(path / RECORD)
        yield Workspace(destination, path)
    finally:
        lock.release()
        with suppress(OSError):  # it stays if it holds a stopped run
            (path / LOCK).unlink(missing_ok=True)
            path.rmdir()


def _make_folder(destination: Path) -> Path:
    """Beside the destination if files can be renamed from there into it, and otherwise inside it."""
    if not os.path.ismount(destination):
        beside = destination.with_name(f".{destination.name}{SUFFIX}")
        try:
            beside.mkdir(parents=True, exist_ok=True)
            return beside
        except OSError as error:
            if not destination.is_dir():
                raise DataError(f"{destination} cannot be made ({error.strerror}). Name another folder.") from error
    (destination / SUFFIX).mkdir(exist_ok=True)
    return destination / SUFFIX
