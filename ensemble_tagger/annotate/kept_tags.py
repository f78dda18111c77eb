"""Text in which someone has tagged only a few words, and which so looks like prose."""

from collections import Counter
from collections.abc import Collection

from ensemble_tagger.corpus.detect.shapes import is_capitals
from ensemble_tagger.corpus.formats.inline import SEPARATORS


def partly_tagged_format(lines: list[str], known: Collection[str]) -> str | None:
    """The format of the tags in these lines, if they have any. `known` are the model's tags."""

    def is_tagged(word: str, separator: str, tag: str) -> bool:
        if not (word and separator) or "://" in word:
            return False
        if tag in known:
            return any(map(str.isalpha, tag))
        return is_capitals(tag) and len(tag) > 1 and tag[-1].isalnum() and not is_capitals(word)  # not TCP/IP

    found: Counter[str] = Counter()
    for line in lines:
        cells = line.strip().split("\t")
        if len(cells) > 1 and any(is_tagged(cells[0], "\t", cell) for cell in cells[1:]):
            found["tsv" if len(cells) == 2 else "columns"] += 1
        for format, separator in SEPARATORS.items():
            if separator in line:
                found[format] += sum(is_tagged(*token.rpartition(separator)) for token in line.split())
    return max(+found, key=found.__getitem__, default=None)
