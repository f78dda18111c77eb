"""What a corpus holds, and what looks wrong in it."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain

import regex

from ensemble_tagger import limits
from ensemble_tagger.corpus.corpus import Corpus
from ensemble_tagger.corpus.flaws import Flaw, excerpt
from ensemble_tagger.language.language import Language
from ensemble_tagger.language.letters.alphabet import Alphabet
from ensemble_tagger.language.letters.look_alikes import name_of

NEAR_MISS = "rare tag close to a common one"
OUTSIDE_TAGSET = "tag outside the tagset"
DUPLICATE = "duplicate sentence"
OVERLAP = "overlap with another file"
LOOK_ALIKE = "word spelled in two look-alike ways"

# A slip is seen at most so often, and the tag that was meant at least so many times more often.
_RESPELLING = 10, 2  # it differs only in case or stray punctuation
_MISSPELLING = 4, 10
_ALTERNATIVES = regex.compile(r"\s*[/,;]\s*|\s+")
_STRAY_MARKS = regex.compile(r"^\W+|\W+$")


@dataclass(frozen=True)
class Summary:
    tags: Counter[str]
    words: Counter[str]
    tags_of_word: dict[str, set[str]]

    def ambiguity(self) -> dict[int, tuple[int, int]]:
        """For each number of tags that words have: how many words have it, and how many tokens they make."""
        groups: dict[int, list[int]] = defaultdict(list)
        for word, tags in self.tags_of_word.items():
            groups[len(tags)].append(self.words[word])
        return {size: (len(counts), sum(counts)) for size, counts in sorted(groups.items())}


def summarise(corpus: Corpus) -> Summary:
    summary = Summary(Counter(), Counter(), {})
    pairs = zip(chain.from_iterable(corpus.words), chain.from_iterable(corpus.tags), strict=True)
    for (word, tag), count in Counter(pairs).items():
        summary.words[word] += count
        if tag is not None:
            summary.tags[tag] += count
            summary.tags_of_word.setdefault(word, set()).add(tag)
    return summary


def _first_copies(corpus: Corpus) -> dict[tuple[str, ...], int]:
    return {tuple(words): index for index, words in reversed(list(enumerate(corpus.words)))}


def overlap(train: Corpus, test: Corpus) -> list[int]:
    """The indices of the test sentences whose words are also a sentence of `train`."""
    seen = _first_copies(train)
    return [index for index, words in enumerate(test.words) if tuple(words) in seen]


def repeats(corpus: Corpus) -> Iterator[Flaw]:
    """Sentences seen before: in the same file they are duplicates, and in another they are overlap."""
    first_copies = _first_copies(corpus)
    for index, words in enumerate(corpus.words):
        first = first_copies[tuple(words)]
        if first != index:
            place, first_place = corpus.place(index), corpus.place(first)
            kind = DUPLICATE if place.rpartition(":")[0] == first_place.rpartition(":")[0] else OVERLAP
            differs = "" if corpus.tags[first] == corpus.tags[index] else ", with other tags"
            yield Flaw(kind, place, f"{excerpt(' '.join(words))} is also at {first_place}{differs}")


def look_alike_words(corpus: Corpus, counts: Counter[str]) -> Iterator[Flaw]:
    """The first use of each spelling that looks like a commoner one."""
    alphabet = Alphabet.learn(corpus.words)
    usual: dict[str, str] = {}
    meant = {word: usual.setdefault(alphabet.outline(word), word) for word, _ in counts.most_common()}
    composed = partial(unicodedata.normalize, "NFC")  # to Unicode, and so to taggers, these are one spelling
    rarer = {
        word for word in counts if composed(word) != composed(meant[word]) and any(map(str.isalpha, word))
    }
    for index, words in enumerate(corpus.words):
        for position, word in () if rarer.isdisjoint(words) else enumerate(words):
            if word in rarer:
                rarer.remove(word)
                one, other = (
                    f"{excerpt(own)} ({counts[own]:,}{_own_characters(own, rival)})"
                    for own, rival in ((word, meant[word]), (meant[word], word))
                )
                yield Flaw(LOOK_ALIKE, corpus.place(index, position), f"{one} and {other}")


def _own_characters(word: str, rival: str) -> str:
    """Names what the eye cannot tell."""
    own = list(Counter(word) - Counter(rival))[:3]
    return "".join(f", U+{ord(each):04X} {name_of(each).lower()}" for each in own)


def suspect_tags(corpus: Corpus, counts: Counter[str], language: Language | None = None) -> Iterator[Flaw]:
    """Each use of a tag that is probably mistyped, or that the language's tagset lacks."""
    suspects = {tag: (NEAR_MISS, f"may be {excerpt(meant)}") for tag, meant in _near_misses(counts).items()}
    if language is not None:
        name = language.tagsets.closest(counts.elements())
        respelled = language.respell_tags(counts)
        for tag in counts:
            if respelled.get(tag, tag) in language.tagsets[name]:
                suspects.pop(tag, None)
            elif tag not in suspects:
                suspects[tag] = OUTSIDE_TAGSET, f"is not in {name}"
            else:
                suspects[tag] = OUTSIDE_TAGSET, f"is not in {name}, and {suspects[tag][1]}"
    for index, tags in enumerate(corpus.tags):
        for position, tag in () if suspects.keys().isdisjoint(tags) else enumerate(tags):
            if tag in suspects:
                kind, remark = suspects[tag]
                word = excerpt(corpus.words[index][position])
                yield Flaw(kind, corpus.place(index, position), f"{excerpt(tag)} on {word} {remark}")


def _near_misses(counts: Counter[str]) -> dict[str, str]:
    # Two tags are one edit apart, or have two letters swapped, only if they share one of these keys.
    commonest_with_key: dict[str, str] = {}
    for tag, _ in counts.most_common(limits.MAX_TAGS):
        for key in _keys(tag):
            commonest_with_key.setdefault(key, tag)
    found = {}
    for tag, count in counts.items():
        bare = _STRAY_MARKS.sub("", tag).casefold()
        near = {commonest_with_key[key] for key in _keys(tag) | {bare} if key in commonest_with_key} - {tag}
        for other in sorted(near, key=lambda other: (other.casefold() != bare, -counts[other], other))[:1]:
            rare, times_commoner = _RESPELLING if other.casefold() == bare else _MISSPELLING
            if count <= rare and counts[other] >= count * times_commoner:
                found[tag] = other
        parts = _ALTERNATIVES.split(tag)
        if len(parts) > 1 and count <= _MISSPELLING[0] and all(counts[part] > count for part in parts):
            found.setdefault(tag, parts[0])  # the annotator could not choose
    return found


def _keys(tag: str) -> set[str]:
    """The tag without case, and without each letter in turn if that leaves two to go by."""
    folded = tag[:100].casefold()
    cuts = range(len(folded) if len(folded) > 2 else 0)
    return {folded} | {folded[:cut] + folded[cut + 1 :] for cut in cuts}
