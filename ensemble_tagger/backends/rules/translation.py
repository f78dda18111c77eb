"""From the tags that a language's rules give to the tags of a corpus, by its mapping and by counting."""

from typing import Any, NamedTuple

import numpy as np

from ensemble_tagger.engine.batch import Batch
from ensemble_tagger.engine.features.lexicon import Evidence
from ensemble_tagger.engine.jit import Floats, Ints, kernel
from ensemble_tagger.engine.lanes import LANES, load, log, padded, softmax_row, store
from ensemble_tagger.engine.morphology.analyser import analyses
from ensemble_tagger.engine.morphology.search import GUESS, OPTIONS
from ensemble_tagger.engine.rules.tables import language_tags
from ensemble_tagger.engine.state import State, read_floats, read_padded
from ensemble_tagger.language.language import Language
from ensemble_tagger.model.training import NO_TAG, TrainingSet

_MAPPING_TRUST = 0.95
_DOUBT = 2.0  # how many words of a corpus weigh as much as the coarser estimate
_RUNNERS_UP = 0.1  # the share of the options that the rules left open but did not choose
_FLOOR = 1e-5
_FOLDS = 5
_MOST_CELLS = 200_000

# For a guessed and a listed word, unseen in training, then for one seen once or twice and one seen more:
# the powers of the lexicon's estimate, the translation and the tags' overall frequency.
_USUAL_POWERS = np.array([(0.7, 0.5, -0.3), (0.4, 0.9, -0.3), (0.7, 0.6, -0.3), (0.9, 0.5, -0.3)])
_POWER_STIFFNESS = 30.0


class Translation(NamedTuple):
    """P(corpus tag | the language's tag) and its weight against the lexicon.

    Row `2 * (tag + 1) + guessed` of `table` is for the language's tag number `tag`, or for none at -1.
    """

    table: Floats
    powers: Floats
    bias: Floats

    @classmethod
    def learn(cls, data: TrainingSet, tagset: str) -> "Translation":
        declared = _declared(data.language, tagset, data.inventory.classes)
        tagged = data.gold != NO_TAG
        if not tagged.any():
            powers = np.array([(0, 1)] * len(_USUAL_POWERS), np.float32)
            return cls(padded(declared), powers, padded(np.zeros((len(powers), data.tag_count))))
        guessed = analyses(data.batch, data.language).sources[data.batch.ids] == GUESS
        rows = 2 * (language_tags(data.batch, data.language).tags + 1) + guessed
        counts = np.bincount(data.gold[tagged], minlength=data.tag_count) + 1.0
        log_prior = np.log(counts / counts.sum())
        powers = _fit_powers(data, rows, declared, log_prior)
        table = _counted(data, rows, tagged, declared)
        return cls(padded(table), powers[:, :2].astype(np.float32), padded(powers[:, 2:] * log_prior))

    def probabilities(self, batch: Batch, language: Language, evidence: Evidence, tag_count: int) -> Floats:
        options, sources, _ = analyses(batch, language)
        found = evidence.probabilities, evidence.frequency, options, sources
        return _combine(batch.ids, *found, *language_tags(batch, language), *self, tag_count)

    def get_state(self, tag_count: int) -> State:
        return {"table": self.table[:, :tag_count], "powers": self.powers, "bias": self.bias[:, :tag_count]}

    @classmethod
    def from_state(cls, state: State, language: Language, tag_count: int) -> "Translation":
        return cls(
            read_padded(state, "table", (2 * len(language.morphology.tags) + 2, tag_count), least=0),
            read_floats(state, "powers", (len(_USUAL_POWERS), 2)),
            read_padded(state, "bias", (len(_USUAL_POWERS), tag_count)),
        )


def _declared(language: Language, tagset: str, classes: list[str]) -> Any:
    """The language's own mapping; an even spread where it leads to no tag of the corpus."""
    nouns = [tag for tag, meaning in language.tagsets[tagset].items() if meaning.upos == "NOUN"]
    targets = [
        nouns[0] if nouns else None,
        *(language.tagsets.translate(tag, tagset) for tag in language.morphology.tags),
    ]
    mapped = np.array(targets, object)[:, None] == np.array(classes, object)
    table = mapped * _MAPPING_TRUST + (1 - _MAPPING_TRUST) / len(classes)
    return (table / table.sum(axis=1, keepdims=True)).repeat(2, axis=0)


def _counted(data: TrainingSet, rows: Any, counted: Any, declared: Any) -> Any:
    """Counts distinct words. A subtag backs off to the tags that translate alike, and they to the mapping."""
    tags, language = data.tag_count, data.language
    cells = np.unique((data.batch.ids.astype(np.int64) * declared.size + rows * tags + data.gold)[counted])
    counts = np.bincount(cells % declared.size, minlength=declared.size).reshape(declared.shape)
    names = map(language.tagsets.meaning, language.morphology.tags)
    table = declared
    for groups in (np.unique(["", *names], return_inverse=True)[1].repeat(2), np.arange(len(declared))):
        sums = np.zeros(declared.shape)
        np.add.at(sums, groups, counts)
        table = (sums[groups] + _DOUBT * table) / (sums[groups].sum(axis=1, keepdims=True) + _DOUBT)
    return table


def _fit_powers(data: TrainingSet, rows: Any, declared: Any, log_prior: Any) -> Any:
    """Newton's method on the likelihood of held-out tags, drawn toward the usual powers."""
    held_out, evidence = data.held_out()
    tagged = data.gold != NO_TAG
    sample = np.flatnonzero(tagged)[:: 1 + tagged.sum() * data.tag_count // _MOST_CELLS]
    folds = data.batch.per_token(data.fold_numbers(_FOLDS))
    translated = np.zeros((len(sample), data.tag_count))
    for fold in np.unique(folds):
        inside = folds[sample] == fold
        translated[inside] = _counted(data, rows, tagged & (folds != fold), declared)[rows[sample[inside]]]
    lexical = evidence.probabilities[held_out.ids[sample], : data.tag_count]
    clues = np.stack(
        np.broadcast_arrays(np.log(lexical + _FLOOR), np.log(translated + _FLOOR), log_prior), axis=2
    )
    frequency = evidence.frequency[held_out.ids[sample]]
    groups = np.where(frequency == 0, 1 - rows[sample] % 2, 2 + (frequency > 2))
    powers = _USUAL_POWERS.copy()
    for group, usual in enumerate(_USUAL_POWERS):
        inputs, gold = clues[groups == group], data.gold[sample][groups == group]
        for _ in range(6):
            scores = inputs @ powers[group]
            shares = np.exp(scores - scores.max(axis=1, keepdims=True))
            shares /= shares.sum(axis=1, keepdims=True)
            centred = inputs - np.einsum("nt,ntc->nc", shares, inputs)[:, None]
            slope = centred[np.arange(len(gold)), gold].sum(axis=0) - _POWER_STIFFNESS * (
                powers[group] - usual
            )
            curve = (centred * shares[..., None]).reshape(-1, 3).T @ centred.reshape(-1, 3)
            step = np.linalg.solve(curve + _POWER_STIFFNESS * np.eye(3), slope)
            powers[group] += step / max(1, np.abs(step).max() / 0.25)
    return powers


@kernel
def _combine(
    ids: Ints,
    lexical: Floats,
    frequency: Ints,
    options: Ints,
    sources: Ints,
    tags: Ints,
    weights: Floats,
    table: Floats,
    powers: Floats,
    bias: Floats,
    tag_count: int,
) -> Floats:
    width = table.shape[1]
    combined = np.empty((len(ids), width), np.float32)
    padding = np.zeros((1, width), np.float32)
    padding[0, tag_count:] = -1e30
    for token in range(len(ids)):
        word = ids[token]
        guessed = np.int64(sources[word] == GUESS)
        group = 1 - guessed if frequency[word] == 0 else 2 + (frequency[word] > 2)
        total = np.float32(1e-20)
        for option in range(OPTIONS):
            total += weights[token, option]
        for lane in range(0, width, LANES):
            translated = load(table, 2 * (tags[token] + 1) + guessed, lane) * (1 - _RUNNERS_UP)
            for option in range(OPTIONS):
                if weights[token, option] > 0:
                    row = 2 * (options[word, option] + 1) + guessed
                    translated += load(table, row, lane) * (_RUNNERS_UP * weights[token, option] / total)
            score = (
                log(load(lexical, word, lane) + _FLOOR) * powers[group, 0]
                + log(translated + _FLOOR) * powers[group, 1]
            )
            store(combined, token, lane, score + load(bias, group, lane) + load(padding, 0, lane))
        softmax_row(combined, token)
    return combined
