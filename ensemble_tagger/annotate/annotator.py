"""Sentences in, annotated sentences out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from operator import iadd
from typing import Any

from ensemble_tagger.corpus.corpus import Corpus
from ensemble_tagger.corpus.formats.catalogue import FORMATS
from ensemble_tagger.corpus.layers import POS_LAYERS, TAG, TAG_WITH_FEATURES, proper_layer, spelled_as_in
from ensemble_tagger.corpus.passage import by_sentence, sentence_count, word_lists
from ensemble_tagger.corpus.sentence import Sentence
from ensemble_tagger.language.segment.segmenter import Segmenter
from ensemble_tagger.model.guidance import UserLexicon
from ensemble_tagger.model.tagger import Tagger
from ensemble_tagger.pipeline.kinds.catalogue import find_kind

_BY_ROOM = ("tsv", "columns", "conllu", "jsonl")  # each holds what those before it do


def _joined(rows: Sequence[Sequence[Any]]) -> list[Any]:
    return reduce(iadd, rows, [])


@dataclass(frozen=True)
class Annotator:
    """A model, with what its user adds to it and asks of it."""

    tagger: Tagger
    lexicon: UserLexicon | None = None
    keep_tags: bool = False
    confidence: bool = False
    has_column: bool = False  # the user chose the column to fill

    @property
    def segmenter(self) -> Segmenter:
        return self.tagger.inventory.segmenter

    @cached_property
    def roomy_format(self) -> str:
        """The simplest output with room for all that the model writes."""
        writes = self.tagger.writes
        formats = [find_kind(kind).format for kind in writes.values()]
        if len(writes) == 1 and formats == ["columns"]:
            return "tsv"
        others = writes.keys() - {self.tagger.layer, "chunk", "ner"}
        return max([*formats, *["conllu"] * bool(others)], key=_BY_ROOM.index)

    def places(self, sentences: Sequence[Sentence]) -> dict[str, str]:
        """For each layer of the model, the one that it fills in a file that starts with these sentences."""
        tagger, present = self.tagger, {name for sentence in sentences for name in sentence.layers}
        places = {name: spelled_as_in(present, name) for name in [tagger.layer, *tagger.writes]}
        proper = spelled_as_in(present, tagger.inventory.proper_layer)
        is_free = proper in POS_LAYERS or not any(any(each.layers.get(TAG, ())) for each in sentences)
        is_free &= proper not in ("lemma", "feats")  # which nobody would look for under "tag"
        if self.has_column and sentences:
            places[tagger.layer] = sentences[0].tag_layer
        elif proper not in present and TAG in present and is_free:
            places[tagger.layer] = TAG
        elif proper not in tagger.writes.keys() - {tagger.layer}:
            places[tagger.layer] = proper
        return places

    def annotate(self, sentences: Sequence[Sentence], places: Mapping[str, str] | None = None) -> None:
        """Fill in the layers that the model writes, and no other. Wordless sentences are left alone."""
        sentences = [sentence for sentence in sentences if sentence.words]
        if not sentences:
            return
        tagger, places = self.tagger, places or self.places(sentences)
        reads_columns = tagger.inventory.needs or tagger.hidden_tags
        text = Corpus.from_sentences(sentences) if reads_columns else word_lists(sentences)
        kept = {
            name: [
                row
                for each in sentences
                for row in by_sentence(each, each.layer(place) or [None] * len(each.words))
            ]
            for name, place in places.items()
            if (self.keep_tags and (name == tagger.layer or not tagger.builds_on_tags))
            or name in getattr(tagger, "guessed_layers", ())
        }
        layers, confidences, unknown = tagger.find_layers(text, kept, self.lexicon, self.confidence)
        chosen = places[tagger.layer if tagger.layer in layers else tagger.headline]
        end = 0
        for sentence in sentences:
            own = slice(end, end := end + sentence_count(sentence))
            if chosen == TAG_WITH_FEATURES:
                sentence.layers.pop("feats", None)
            for name, rows in layers.items():
                sentence.layers[places[name]] = _joined(rows[own])
            sentence.tag_layer, sentence.is_retagged = chosen, not self.keep_tags
            if self.confidence:
                sentence.confidences, sentence.unknown = _joined(confidences[own]), _joined(unknown[own])

    def displaced(self, sentences: Sequence[Sentence], format: str) -> list[str]:
        """The layers that annotated sentences would lose in a format that has one place for tags."""
        if format in ("tsv", "columns"):  # which get more columns
            return []
        holds, first = FORMATS[format].holds, self.tagger.layer
        own = self.tagger.writes.keys() - {first} if first in self.tagger.writes else ()
        return sorted(
            {
                name
                for each in sentences
                for name, values in each.layers.items()
                if (name != each.tag_layer or format == "conllx") and name not in own
                if not holds(name, format) and any(values)
            }
        )

    def name_for_conll(self, sentences: Sequence[Sentence]) -> None:
        """Put unnamed tags in their proper layer, and fill gaps in UPOS where the language maps them."""
        proper = self.tagger.inventory.proper_layer
        others = proper_layer(
            tag for each in sentences if each.tag_layer != TAG for tag in each.layers.get(TAG, ())
        )
        for sentence in sentences:
            if TAG in sentence.layers and sentence.tag_layer != TAG:  # the file's own, not the model's
                sentence.layers.setdefault(others, sentence.layers.pop(TAG))
            elif TAG in sentence.layers and proper not in sentence.layers and not self.has_column:
                sentence.layers[proper], sentence.tag_layer = sentence.layers.pop(TAG), proper
            if (
                self._universal
                and sentence.tag_layer == "xpos"
                and "upos" not in self.tagger.writes.keys() - {self.tagger.layer}
            ):
                mapped = list(map(self._universal.get, sentence.tags))
                pairs = zip(sentence.layers.get("upos", mapped), mapped, strict=True)
                sentence.layers["upos"] = [old or new for old, new in pairs]

    @cached_property
    def _universal(self) -> dict[str | None, str]:
        inventory = self.tagger.inventory
        name = inventory.language.tagsets.closest(inventory.classes)
        known = {} if name == "upos" else inventory.language.tagsets[name]
        shortest_first = sorted(known, key=len)  # so a tag's nearest parent counts: V_VM for V_VM_VF
        return {
            tag: known[parent].upos
            for parent in shortest_first
            for tag in inventory.classes
            if tag == parent or tag.startswith(f"{parent}_")
        }
