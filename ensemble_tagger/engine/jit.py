"""How kernels are compiled, and the array types that they take."""

import functools
import re
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray

from ensemble_tagger.kernel_cache import KernelCache

Floats = NDArray[np.float32]
Ints = NDArray[np.int32]
Keys = NDArray[np.uint64]
Flags = NDArray[np.bool_]

Function = TypeVar("Function", bound=Callable[..., Any])

_ENGINE = Path(__file__).parent
_ENGINE_IMPORT = re.compile(r"^from ensemble_tagger\.engine([\w.]*) import (\([^)]*|.*)", re.MULTILINE)


@functools.cache
def _edition(file: Path) -> int:
    """A checksum of a file and of the engine's files that it imports, however indirectly.

    Numba notices a change only in a kernel's own file, not in the helpers and constants compiled into it.
    """
    source = file.read_text(encoding="utf-8")
    imported = [
        _ENGINE.joinpath(*f"{module}.{name}".split(".")).with_suffix(".py")
        for module, names in _ENGINE_IMPORT.findall(source)
        for name in ("", *re.findall(r"\w+", names))
    ]
    return zlib.crc32(repr([source, *(_edition(path) for path in imported if path.is_file())]).encode())


def kernel(function: Function) -> Function:
    """Compile a function that releases the GIL, and keep the machine code on disk.

    Numba checks no bounds: whoever calls a kernel vouches for the shapes and indices.
    """
    function.__qualname__ += f"_{_edition(Path(function.__code__.co_filename))}"
    compiled = numba.njit(nogil=True, error_model="numpy")(function)
    compiled._cache = KernelCache(function)  # where `cache=True` puts Numba's own
    return cast(Function, compiled)


def inlined(function: Function) -> Function:
    """Compile a small step into each kernel that calls it. It counts no references, so cannot allocate."""
    return cast(Function, numba.njit(forceinline=True, _nrt=False, error_model="numpy")(function))
