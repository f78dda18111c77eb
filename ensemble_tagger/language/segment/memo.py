"""Remembering answers, in bounded memory."""

from collections.abc import Callable, Sized
from typing import TypeVar

Key = TypeVar("Key", bound=Sized)
Value = TypeVar("Value")

_LONGEST_KEY = 60


class Memo(dict[Key, Value]):
    """A function as a table that fills itself, and starts afresh when it is full.

    Unlike `lru_cache` it keeps no long key, and an answer costs no more than a look in a dict.
    """

    def __init__(self, function: Callable[[Key], Value], size: int) -> None:
        self._function, self._size = function, size

    def __missing__(self, key: Key) -> Value:
        value = self._function(key)
        if len(key) <= _LONGEST_KEY:
            if len(self) >= self._size:
                self.clear()
            self[key] = value
        return value
