"""A POS tagger, and a second stage that reads its tags: what the chunker and the dependency parser share."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal

import numpy as np

from ensemble_tagger.corpus.corpus import Corpus
from ensemble_tagger.corpus.sentence import Sentence
from ensemble_tagger.engine.batch import Batch
from ensemble_tagger.engine.jit import Floats, Ints
from ensemble_tagger.engine.state import State
from ensemble_tagger.ensemble.base import Ensemble
from ensemble_tagger.ensemble.members import train_members
from ensemble_tagger.ensemble.wrapper import Wrapper
from ensemble_tagger.errors import DataError
from ensemble_tagger.model.registry import Member, Spec, make_tagger
from ensemble_tagger.model.tagger import Tagger
from ensemble_tagger.model.training import NO_TAG, Tags, TrainingSet, as_sentences

Pairs = list[list[tuple[str, str]]]

_FOLDS = 5


@dataclass(frozen=True, eq=False)
class Treebank(TrainingSet):
    """A training set that keeps its corpus, for the chunks or trees."""

    corpus: Corpus = field(kw_only=True)


class Pipeline(Wrapper):
    """As a tagger it gives POS tags; `analyse` adds its syntax.

    pos: the POS tagger
    train_on: a stage for "gold" tags (text that comes tagged), for out-of-fold "predicted" ones, or "both"
    """

    pos: Member = field(default="default", kw_only=True)
    train_on: Literal["both", "gold", "predicted"] = field(default="both", kw_only=True)

    task: ClassVar[str]
    layer: ClassVar[str]  # the field of a corpus that it learns
    source_hint: ClassVar[str]
    output_format: ClassVar[str]  # one with room for that layer

    def learn_stage(self, data: Treebank, tokens: Pairs, corpus: Corpus) -> Any:
        """A second stage, learned from the (word, tag) pairs of sentences that all have the layer."""
        raise NotImplementedError

    def apply_stage(self, stage: Any, tokens: Pairs, sentences: Sequence[Sentence]) -> None:
        raise NotImplementedError

    def stage_state(self, stage: Any) -> Any:
        raise NotImplementedError

    def restore_stage(self, state: Any) -> Any:
        raise NotImplementedError

    @classmethod
    def annotated(cls, corpus: Any) -> list[int]:
        """The sentences of a corpus that have the layer; there must be some."""
        found = [index for index, row in enumerate(getattr(corpus, cls.layer, None) or ()) if row]
        if not found:
            raise DataError(f"this needs a corpus with {cls.layer}, given whole: {cls.source_hint}")
        return found

    def training_set(self, words: Any, tags: Any = None, *, dev: Any = None, raw: Any = None) -> Treebank:
        self.annotated(words)
        data = super().training_set(words, tags, dev=dev, raw=raw)
        return Treebank(data.batch, data.gold, data.inventory, data.dev, data.raw, corpus=words)

    def learn(self, data: TrainingSet) -> None:
        if not isinstance(data, Treebank):
            raise DataError(f"a {type(self).__name__} learns from {self.layer}, so it cannot be a member")
        self.pos_ = self.fit_part(self.pos, data)
        corpus, gold = data.corpus, pairs(data.corpus.words, data.tags())
        self.stages_ = {}
        for source in ("gold", "predicted") if self.train_on == "both" else (self.train_on,):
            own = gold if source == "gold" else pairs(corpus.words, self._out_of_fold(data))
            chosen, tokens = [], []
            for at in self.annotated(corpus):
                # A mistagged sentence is learned with its true tags too, lest a small corpus teach noise.
                versions = [gold[at]] if own[at] == gold[at] else [gold[at], own[at]]
                chosen += [at] * len(versions)
                tokens += versions
            self.stages_[source] = self.learn_stage(data, tokens, corpus[chosen])

    def fit_part(self, spec: Spec, data: TrainingSet) -> Tagger:
        """A fitted tagger, which pipelines that train on the same data share."""
        return train_members([("part", self.part(spec))], data, 0, self.n_jobs)[0]["part"]

    def _out_of_fold(self, data: TrainingSet) -> Tags:
        """Tags as wrong as on unseen text. `fast` stands in for an ensemble, which would take too long."""
        tagger = make_tagger("fast") if isinstance(self.pos_, Ensemble) else make_tagger(self.pos)

        def predict() -> Tags:
            tags, folds = data.gold.copy(), data.fold_numbers(_FOLDS)
            for fold in np.unique(folds):
                rest = data.subset(folds != fold)
                if (rest.gold != NO_TAG).any():
                    found = self.fit_part(tagger, rest).decode(data.batch.subset(folds == fold))
                    tags[data.batch.per_token(folds == fold)] = found
            return data.batch.by_sentence(data.inventory.names[tags].tolist())

        tags: Tags = data.shared(("out of fold", repr(tagger), self.random_state), predict)
        return tags

    @property
    def members_(self) -> dict[str, Tagger]:
        """Those of the POS tagger."""
        return dict(getattr(self.pos_, "members_", {}))

    def decode(self, batch: Batch) -> Ints:
        return self.pos_.decode(batch)

    def probabilities(self, batch: Batch) -> Floats:
        return self.pos_.scored(batch)

    def analyse(self, text: str | Iterable[Sequence[str]], tags: Tags | None = None) -> Corpus:
        """Tag raw text or sentences of words, and add the syntax. Any `tags` that are given are kept."""
        if isinstance(text, str):
            words: Any = self.inventory.segmenter.words(text)
        else:
            words = as_sentences(text)
        sentences = list(map(Sentence, words, self.predict(words, known=tags)))
        self.add_syntax(sentences, tags)
        return Corpus.from_sentences(sentences)

    def add_syntax(self, sentences: Sequence[Sentence], known: Tags | None = None) -> None:
        """Set the chunks or the tree of each tagged sentence. `known` has the tags that came with it."""
        for source in ("gold", "predicted"):
            chosen = [
                sentence
                for at, sentence in enumerate(sentences)
                if (known is not None and any(known[at])) == (source == "gold")
            ]
            if chosen:
                stage = self.stages_.get(source) or next(iter(self.stages_.values()))
                tokens = pairs([each.words for each in chosen], [each.tags for each in chosen])
                self.apply_stage(stage, tokens, chosen)

    def get_state(self) -> State:
        stages = {source: self.stage_state(stage) for source, stage in self.stages_.items()}
        return {"pos": self.pos_, "stages": stages}

    def set_state(self, state: State) -> None:
        self.pos_ = self.saved_part(state, "pos")
        self.stages_ = {source: self.restore_stage(saved) for source, saved in state["stages"].items()}
        if not self.stages_:
            raise ValueError("it has a POS tagger alone")


def pairs(words: Sequence[Sequence[str]], tags: Tags) -> Pairs:
    return [
        list(zip(sentence, row if all(row) else [tag or "" for tag in row], strict=True))  # type: ignore[arg-type]
        for sentence, row in zip(words, tags, strict=True)
    ]
