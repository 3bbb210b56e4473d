"""How kernels are compiled, and how a user hears of it.

Numba's cache does not notice a change to a callee in another file: after editing one, delete the `__pycache__` folders.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from numba import njit
from numba.core import event

from soilnet.core.journal import Journal

# No fastmath: it lets LLVM reorder sums and drop tests for NaN, and the vector operations need no help.
# No reference counting (`_nrt`): kernels allocate nothing, and threads would fight over the counts of shared weights.
_COMMON = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}

kernel = njit(cache=True, nogil=True, **_COMMON)
"""Decorates a function that Python calls. It cannot allocate or return an array."""

routine = njit(no_cpython_wrapper=True, **_COMMON)
"""Decorates a function that only compiled code calls."""

formula = njit(no_cpython_wrapper=True, forceinline=True, **_COMMON)
"""Decorates a few vector operations that belong inside their caller's loop."""


class _OnCompile(event.Listener):
    def __init__(self, call: Callable[[], None]) -> None:
        self.call = call

    def on_start(self, _: Any) -> None:
        self.call()

    def on_end(self, _: Any) -> None:
        pass


@contextmanager
def announcing_compilation(journal: Journal) -> Iterator[None]:
    """Explain the wait if Numba has to compile, which it does not when it finds a kernel in its cache."""
    text = "Compiling for this processor. Later runs start at once."
    with event.install_listener("numba:compile", _OnCompile(lambda: journal.note("status", text))):
        yield
