"""Chunking as tagging: any tagger learns chunk labels from words and their POS tags."""

import copy
from collections.abc import Callable, Sequence
from typing import Any, Self

import numpy as np

from ensemble_tagger.backends.hmm.specialised import SpecialisedHMM
from ensemble_tagger.backends.hmm.tagger import HMMTagger
from ensemble_tagger.corpus.corpus import Corpus
from ensemble_tagger.corpus.sentence import Sentence
from ensemble_tagger.corpus.spans import OUTSIDE, continues, relabelled
from ensemble_tagger.engine.batch import Batch
from ensemble_tagger.engine.decode import chain
from ensemble_tagger.engine.jit import Ints
from ensemble_tagger.engine.lanes import padded
from ensemble_tagger.errors import DataError
from ensemble_tagger.model.batches import batch_slices
from ensemble_tagger.model.registry import Member, make_tagger
from ensemble_tagger.model.tagger import Tagger
from ensemble_tagger.pipeline.pipeline import Pairs, Pipeline, Treebank

# A stack learns the weights that suit single labels, and whole chunks came out better from equal ones.
DEFAULT_MODEL = {
    "type": "voting",
    "voting": "soft",
    "folds": 2,
    "members": [
        "hmm",
        {"type": "crf", "algorithm": "adagrad", "dropout": 0.5},
        "mlp",
        {"type": "mlp", "name": "wide_mlp", "hidden": 64, "dropout": 0.6, "features": "light"},
    ],
}

# Small, but never zero, so that some path always survives.
_UNLIKELY = np.float32(1e-6)
_FORBIDDEN = 1e-12


class Chunker(Pipeline):
    """Tags words, then groups them into chunks.

    model: the tagger or ensemble that learns the chunk labels; by default a soft vote of four
    """

    model: Member = None

    task = "chunk"
    layer = "chunks"
    source_hint = "SSF, or columns of word, tag and a label such as B-NP"
    output_format = "columns"

    def learn_stage(self, data: Treebank, tokens: Pairs, corpus: Corpus) -> Tagger:
        # Labels that also mark where a chunk ends are easier to learn.
        labels = chunk_labels(corpus, ends=True)
        reader = Tagger(language=data.language)
        key = ("chunks", tuple(map(tuple, tokens)))
        chunks = data.shared(key, lambda: reader.training_set(tokens, labels))
        return self.fit_part(_specialised(make_tagger(self.model or DEFAULT_MODEL)), chunks)

    def apply_stage(self, stage: Tagger, tokens: Pairs, sentences: Sequence[Sentence]) -> None:
        names, best_path = stage.inventory.names, _valid_decoder(stage)
        for part in batch_slices(tokens, stage.width):
            batch = Batch.encode(tokens[part])
            found = batch.by_sentence(names[best_path(batch)].tolist())
            for sentence, labels in zip(sentences[part], found, strict=True):
                sentence.chunks = relabelled(labels)

    def chunk_members(self) -> dict[str, Self]:
        """For an ensemble, this chunker as it is with each member alone."""
        names = getattr(next(iter(self.stages_.values())), "members_", {})
        return {name: self._with(lambda stage, name=name: stage.members_[name]) for name in names}

    def without(self, name: str) -> Self:
        """This chunker less one member of its ensemble."""
        return self._with(lambda stage: stage.without(name))

    def _with(self, change: Callable[..., Tagger]) -> Self:
        changed = copy.copy(self)
        changed.stages_ = {source: change(stage) for source, stage in self.stages_.items()}
        return changed

    def stage_state(self, stage: Tagger) -> Tagger:
        return stage

    def restore_stage(self, state: Any) -> Any:
        relabelled(state.classes_)  # refuses what are no chunk labels
        return state


def chunk_labels(corpus: Corpus, ends: bool = False) -> list[list[str]]:
    """A corpus's chunks as valid labels, whatever scheme they were written in."""
    labels = []
    for index, row in enumerate(corpus.chunks or ()):
        try:
            labels.append(relabelled(row, "bioes" if ends else "bio"))
        except DataError as error:
            raise DataError(f"{corpus.place(index)}: {error}") from None
    return labels


def _specialised(model: Tagger) -> Tagger:
    """A plain HMM cannot read the POS tags, so wherever a chunker names one, it gets the specialised one."""
    if type(model) is HMMTagger:
        return SpecialisedHMM()
    plain = [name for name, part in model.get_params().items() if type(part) is HMMTagger]
    return model.set_params(**{name: SpecialisedHMM() for name in plain})


def _valid_decoder(model: Tagger) -> Callable[[Batch], Ints]:
    """Finds, among the sequences whose chunks all open and close, the one whose labels are likeliest."""
    labels = [*model.classes_, OUTSIDE]  # the last stands for a sentence's edge
    unclosed = np.array([label[0] in "BI" for label in labels])
    inside = np.array([label[0] in "IE" for label in labels])
    valid = np.array([[continues(first, second) for second in labels] for first in labels])
    factors = np.where(valid | np.outer(~unclosed, ~inside), 1, _FORBIDDEN)
    between, (opening, closing) = (
        padded(factors[:-1, :-1]),
        padded(np.array([factors[-1, :-1], factors[:-1, -1]])),
    )

    def best_path(batch: Batch) -> Ints:
        weights = model.scored(batch) + _UNLIKELY
        edges = np.unique(batch.offsets)
        weights[edges[:-1]] *= opening
        weights[edges[1:] - 1] *= closing
        return chain.best_path(
            np.log(weights + np.float32(1e-30)), batch.offsets, between, chain.GLOBAL, 1e-5
        )

    return best_path
