"""Rename many files as one step: all of them or, after an error or a kill, none."""

import json
import os
from collections.abc import Sequence
from pathlib import Path

from soilnet.rasters.shards import appearing_whole

Move = tuple[Path, Path]


def move_all(moves: Sequence[Move], record: Path) -> None:
    """Rename each source to a target that does not exist. The record lets `undo_moves` mend a killed process's work."""
    relative = [[os.path.relpath(path, record.parent) for path in move] for move in moves]
    with appearing_whole(record, record.parent) as draft:
        draft.write_text(json.dumps(relative), encoding="utf-8")
    try:
        for source, target in moves:
            _move(source, target)
        record.unlink()
    finally:
        undo_moves(record)


def undo_moves(record: Path) -> None:
    """Put back whatever an unfinished `move_all` has moved."""
    if not record.exists():
        return
    for move in reversed(json.loads(record.read_text(encoding="utf-8"))):
        source, target = (Path(os.path.normpath(record.parent / path)) for path in move)
        if os.path.lexists(target) and not os.path.lexists(source):
            _move(target, source)
    record.unlink()


def _move(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    source.rename(target)
