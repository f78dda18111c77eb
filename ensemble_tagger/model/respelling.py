"""Reading words that training never saw as the nearest ones that it did see."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import Self

import numpy as np

from ensemble_tagger.engine.batch import Batch
from ensemble_tagger.engine.features.spelling import FORM, LOWER, spell
from ensemble_tagger.engine.jit import Ints
from ensemble_tagger.engine.keys import KeyTable
from ensemble_tagger.engine.state import State
from ensemble_tagger.language.language import Language
from ensemble_tagger.language.letters import quotes
from ensemble_tagger.language.letters.alphabet import Alphabet
from ensemble_tagger.language.segment.atoms import visible

Tags = Sequence[Sequence[str | None]]

# The tag of numerals in Universal Dependencies, and in the Penn, ILMT and BIS tagsets.
_NUMERAL_TAGS = frozenset(["NUM", "CD", "QC", "QTC", "QT_QTC"])


@dataclass(frozen=True)
class Respeller:
    """Changes only words that are unknown and hold a character that the alphabet doubts.

    double_quotes, single_quotes: the corpus's opening and closing marks, if it has any
    numeral: in a corpus with no digits at all, the word that a number is read as
    """

    alphabet: Alphabet
    double_quotes: list[str]
    single_quotes: list[str]
    numeral: str

    @classmethod
    def learn(
        cls, alphabet: Alphabet, sentences: Sequence[Sequence[str]], tags: Tags, language: Language
    ) -> Self:
        numerals: Counter[str] = Counter()
        if not (language.patterns or any(map(str.isdecimal, alphabet.characters))):
            numerals = _numerals(sentences, tags)
        return cls(
            alphabet, *quotes.usual_pairs(sentences), max(numerals, key=numerals.__getitem__, default="")
        )

    def unified(self, batch: Batch) -> Batch:
        """The training text itself, as the model learns it."""
        text = self.alphabet.unified(batch.text)
        return batch if text == batch.text else batch.respelled(text)

    def respell(self, batch: Batch, vocabulary: KeyTable, language: Language) -> Batch:
        """The batch as the model reads it. Its types keep their numbers, and two quotes may follow them."""
        text = batch.text
        first = self.alphabet.doubtful.search(text)
        if not first:
            return batch
        places = list(self._doubtful_lines(text, first.start()))
        words = [text[start:stop] for _, start, stop in places]
        changes = self._changes(words, vocabulary, language)
        if not changes:
            return batch
        parts: list[str] = []
        done, undirected = 0, []
        for (number, start, stop), word in zip(places, words, strict=True):
            if word in changes:
                parts += text[done:start], changes[word]
                done = stop
                if changes[word] in self.double_quotes and len(set(self.double_quotes)) == 2:
                    undirected.append(number)
        text = "".join([*parts, text[done:]])
        if not undirected:
            return batch.respelled(text)
        return batch.respelled(text + "\n".join([*self.double_quotes, ""]), _directed(batch, undirected))

    def _doubtful_lines(self, text: str, stop: int) -> Iterator[tuple[int, int, int]]:
        """The number, start and stop of each line that has a doubtful character at `stop` or later."""
        number = text.count("\n", 0, stop)
        while found := self.alphabet.doubtful.search(text, stop):
            number += text.count("\n", stop, found.start())
            stop = text.index("\n", found.start())
            yield number, text.rfind("\n", 0, stop) + 1, stop

    def _changes(self, words: list[str], vocabulary: KeyTable, language: Language) -> dict[str, str]:
        """Each unknown word's first spelling that training has, else its likeliest."""
        rows = vocabulary.rows(spell(words, language).keys[:, FORM].copy()).tolist()
        options = {
            word: self._spellings(word, language) for word, row in zip(words, rows, strict=True) if not row
        }
        changes = {word: spellings[0] for word, spellings in options.items()}
        if several := {word: spellings for word, spellings in options.items() if len(spellings) > 1}:
            keys = spell(list(chain.from_iterable(several.values())), language).keys[:, [FORM, LOWER]]
            known = iter(vocabulary.rows(keys).max(axis=1) > 0)
            for word, spellings in several.items():
                found = list(islice(known, len(spellings)))
                changes[word] = spellings[found.index(True) if True in found else 0]
        return {word: new for word, new in changes.items() if new != word}

    def _spellings(self, word: str, language: Language) -> list[str]:
        if (shown := visible(word)) != word and quotes.is_quote(shown):
            return [shown, *self._spellings(shown, language)]
        if quotes.is_quote(word):
            pairs = self.double_quotes, self.single_quotes
            if pair := pairs[not quotes.is_double(word)] or pairs[quotes.is_double(word)]:
                return [pair[not quotes.opens(word)]]
        if self.numeral and any(map(str.isdecimal, word)) and not any(map(str.isalpha, word)):
            return [self.numeral]
        return self.alphabet.spellings(word, language)

    def get_state(self) -> State:
        return {name: getattr(self, name) for name in ("double_quotes", "single_quotes", "numeral")}

    @classmethod
    def from_state(cls, state: State, alphabet: Alphabet) -> Self:
        pairs = state["double_quotes"], state["single_quotes"]
        if not all(len(pair) in (0, 2) and all(map(quotes.is_quote, pair)) for pair in pairs):
            raise ValueError("its quotation marks are not pairs")
        return cls(alphabet, *pairs, state["numeral"].replace("\n", " "))


def _directed(batch: Batch, undirected: list[int]) -> Ints:
    """Ids in which the tokens of these types are of two new ones: an opening quote and a closing one."""
    ids, changed = batch.ids.copy(), np.isin(batch.ids, undirected)
    for sentence in np.unique(np.searchsorted(batch.offsets, np.flatnonzero(changed), "right")).tolist():
        start, stop = batch.offsets[sentence - 1 : sentence + 1].tolist()
        for at, opens in quotes.directions([batch.words[word] for word in batch.ids[start:stop].tolist()]):
            if changed[start + at]:
                ids[start + at] = batch.type_count + (not opens)
    return ids


def _numerals(sentences: Sequence[Sequence[str]], tags: Tags) -> Counter[str]:
    """The words that are never anything but numerals."""
    pairs = Counter(zip(chain.from_iterable(sentences), chain.from_iterable(tags), strict=False))
    others = {word for word, tag in pairs if tag not in _NUMERAL_TAGS}
    return Counter({word: count for (word, _), count in pairs.items() if word not in others})
