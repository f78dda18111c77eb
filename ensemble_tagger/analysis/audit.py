"""Likely mistakes in a tagged corpus."""

from typing import NamedTuple

from joblib import Parallel, delayed

from ensemble_tagger.analysis.validation import all_but, split_folds
from ensemble_tagger.corpus.corpus import Corpus
from ensemble_tagger.model.batches import batch_slices
from ensemble_tagger.model.registry import Spec, make_tagger
from ensemble_tagger.model.tagger import Tagger
from ensemble_tagger.progress import track

_LEAST_PROBABILITY = 1e-9  # for a tag that no other fold has, which is often a typing slip


class Suspect(NamedTuple):
    """Word number `position` of sentence number `sentence`, both from 0. `place` is its file and line."""

    sentence: int
    position: int
    word: str
    tag: str
    suggestion: str
    odds: float  # how many times likelier the suggestion is than the tag
    place: str


def audit(corpus: Corpus, tagger: Spec = "fast", folds: int = 10) -> list[Suspect]:
    """The words to which a tagger trained on the rest of the corpus gives another tag, the surest first."""
    untrained, held_out = make_tagger(tagger), split_folds(corpus, folds)
    results = Parallel(untrained.n_jobs, prefer="threads", return_as="generator")(
        delayed(_audit_fold)(untrained, corpus, fold) for fold in held_out
    )
    suspects = [suspect for found in track(results, "Auditing", len(held_out)) for suspect in found]
    return sorted(suspects, key=lambda suspect: -suspect.odds)


def _audit_fold(untrained: Tagger, corpus: Corpus, fold: list[int]) -> list[Suspect]:
    tagger = make_tagger(untrained).fit(all_but(corpus, fold))
    inventory, suspects = tagger.inventory, []
    respelled = inventory.language.respell_tags({tag for index in fold for tag in corpus.tags[index] if tag})
    held_out, columns = corpus[fold], {tag: column for column, tag in enumerate(tagger.classes_)}
    for part in batch_slices(held_out.words, tagger.width):
        for index, rows in zip(fold[part], tagger.predict_proba(held_out[part]), strict=True):
            for position, (tag, row) in enumerate(zip(corpus.tags[index], rows, strict=True)):
                column = columns.get(respelled.get(tag, tag))
                odds = float(row.max()) / max(0 if column is None else float(row[column]), _LEAST_PROBABILITY)
                if tag is not None and odds > 1:
                    word, suggestion = corpus.words[index][position], inventory.labels.names[row.argmax()]
                    place = corpus.place(index, position)
                    suspects.append(Suspect(index, position, word, tag, suggestion, odds, place))
    return suspects
