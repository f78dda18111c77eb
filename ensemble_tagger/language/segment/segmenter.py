"""Raw text to sentences of words, cut as a training corpus was."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from itertools import accumulate
from typing import Any, Self

import numpy as np

from ensemble_tagger.errors import ModelError
from ensemble_tagger.language.language import NO_LANGUAGE, Language
from ensemble_tagger.language.letters.alphabet import Alphabet
from ensemble_tagger.language.segment.block import Block
from ensemble_tagger.language.segment.cutter import Cutter
from ensemble_tagger.language.segment.holds import HOLDS, learn_holds
from ensemble_tagger.language.segment.initials import Initials, with_whole_initials
from ensemble_tagger.language.segment.joiner import Joiner
from ensemble_tagger.language.segment.multiword import Multiwords
from ensemble_tagger.language.segment.own_tokenizer import own_words
from ensemble_tagger.language.segment.phrases import Phrases
from ensemble_tagger.language.segment.reading import Reading
from ensemble_tagger.language.segment.sentences import SentenceEnds, SentenceFinder
from ensemble_tagger.language.segment.spacing import as_read, as_written
from ensemble_tagger.language.segment.stops import ANSWERS
from ensemble_tagger.language.segment.stream import TextStream
from ensemble_tagger.language.segment.words import LINE, SENTENCE, Word, Words
from ensemble_tagger.language.segment.written import WrittenWords

BLOCK_CHARACTERS = 250_000

_GREATEST_ODDS = 1_000
_BLANK_LINE = "\n\n"
_REST_OF_LINE = re.compile(r"[^\r\n]*+(?:\r\n|[\r\n])?")


@dataclass(frozen=True, eq=False)
class Segmenter:
    """Cuts raw text into sentences of words, and sets its XML or HTML markup aside.

    A blank line ends a sentence, as does a terminator at the end of a line; other line ends are spaces.
    The words of a multiword token that they do not spell out all have that token's offsets.
    """

    language: Language
    holds: dict[str, str]
    multiwords: Multiwords
    phrases: Phrases
    ends: SentenceEnds
    initials: Initials
    alphabet: Alphabet | None

    @classmethod
    def learn(cls, sentences: Iterable[Sequence[str]], language: Language = NO_LANGUAGE) -> Self:
        """Learn from a corpus's words; `WrittenWords` also teach spacing and multiword tokens."""
        usable = [words for words in sentences if len(words) and all(map(str.strip, words))]
        alphabet = Alphabet.learn(usable, language) if usable else None
        usable = as_read(usable, _reading(alphabet, language))
        corpus = as_written(usable)
        return cls(
            language,
            learn_holds(corpus.teaching_runs(), Counter(corpus.forms)),
            Multiwords.learn(corpus.tokens),
            Phrases.learn(usable),
            SentenceEnds.learn(corpus.forms, corpus.touches, corpus.sentence_bounds),
            Initials.learn(corpus.forms, corpus.sentence_bounds),
            alphabet,
        )

    def stream(self, by_line: bool = False, name: str | None = None) -> TextStream:
        """For text that arrives in pieces. `by_line`: each line is one sentence. `name` is for messages."""
        return TextStream(self._cut, by_line, not self.language.tokenizer, name)

    def blocks(self, text: str) -> Iterator[Block]:
        """The text's sentences, some thousands at a time."""
        stream, start = self.stream(), 0
        while (rest := _REST_OF_LINE.match(text, start + BLOCK_CHARACTERS)) and rest.end() < len(text):
            yield stream.add(text[start : rest.end()])
            start = rest.end()
        yield stream.close(text[start:])

    def split(self, text: str) -> list[list[Word]]:
        """The text's sentences, with offsets into it."""
        return [sentence for block in self.blocks(text) for sentence in block.spans()]

    def split_each(self, texts: Sequence[str]) -> list[list[list[Word]]]:
        """`split` for each text. Short ones are cut faster together, but markup must not reach the next."""
        together = ["" if "<" in text else text for text in texts]
        starts = list(accumulate((len(text) + len(_BLANK_LINE) for text in together), initial=0))
        found = [self.split(text) if "<" in text else [] for text in texts]
        for sentence in self.split(_BLANK_LINE.join(together)):
            number = bisect_right(starts, sentence[0][1]) - 1
            origin = starts[number]
            found[number].append([(word, start - origin, end - origin) for word, start, end in sentence])
        return found

    def words(self, text: str) -> list[list[str]]:
        """The text's sentences, without offsets."""
        return [sentence for block in self.blocks(text) for sentence in block.by_sentence(block.words.forms)]

    def written(self, sentence: Sequence[Word], text: str) -> WrittenWords:
        """The spacing and multiword tokens of one sentence whose words were placed in this text."""
        words, bounds = Words.of(text, sentence), np.array([0, len(sentence)])
        block = Block(
            words, bounds, words.starts, words.ends, np.ones(1, np.int64), {}, not self.language.tokenizer
        )
        return block.written()[0]

    @cached_property
    def _cutter(self) -> Cutter:
        return Cutter(self.language, self.holds, self.multiwords, _reading(self.alphabet, self.language))

    @cached_property
    def _joiner(self) -> Joiner | None:
        return (
            Joiner(self.language, self.phrases, _reading(self.alphabet, self.language))
            if self.phrases.odds or self.language.spaced
            else None
        )

    @cached_property
    def _finder(self) -> SentenceFinder:
        return SentenceFinder(self.language, self.ends)

    def _cut(self, text: str, begun: Words, by_line: bool) -> Words:
        tokenizer = self.language.tokenizer
        words = own_words(tokenizer, text, by_line) if tokenizer else self._cutter.cut(text)
        words.breaks[-1] = max(words.breaks[-1], LINE)
        if by_line:
            words.breaks[words.breaks == LINE] = SENTENCE
        if self._joiner and not tokenizer:
            words = self._joiner.join(words)
        words, first = words.after(begun), len(begun)
        if tokenizer:
            self._finder.find(words, first, within_lines=False)
            return words
        initials = self.initials.stops(words, first)
        if not self.initials.apart:
            words, initials = with_whole_initials(words, initials), []
        self._finder.find(words, first, not by_line, set(initials))
        return _with_final_periods(words)

    def to_state(self) -> dict[str, Any]:
        return {
            "holds": self.holds,
            "forms": self.multiwords.forms,
            "endings": self.multiwords.endings,
            "gaps": self.phrases.odds,
            "phrases": sorted(self.phrases.long),
            "sentence_ends": self.ends.decisions,
            "openers": sorted(self.ends.openers),
            "finals": self.initials.finals,
            "scripts": sorted(self.initials.scripts),
            "initials_apart": self.initials.apart,
            "alphabet": self.alphabet and asdict(self.alphabet),
        }

    @classmethod
    def from_state(cls, state: object, language: Language = NO_LANGUAGE) -> Self:
        def part(name: str, is_valid: Callable[[Any], bool]) -> Any:
            value = state.get(name) if isinstance(state, Mapping) else None
            if not is_valid(value):
                raise ModelError(f"the model is damaged: its segmenter has no valid '{name}'")
            return value

        def table(name: str, item: type, fits: Callable[[str, Any], bool]) -> Any:
            return part(
                name,
                lambda value: (
                    isinstance(value, dict)
                    and all(isinstance(each, item) and fits(key, each) for key, each in value.items())
                ),
            )

        def words(name: str) -> frozenset[str]:
            return frozenset(
                part(
                    name,
                    lambda value: isinstance(value, list) and all(isinstance(each, str) for each in value),
                )
            )

        return cls(
            language,
            table("holds", str, lambda _, hold: hold in HOLDS),
            Multiwords(
                table("forms", str, Multiwords.is_rewrite), table("endings", str, Multiwords.is_rewrite)
            ),
            Phrases(table("gaps", float, lambda _, odds: abs(odds) < _GREATEST_ODDS), words("phrases")),
            SentenceEnds(table("sentence_ends", str, lambda _, answer: answer in ANSWERS), words("openers")),
            Initials(
                table("finals", int, lambda _, count: count > 0),
                words("scripts"),
                part("initials_apart", lambda value: isinstance(value, bool)),
            ),
            _saved_alphabet(part("alphabet", lambda _: True)),
        )

    def with_language(self, language: Language) -> Self:
        """What was learned, for another script or plugin."""
        return replace(self, language=language)

    def __reduce__(self) -> tuple[Any, ...]:
        return self.from_state, (self.to_state(), self.language)


def _with_final_periods(words: Words) -> Words:
    """The period after a sentence's last number is the sentence's, even where ordinals keep theirs."""
    lasts = (words.breaks[1:] >= SENTENCE).nonzero()[0]
    forms = map(words.types.__getitem__, words.ids[lasts].tolist())
    numbers = [
        at for at, form in zip(lasts.tolist(), forms, strict=True) if form[:-1].isdigit() and form[-1] == "."
    ]
    return words.parted(numbers)


def _reading(alphabet: Alphabet | None, language: Language) -> Reading:
    """An alphabet is of the language's own script, so says nothing of text in WX notation."""
    return Reading(None if language.script else alphabet)


def _saved_alphabet(state: Any) -> Alphabet | None:
    try:
        return None if state is None else Alphabet.from_state(state)
    except ValueError as error:
        raise ModelError(f"the model is damaged: {error}") from error
