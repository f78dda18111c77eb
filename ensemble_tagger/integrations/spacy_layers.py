"""Where each of our layers goes in a spaCy document."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np
from spacy.parts_of_speech import IDS
from spacy.tokens import Span

from ensemble_tagger.corpus.layers import POS_LAYERS, TAG_WITH_FEATURES, Values, split_features
from ensemble_tagger.corpus.spans import spans
from ensemble_tagger.model.tagger import Tagger
from ensemble_tagger.pipeline.kinds.catalogue import layers_of_kind
from ensemble_tagger.pipeline.kinds.spans import Chunks, Spans

Sentences = Sequence[Sequence[Any]]  # of spaCy's tokens


def set_layers(doc: Any, sentences: Sentences, layers: Mapping[str, Sequence[Values]], model: Tagger) -> None:
    """What the model does not write stays as other components have set it."""
    flat: dict[str, Values] = {name: list(chain.from_iterable(rows)) for name, rows in layers.items()}
    if TAG_WITH_FEATURES in flat:
        flat |= split_features(flat[TAG_WITH_FEATURES])
    has_tags = model.layer in POS_LAYERS or model.writes.get(model.layer) == "tags"
    tags = flat.get("xpos") or (flat.get(model.layer, ()) if has_tags else ())
    tokens = list(chain.from_iterable(sentences))
    for token, tag in zip(tokens, tags, strict=False):
        token.tag_ = tag or ""
    for token, tag in zip(tokens, flat.get("upos", tags), strict=False):
        if tag in IDS:
            token.pos_ = tag
    for token, lemma in zip(tokens, flat.get("lemma", ()), strict=False):
        token.lemma_ = lemma or ""
    for token, bundle in zip(tokens, flat.get("feats", ()), strict=False):
        # spaCy can hold only features that are written as Case=Nom.
        token.set_morph("|".join(item for item in (bundle or "").split("|") if item.count("=") == 1))
    chunk_layers = layers_of_kind(model.writes, Chunks)
    for name in layers_of_kind(model.writes, Spans):
        doc.spans[name] = found = list(_spans(doc, sentences, layers[name]))
        if name not in chunk_layers:  # as spaCy's own recogniser does, it gives way to earlier entities
            doc.ents = [*doc.ents, *(span for span in found if not any(token.ent_type for token in span))]
    if tokens and "head" in layers:
        _set_trees(doc, sentences, layers["head"], layers["deprel"])


def _spans(doc: Any, sentences: Sentences, rows: Sequence[Values]) -> Iterator[Any]:
    for tokens, labels in zip(sentences, rows, strict=True):
        for kind, start, stop in spans(labels):
            yield Span(doc, tokens[start].i, tokens[stop - 1].i + 1, kind)


def _set_trees(doc: Any, sentences: Sentences, heads: Sequence[Values], relations: Sequence[Values]) -> None:
    """All at once, since spaCy goes through the whole document for each head that is set alone."""
    strings, first = doc.vocab.strings, sentences[0][0].i
    # White space, which the model does not see, hangs on the token before it, or else on the first word.
    arcs = [(-1 if at > first else first - at, strings.add("dep")) for at in range(len(doc))]
    for tokens, *columns in zip(sentences, heads, relations, strict=True):
        for token, head, relation in zip(tokens, *columns, strict=True):
            if number := int(head or 0):
                arcs[token.i] = tokens[number - 1].i - token.i, strings.add(relation or "dep")
            else:
                arcs[token.i] = 0, strings.add("ROOT")
    doc.from_array(["HEAD", "DEP"], np.array([(step % 2**64, name) for step, name in arcs], np.uint64))
