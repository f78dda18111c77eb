"""The tasks `chunk` and `parse`. Each is scored twice: on the corpus's own tags, and on the model's."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from ensemble_tagger.analysis.scores import Ratio, Scores
from ensemble_tagger.analysis.tables import Table
from ensemble_tagger.analysis.tasks import Task
from ensemble_tagger.corpus.corpus import Corpus
from ensemble_tagger.corpus.sentence import Sentence
from ensemble_tagger.corpus.spans import spans
from ensemble_tagger.engine.batch import Sentences
from ensemble_tagger.language.language import Language
from ensemble_tagger.model.options import OptionError
from ensemble_tagger.model.registry import Spec, make_tagger
from ensemble_tagger.model.tagger import Tagger, clone
from ensemble_tagger.model.training import TrainingSet
from ensemble_tagger.pipeline.chunker import Chunker, chunk_labels
from ensemble_tagger.pipeline.pipeline import Pipeline
from ensemble_tagger.pipeline.syntax.dependencies import DependencyParser

Items = set[tuple[Any, ...]]  # a sentence's chunks or arcs, each beginning with its kind


class SyntaxScores(Scores):
    """Scores, with a table by kind of chunk or relation."""

    def __init__(self, ratios: Mapping[str, Ratio], words: list[list[str]], seed: int, kinds: Table) -> None:
        super().__init__(ratios, words, seed)
        self.kinds = kinds

    def details(self) -> dict[str, Table]:
        return {"per_kind": self.kinds}


class SyntaxTask(Task):
    pipeline: type[Pipeline]
    kind: str

    def wrap(self, spec: Spec, tagger: Tagger) -> Pipeline:
        """The pipeline that a config means where it names a plain tagger."""
        raise NotImplementedError

    def items(self, sentence: Sentence) -> Items:
        raise NotImplementedError

    def ratios(self, gold: list[Items], found: list[Items]) -> dict[str, Ratio]:
        raise NotImplementedError

    def make(self, spec: Spec, **options: Any) -> Tagger:
        made = make_tagger(spec)
        if isinstance(made, Pipeline) and not isinstance(made, self.pipeline):
            raise OptionError(f"this is a model for the task '{made.task}', not '{self.pipeline.task}'")
        return make_tagger(made if isinstance(made, Pipeline) else self.wrap(spec, made), **options)

    def fit(
        self, models: Sequence[Tagger], train: Corpus, dev: Corpus | None = None, raw: Sentences | None = None
    ) -> list[Tagger]:
        sets: dict[Tagger, TrainingSet] = {}
        for model in models:
            data = model.training_set(train, dev=dev, raw=raw)
            sets[model] = next((seen for seen in sets.values() if seen.language == data.language), data)
        return [clone(model).fit_encoded(data) for model, data in sets.items()]

    def members(self, model: Tagger) -> dict[str, Tagger]:
        return dict(model.chunk_members()) if isinstance(model, Chunker) else {}

    def predict(self, model: Any, corpus: Corpus) -> list[Any]:
        on_gold, on_own = model.analyse(corpus.words, corpus.tags), model.analyse(corpus.words)
        return list(zip(on_gold.sentences(), on_own.sentences(), strict=True))

    def score(self, corpus: Corpus, predictions: Sequence[Any], language: Language, seed: int) -> Scores:
        self.pipeline.annotated(corpus)
        chunk_labels(corpus)  # names the place of a wrong label
        gold = list(corpus.sentences())
        # A sentence that lacks the annotation counts for nothing.
        wanted, on_gold, on_own = (
            [
                self.items(each) if getattr(truth, self.pipeline.layer) else set()
                for each, truth in zip(side, gold, strict=True)
            ]
            for side in (gold, *zip(*predictions, strict=True))
        )
        ratios = self.ratios(wanted, on_gold)
        ratios |= {f"{name}_on_predicted_tags": ratio for name, ratio in self.ratios(wanted, on_own).items()}
        tagging = [(own.tags, [1.0] * len(own.tags), [False] * len(own.tags)) for _, own in predictions]
        if any(map(any, corpus.tags)):
            ratios["tag_accuracy"] = super().score(corpus, tagging, language, seed).ratios["accuracy"]
        return SyntaxScores(ratios, corpus.words, seed, self._by_kind(wanted, on_gold))

    def _by_kind(self, gold: list[Items], found: list[Items]) -> Table:
        def count(sentences: Iterable[Items]) -> Counter[str]:
            return Counter(item[0] for items in sentences for item in items)

        wanted, given, right = count(gold), count(found), count(map(set.intersection, gold, found))
        rows = [
            (
                kind,
                wanted[kind],
                right[kind] / (given[kind] or 1),
                right[kind] / (wanted[kind] or 1),
                2 * right[kind] / (given[kind] + wanted[kind]),
            )
            for kind in sorted(wanted | given, key=lambda kind: (-wanted[kind], kind))
        ]
        return Table(
            f"Scores by {self.kind}",
            [self.kind, "count", "precision", "recall", "f1"],
            rows,
            "Percent, on gold tags.",
        )


class ChunkTask(SyntaxTask):
    """A chunk is right if its kind and both its ends are, as in the CoNLL-2000 shared task."""

    pipeline = Chunker
    kind = "chunk"

    def wrap(self, spec: Spec, tagger: Tagger) -> Pipeline:
        return Chunker(None if spec in ("default", {"type": "default"}) else tagger)

    def items(self, sentence: Sentence) -> Items:
        return set(spans(sentence.chunks or ()))

    def ratios(self, gold: list[Items], found: list[Items]) -> dict[str, Ratio]:
        right, wanted, given = map(_sizes, (map(set.intersection, gold, found), gold, found))
        return {
            "f1": Ratio(2 * right, wanted + given),
            "precision": Ratio(right, given),
            "recall": Ratio(right, wanted),
        }


class ParseTask(SyntaxTask):
    """As in the CoNLL 2018 shared task, punctuation counts and the subtypes of relations do not."""

    pipeline = DependencyParser
    kind = "relation"

    def wrap(self, spec: Spec, tagger: Tagger) -> Pipeline:
        return DependencyParser(pos=tagger)

    def items(self, sentence: Sentence) -> Items:
        heads = sentence.heads or []
        relations = (relation.partition(":")[0] for relation in sentence.relations or [""] * len(heads))
        return set(zip(relations, enumerate(heads), strict=True))

    def ratios(self, gold: list[Items], found: list[Items]) -> dict[str, Ratio]:
        unlabelled = ([{arc for _, arc in items} for items in side] for side in (gold, found))
        return {
            "uas": Ratio(_sizes(map(set.intersection, *unlabelled)), _sizes(gold)),
            "las": Ratio(_sizes(map(set.intersection, gold, found)), _sizes(gold)),
        }


def _sizes(sentences: Iterable[Items]) -> Any:
    return np.array(list(map(len, sentences)))
