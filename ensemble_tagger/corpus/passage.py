"""Many sentences as one, so that a large file costs a few steps for each column and not for each sentence."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise, repeat
from typing import Any, Literal

from ensemble_tagger.corpus.elements import Markup
from ensemble_tagger.corpus.grid import Later
from ensemble_tagger.corpus.layers import Values
from ensemble_tagger.corpus.sentence import Origin, Sentence
from ensemble_tagger.language.segment.written import WrittenWords


class Parts:
    """What each sentence of a passage has besides words and layers. A reader works it out when asked.

    Sentence `s` has the words from `bounds[s]` up to `bounds[s + 1]`, which may be none.
    """

    drops_blank_layers = False  # the format has these columns whether or not a file uses them

    def __init__(self, bounds: list[int]) -> None:
        self.bounds = bounds

    def spellings(self, words: list[str]) -> list[str]:
        """Each of the passage's words at least once, for checks that would say the same of a repeated one."""
        return words

    def comments(self) -> Sequence[Sequence[str]]:
        return [()] * (len(self.bounds) - 1)

    def markup(self) -> Mapping[int, Sequence[Markup]]:
        """By the sentence's number."""
        return {}

    def texts(self) -> Iterable[str | None]:
        return repeat(None)

    def offsets(self) -> Iterable[Sequence[tuple[int, int]] | None]:
        return repeat(None)

    def origins(self) -> Iterable[Origin | None]:
        return repeat(None)


class _OneSentence(Parts):
    def __init__(self, sentence: Sentence) -> None:
        self.bounds, self._sentence = [0, len(sentence.words)], sentence

    def comments(self) -> Sequence[Sequence[str]]:
        return [self._sentence.comments]

    def markup(self) -> Mapping[int, Sequence[Markup]]:
        return {0: self._sentence.markup} if self._sentence.markup else {}

    def texts(self) -> Iterable[str | None]:
        return [self._sentence.text]

    def origins(self) -> Iterable[Origin | None]:
        return [self._sentence.origin]


@dataclass(slots=True, init=False)
class Passage(Sentence):
    """Sentences laid end to end. Whatever goes word by word may take it for one sentence."""

    parts: Parts

    def __init__(self, words: list[str], parts: Parts, **rest: Any) -> None:
        Sentence.__init__(self, words, **rest)
        self.parts = parts

    def sentences(self) -> list[Sentence]:
        parts, markup = self.parts, self.parts.markup()
        layers = {name: self._cut(self.layers[name]) for name in layer_names(self)}
        about = parts.comments(), parts.texts(), parts.offsets(), parts.origins()
        marks = (
            repeat(None) if each is None else self._cut(each) for each in (self.confidences, self.unknown)
        )
        rows = zip(self._words(), zip(*layers.values(), strict=True), *about, *marks, strict=False)
        return [
            Sentence(
                words,
                layers=dict(zip(layers, values, strict=False)),
                tag_layer=self.tag_layer,
                comments=comments,
                confidences=confidences,
                unknown=unknown,
                is_retagged=self.is_retagged,
                text=text,
                offsets=offsets,
                markup=markup.get(number, ()),
                origin=origin,
            )
            for number, (words, values, comments, text, offsets, origin, confidences, unknown) in enumerate(
                rows
            )
        ]

    def _cut(self, values: Sequence[Any]) -> list[Any]:
        values = values.values if isinstance(values, Later) else values
        return [values[start:stop] for start, stop in pairwise(self.parts.bounds)]

    def _words(self) -> Iterator[list[str]]:
        words = self.words
        if not isinstance(words, WrittenWords):
            yield from self._cut(words)
            return
        glued, multiword = words.glued, words.multiword
        first_glued = first_multiword = 0
        for start, stop in pairwise(self.parts.bounds):
            last_glued = bisect_left(glued, stop, first_glued)
            last_multiword = bisect_left(multiword, (stop,), first_multiword)
            tokens = multiword[first_multiword:last_multiword]
            yield WrittenWords(
                words[start:stop],
                tokens and [(first - start, end - start, token) for first, end, token in tokens],
                [at - start for at in glued[first_glued:last_glued]],
            )
            first_glued, first_multiword = last_glued, last_multiword


def parts_of(sentence: Sentence) -> Parts:
    return sentence.parts if isinstance(sentence, Passage) else _OneSentence(sentence)


def split(sentences: Iterable[Sentence]) -> list[Sentence]:
    """The same, with each passage as its sentences."""
    return [one for each in sentences for one in (each.sentences() if isinstance(each, Passage) else [each])]


def layer_names(sentence: Sentence) -> Iterable[str]:
    if not (isinstance(sentence, Passage) and sentence.parts.drops_blank_layers):
        return sentence.layers
    return [name for name, values in sentence.layers.items() if name == sentence.tag_layer or any(values)]


def words_by_sentence(sentence: Sentence) -> Iterable[list[str]]:
    """With their spacing. A passage's wordless sentences are left out."""
    return filter(None, sentence._words()) if isinstance(sentence, Passage) else [sentence.words]


def of_each_sentence(
    sentences: list[Sentence], what: Literal["comments", "origins"], size: int
) -> Sequence[Any]:
    """One item for each of `words_by_sentence`. Those of passages are made only if someone looks."""
    if not any(isinstance(each, Passage) for each in sentences):
        return [each.comments if what == "comments" else each.origin for each in sentences]
    return Later(partial(_gather, list(map(parts_of, sentences)), what), size)


def _gather(parts: list[Parts], what: str) -> list[Any]:
    return [
        item
        for each in parts
        for (start, stop), item in zip(pairwise(each.bounds), getattr(each, what)(), strict=False)
        if start < stop or isinstance(each, _OneSentence)
    ]


def by_sentence(sentence: Sentence, values: Values) -> list[Any]:
    """A layer of a sentence or passage, cut into the sentences that have words."""
    if not isinstance(sentence, Passage):
        return [values] if values else []
    return list(filter(None, sentence._cut(values)))


def is_changed(sentence: Sentence, values: Values, read: Values, rows: slice) -> bool:
    """Whether a layer may differ from these rows of the one that was read.

    A passage's layers are only ever replaced whole, and to write one costs less than to compare it.
    """
    return values is not read and (isinstance(sentence, Passage) or values != read[rows])


def word_lists(sentences: Iterable[Sentence]) -> list[list[str]]:
    return [words for each in sentences for words in by_sentence(each, each.words)]


def sentence_count(sentence: Sentence) -> int:
    """How many of its sentences have words."""
    return len({*sentence.parts.bounds}) - 1 if isinstance(sentence, Passage) else int(bool(sentence.words))
