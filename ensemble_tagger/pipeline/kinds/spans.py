"""Named entities and chunks. Taggers know their labels, and give only legal sequences of them."""

from collections.abc import Sequence
from typing import Any, ClassVar

from ensemble_tagger.backends.hmm.specialised import SpecialisedHMM
from ensemble_tagger.backends.hmm.tagger import HMMTagger
from ensemble_tagger.corpus.layers import TAG, Values
from ensemble_tagger.corpus.spans import spans
from ensemble_tagger.model.tagger import Tagger
from ensemble_tagger.pipeline.kinds.kind import Counts, Items, Kind


class Spans(Kind):
    """A span is right if its type and both its ends are, as in the CoNLL shared tasks."""

    layers = ("ner",)
    reads = (TAG,)
    format = "columns"
    source_hint = "columns of word and a label such as B-PER"
    is_whole = True
    item = "type"

    def counts(self, right: Sequence[Values], found: Sequence[Values]) -> Counts:
        wanted, given = self.items(right), self.items(found)
        shared = len(wanted & given)
        return {
            "f1": (2 * shared, len(wanted) + len(given)),
            "precision": (shared, len(given)),
            "recall": (shared, len(wanted)),
        }

    def items(self, layers: Sequence[Values]) -> Items:
        return {(kind, (start, stop)) for kind, start, stop in spans(layers[0])}


class Chunks(Spans):
    layers = ("chunk",)
    source_hint = "SSF, or columns of word, tag and a label such as B-NP"
    needs_tags = True
    learns_right_inputs_too = True
    compares_words = False
    item = "chunk"
    # A stack learns the weights that suit single labels, and whole chunks come out better from equal ones.
    tagger: ClassVar[Any] = {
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

    def prepared(self, tagger: Tagger) -> Tagger:
        """A plain HMM cannot read the POS tags, so wherever one is named, it is the specialised one."""
        if type(tagger) is HMMTagger:
            return SpecialisedHMM()
        plain = [name for name, part in tagger.get_params().items() if type(part) is HMMTagger]
        return tagger.set_params(**{name: SpecialisedHMM() for name in plain})
