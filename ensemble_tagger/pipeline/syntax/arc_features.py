"""What the dependency parser reads of an arc.

A template is `head's attributes > dependent's attributes`, and `tag@1` is the tag of the word after.
"""

from collections.abc import Sequence

import numpy as np

from ensemble_tagger.engine.batch import Batch
from ensemble_tagger.engine.decode.arcs import Nodes
from ensemble_tagger.engine.features.spelling import FORM, LOWER, PREFIX, SUFFIX, spell, spelling
from ensemble_tagger.engine.jit import Ints, Keys
from ensemble_tagger.language.language import NO_LANGUAGE, Language

_SHARED = """
    tag > tag, word > tag, tag > word, word > word, tag >, word >, stem tag > tag, tag > stem tag,
    tag suffix1 > tag, tag suffix2 > tag, tag suffix3 > tag, tag suffix4 > tag,
    tag > tag suffix1, tag > tag suffix2, tag > tag suffix3, tag > tag suffix4,
    tag suffix1 > tag suffix1, tag suffix2 > tag suffix2, tag suffix3 > tag suffix3, stem tag > tag suffix2,
    tag@-1 tag > tag, tag tag@1 > tag, tag > tag@-1 tag, tag > tag tag@1,
    word@-1 tag > tag, tag word@1 > tag, tag > word@-1 tag, tag > tag word@1,
"""
HEADS = (
    _SHARED
    + """
    tag@-1 tag > tag@-1 tag, tag@-1 tag > tag tag@1, tag tag@1 > tag@-1 tag, tag tag@1 > tag tag@1,
    tag@-1 tag tag@1 > tag, tag > tag@-1 tag tag@1, tag > tag tag@1 tag@2, tag > tag@-2 tag@-1 tag,
    tag tag@1 tag@2 > tag, tag@-2 tag@-1 tag > tag, tag rank > tag, tag rank_from_end > tag,
    tag rank > tag rank, tag suffix2 tag@1 > tag, tag > tag suffix2 tag@1,
"""
)
# Once there is a tree, a word's `first` and `last` dependents are known too.
RELATIONS = (
    _SHARED
    + """
    >, > tag, > word, > stem, > suffix1, > suffix2, > suffix3, > suffix4, > tag word@first, > tag word@last,
    tag > tag tag@first, tag > tag tag@last, > tag tag@first tag@last, tag tag@first > tag,
    tag tag@last > tag, tag tag@head > tag,
"""
)

_ROOT = ("", "\0")
_MIXERS = np.random.RandomState(0).randint(2**63, size=1024, dtype=np.uint64) * np.uint64(2) + np.uint64(1)


class ArcFeatures:
    """The attributes of each node: a root, then the (word, tag) pairs, for one sentence after another."""

    def __init__(self, sentences: Sequence[Sequence[tuple[str, str]]], language: Language) -> None:
        batch = Batch.encode([[_ROOT, *sentence] for sentence in sentences])
        self.offsets = batch.offsets
        self.roots = batch.per_token(batch.offsets[:-1])
        letters = spelling(batch, language).keys[batch.ids]
        word, tag = letters[:, LOWER], spell(batch.labels or [], NO_LANGUAGE).keys[batch.ids, FORM]
        affixes = {"stem": PREFIX + 4, **{f"suffix{length}": SUFFIX + length for length in range(1, 5)}}
        self.attributes = {"word": word, "tag": tag, **self._ranks(tag)}
        self.attributes |= {
            name: np.where(letters[:, at], letters[:, at], word) for name, at in affixes.items()
        }
        self.punctuation = np.array([not any(map(str.isalnum, word)) for word in batch.words], np.bool_)[
            batch.ids
        ]

    def _ranks(self, tags: Keys) -> dict[str, Keys]:
        """How many words of the same tag come before each word in its sentence, and after it, up to two."""
        order = np.lexsort((tags, self.roots))
        group = combine_columns([tags, self.roots.astype(np.uint64)], 0)[order]
        ranks = {name: np.zeros(len(tags), np.uint64) for name in ("rank", "rank_from_end")}
        for gap in (1, 2):
            same = group[gap:] == group[:-gap]
            ranks["rank"][order[gap:]] += same
            ranks["rank_from_end"][order[:-gap]] += same
        return ranks

    def nodes(self) -> Nodes:
        as_head, as_dependent = self._sides(HEADS, {})
        return Nodes(self.offsets, as_head, as_dependent, self.attributes["tag"], self.punctuation)

    def relation_keys(self, heads: Ints) -> Keys:
        """The features of each word's arc; `heads` has one for every node, counted from its root."""
        nodes, above = np.arange(len(heads)), self.roots + heads
        words = np.flatnonzero((nodes != self.roots) & ~self.punctuation)
        first, last = self.roots.copy(), self.roots.copy()
        first[above[words[::-1]]], last[above[words]] = words[::-1], words
        as_head, as_dependent = self._sides(RELATIONS, {"first": first, "last": last, "head": above})
        keys = as_head[above] + as_dependent
        side = np.clip(above - nodes, -2, 2).astype(np.uint64)[:, None]
        keys = np.hstack([keys + side * _MIXERS[-1], keys])
        return np.compress(nodes != self.roots, keys, axis=0)

    def _sides(self, templates: str, relatives: dict[str, Ints]) -> list[Keys]:
        nodes = np.arange(len(self.roots))
        places: dict[str, np.ndarray] = {"": nodes, **relatives}
        for offset in (-2, -1, 1, 2):
            near = np.clip(nodes + offset, 0, len(nodes) - 1)
            inside = (near == nodes + offset) & (self.roots[near] == self.roots)
            places[str(offset)] = np.where(inside, near, self.roots)
        parts = [side.split() for template in templates.split(",")[:-1] for side in template.split(">")]
        columns = {}
        for part in {part for side in parts for part in side}:
            attribute, _, place = part.partition("@")
            columns[part] = self.attributes[attribute][places[place]]
        ones = np.ones(len(nodes), np.uint64)
        keys = [combine_columns([ones, *map(columns.__getitem__, side)], at) for at, side in enumerate(parts)]
        return [np.column_stack(keys[side::2]) for side in (0, 1)]


def combine_columns(columns: Sequence[Keys], number: int) -> Keys:
    key: Keys = sum(column * mixer for column, mixer in zip(columns, _MIXERS[4 * number :], strict=False))  # type: ignore[assignment]
    return key
