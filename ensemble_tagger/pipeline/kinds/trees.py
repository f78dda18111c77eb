"""Dependency trees, which are the two layers `head` and `deprel`."""

from collections.abc import Sequence

from ensemble_tagger.corpus.layers import TAG, Values
from ensemble_tagger.pipeline.kinds.kind import Counts, Items, Kind


class Trees(Kind):
    """As in the CoNLL 2018 shared task, punctuation counts and the subtypes of relations do not."""

    layers = ("head", "deprel")
    reads = (TAG, "feats", "lemma")
    needs_tags = True
    step = "parser"
    format = "conllu"
    source_hint = "CoNLL-U or CoNLL-X with the HEAD column filled"
    is_whole = True
    learns_right_inputs_too = True
    compares_words = False
    item = "relation"

    def layers_with(self, name: str) -> tuple[str, ...]:
        return self.layers

    def counts(self, right: Sequence[Values], found: Sequence[Values]) -> Counts:
        wanted, given = self.items(right), self.items(found)
        attached = {arc for _, arc in wanted} & {arc for _, arc in given}
        named = {item for item in wanted if item[0]}
        return {"uas": (len(attached), len(wanted)), "las": (len(named & given), len(named))}

    def items(self, layers: Sequence[Values]) -> Items:
        arcs = enumerate(zip(*layers, strict=True))
        return {((name or "").partition(":")[0], (word, head)) for word, (head, name) in arcs if head}
