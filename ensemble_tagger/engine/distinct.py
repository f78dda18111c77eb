"""Numbering the distinct words of a large batch in a kernel, which unlike a dict lets other threads run."""

import numpy as np
from numpy.typing import NDArray

from ensemble_tagger.engine.jit import Ints, kernel
from ensemble_tagger.engine.keys import TEXT_BASE, combine

Codes = NDArray[np.uint32]

_NEWLINE = ord("\n")
_LONGEST_SEARCH = 64


def to_codes(text: str) -> Codes:
    return np.frombuffer(bytearray(text, "utf-32-le", "surrogatepass"), np.uint32)


def number_lines(text: str, count: int) -> tuple[str, Ints] | None:
    """The distinct lines of a text of `count` lines, in order, and each line's number among them.

    Gives None if the text has more lines than that, or is one of the rare ones that hash badly.
    """
    codes, ids = _number_lines(to_codes(text), count)
    return (str(codes.data, "utf-32-le", "surrogatepass"), ids) if len(ids) else None


@kernel
def _number_lines(codes: Codes, count: int) -> tuple[Codes, Ints]:
    ids, distinct = np.empty(count, np.int32), np.empty(len(codes), np.uint32)
    starts = np.zeros(count + 1, np.uint32)
    size = 2
    while size < 2 * count:
        size *= 2
    slots, last = np.full(size, -1, np.int32), np.uint64(size - 1)
    found, at, one = 0, np.uint64(0), np.uint64(1)
    for line in range(count):
        # The line is copied to the end of `distinct`, and stays there only if it is new.
        start = stop = np.uint64(starts[found])
        key = np.uint64(0)
        while at < len(codes) and codes[at] != _NEWLINE:
            key, distinct[stop] = key * TEXT_BASE + np.uint64(codes[at]), codes[at]
            at, stop = at + one, stop + one
        if at >= len(codes):
            return distinct, ids[:0]
        distinct[stop], at, stop = _NEWLINE, at + one, stop + one
        slot = combine(0, key) & last
        for _ in range(_LONGEST_SEARCH):
            if slots[slot] < 0:
                slots[slot], starts[found + 1] = found, stop
                found += 1
                break
            other, same = np.uint64(starts[slots[slot]]), start
            while same < stop and distinct[same] == distinct[other]:
                same, other = same + one, other + one
            if same == stop:
                break
            slot = (slot + one) & last
        else:
            return distinct, ids[:0]
        ids[line] = slots[slot]
    return distinct[: starts[found]], ids if at == len(codes) else ids[:0]
