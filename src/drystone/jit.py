"""Compilation of hot loops. Importing this module loads numba, which takes about a second.

numba's cache does not notice an edit to a helper in another file: delete `__pycache__` after one.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.extending import register_jitable

from drystone.clock import CLOCK

_Function = TypeVar("_Function", bound=Callable[..., Any])


class _Listener(event.Listener):  # type: ignore[misc]
    def __init__(self, start: Callable[[], None], end: Callable[[], None]) -> None:
        self._start, self._end = start, end

    def on_start(self, _: object) -> None:
        self._start()

    def on_end(self, _: object) -> None:
        self._end()


event.register("numba:compiler_lock", _Listener(CLOCK.hold, CLOCK.release))
event.register("numba:compile", _Listener(lambda: CLOCK.on_compiling(), lambda: None))


def kernel(function: _Function) -> _Function:
    """Compile on first use, keep the code on disk, and let other threads run meanwhile."""
    return cast(_Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))


def helper(function: _Function) -> _Function:
    """Compile into the kernels that call it. With no entry from Python to build, that takes far less time."""
    return cast(_Function, register_jitable(error_model="numpy", no_cfunc_wrapper=True)(function))


_REORDERED = {"contract", "reassoc", "arcp", "nsz"}


def hot(function: _Function) -> _Function:
    """A kernel of a search, whose sums may be reordered for speed. Nothing exact may rest on its last digits."""
    return cast(_Function, numba.njit(cache=True, nogil=True, error_model="numpy", fastmath=_REORDERED)(function))


def inline(function: _Function) -> _Function:
    """A helper so small, and called so often, that a call would cost more than its work."""
    return cast(
        _Function,
        register_jitable(error_model="numpy", no_cfunc_wrapper=True, forceinline=True, _nrt=False, fastmath=_REORDERED)(
            function
        ),
    )
