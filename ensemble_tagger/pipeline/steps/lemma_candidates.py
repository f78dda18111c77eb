"""The lemmas that a word might have: what the corpus's edits make of it, and of its stems."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from ensemble_tagger.engine.batch import Batch, as_lines
from ensemble_tagger.engine.features import edits as columns
from ensemble_tagger.engine.features.edits import EditTable, Lines, line_keys, mixed
from ensemble_tagger.engine.features.spelling import CASE, PREFIX, spelling
from ensemble_tagger.engine.features.templates import label_keys, label_name
from ensemble_tagger.engine.jit import Flags, Ints, Keys
from ensemble_tagger.engine.layer import Layer
from ensemble_tagger.engine.morphology.lemmas import lemma_candidates
from ensemble_tagger.language.language import Language
from ensemble_tagger.language.normaliser import lower_case
from ensemble_tagger.pipeline.kinds.lemmas import Edit

Letters = Sequence[str]  # an `Edit` without its case
_COPY = ("", "", "", "")
_MOST_STEMS = 3


class Candidates(NamedTuple):
    """Tokens with the same word and tags are one case, and each case has a run of candidates.

    A candidate is an edit with a letter case, applied to one of the `texts`: the batch's words, then stems.
    """

    cases: Ints  # of each token
    tokens: Any  # each case's first
    owners: Any  # each candidate's case
    texts: list[str]
    sources: Any
    edits: Ints
    casings: Any
    attributes: dict[str, Keys]

    @property
    def starts(self) -> Ints:
        return np.searchsorted(self.owners, np.arange(len(self.tokens) + 1)).astype(np.int32)

    def only(self, kept: Flags) -> Self:
        if kept.all():
            return self
        arrays = {name: getattr(self, name)[kept] for name in ("owners", "sources", "edits", "casings")}
        return self._replace(
            **arrays, attributes={name: keys[kept] for name, keys in self.attributes.items()}
        )

    def merged(self) -> Self:
        """Without the stems that give what an earlier candidate does. That one then notes the stem."""
        suggested = np.flatnonzero(self.attributes["stem"])[::-1]
        if not len(suggested):
            return self
        result = joined(0, "lemma casing owner", self.attributes | {"owner": self.owners.astype(np.uint64)})
        _, firsts, same = np.unique(result, return_index=True, return_inverse=True)
        is_of_word = self.attributes["stem"] == 0
        for name in ("stem", "stem_edit"):
            self.attributes[name][firsts[same[suggested]]] = self.attributes[name][suggested]
        return self.only(is_of_word | (firsts[same] == np.arange(len(same))))


class Edits:
    """A corpus's edits: those `of_words`, and those `of_stems`. The first of each changes nothing."""

    def __init__(self, of_words: Sequence[Letters], of_stems: Sequence[Letters], language: Language) -> None:
        self.of_words, self.of_stems, self._language = of_words, of_stems, language
        self._all = [*of_words, *of_stems]
        if {tuple(of_words[0]), tuple(of_stems[0])} != {_COPY} or not all(map(_is_usable, self._all)):
            raise ValueError("its edits are malformed")
        self._tables = [
            EditTable([list(map(lower_case, edit)) for edit in each]) for each in (of_words, of_stems)
        ]
        old_start, new_start, old_end, new_end = map(keys_of, zip(*self._all, strict=True))
        beginning, ending = mixed(old_start, new_start), mixed(old_end, new_end)
        is_of_stem = (np.arange(len(self._all)) >= len(of_words)).astype(np.uint64)
        edit = mixed(mixed(beginning, ending), is_of_stem)
        self._attributes = {"edit": edit, "beginning": beginning, "ending": mixed(ending, is_of_stem)}
        self._attributes |= {"new_end": new_end, "stem_edit": edit * is_of_stem}

    @classmethod
    def learn(cls, batch: Batch, lemmas: Layer, language: Language) -> Self:
        of_words: dict[Letters, None] = {_COPY: None}
        of_stems = dict(of_words)
        stems: dict[int, list[str]] = {}
        for word, stem, _ in _stems(batch, language):
            stems.setdefault(word, []).append(stem)
        for word, lemma in dict.fromkeys(zip(batch.ids.tolist(), lemmas.values(), strict=True)):
            if lemma:
                of_words[Edit.between(batch.words[word], lemma)[:4]] = None
                edits = (Edit.between(stem, lemma)[:4] for stem in stems.get(word, ()))
                of_stems[min(edits, key=lambda edit: len("".join(edit)), default=_COPY)] = None
        return cls(list(filter(_is_usable, of_words)), list(filter(_is_usable, of_stems)), language)

    def of(self, candidates: Candidates, chosen: Any) -> list[tuple[Edit, str]]:
        """The edit of each chosen candidate, and the text that it applies to."""
        picked = (
            each[chosen].tolist() for each in (candidates.sources, candidates.edits, candidates.casings)
        )
        texts, edits = candidates.texts, self._all
        return [
            (Edit._make([*edits[edit], case]), texts[text]) for text, edit, case in zip(*picked, strict=True)
        ]

    def candidates(self, batch: Batch, *apart: Ints) -> Candidates:
        """Tokens that differ in any of the arrays `apart` are different cases."""
        stems = _stems(batch, self._language)
        texts = batch.text.split("\n")[:-1] + [stem for _, stem, _ in stems]
        words = Lines.of(lower_case(batch.text))
        fits = (
            self._tables[0].fits(words),
            self._tables[1].fits(Lines.of(lower_case(as_lines(texts[batch.type_count :])))),
        )
        sources = np.repeat(np.arange(len(texts)), np.concatenate([np.diff(each.starts) for each in fits]))
        edits = np.concatenate([fits[0].edits, fits[1].edits + np.int32(len(self.of_words))])
        results = np.concatenate([each.keys for each in fits])
        word_of_text = np.array([*range(batch.type_count), *(word for word, _, _ in stems)], np.int32)

        # What a word type may become: each fit in LOWER case and, where that differs, as KEEP or CAPITAL.
        capitals = np.array(list(map(_capitals, texts)), np.int32)
        order = np.flatnonzero((results[:, columns.LENGTH] > 0) | (edits == 0))
        order = order[np.argsort(word_of_text[sources[order]], kind="stable")]
        repeated, casings = _runs(1 + capitals[sources[order]])
        order = order[repeated]
        first_of_word = np.searchsorted(word_of_text[sources[order]], np.arange(batch.type_count + 1))

        of_token = _token_attributes(batch, capitals)
        identity = batch.ids.astype(np.uint64)
        for keys in (*of_token.values(), *(values.astype(np.uint64) for values in apart)):
            identity = mixed(identity, keys)
        _, tokens, cases = np.unique(identity, return_index=True, return_inverse=True)
        owners, places = _runs(np.diff(first_of_word)[batch.ids[tokens]])
        types = batch.ids[tokens][owners]
        places += first_of_word[types]
        fit, casings = order[places], casings[places]
        sources, edits, own = sources[fit], edits[fit], results[fit].T.copy()

        letters = spelling(batch, self._language).keys
        reaches = range(1, columns.REACH + 1)
        attributes = {
            **{name: keys[tokens][owners] for name, keys in of_token.items()},
            **{name: keys[edits] for name, keys in self._attributes.items()},
            **{f"end{reach}": own[columns.RESULT_END + reach] for reach in reaches},
            **{f"before{reach}": own[columns.BEFORE + reach] for reach in reaches},
            **{f"prefix{size}": letters[types, PREFIX + size] for size in (1, 2, 3)},
            "word": line_keys(words)[types],
            "case": letters[types, CASE],
            "lemma": own[columns.RESULT],
            "length": np.minimum(own[columns.LENGTH], 9),
            "casing": casings.astype(np.uint64),
            "is_copy": (edits == 0).astype(np.uint64),
            "stem": np.append(np.zeros(batch.type_count, np.uint64), keys_of([each[2] for each in stems]))[
                sources
            ],
        }
        return Candidates(cases.astype(np.int32), tokens, owners, texts, sources, edits, casings, attributes)


def _is_usable(edit: Letters) -> bool:
    return len(edit) == len(_COPY) and "\n" not in "".join(edit)


def _stems(batch: Batch, language: Language) -> list[tuple[int, str, str]]:
    """The language's likeliest lemmas: each with its word type, and a description of how it was found."""
    found = []
    for word, listed in enumerate(lemma_candidates(batch, language) if language.analyses_words else ()):
        firsts = {each.lemma: each for each in reversed(listed)}
        for rank, lemma in enumerate(list(dict.fromkeys(each.lemma for each in listed))[:_MOST_STEMS]):
            found.append(
                (word, lemma, f"{rank} {firsts[lemma].source} {firsts[lemma].tag.partition('.')[0]}")
            )
    return found


def _token_attributes(batch: Batch, capitals: Ints) -> dict[str, Keys]:
    """`tag` is the first layer read and `feats` the others. `first` marks a capital opening a sentence."""
    others, is_first = np.zeros(len(batch), np.uint64), np.zeros(len(batch) + 1, np.uint64)
    for position in range(1, len(batch.reads)):
        others = mixed(others, label_keys(batch, label_name(position)))
    is_first[batch.offsets] = 1
    return {
        "tag": label_keys(batch, label_name(0)),
        "feats": others,
        "first": is_first[:-1] * (capitals[batch.ids] > 0),
    }


def _runs(sizes: Any) -> tuple[Any, Any]:
    """For runs of these sizes laid end to end: each entry's run, and its place in that."""
    runs = np.repeat(np.arange(len(sizes)), sizes)
    return runs, np.arange(len(runs)) - (np.cumsum(sizes) - sizes)[runs]


def _capitals(word: str) -> int:
    """0 for none, 1 for the first letter alone, and 2 for more."""
    return 0 if word == (small := word.lower()) else 1 + (word[1:] != small[1:])


def keys_of(texts: Sequence[str]) -> Keys:
    return line_keys(Lines.of(as_lines(texts)))


def joined(number: int, template: str, attributes: Mapping[str, Keys]) -> Keys:
    """Each candidate's key under the template of this number, which names attributes."""
    keys = np.full(len(attributes["lemma"]), number, np.uint64)
    for name in template.split():
        keys = mixed(keys, attributes[name])
    return keys
