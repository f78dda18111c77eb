"""Training steps in order, each on inputs as wrong as those that it will meet."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain

import numpy as np

from ensemble_tagger.corpus.corpus import Corpus
from ensemble_tagger.engine.batch import Batch
from ensemble_tagger.engine.keys import digest
from ensemble_tagger.engine.layer import Layer
from ensemble_tagger.model.folds import predicted_layers
from ensemble_tagger.model.training import TrainingSet, as_layers, needed_layers
from ensemble_tagger.pipeline.steps.step import Step, right_name

# A fitted step, for text whose inputs are GOLD because they came with it, or are PREDICTED, or one for each.
Stages = dict[str, Step]
GOLD, PREDICTED = "gold", "predicted"

_FOLDS = 5


def outside_layers(steps: Sequence[Step]) -> list[str]:
    """The layers that steps read and none writes."""
    written = {name for step in steps for name in step.layers}
    return list(dict.fromkeys(name for step in steps for name in step.input_layers() if name not in written))


def train_steps(
    steps: Sequence[Step], data: TrainingSet, corpus: Corpus, sources: Sequence[str], n_jobs: int | None
) -> list[Stages]:
    gold = as_layers(needed_layers(corpus, outside_layers(steps)))
    predicted, trained = dict(gold), []
    taught: set[str] = set()  # the layers that some step learns from, however indirectly
    for step in reversed(steps):
        if step.learns_from_corpus or not taught.isdisjoint(step.layers):
            taught.update(step.input_layers())
    for step in steps:
        is_read_later = not taught.isdisjoint(step.layers)
        right = {
            name: Layer.of(chain.from_iterable(corpus.choosing(name).tags))
            for name in step.layers
            if step.learns_from_corpus
        }
        on_gold, on_predicted = (_lesson(data, step, inputs, gold, right) for inputs in (gold, predicted))
        if on_gold is on_predicted or not step.learns_from_corpus:
            stages = {GOLD: step.fitted(on_gold)}
        else:
            mixed = _with_both(on_gold, on_predicted) if step.rules.learns_right_inputs_too else on_predicted
            stages = {source: step.fitted(on_gold if source == GOLD else mixed) for source in sources}
        trained.append(stages)
        fitted = stages.get(PREDICTED) or stages[GOLD]
        if step.learns_from_corpus:
            gold |= right
            is_needed = is_read_later and PREDICTED in sources
            predicted |= _out_of_fold(fitted, on_predicted, n_jobs) if is_needed else right
        else:
            gold |= (found := fitted.apply(on_gold.batch))
            predicted |= found if on_gold is on_predicted else fitted.apply(on_predicted.batch)
    return trained


def _lesson(
    data: TrainingSet,
    step: Step,
    inputs: Mapping[str, Layer],
    gold: Mapping[str, Layer],
    right: Mapping[str, Layer],
) -> TrainingSet:
    """The training text with what a step reads and learns. Equal ones are one, and so share work."""
    layers = {name: inputs[name] for name in step.input_layers()} | dict(right)
    reads = tuple(step.reads or ())
    layers |= {right_name(name): gold[name] for name in reads}
    content = [(name, digest(layer.ids), tuple(layer.names)) for name, layer in layers.items()]
    lesson: TrainingSet = data.shared(
        ("step", reads, *content), lambda: replace(data, batch=data.batch.reading(reads, layers))
    )
    return lesson


def _with_both(gold: TrainingSet, predicted: TrainingSet) -> TrainingSet:
    """Every sentence with its right inputs, and again with its predicted ones if those differ."""

    def join() -> TrainingSet:
        batch = gold.batch
        wrong = np.zeros(len(batch), np.bool_)
        for name, layer in batch.layers.items():
            wrong |= np.not_equal(
                *(np.array(each.values(), object) for each in (layer, predicted.batch.layers[name]))
            )
        copies = 1 + batch.sentences_with(wrong)
        sentences = np.repeat(np.arange(len(copies)), copies)
        both, tokens = gold.subset(sentences), batch.tokens_of(sentences)
        is_second = both.batch.per_token(np.diff(sentences, prepend=-1) == 0)
        layers = {
            name: layer.replaced(is_second, predicted.batch.layers[name][tokens])
            for name, layer in both.batch.layers.items()
        }
        return replace(both, batch=both.batch.reading(batch.reads, layers))

    both: TrainingSet = predicted.shared("with the right inputs too", join)
    return both


def _out_of_fold(fitted: Step, lesson: TrainingSet, n_jobs: int | None) -> Mapping[str, Layer]:
    stand_in = fitted.stand_in()
    return predicted_layers(partial(_answer, stand_in, fitted), repr(stand_in), lesson, _FOLDS, n_jobs)


def _answer(stand_in: Step, fitted: Step, training: TrainingSet, batch: Batch) -> Mapping[str, Layer]:
    has_answers = training.batch.layers[fitted.writes].has_value().any()
    return (stand_in.fitted(training) if has_answers else fitted).apply(batch)
