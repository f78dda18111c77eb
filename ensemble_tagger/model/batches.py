"""Cutting a job into batches, and sharing them among threads."""

import functools
import os
from bisect import bisect_left
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import accumulate, chain, islice
from typing import TypeVar

import numpy as np

from ensemble_tagger.engine.batch import Sentences

Item = TypeVar("Item")
Result = TypeVar("Result")

# A large batch meets each word type fewer times, but its scores must never fill memory.
_BATCH_TOKENS = 16_000
_BATCH_CELLS = 4_000_000
_SMALLEST_SHARE = 1_000  # fewer tokens are not worth a thread
_MOST_THREADS = 8  # past this, threads only wait for the GIL
_JOBS_AHEAD = 2  # for each thread

# glibc hands freed memory back to the system unless it has seen a block this large freed. Each batch would
# then fetch its pages anew, which takes a fifth of the time of tagging it.
np.empty(30_000_000, np.uint8)


def batch_slices(sentences: Sentences, width: int, threads: int = 1) -> list[slice]:
    """Cut sentences into runs of about equal size, each small enough for scores of this width."""
    return slices_between(list(accumulate(map(len, sentences), initial=0)), width, threads)


def slices_between(ends: list[int], width: int, threads: int = 1) -> list[slice]:
    """`batch_slices` for sentences that are known by their offsets."""
    needed = -(-ends[-1] // min(_BATCH_TOKENS, _BATCH_CELLS // width))
    count = max(1, needed, min(-(-needed // threads) * threads, ends[-1] // _SMALLEST_SHARE))
    cuts = sorted({bisect_left(ends, ends[-1] * part // count) for part in range(count)} | {len(ends) - 1})
    return list(map(slice, cuts, cuts[1:]))


def map_batches(
    work: Callable[[slice], Iterable[Result]], sentences: Sentences, width: int, n_jobs: int | None
) -> list[Result]:
    """Join what `work` gives for each run of sentences, in order."""
    if len(sentences) == 1:
        return list(work(slice(None)))
    threads = _threads(n_jobs)
    parts = batch_slices(sentences, width, threads)
    if threads == 1 or len(parts) < 2:
        return list(chain.from_iterable(map(work, parts)))
    # The caller works too, from the far end: a system may be slow to spread woken threads over its cores.
    jobs = {part.start: _helpers(threads - 1, os.getpid()).submit(work, part) for part in parts}
    try:
        own = {part.start: work(part) for part in reversed(parts) if jobs[part.start].cancel()}
        return list(chain.from_iterable(own[at] if at in own else job.result() for at, job in jobs.items()))
    finally:
        for job in jobs.values():
            job.cancel()


def map_ahead(work: Callable[[Item], Result], items: Iterable[Item], n_jobs: int | None) -> Iterator[Result]:
    """What `work` gives for each item, in order. Threads work while the caller makes the next few items."""
    items = iter(items)
    first = list(islice(items, 2))
    if len(first) < 2 or (threads := _threads(n_jobs)) == 1:
        yield from map(work, chain(first, items))
        return
    jobs: deque[Future[Result]] = deque()
    try:
        for item in chain(first, items):
            jobs.append(_helpers(threads, os.getpid()).submit(work, item))
            if len(jobs) > _JOBS_AHEAD * threads:
                yield jobs.popleft().result()
        while jobs:
            yield jobs.popleft().result()
    finally:
        for job in jobs:
            job.cancel()


def _threads(n_jobs: int | None) -> int:
    threads = n_jobs or 1
    if threads < 0:  # as in joblib, whose import would slow every start
        threads = max(1, (os.cpu_count() or 1) + 1 + threads)
    return min(threads, _MOST_THREADS)


@functools.cache
def _helpers(count: int, process: int) -> ThreadPoolExecutor:
    """Threads kept between calls. A forked process inherits none that run, so it gets its own."""
    return ThreadPoolExecutor(count, "ensemble-tagger")
