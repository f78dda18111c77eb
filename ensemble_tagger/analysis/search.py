"""Finding the words of a corpus that fit a pattern."""

import functools
import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ensemble_tagger.analysis.patterns import WORD, layer_name
from ensemble_tagger.analysis.patterns import Test as Test
from ensemble_tagger.analysis.patterns import parse_pattern as parse_pattern
from ensemble_tagger.corpus.corpus import Corpus
from ensemble_tagger.corpus.layers import POS_LAYERS, TAG, Values, proper_layer, spelled_as_in
from ensemble_tagger.corpus.sentence import Sentence
from ensemble_tagger.errors import ConfigError, DataWarning, unknown_name


class Match(NamedTuple):
    """`words[start:end]` of the sentence numbered `sentence`, from 0. `place` is its file and line.

    `text` shows those words, as `book/NOUN` or in the layers that were asked for.
    """

    sentence: int
    start: int
    end: int
    words: list[str]
    tags: Sequence[str | None]
    place: str
    text: str


def search(
    corpus: Corpus | Iterable[Sentence],
    pattern: str,
    *,
    ignore_case: bool = False,
    show: str = "word,tag",
) -> Iterator[Match]:
    """Yield each run of words that fits the pattern. `show` names the layers of each match's `text`.

    A pattern has one `word`, `/TAG` or `word/TAG` for each word. In either part `*` stands for any text and
    `|` separates alternatives; a backslash makes the next character ordinary. A word may also be given as
    in CQL, by regular expressions for any layers: `[lemma="go|come" & upos!="AUX"]`.

    >>> corpus = Corpus([["We", "book", "a", "book"]], [["PRON", "VERB", "DET", "NOUN"]])
    >>> [match.text for match in search(corpus, 'a|the [word="b.*" & pos!="VERB"]')]
    ['a/DET book/NOUN']
    """
    items, shown = parse_pattern(pattern, ignore_case), list(map(layer_name, show.replace(",", " ").split()))
    if not shown:
        raise ConfigError("name the layers to show, as in word,lemma")
    return _matches(corpus.sentences() if isinstance(corpus, Corpus) else corpus, items, shown)


def _layer(sentence: Sentence, name: str) -> Values | None:
    if name in (WORD, TAG):
        return sentence.words if name == WORD else sentence.tags
    values = sentence.layer(spelled_as_in(sentence.layers, name))
    if values is None and TAG in sentence.layers:
        unnamed = sentence.layers[TAG]
        return unnamed if name in POS_LAYERS or name == proper_layer(unnamed) else None
    return values


def _matches(
    sentences: Iterable[Sentence], items: list[dict[str, Test]], shown: list[str]
) -> Iterator[Match]:
    tests = [
        (offset, name, functools.lru_cache(100_000)(test.fits))
        for offset, item in enumerate(items)
        for name, test in item.items()
    ]
    names = list(dict.fromkeys([*(name for _, name, _ in tests), *shown]))
    present, has_matched = {WORD, TAG}, False
    seen: defaultdict[str, set[str | None]] = defaultdict(set)  # until the first match, to say why none comes
    for number, sentence in enumerate(sentences):
        words, layers = sentence.words, {name: _layer(sentence, name) for name in names}
        present.update(sentence.layers, (name for name in names if layers[name] is not None))
        values = {name: found or [None] * len(words) for name, found in layers.items()}
        for name in () if has_matched else {*names, *POS_LAYERS[1:]}:
            seen[name].update(values.get(name) or sentence.layers.get(name, ()))
        starts: Iterable[int] = range(len(words) - len(items) + 1)
        for offset, name, fits in tests:
            starts = [at for at in starts if fits(values[name][at + offset])]
        for start in starts:
            has_matched, end = True, start + len(items)
            place = sentence.origin.place(start) if sentence.origin else f"sentence {number + 1}"
            cells = zip(*(values[name][start:end] for name in shown), strict=True)
            text = " ".join("/".join(filter(None, each)) or "_" for each in cells)
            yield Match(number, start, end, words, sentence.tags, place, text)
    if seen and (lacking := set(names) - present):
        raise ConfigError(unknown_name("layer", min(lacking), present))
    if seen and not has_matched:
        _warn_of_hopeless_part(items, seen)


def _warn_of_hopeless_part(items: list[dict[str, Test]], seen: dict[str, set[str | None]]) -> None:
    """A count of 0 looks like a finding, even where it comes from a slip such as another tagset's tag."""
    for number, item in enumerate(items, 1):
        for name, test in item.items():
            if not any(map(test.fits, seen[name])):
                others = (each for each in POS_LAYERS[1:] if any(map(test.fits, seen[each])))
                other = next(others, None) if name in POS_LAYERS else None
                hint = f', though some {other} does: write [{other}="..."]' if other else ""
                message = f"no {name} in the corpus fits part {number} of the pattern{hint}"
                warnings.warn(message, DataWarning, stacklevel=1)
                return
