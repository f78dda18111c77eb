"""Blocks of raw text on their way through a model."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, pairwise, repeat
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ensemble_tagger.corpus.reading import collector_paused
from ensemble_tagger.engine.batch import Batch
from ensemble_tagger.engine.jit import Flags, Floats
from ensemble_tagger.engine.layer import Layer
from ensemble_tagger.language.segment.block import Block
from ensemble_tagger.language.segment.words import used_types
from ensemble_tagger.model.batches import slices_between
from ensemble_tagger.model.results import TaggedText, TaggedToken


class Stretch(NamedTuple):
    """Some sentences of a block: as many as make one batch."""

    block: Block
    sentences: slice

    @property
    def words(self) -> slice:
        return slice(*self.block.offsets[[self.sentences.start, self.sentences.stop]].tolist())

    def batch(self) -> Batch:
        block, words = self.block, self.words
        types, ids = used_types(block.types, block.ids[words])
        offsets = block.offsets[self.sentences.start : self.sentences.stop + 1] - words.start
        return Batch(types, ids.astype(np.int32), offsets.astype(np.int32))


def stretches(blocks: Iterable[Block], width: int) -> Iterator[Stretch]:
    """For a model whose rows of scores have this width."""
    for block in filter(len, blocks):
        for sentences in slices_between(block.offsets.tolist(), width):
            yield Stretch(block, sentences)


class TaggedStretch(NamedTuple):
    stretch: Stretch
    layers: Mapping[str, Layer]
    confidences: Floats
    unknown: Flags


@collector_paused()
def tagged_text(parts: Iterable[TaggedStretch], tag_layer: str) -> TaggedText:
    """The tokens' tags are those of `tag_layer` or, failing that, of the first."""
    return TaggedText(chain.from_iterable(_tokens(part, tag_layer) for part in parts))


def _tokens(part: TaggedStretch, tag_layer: str) -> list[list[TaggedToken]]:
    stretch, layers, confidences, unknown = part
    block, words = stretch.block, stretch.words
    fields = zip(
        block.words.forms[words],
        block.starts[words].tolist(),
        block.ends[words].tolist(),
        layers.get(tag_layer, next(iter(layers.values()))).values(),
        confidences.tolist(),
        unknown.tolist(),
        _by_token(layers),
        strict=True,
    )
    tokens = list(map(tuple.__new__, repeat(TaggedToken), fields))  # thrice as fast as its own constructor
    bounds = block.offsets[stretch.sentences.start : stretch.sentences.stop + 1] - words.start
    return [tokens[start:stop] for start, stop in pairwise(bounds.tolist())]


def _by_token(layers: Mapping[str, Layer]) -> list[dict[str, str | None]]:
    """Each token's values by layer. Tokens that agree in all share one dict."""
    (name, first), *others = layers.items()
    values = [{name: value} for value in first.names]
    ids: NDArray[Any] = first.ids
    for name, layer in others:
        size = len(layer.names)
        pairs, ids = np.unique(
            ids.astype(np.int64) % len(values) * size + layer.ids % size, return_inverse=True
        )
        values = [values[pair // size] | {name: layer.names[pair % size]} for pair in pairs.tolist()]
    found: list[dict[str, str | None]] = np.array(values, object)[ids].tolist()
    return found
