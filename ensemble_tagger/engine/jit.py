"""How kernels are compiled, and the array types that they take."""

import sys
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import event
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Ints = NDArray[np.int32]
Keys = NDArray[np.uint64]
Flags = NDArray[np.bool_]

Function = TypeVar("Function", bound=Callable[..., Any])

# Numba notices a change only in a kernel's own file, not in the helpers compiled into it. So the name that a
# kernel is cached under carries a checksum of the whole engine.
_EDITION = zlib.crc32(b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.rglob("*.py"))))


def kernel(function: Function) -> Function:
    """Compile a function that releases the GIL, and keep the machine code on disk.

    Numba checks no bounds: whoever calls a kernel vouches for the shapes and indices.
    """
    function.__qualname__ += f"_{_EDITION}"
    return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))


def inlined(function: Function) -> Function:
    """Compile a small step into each kernel that calls it. It counts no references, so cannot allocate."""
    return cast(Function, numba.njit(forceinline=True, _nrt=False, error_model="numpy")(function))


class _Announcer(event.Listener):  # type: ignore[misc]
    """Explains the first run's wait to someone at a terminal. A kernel loaded from disk raises no event."""

    told = False

    def on_start(self, compilation: Any) -> None:
        ours = compilation.data["dispatcher"].py_func.__module__.startswith(__package__)
        if ours and not self.told and sys.stderr and sys.stderr.isatty():
            self.told = True
            print("Compiling kernels for this machine. Later runs skip this.", file=sys.stderr)

    def on_end(self, compilation: Any) -> None:
        pass


event.register("numba:compile", _Announcer())
