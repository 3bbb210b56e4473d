"""A shard is one finished tile on disk: a checksum, a table of offsets, and that many runs of bytes."""

import secrets
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path

import numpy as np
from isal import isal_zlib

WORD = np.dtype("<u8")


@contextmanager
def appearing_whole(path: Path, scratch: Path) -> Iterator[Path]:
    """Yield a path in `scratch` that becomes `path` once written. A cluster may run one task twice at once."""
    draft = scratch / f"{secrets.token_hex(8)}.draft"
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_shard(path: Path, parts: Sequence[bytes]) -> None:
    offsets = np.cumsum([WORD.itemsize * (len(parts) + 2), *map(len, parts)])
    body = b"".join([offsets.astype(WORD).tobytes(), *parts])
    with appearing_whole(path, path.parent) as draft, draft.open("wb") as file:
        file.write(_checksum(body))
        file.write(body)


def is_whole(path: Path) -> bool:
    """Whether a shard is there and undamaged: after a power cut, a file may have its name and not its contents."""
    content = path.read_bytes() if path.exists() else b""
    return content[: WORD.itemsize] == _checksum(content[WORD.itemsize :])


def read_parts(path: Path, first: int, count: int) -> list[bytes]:
    with path.open("rb") as file:
        file.seek(WORD.itemsize * (first + 1))
        offsets = np.frombuffer(file.read(WORD.itemsize * (count + 1)), WORD).tolist()
        file.seek(offsets[0])
        return [file.read(end - start) for start, end in pairwise(offsets)]


def _checksum(body: bytes) -> bytes:
    return isal_zlib.crc32(body).to_bytes(WORD.itemsize, "little")
