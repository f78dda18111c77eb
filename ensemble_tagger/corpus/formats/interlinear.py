"""What FLEx and Toolbox share: words that are cut into morphemes, and punctuation that has no tag."""

from collections.abc import Sequence

from ensemble_tagger.corpus.detect.shapes import is_punctuation
from ensemble_tagger.corpus.formats.records import PUNCTUATION_TAG, WORD, Token
from ensemble_tagger.corpus.layers import TAG

BREAKS = ("-", "=", "~")


def is_affix(morpheme: str) -> bool:
    return morpheme.startswith(BREAKS) or morpheme.endswith(BREAKS)


def joined(morphemes: Sequence[str]) -> str:
    """
    >>> joined(["un-", "do", "-ing"]), joined(["dog", "PL"])
    ('un-do-ing', 'dog-PL')
    """
    text = ""
    for morpheme in filter(None, morphemes):
        is_marked = not text or text.endswith(BREAKS) or morpheme.startswith(BREAKS)
        text += morpheme if is_marked else f"-{morpheme}"
    return text


def with_punctuation_tagged(tokens: list[Token], tags: str = TAG) -> list[Token]:
    """A sentence that nobody has analysed stays without any tags."""
    if not any(token.get(tags) for token in tokens):
        return tokens
    marks = (is_punctuation(token[WORD]) and not token.get(tags) for token in tokens)
    return [
        token | {tags: PUNCTUATION_TAG} if is_mark else token
        for token, is_mark in zip(tokens, marks, strict=True)
    ]
