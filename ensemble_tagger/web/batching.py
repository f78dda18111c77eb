"""Answering requests that arrive together in one call, since a tagger's call costs more than a sentence."""

import asyncio
from collections.abc import Callable
from typing import Generic, TypeVar

Question = TypeVar("Question")
Answer = TypeVar("Answer")

# Turns of the event loop that a request needs to get from its socket to here. They take no time when idle.
_GATHERING_TURNS = 3


class Batcher(Generic[Question, Answer]):
    def __init__(self, answer_all: Callable[[list[Question]], list[Answer]]) -> None:
        self._answer_all = answer_all
        self._waiting: dict[asyncio.Future[Answer], Question] = {}

    async def ask(self, question: Question) -> Answer:
        if not self._waiting:
            asyncio.get_running_loop().call_soon(self._gather, _GATHERING_TURNS)
        reply: asyncio.Future[Answer] = asyncio.Future()
        self._waiting[reply] = question
        return await reply

    def _gather(self, turns: int) -> None:
        if turns:
            asyncio.get_running_loop().call_soon(self._gather, turns - 1)
            return
        waiting, self._waiting = self._waiting, {}
        self._answer({reply: question for reply, question in waiting.items() if not reply.cancelled()})

    def _answer(self, batch: dict[asyncio.Future[Answer], Question]) -> None:
        try:
            answers = self._answer_all(list(batch.values()))
        except Exception as error:
            for reply, question in batch.items():  # only the one at fault may fail
                if len(batch) == 1:
                    reply.set_exception(error)
                else:
                    self._answer({reply: question})
        else:
            for reply, answer in zip(batch, answers, strict=True):
                reply.set_result(answer)
