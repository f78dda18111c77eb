"""The notation of feature templates, for taggers and the parser alike.

A template joins attributes of nearby words: `suffix2 likeliest@1` is this word's last two letters together
with the next word's likeliest tag. `label` is the first layer that a tagger reads, `label2` the second, and
so on; `label2.Case` is one attribute of a layer of feature bundles.
"""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from ensemble_tagger.engine.batch import Batch
from ensemble_tagger.engine.features.spelling import FORM, spell
from ensemble_tagger.engine.jit import Keys
from ensemble_tagger.errors import unknown_name
from ensemble_tagger.language.language import NO_LANGUAGE
from ensemble_tagger.limits import MAX_RULE_REACH

MOST_PARTS = 3

is_label = re.compile(r"label([2-9]|[1-9][0-9])?(?:\.(\S+))?").fullmatch


class Part(NamedTuple):
    """`place` is how many words to the right the attribute is read, or the name of a relative in a tree."""

    attribute: str
    place: int | str


def parse(template: str, attributes: Collection[str], relatives: Collection[str] = ()) -> list[Part]:
    """
    >>> parse("word@-1 label", ["word"])
    [Part(attribute='word', place=-1), Part(attribute='label', place=0)]
    """
    parts = []
    for attribute, _, place in (part.partition("@") for part in template.split()):
        if attribute not in attributes and not is_label(attribute):
            raise ValueError(
                f"the template {template!r} has an {unknown_name('attribute', attribute, attributes)} "
                "A layer must be one that the step reads"
            )
        is_near = re.fullmatch(r"(?:[-+]?[0-9]{1,3})?", place) and abs(int(place or 0)) <= MAX_RULE_REACH
        if not (is_near or place in relatives):
            raise ValueError(
                f"in the template {template!r}, @ needs a number of words up to {MAX_RULE_REACH}"
            )
        parts.append(Part(attribute, int(place or 0) if is_near else place))
    if len(parts) > MOST_PARTS:
        raise ValueError(f"the template {template!r} joins more than {MOST_PARTS} attributes")
    return parts


def label_name(position: int) -> str:
    return f"label{position + 1}" if position else "label"


def by_position(template: str, reads: Sequence[str]) -> str:
    """A user's template, which names layers, as it is saved. A layer hides an attribute of its name.

    >>> by_position("font@1 word feats.Case", ["feats", "font"])
    'label2@1 word label.Case'
    """
    labels = {name.lower(): label_name(position) for position, name in enumerate(reads)}
    return re.sub(r"(?<!\S)[^\s@.]+", lambda name: labels.get(name[0].lower(), name[0]), template)


def label_keys(batch: Batch, attribute: str) -> Keys:
    """The key of each token's value under a name such as `label2`; 0 where it has none."""
    found = is_label(attribute)
    assert found
    position, wanted = int(found[1] or 1) - 1, found[2]
    if position >= len(batch.reads):
        return np.zeros(len(batch), np.uint64)
    layer = batch.layers[batch.reads[position]]
    texts = [name or "" for name in layer.names]
    if wanted:
        item = re.compile(rf"(?:^|\|){re.escape(wanted)}=([^|]*)")
        texts = [value[1] if (value := item.search(text)) else "" for text in texts]
    keys: Keys = spell(texts, NO_LANGUAGE).keys[layer.ids, FORM]
    return keys
