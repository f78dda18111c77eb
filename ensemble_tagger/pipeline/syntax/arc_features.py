"""What the dependency parser reads of an arc.

A template is `head's attributes > dependent's attributes`, each side in the notation of
`engine.features.templates`.
"""

import functools
from collections.abc import Sequence

import numpy as np

from ensemble_tagger.engine.batch import Batch
from ensemble_tagger.engine.decode.arcs import Nodes
from ensemble_tagger.engine.features.spelling import LOWER, PREFIX, SUFFIX, spelling
from ensemble_tagger.engine.features.templates import Part, by_position, label_keys, parse
from ensemble_tagger.engine.jit import Ints, Keys
from ensemble_tagger.language.language import Language

_SHARED = """
    label > label, lower > label, label > lower, lower > lower, label >, lower >, beginning4 label > label,
    label > beginning4 label, label ending1 > label, label ending2 > label, label ending3 > label,
    label ending4 > label, label > label ending1, label > label ending2, label > label ending3,
    label > label ending4, label ending1 > label ending1, label ending2 > label ending2,
    label ending3 > label ending3, beginning4 label > label ending2, label@-1 label > label,
    label label@1 > label, label > label@-1 label, label > label label@1, lower@-1 label > label,
    label lower@1 > label, label > lower@-1 label, label > label lower@1,
"""
_OF_HEADS = """
    label@-1 label > label@-1 label, label@-1 label > label label@1, label label@1 > label@-1 label,
    label label@1 > label label@1, label@-1 label label@1 > label, label > label@-1 label label@1,
    label > label label@1 label@2, label > label@-2 label@-1 label, label label@1 label@2 > label,
    label@-2 label@-1 label > label, label rank > label, label rank_from_end > label,
    label rank > label rank, label ending2 label@1 > label, label > label ending2 label@1,
"""
# Once there is a tree, a word's `first` and `last` dependents are known too.
_OF_RELATIONS = """
    >, > label, > lower, > beginning4, > ending1, > ending2, > ending3, > ending4, > label lower@first,
    > label lower@last, label > label label@first, label > label label@last, > label label@first label@last,
    label label@first > label, label label@last > label, label label@head > label,
"""

# Added where these layers are read.
_OF_LAYER = {
    "feats": """
        label feats > label, label > label feats, label feats > label feats,
        label feats.Case > label feats.Case, label feats.VerbForm > label feats.Case,
        label feats.Number > label feats.Number,
        label feats.Person feats.Number > feats.Case feats.Person feats.Number,
    """,
    "lemma": "lemma label > label, label > lemma label, lemma > lemma,",
}

# An `ending` or `beginning` is the whole word where that is shorter.
_LETTERS = {
    "lower": LOWER,
    "beginning4": PREFIX + 4,
    **{f"ending{size}": SUFFIX + size for size in range(1, 5)},
}
_RANKS = ("rank", "rank_from_end")
_RELATIVES = ("first", "last", "head")
_MIXERS = np.random.RandomState(0).randint(2**63, size=1024, dtype=np.uint64) * np.uint64(2) + np.uint64(1)


_MOST_TEMPLATES = len(_MIXERS) // 8 - 1


def usual_templates(reads: Sequence[str]) -> tuple[list[str], list[str]]:
    """Those for heads and those for relations. The first layer that is read is the parts of speech."""
    more = "".join(
        _OF_LAYER.get(name, f"{name} > label, label > {name}, {name} > {name},") for name in reads[1:]
    )
    heads, relations = (
        [by_position(each.strip(), reads) for each in (_SHARED + own + more).split(",")[:-1]][
            :_MOST_TEMPLATES
        ]
        for own in (_OF_HEADS, _OF_RELATIONS)
    )
    return heads, relations


@functools.lru_cache(16)
def _sides(templates: tuple[str, ...], relatives: tuple[str, ...]) -> list[list[Part]]:
    """The head's side of each template, then its dependent's."""
    if not 0 < len(templates) <= _MOST_TEMPLATES or any(template.count(">") != 1 for template in templates):
        raise ValueError("the parser's templates are malformed")
    return [parse(side, (*_LETTERS, *_RANKS), relatives) for each in templates for side in each.split(">")]


class ArcFeatures:
    """The attributes of each node: for each sentence a root, whose keys are all 0, then its words."""

    def __init__(
        self, batch: Batch, language: Language, of_heads: Sequence[str], of_relations: Sequence[str]
    ) -> None:
        self._batch, self._language = batch, language
        self._of_heads, self._of_relations = (
            _sides(tuple(of_heads), ()),
            _sides(tuple(of_relations), _RELATIVES),
        )
        self.offsets = (batch.offsets + np.arange(len(batch.offsets))).astype(np.int32)
        self.roots = np.repeat(self.offsets[:-1], np.diff(self.offsets))
        self._attributes: dict[str, Keys] = {}
        has_letters = np.array([any(map(str.isalnum, word)) for word in batch.words], np.bool_)
        self.punctuation = ~np.insert(has_letters[batch.ids], batch.offsets[:-1], False)

    def _attribute(self, name: str) -> Keys:
        batch = self._batch
        if name in _RANKS and name not in self._attributes:
            self._attributes |= self._ranks(self._attribute("label"))
        elif name in _LETTERS and name not in self._attributes:
            letters = spelling(batch, self._language).keys
            of_type = np.where(letters[:, _LETTERS[name]], letters[:, _LETTERS[name]], letters[:, LOWER])
            self._attributes[name] = np.insert(of_type[batch.ids], batch.offsets[:-1], 0)
        elif name not in self._attributes:
            self._attributes[name] = np.insert(label_keys(batch, name), batch.offsets[:-1], 0)
        return self._attributes[name]

    def _ranks(self, tags: Keys) -> dict[str, Keys]:
        """How many words of the same tag come before each word in its sentence, and after it, up to two."""
        order = np.lexsort((tags, self.roots))
        group = combine_columns([tags, self.roots.astype(np.uint64)], 0)[order]
        ranks = {name: np.zeros(len(tags), np.uint64) for name in _RANKS}
        for gap in (1, 2):
            same = group[gap:] == group[:-gap]
            ranks["rank"][order[gap:]] += same
            ranks["rank_from_end"][order[:-gap]] += same
        return ranks

    def nodes(self) -> Nodes:
        as_head, as_dependent = self._keys(self._of_heads, {})
        return Nodes(self.offsets, as_head, as_dependent, self._attribute("label"), self.punctuation)

    def relation_keys(self, heads: Ints) -> Keys:
        """The features of each word's arc; `heads` has one for every node, counted from its root."""
        nodes, above = np.arange(len(heads)), self.roots + heads
        words = np.flatnonzero((nodes != self.roots) & ~self.punctuation)
        first, last = self.roots.copy(), self.roots.copy()
        first[above[words[::-1]]], last[above[words]] = words[::-1], words
        as_head, as_dependent = self._keys(self._of_relations, {"first": first, "last": last, "head": above})
        keys = as_head[above] + as_dependent
        side = np.clip(above - nodes, -2, 2).astype(np.uint64)[:, None]
        keys = np.hstack([keys + side * _MIXERS[-1], keys])
        return np.compress(nodes != self.roots, keys, axis=0)

    def _keys(self, parts: list[list[Part]], relatives: dict[str, Ints]) -> list[Keys]:
        nodes = np.arange(len(self.roots))
        columns = {}
        for part in {part for side in parts for part in side}:
            if isinstance(part.place, str):
                place = relatives[part.place]
            else:
                near = np.clip(nodes + part.place, 0, len(nodes) - 1)
                place = np.where(
                    (near == nodes + part.place) & (self.roots[near] == self.roots), near, self.roots
                )
            columns[part] = self._attribute(part.attribute)[place]
        ones = np.ones(len(nodes), np.uint64)
        keys = [combine_columns([ones, *map(columns.__getitem__, side)], at) for at, side in enumerate(parts)]
        return [np.column_stack(keys[side::2]) for side in (0, 1)]


def combine_columns(columns: Sequence[Keys], number: int) -> Keys:
    key: Keys = sum(column * mixer for column, mixer in zip(columns, _MIXERS[4 * number :], strict=False))  # type: ignore[assignment]
    return key
