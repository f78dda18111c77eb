"""Text that arrives a few lines at a time, cut into blocks of whole sentences."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ensemble_tagger.errors import DataError
from ensemble_tagger.language.segment.block import Block
from ensemble_tagger.language.segment.cutter import OverlongWordError
from ensemble_tagger.language.segment.markup import MarkupRemover
from ensemble_tagger.language.segment.words import PARAGRAPH, SENTENCE, Numbers, Words

_MOST_WAITING_MARKUP = 10_000  # pieces that wait for a sentence to go with
_NOTHING = replace(Words.of("", []), breaks=np.array([PARAGRAPH]))


class TextStream:
    """Keeps no more of its input than the sentence that is still open. Made by `Segmenter.stream`.

    However the input is shared out among calls, its sentences are the same.
    """

    def __init__(
        self, cut: Callable[[str, Words, bool], Words], by_line: bool, letters_join: bool, name: str | None
    ) -> None:
        """`cut` gives the words of some lines, after those of the open sentence, with their breaks."""
        self._cut = cut
        self._by_line = by_line
        self._letters_join = letters_join
        self._name = name
        self._remover = MarkupRemover(by_line)
        self._open = _NOTHING
        self._open_start = self._taken = 0  # offsets in the plain text, and in the input
        self._line = self._open_line = 1

    @property
    def is_open(self) -> bool:
        """Whether `close` has something to give."""
        return bool(len(self._open) or self._remover.held)

    def add(self, lines: str) -> Block:
        """The sentences that these lines complete. Only the input's last line may lack its line end."""
        return self._take(lines, closes=False)

    def close(self, lines: str = "") -> Block:
        """All that is left, with these lines. More may be added afterwards, and starts a new sentence."""
        return self._take(lines, closes=True)

    def _take(self, lines: str, closes: bool) -> Block:
        source, plain = self._remover.add(lines, closes)
        try:
            words = self._cut(plain, self._open, self._by_line)
        except OverlongWordError as error:
            line = self._line + len(_line_ends(source[: max(source.find(error.run[:200]), 0)]))
            raise DataError(f"{self._name}:{line}: {error}" if self._name else str(error)) from None
        if closes:
            words.breaks[-1] = max(words.breaks[-1], SENTENCE)
        offsets = (words.breaks >= SENTENCE).nonzero()[0]
        done = int(offsets[-1])
        starts, ends = self._remover.source_spans(
            words.starts + self._open_start, words.ends + self._open_start
        )
        line_ends = _line_ends(source) + self._taken
        first_lines = self._line + line_ends.searchsorted(starts[offsets[offsets < len(words)]])
        if len(self._open):
            first_lines[0] = self._open_line
        markup = self._markup(offsets, starts, ends, closes)

        # One more character shows whether the last word is glued to the next.
        rest = int(words.starts[done]) if done < len(words) else len(words.text)
        whole, self._open = (
            words.part(0, done, 0, rest + 1),
            words.part(done, len(words), rest, len(words.text)),
        )
        self._open_start += rest
        self._remover.forget(self._open_start)
        self._open_line = first_lines[-1] if len(self._open) else 0
        self._line += len(line_ends)
        self._taken += len(source)
        return Block(
            whole,
            offsets,
            starts[:done],
            ends[:done],
            first_lines[: len(offsets) - 1],
            markup,
            self._letters_join,
        )

    def _markup(
        self, offsets: Numbers, starts: Numbers, ends: Numbers, closes: bool
    ) -> dict[int, list[tuple[int, str]]]:
        """Take the markup of the finished sentences, with the end tags that follow one on its line."""
        markup: dict[int, list[tuple[int, str]]] = {}
        if not (pieces := self._remover.pieces):
            return markup
        places = [piece.start for piece in pieces]
        # Markup inside a word stands before it if it opens, and after it if it closes.
        before = np.where(
            [piece.closes for piece in pieces],
            starts.searchsorted(places),
            ends.searchsorted(places, "right"),
        )
        before = np.maximum.accumulate(before)
        sentences = offsets.searchsorted(before, "right") - 1
        bounds, taken = offsets.tolist(), 0
        takes_rest = offsets[-1] == len(starts) and (closes or len(pieces) > _MOST_WAITING_MARKUP)
        for piece, word, sentence in zip(pieces, before.tolist(), sentences.tolist(), strict=True):
            if sentence and word == bounds[sentence] and piece.closes and sentence not in markup:
                sentence -= 1
            if sentence == len(bounds) - 1 and not takes_rest:
                break
            markup.setdefault(sentence, []).append((word - bounds[sentence], piece.text))
            taken += 1
        del pieces[:taken]
        return markup


def _line_ends(text: str) -> Numbers:
    """The place of the last character of each line end."""
    if "\r" in text:
        text = text.replace("\r\n", " \n").replace("\r", "\n")
    ends: Numbers = (np.fromiter(map(len, text.split("\n")), np.int64)[:-1] + 1).cumsum() - 1
    return ends
