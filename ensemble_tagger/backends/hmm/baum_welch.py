"""An HMM that learns from untagged text, by hmmlearn's Baum-Welch."""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import field, replace
from itertools import chain, islice
from typing import Annotated, Literal

import numpy as np
from annotated_types import Interval

from ensemble_tagger.backends.hmm.tagger import HMMTagger
from ensemble_tagger.engine.batch import Batch
from ensemble_tagger.engine.decode.markov import Trigrams
from ensemble_tagger.engine.features.lexicon import Tally
from ensemble_tagger.engine.features.spelling import FORM, spelling
from ensemble_tagger.engine.jit import Floats
from ensemble_tagger.engine.keys import KeyTable
from ensemble_tagger.engine.lanes import padded
from ensemble_tagger.engine.morphology.analyser import analyses
from ensemble_tagger.engine.morphology.search import GUESS
from ensemble_tagger.engine.state import State, read_array, read_padded
from ensemble_tagger.errors import DataError, DataWarning, import_compiled, unknown_name
from ensemble_tagger.language.language import Language
from ensemble_tagger.limits import MAX_TAGS
from ensemble_tagger.model.options import OptionError
from ensemble_tagger.model.tagger import clone
from ensemble_tagger.model.training import NO_TAG, TrainingSet
from ensemble_tagger.progress import track

_MOST_CELLS = 10_000_000  # raw tokens × tags; hmmlearn keeps several such tables
_ENTRY_COUNT = 5  # a lexicon's entry weighs as much as this many tagged tokens
_START_COUNT = 2.0  # a word's first estimate weighs as much as this many raw tokens
_PATIENCE = 3
_FOLDS = 5


class BaumWelchTagger(HMMTagger):
    """An HMM re-estimated on raw text. It starts from any of a tagged corpus, a lexicon and a language.

    iterations: the most rounds; it keeps the best on dev, or else on a held-out part of the corpus
    lexicon: maps words to the tag, or list of tags, that they may take
    split_stems: always false
    """

    iterations: Annotated[int, Interval(ge=0, le=1000)] = 10
    lexicon: Mapping[str, str | list[str] | tuple[str, ...]] | None = None
    split_stems: Literal[False] = field(default=False, kw_only=True)

    def possible_tags(self, seen: list[str], language: Language) -> list[str]:
        listed = {*seen, *chain.from_iterable(self._listed().values())}
        if not listed and language.analyses_words:
            listed = set(language.tagsets[language.default_tagset])
        if not listed:
            raise DataError(
                "Baum-Welch must start from tagged words, a `lexicon`, or a language that has one"
            )
        if len(listed) > MAX_TAGS:
            raise DataError(f"the lexicon has {len(listed):,} distinct tags; the limit is {MAX_TAGS:,}")
        return sorted(listed)

    def learn(self, data: TrainingSet) -> None:
        raw = Batch.encode(data.raw)
        raw = raw.subset(raw.offsets[:-1] * np.int64(data.tag_count) < _MOST_CELLS)
        self._start(data, raw)
        self.iterations_ = 0
        if not len(raw):
            if self.iterations:
                warnings.warn("Baum-Welch has no raw text to learn from", DataWarning, stacklevel=1)
        elif data.dev is not None and (data.dev.gold != NO_TAG).any():
            self._stop_early(data, raw, data.dev)
        else:
            self.iterations_ = self._iterations_without_dev(data)
            for _ in islice(self._rounds(data, raw), self.iterations_):
                pass

    def _listed(self) -> dict[str, Sequence[str]]:
        return {
            word: [tags] if isinstance(tags, str) else sorted(tags)
            for word, tags in (self.lexicon or {}).items()
        }

    def _start(self, data: TrainingSet, raw: Batch) -> None:
        """The supervised model, whose lexicon also counts the listed words."""
        super().learn(data)
        self.words_, self.choices_ = KeyTable(np.zeros(0, np.uint64)), np.zeros((1, self.width), np.float32)
        entries = [
            (word, tag) for word, tags in (_analysed(raw, data) | self._listed()).items() for tag in tags
        ]
        for _, tag in entries:
            if tag not in data.inventory.tag_ids:  # a member has only its ensemble's tags
                raise OptionError(
                    f"the lexicon has an {unknown_name('tag', tag, self.classes_)}", ("lexicon",)
                )
        if not entries:
            return
        words = [data.batch.words[number] for number in data.batch.ids.tolist()]
        words += [word for word, _ in entries] * _ENTRY_COUNT
        tags = np.tile(data.inventory.encode_tags([[tag for _, tag in entries]]), _ENTRY_COUNT)
        gold = np.append(data.gold, tags)
        counted = Batch.encode([words])
        self.lexicon_ = Tally(counted, gold, data.tag_count, data.language).lexicon()
        # The lexicon's estimate leaves room for other tags, and re-estimation would drift into it.
        forms = spelling(counted, data.language).keys[counted.ids, FORM]
        words_listed = KeyTable(np.unique(forms[len(data.batch) :]))
        rows, tagged = words_listed.rows(forms), gold != NO_TAG
        choices = np.zeros((len(words_listed), self.width), np.float32)
        np.add.at(choices, (rows[tagged], gold[tagged]), 1)
        choices[0] = 1
        self.words_, self.choices_ = words_listed, _shares(choices)

    def _rounds(self, data: TrainingSet, raw: Batch) -> Iterator[int]:
        """Re-estimate this model before each item. The last state and symbol mark a sentence's edge."""
        hmmlearn = import_compiled("hmmlearn.hmm", "hmmlearn", "baum_welch")
        edge, start = data.tag_count, self.trigrams_
        keys, examples, of_type = np.unique(
            spelling(raw, data.language).keys[:, FORM], return_index=True, return_inverse=True
        )
        symbols = np.insert(of_type[raw.ids], np.unique(raw.offsets), len(keys))
        first = np.zeros((edge + 1, len(keys) + 1))
        first[:-1, :-1] = self.lexical(raw)[examples, :edge].T + 1e-12
        first[-1, -1] = 1
        bigrams = start.table[: edge + 1].astype(np.float64)
        known = np.append(
            np.bincount(data.gold[data.gold != NO_TAG], minlength=edge), len(data.batch.offsets)
        )
        # The priors hold the starting model's counts, so that the raw text adds to them.
        weights = _START_COUNT + np.append(self.lexicon_.evidence(raw).frequency[examples], 0)
        model = hmmlearn.CategoricalHMM(
            edge + 1,
            transmat_prior=1 + bigrams * (known[:, None] + 1),
            emissionprob_prior=1 + first * weights,
            n_features=len(keys) + 1,
            n_iter=1,
            params="te",
            init_params="",
            implementation="scaling",
        )
        # Without this it logs that the text is too short for so many parameters, which the priors answer.
        model._get_n_fit_scalars_per_param = lambda: None
        model.startprob_, model.transmat_ = np.eye(edge + 1)[edge], _shares(bigrams)
        model.emissionprob_ = _shares(first * (np.bincount(symbols) + weights))
        listed, unmet = self.choices_, ~np.isin(self.words_.keys, keys)
        words = KeyTable(np.append(keys, self.words_.keys[unmet]))
        last_tags = np.zeros(len(start.table), np.intp)
        last_tags[start.context] = np.arange(edge + 1)
        last_tags[: edge + 1] = np.arange(edge + 1)
        for number in track(range(1, self.iterations + 1), "Baum-Welch", self.iterations):
            model.fit(symbols[:, None])
            # hmmlearn knows only bigrams: each trigram moves as far as its bigram has.
            table = _shares(start.table * (model.transmat_ / bigrams)[last_tags])
            self.trigrams_ = Trigrams(start.context, table.astype(np.float32))
            self.prior_ = _shares(model.get_stationary_distribution()[:-1].clip(1e-9)).astype(np.float32)
            choices = _shares(model.emissionprob_[:-1, :-1].T * self.prior_)
            self.words_, self.choices_ = words, np.vstack([listed[:1], padded(choices), listed[1:][unmet]])
            yield number

    def _stop_early(self, data: TrainingSet, raw: Batch, dev: TrainingSet) -> None:
        best, kept = (self.decode(dev.batch) == dev.gold).sum(), vars(self).copy()
        for number in self._rounds(data, raw):
            right = (self.decode(dev.batch) == dev.gold).sum()
            if right > best:
                best, kept = right, {**vars(self), "iterations_": number}
            elif number - kept["iterations_"] >= _PATIENCE:
                break
        vars(self).update(kept)

    def _iterations_without_dev(self, data: TrainingSet) -> int:
        if (data.gold != NO_TAG).any():
            held = data.fold_numbers(_FOLDS) == 0
            if (dev := data.subset(held)).gold.max(initial=NO_TAG) != NO_TAG:
                return clone(self).fit_encoded(replace(data.subset(~held), dev=dev)).iterations_
        return self.iterations

    def lexical(self, batch: Batch) -> Floats:
        rows = self.words_.rows(spelling(batch, self.inventory.language).keys[:, FORM])
        return np.where(rows[:, None], self.choices_[rows], super().lexical(batch))

    def get_state(self) -> State:
        choices = self.choices_[:, : len(self.inventory.classes)]
        learned = {"iterations": self.iterations_, "words": self.words_.keys, "choices": choices}
        return {**super().get_state(), **learned}

    def set_state(self, state: State) -> None:
        super().set_state(state)
        self.iterations_ = int(state["iterations"])
        self.words_ = KeyTable(read_array(state, "words", np.uint64, (None,)))
        self.choices_ = read_padded(
            state, "choices", (len(self.words_), len(self.inventory.classes)), least=0
        )


def _shares(counts: np.ndarray) -> np.ndarray:
    shares: np.ndarray = counts / counts.sum(axis=-1, keepdims=True)
    return shares


def _analysed(batch: Batch, data: TrainingSet) -> dict[str, Sequence[str]]:
    """The tags that the language's analyses allow to each word that it knows."""
    language, classes = data.language, data.inventory.tag_ids
    if not language.analyses_words:
        return {}
    tagset = language.tagsets.closest(classes)
    names = [language.tagsets.translate(tag, tagset) for tag in language.morphology.tags]
    options, sources, _ = analyses(batch, language)
    return {
        word: sorted({names[option] for option in row if option != NO_TAG and names[option] in classes})
        for word, row, source in zip(batch.words, options.tolist(), sources.tolist(), strict=True)
        if source != GUESS
    }
