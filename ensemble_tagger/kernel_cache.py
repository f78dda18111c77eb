"""Compiled kernels on disk. A cache that is damaged, full or missing costs time, and never stops the work."""

import functools
import logging
import multiprocessing
import pickle
import zlib
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from numba.core import caching, serialize


class _Checksummed(caching.CompileResultCacheImpl):  # type: ignore[misc]
    """Damaged machine code would crash the process. zlib's level 0 only adds a checksum."""

    def reduce(self, compiled: Any) -> bytes:
        return zlib.compress(serialize.dumps(super().reduce(compiled)), level=0)

    def rebuild(self, context: Any, stored: bytes) -> Any:
        return super().rebuild(context, pickle.loads(zlib.decompress(stored)))


class _Files(caching.FunctionCache):  # type: ignore[misc]
    _impl_class = _Checksummed


class KernelCache(caching.NullCache):  # type: ignore[misc]
    """Stands between a kernel and Numba's files, whose reading and writing can raise anything."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function

    @functools.cached_property
    def _files(self) -> Any:
        try:
            return _Files(self._function)
        except RuntimeError:  # no folder can be written to
            return None

    def load_overload(self, signature: Any, context: Any) -> Any:
        with suppress(Exception):
            if self._files and (compiled := self._files.load_overload(signature, context)):
                return compiled
        _explain_the_wait(is_kept=self._files is not None)
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if self._files is None:
            return
        try:
            self._files.save_overload(signature, compiled)
        except Exception:
            with suppress(Exception):
                self._files.flush()  # replaces a damaged index
                self._files.save_overload(signature, compiled)


@functools.cache  # so that it is said once
def _explain_the_wait(is_kept: bool) -> None:
    if multiprocessing.parent_process() is None:
        later = "Later runs skip this." if is_kept else "To do it only once, set NUMBA_CACHE_DIR to a folder."
        logging.getLogger(__name__).warning(
            "Compiling for this machine, which takes up to about a minute. %s", later
        )
