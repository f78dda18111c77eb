"""A corpus as it was written: the runs between its spaces, and the tokens in each."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import regex

from ensemble_tagger.language.segment.atoms import HYPHENS, is_plain_word, is_terminator, starts_word
from ensemble_tagger.language.segment.reading import Reading
from ensemble_tagger.language.segment.written import WrittenWords

_STRAY_SHARE = 0.05  # of sentences; a corpus with spacing in no more than these does not record it

_leans_left = regex.compile(r"[\p{Terminal_Punctuation}\p{Pe}%…\u09f7”]+|''|['’]\p{Ll}{1,2}").fullmatch
_is_clitic = regex.compile(r"['’]\p{Ll}{1,2}").fullmatch
_is_clitic_with_letter = regex.compile(r"\p{Ll}['’]\p{Ll}").fullmatch  # n't, where 's is a word too
_leans_right = regex.compile(r"[\p{Ps}“]|\p{L}{1,2}['’]").fullmatch


@dataclass
class WrittenCorpus:
    """`tokens` counts (token as written, its words); `forms` are the tokens of all the sentences in turn.

    `touches` says of each whether it touches the one before it, and has one more entry for the end.
    """

    tokens: Counter[tuple[str, tuple[str, ...]]] = field(default_factory=Counter)
    runs: list[tuple[str, ...]] = field(default_factory=list)
    forms: list[str] = field(default_factory=list)
    touches: list[bool] = field(default_factory=lambda: [False])
    sentence_bounds: list[int] = field(default_factory=lambda: [0])

    def teaching_runs(self) -> Counter[tuple[str, ...]]:
        """The runs, with each sentence's last word also as it would be before a full stop of its own.

        A last word that keeps its stop teaches nothing, unless that is how the corpus is cut.
        """
        runs, glued = Counter(self.runs), Counter[tuple[str, ...]]()
        for stop in self.sentence_bounds[1:]:
            word, last = self.forms[stop - 2], self.forms[stop - 1]
            if last != "." and is_terminator(last) and is_plain_word(word):
                runs[word, "."] += 1
            elif is_terminator(last[-1]) and starts_word(last):
                glued[last,] += 1
        return runs if 2 * glued.total() >= len(self.sentence_bounds) else runs - glued


def as_read(sentences: list[Sequence[str]], read: Reading) -> list[Sequence[str]]:
    """The sentences in the characters that raw text is read in."""
    forms = {form for words in sentences for _, _, form in getattr(words, "multiword", ())}
    changes = {
        form: new for form in forms.union(*sentences) if (new := read(form)[0]).strip() and new != form
    }

    def changed(words: Sequence[str]) -> WrittenWords:
        multiword = [
            (first, stop, changes.get(form, form)) for first, stop, form in getattr(words, "multiword", ())
        ]
        return WrittenWords(map(changes.get, words, words), multiword, getattr(words, "glued", ()))

    return list(map(changed, sentences)) if changes else sentences


def as_written(sentences: Sequence[Sequence[str]]) -> WrittenCorpus:
    """Restore the spacing that the corpus records, or else the spacing that its marks usually have."""
    recorded = sum(isinstance(sentence, WrittenWords) and bool(sentence.glued) for sentence in sentences)
    leanings = {} if recorded > _STRAY_SHARE * len(sentences) else _leanings(sentences)
    corpus = WrittenCorpus()
    for sentence in sentences:
        written = sentence if isinstance(sentence, WrittenWords) else WrittenWords(sentence)
        glued = {*written.glued}
        for at, word in enumerate(sentence):
            if word in leanings:
                glued.update(at + side for side in leanings[word])
                if not leanings[word]:  # it might have touched either neighbour, and was cut from it
                    corpus.runs += pairwise(sentence[max(at - 1, 0) : at + 2])
        tokens = _tokens(written, glued)
        corpus.tokens.update((form, words) for form, words, _ in tokens)
        run = []
        for form, _, touches_next in tokens:
            corpus.forms.append(form)
            corpus.touches.append(touches_next)
            run.append(form)
            if not touches_next:
                corpus.runs.append(tuple(run))
                run = []
        corpus.sentence_bounds.append(len(corpus.forms))
    return corpus


def _leanings(sentences: Sequence[Sequence[str]]) -> dict[str, tuple[int, ...]]:
    """For each mark and clitic, the spaces that it is written without: -1 is before it, and 0 after it."""
    counts = Counter(word for sentence in sentences for word in sentence)
    marked = [word for word in counts if not is_plain_word(word)]
    leanings: dict[str, tuple[int, ...]] = {word: () for word in marked if len(word) == 1}
    leanings |= dict.fromkeys(filter(_leans_left, marked), (-1,))
    leanings |= dict.fromkeys(filter(_leans_right, marked), (0,))
    if any(map(_is_clitic, marked)):
        leanings |= dict.fromkeys(filter(_is_clitic_with_letter, marked), (-1,))
    for mark in HYPHENS:
        # A lone hyphen may be a dash, unless the corpus hardly ever keeps one inside a word.
        if counts[mark] > 10 * (1 + sum(counts[word] for word in marked if mark in word[1:-1])):
            leanings[mark] = (-1, 0)
    return leanings


def _tokens(sentence: WrittenWords, glued: set[int]) -> list[tuple[str, tuple[str, ...], bool]]:
    """Each token's form, its words, and whether the next token touches it."""
    multiword = {
        first: (end, form) for first, end, form in sentence.multiword if first < end and form.strip()
    }
    tokens, at = [], 0
    while at < len(sentence):
        if at in multiword:
            end, form = multiword[at]
        else:
            # Words that touch letter to letter are one token, though no range says so.
            end = at + 1
            while end - 1 in glued and end < len(sentence) and letters_meet(sentence[end - 1], sentence[end]):
                end += 1
            form = "".join(sentence[at:end])
        tokens.append((form, tuple(sentence[at:end]), end - 1 in glued and end < len(sentence)))
        at = end
    return tokens


def letters_meet(left: str, right: str) -> bool:
    return right[0].isalnum() and bool(starts_word(right) and starts_word(left[-1]))
