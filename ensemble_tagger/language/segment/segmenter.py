"""Raw text to sentences of words, cut as a training corpus was."""

import operator
import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, compress, count
from typing import Any, Self

from ensemble_tagger.errors import LanguageError, ModelError
from ensemble_tagger.language.language import NO_LANGUAGE, Language, Tokenizer
from ensemble_tagger.language.segment.cutter import Cut, Cutter
from ensemble_tagger.language.segment.multiword import Multiwords
from ensemble_tagger.language.segment.phrases import Joiner, Phrases
from ensemble_tagger.language.segment.sentences import SentenceEnds, Word
from ensemble_tagger.language.segment.spacing import as_written, letters_meet
from ensemble_tagger.language.segment.tokenizer import learn_holds
from ensemble_tagger.language.segment.written import WrittenWords

# Text with no terminators must not make one endless sentence: past this many words, a line's end ends it.
WRAPPED_SENTENCE_WORDS = 500

_LINE = re.compile(r"(?=.)[^\r\n]*+(?:\r\n|.|\Z)", re.DOTALL)


class Segmenter:
    """Cuts raw text into sentences of (word, start, end).

    A blank line ends a sentence, as does a terminator at the end of a line; other line ends are spaces.
    The words of a multiword token that they do not spell out all have that token's offsets.
    """

    def __init__(
        self,
        language: Language,
        holds: dict[str, str],
        multiwords: Multiwords,
        phrases: Phrases,
        ends: SentenceEnds,
    ) -> None:
        self.language = language
        self._holds = holds
        self._multiwords = multiwords
        self._phrases = phrases
        self._ends = ends
        self._cutter = Cutter(language, holds, multiwords)
        self._joiner = Joiner(language, phrases) if phrases.odds or language.spaced else None

    @classmethod
    def learn(cls, sentences: Iterable[Sequence[str]], language: Language = NO_LANGUAGE) -> Self:
        """Learn from a corpus's words; `WrittenWords` also teach spacing and multiword tokens."""
        usable = [words for words in sentences if len(words) and all(map(str.strip, words))]
        corpus = as_written(usable)
        return cls(
            language,
            learn_holds(corpus.runs),
            Multiwords.learn(corpus.tokens),
            Phrases.learn(usable),
            SentenceEnds.learn(corpus.sentences),
        )

    def split(self, text: str) -> list[list[Word]]:
        """The text's sentences, with offsets into it."""
        sentences: list[list[Word]] = [[]]
        for line in _LINE.finditer(text):
            self.add_line(sentences, line[0], line.start())
        return sentences if sentences[-1] else sentences[:-1]

    def words(self, text: str) -> list[list[str]]:
        """The text's sentences, without offsets."""
        return [[word for word, _, _ in sentence] for sentence in self.split(text)]

    def add_line(self, sentences: list[list[Word]], line: str, offset: int) -> None:
        """Extend `sentences`, whose last one is always still open, by a line that starts at this offset."""
        if self.language.tokenizer:
            *whole, last = _own_sentences(self.language.tokenizer, line, offset) or [[]]
            for sentence in whole:
                sentences[-1:] = [sentences[-1] + sentence, []]
            words, candidates = Cut.of(last)
            ends = [end for end in self._ends.find(words, candidates, (), False) if end == len(words)]
        else:
            words, candidates = self._cut(line, offset)
            ends = list(self._ends.find(words, candidates, sentences[-1], self.language.script is None))
        start = 0
        for end in ends:
            sentences[-1] += self._finish(words[start:end])
            sentences.append([])
            start = end
        sentences[-1] += words[start:]
        if len(sentences[-1]) > (WRAPPED_SENTENCE_WORDS if words else 0):
            sentences.append([])

    def split_sentence(self, line: str, offset: int = 0) -> list[Word]:
        """The words of a line that is known to be one sentence."""
        if self.language.tokenizer:
            return list(chain.from_iterable(_own_sentences(self.language.tokenizer, line, offset)))
        return list(self._finish(self._cut(line, offset).words))

    def written(self, sentence: Sequence[Word], text: str, offset: int = 0) -> WrittenWords:
        """A sentence's words, spacing and multiword tokens, in a text that starts at this offset."""
        words, starts, ends = zip(*sentence, strict=True)
        glued = list(compress(count(), map(operator.ge, ends, starts[1:])))
        multiword: list[tuple[int, int, str]] = []
        for at in glued:
            if ends[at] > starts[at + 1] or (
                letters_meet(*words[at : at + 2]) and not self.language.tokenizer
            ):
                first = multiword.pop()[0] if multiword and multiword[-1][1] == at + 1 else at
                multiword.append((first, at + 2, text[starts[first] - offset : ends[at + 1] - offset]))
        if text[ends[-1] - offset : ends[-1] - offset + 1].strip():
            glued.append(len(words) - 1)
        return WrittenWords(words, multiword, glued)

    def _cut(self, line: str, offset: int) -> Cut:
        cut = self._cutter.cut(line, offset)
        return self._joiner.join(cut, line, offset) if self._joiner else cut

    def _finish(self, sentence: Sequence[Word]) -> Sequence[Word]:
        """The period after a sentence's last number is the sentence's, even where ordinals keep theirs."""
        last, start, end = sentence[-1] if sentence else ("", 0, 0)
        if last[:-1].isdigit() and last[-1] == "." and not self.language.tokenizer:
            return [*sentence[:-1], (last[:-1], start, end - 1), (".", end - 1, end)]
        return sentence

    def to_state(self) -> dict[str, Any]:
        return {
            "holds": self._holds,
            "forms": self._multiwords.forms,
            "endings": self._multiwords.endings,
            "gaps": self._phrases.odds,
            "phrases": sorted(self._phrases.long),
            "sentence_ends": self._ends.decisions,
            "openers": sorted(self._ends.openers),
        }

    @classmethod
    def from_state(cls, state: object, language: Language = NO_LANGUAGE) -> Self:
        def part(name: str, container: type, item: type) -> Any:
            value: Any = state.get(name) if isinstance(state, Mapping) else None
            items = value.values() if isinstance(value, dict) else value
            if not (isinstance(value, container) and all(isinstance(each, item) for each in items)):
                raise ModelError(f"the model is damaged: its segmenter has no valid '{name}'")
            return value

        return cls(
            language,
            part("holds", dict, str),
            Multiwords(part("forms", dict, str), part("endings", dict, str)),
            Phrases(part("gaps", dict, float), frozenset(part("phrases", list, str))),
            SentenceEnds(part("sentence_ends", dict, str), frozenset(part("openers", list, str))),
        )

    def with_language(self, language: Language) -> Self:
        """What was learned, for another script or plugin."""
        return type(self)(language, self._holds, self._multiwords, self._phrases, self._ends)

    def __reduce__(self) -> tuple[Any, ...]:
        return self.from_state, (self.to_state(), self.language)


def _own_sentences(tokenizer: Tokenizer, line: str, offset: int) -> list[list[Word]]:
    """What a plugin's tokenizer makes of a line."""
    sentences = [sentence for sentence in tokenizer(line) if sentence] if line.strip() else []
    for word, start, end in chain.from_iterable(sentences):
        if not (word and 0 <= start < end <= len(line)):
            raise LanguageError(
                f"the language's tokenizer gave {(word, start, end)!r}, which is not in its text"
            )
    return [[(word, offset + start, offset + end) for word, start, end in sentence] for sentence in sentences]
