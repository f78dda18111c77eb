"""Tagging the requests that arrive together in one call, since a call costs more than a sentence does."""

import asyncio
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from ensemble_tagger.taggers.base import Annotations, Tagger

Row = tuple[list[str], list[float], list[bool]]

# A request larger than this gets a thread, so that it holds up no other.
SMALL_REQUEST_CHARACTERS = 1_000


class _Waiting(NamedTuple):
    sentences: Sequence[Sequence[str]]
    reply: asyncio.Future[list[Row]]


def rows(found: Annotations) -> list[Row]:
    return list(zip(*found, strict=True))


class Batcher:
    """Sets no timer: a lone request is tagged on the event loop's next turn."""

    def __init__(self) -> None:
        self._waiting: dict[Tagger, list[_Waiting]] = {}

    async def annotate(self, tagger: Tagger, sentences: Sequence[Sequence[str]]) -> list[Row]:
        """The tags, confidences and unknown-word marks of each sentence."""
        loop = asyncio.get_running_loop()
        if tagger not in self._waiting:
            loop.call_soon(self._flush, tagger)
        request = _Waiting(sentences, loop.create_future())
        self._waiting.setdefault(tagger, []).append(request)
        return await request.reply

    def _flush(self, tagger: Tagger) -> None:
        self._answer(tagger, [request for request in self._waiting.pop(tagger) if not request.reply.done()])

    def _answer(self, tagger: Tagger, requests: list[_Waiting]) -> None:
        try:
            found = iter(
                rows(tagger.annotate([words for request in requests for words in request.sentences]))
            )
        except Exception as error:
            if len(requests) == 1:
                requests[0].reply.set_exception(error)
                return
            for request in requests:  # only the one at fault may fail
                self._answer(tagger, [request])
        else:
            for request in requests:
                request.reply.set_result(list(islice(found, len(request.sentences))))
