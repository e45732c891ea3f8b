"""Compile a loop over pixels with numba, in place of many small numpy calls.

Importing this takes about 0.4 s, so only what reads video does. Each loop is compiled as its module
is imported, and never while a camera waits. numba renews its cache only when the loop's own file
changes, so a loop must take any constant of another file as an argument.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar, cast

import numba
from numba import types

from gaitstream.errors import SetupError
from gaitstream.home import state_folder

Loop = TypeVar("Loop", bound=Callable[..., Any])

PLANES = [types.Array(kind, 2, "A", readonly=True) for kind in (types.uint8, types.float32)]
"""Of any layout, since a decoder pads its rows."""
BYTES, FLOATS = types.uint8[:, ::1], types.float32[:, ::1]
INTEGER, FLOAT = types.intp, types.float32

_OPTIONS: dict[str, Any] = {
    "error_model": "numpy",
    "fastmath": {"contract"},
    "no_cfunc_wrapper": True,
}
"""Dividing by zero raises nothing, which lets a division be vectorised."""


def compiled(*signatures: tuple[Any, ...]) -> Callable[[Loop], Loop]:
    """Compile for each tuple of argument types. No index is checked."""

    def compile_loop(loop: Loop) -> Loop:
        compiler = partial(numba.njit, list(signatures), **_OPTIONS)
        with suppress(RuntimeError, OSError):  # None of numba's own folders can hold the cache.
            return cast(Loop, compiler(cache=True)(loop))
        with suppress(RuntimeError, OSError, SetupError):
            numba.config.CACHE_DIR = str(state_folder() / "compiled")  # type: ignore[attr-defined]
            return cast(Loop, compiler(cache=True)(loop))
        return cast(Loop, compiler()(loop))

    return compile_loop
