"""Open rasters, each lent to one thread at a time."""

import os
import threading
import warnings
import weakref
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import rasterio
from rasterio.env import get_gdal_config, set_gdal_config
from rasterio.errors import NotGeoreferencedWarning, RasterioError
from rasterio.io import DatasetReader

from soilnet.core.errors import DataError

# GDAL's own default is 5% of the machine's memory, which it fills with blocks that are never read again.
BLOCK_CACHE_BYTES = 32 << 20

_opening = threading.Lock()


def open_raster(address: str) -> DatasetReader:
    """Open a raster for reading. Whether it has a place on the ground is for the caller to judge."""
    # The filters of `warnings` belong to the whole process.
    with _opening, warnings.catch_warnings(action="ignore", category=NotGeoreferencedWarning):
        return rasterio.open(address)


class Handles:
    """A pool of open rasters. They are closed by `close`, or with the last reference to the pool."""

    def __init__(self) -> None:
        if "GDAL_CACHEMAX" not in os.environ and get_gdal_config("GDAL_CACHEMAX") > BLOCK_CACHE_BYTES:
            set_gdal_config("GDAL_CACHEMAX", BLOCK_CACHE_BYTES)
        self._idle: defaultdict[str, list[DatasetReader]] = defaultdict(list)
        self._room = _file_allowance()
        self._lock = threading.Lock()
        weakref.finalize(self, _close_all, self._idle)

    def __reduce__(self) -> tuple[Any, ...]:
        return Handles, ()

    @contextmanager
    def borrow(self, address: str) -> Iterator[DatasetReader]:
        """The raster at this address, for this thread alone."""
        dataset = self._take(address)
        try:
            dataset = dataset or open_raster(address)
            yield dataset
        except RasterioError as error:
            raise DataError(
                f"{address} cannot be read as a raster ({error.__cause__ or error}). Replace it with a whole copy."
            ) from error
        except UnicodeError as error:
            raise DataError(
                f"{address} cannot be read: its name, its .prj or its band names are not UTF-8. "
                "Take the accents out of them, or export it again."
            ) from error
        finally:
            if dataset is not None:
                self._keep(address, dataset)

    def close(self) -> None:
        with self._lock:
            self._room += _close_all(self._idle)

    def _take(self, address: str) -> DatasetReader | None:
        with self._lock:
            if not self._idle[address]:
                return None
            self._room += 1
            return self._idle[address].pop()

    def _keep(self, address: str, dataset: DatasetReader) -> None:
        # Layers are read in a cycle, so evicting the oldest handle would evict each just before its turn.
        with self._lock:
            if self._room > 0:
                self._room -= 1
                self._idle[address].append(dataset)
                return
        dataset.close()


def _close_all(idle: dict[str, list[DatasetReader]]) -> int:
    datasets = [dataset for waiting in idle.values() for dataset in waiting]
    idle.clear()
    for dataset in datasets:
        dataset.close()
    return len(datasets)


def _file_allowance() -> int:
    """A third of the files that the process may hold open: outputs and sidecars need the rest."""
    limit = os.sysconf("SC_OPEN_MAX") if hasattr(os, "sysconf") else -1
    return min(limit // 3, 1024) if limit > 0 else 1024
