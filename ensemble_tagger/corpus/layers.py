"""The names of layers. A layer is one value for each word, such as its lemma, or None where it has none."""

import re
from collections.abc import Collection, Iterable, Sequence

from ensemble_tagger.corpus.spans import scheme_of
from ensemble_tagger.language.plugin.tagset import UPOS

Values = Sequence[str | None]

TAG = "tag"  # a column of tags that its file gives no name
TAG_WITH_FEATURES = "upos+feats"  # as in NOUN|Number=Plur
POS_LAYERS = (TAG, "upos", "xpos", TAG_WITH_FEATURES)
SPAN_LAYERS = ("chunk", "ner")
CONLL_LAYERS = ("lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")  # in their columns' order
STANDARD_LAYERS = (*POS_LAYERS, *SPAN_LAYERS, "lemma", "feats", "deprel", "head")

_LEAST_UNIVERSAL_SHARE = 0.8  # of the distinct tags: a corpus may add a few of its own, or mistype some
_PHRASE = re.compile(r"(?:NULL_+)?(?:[A-Z]{1,4}P|VG[A-Z]*|SBAR|PRT|BLK|INTJ|LST)")


def proper_layer(tags: Iterable[str | None], taken: Collection[str] = ()) -> str:
    """The layer that unnamed tags belong in, by what they look like. `taken` layers hold something else.

    >>> [proper_layer(tags) for tags in (["NOUN"], ["N_NN"], ["NOUN|Case=Nom"], ["B-PER", "O"], ["B-NP"])]
    ['upos', 'xpos', 'upos+feats', 'ner', 'chunk']
    """
    distinct = {tag for tag in tags if tag}
    if scheme_of(distinct):
        kinds = {tag[2:] for tag in distinct} - {""}
        are_phrases = 2 * sum(bool(_PHRASE.fullmatch(kind)) for kind in kinds) > len(kinds)
        choices = list(SPAN_LAYERS if are_phrases else SPAN_LAYERS[::-1])
    else:
        starts = {tag.partition("|")[0] for tag in distinct}
        if len(starts & UPOS.keys()) < _LEAST_UNIVERSAL_SHARE * len(starts):
            choices = ["xpos"]
        elif any("|" in tag and "=" in tag for tag in distinct):
            choices = ["xpos" if "upos" in taken or "feats" in taken else TAG_WITH_FEATURES]
        else:
            choices = ["upos", "xpos"]
    return next((name for name in choices if name not in taken), TAG)


def join_features(tags: Values, features: Values) -> list[str | None]:
    return [f"{tag}|{bundle}" if tag and bundle else tag for tag, bundle in zip(tags, features, strict=True)]


def split_features(joined: Values) -> dict[str, Values]:
    parts = [(tag or "").partition("|") for tag in joined]
    return {"upos": [part[0] or None for part in parts], "feats": [part[2] or None for part in parts]}


def spelled_as_in(names: Iterable[str], name: str) -> str:
    """A layer's name as a file spells it: a heading's case is free."""
    listed = list(names)
    return name if name in listed else next((each for each in listed if each.lower() == name.lower()), name)
