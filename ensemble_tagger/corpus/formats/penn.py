"""The Penn Treebank's two layouts: trees, of which the leaves are read, and tagged text with [ phrases ]."""

import re
from collections.abc import Iterator

from ensemble_tagger import limits
from ensemble_tagger.corpus.detect.shapes import is_capitals, is_mostly
from ensemble_tagger.corpus.flaws import excerpt
from ensemble_tagger.corpus.formats.records import WORD, Record, Token, as_sentences
from ensemble_tagger.corpus.layers import TAG
from ensemble_tagger.corpus.sentence import Sentence, with_id
from ensemble_tagger.corpus.source import Source
from ensemble_tagger.corpus.spans import OUTSIDE

_LEAF = r"\(\s*+(?P<tag>[^\s()]++)\s++(?P<word>[^()]++|[()](?=\)))\)"
_PIECE = re.compile(rf"{_LEAF}|(?P<open>\([^\s()]*+)|(?P<close>\))|(?P<bare>[^\s()]++)")
_TREE_START = re.compile(r"\s*+\((?:[^\s()/]*+\s*+\(|[^\s()]*+\s*+$|S\s)")
_REMARK = re.compile(r"\s*+(?:\*x\*|#|%|;;|//|<[^<>]*+>\s*+$)")
_NOT_WORDS = ("-NONE-", "CODE", "ID")
_is_trace = re.compile(r"\*[A-Za-z?]+\*(?:-\d+)?|\*-\d+").fullmatch
_is_rule = re.compile(r"\s*+={5,}\s*+").fullmatch


def _text(source: Source) -> list[str]:
    return [line for line in source.head if not _REMARK.match(line)]


def recognise(source: Source) -> str | None:
    lines = [line[:5_000] for line in _text(source)[:300]]
    if lines and _TREE_START.match(lines[0]):
        pieces = list(_PIECE.finditer(" ".join(lines)))
        words = [piece for piece in pieces if piece["word"] or piece["bare"]]
        is_nested = any(piece["open"] for piece in pieces)
        if is_nested and is_mostly((piece["word"] or "/" in piece[0] for piece in words), 0.9):
            return "trees"
    items = [item for line in lines if not _is_rule(line) for item in line.split()]
    is_tagged = is_mostly(("/" in item[1:-1] for item in items if item not in ("[", "]")), 0.9)
    return "penn" if is_tagged and "]" in items and 2 * items.count("[") > items.count("]") else None


def read_trees(source: Source, format: str) -> Iterator[Sentence]:
    return as_sentences(source, format, _trees(source))


def _trees(source: Source) -> Iterator[Record]:
    # NLTK prints a chunked sentence as (S (NP the/DT dog/NN) barks/VBZ).
    leaves = (piece["word"] or piece["bare"] for piece in _PIECE.finditer(" ".join(_text(source)[:50])))
    has_slashes = is_mostly("/" in leaf and is_capitals(leaf.rpartition("/")[2]) for leaf in leaves if leaf)
    tokens: list[Token] = []
    numbers: list[int] = []
    depth, first, id = 0, 1, ""
    for number, line in enumerate(source.lines(), 1):
        if not depth and _REMARK.match(line):
            continue
        for piece in _PIECE.finditer(line):
            first = first if depth else number
            depth += bool(piece["open"]) - bool(piece["close"])
            word, tag = " ".join((piece["word"] or piece["bare"] or "").split()), piece["tag"]
            if depth < 0 or (piece["bare"] and not has_slashes):
                near = excerpt(line[max(piece.start() - 15, 0) :].strip())
                raise source.error(number, f"expected (TAG word), or a bracket that fits, near {near}")
            if has_slashes:
                tokens += map(_token, word.split())
            elif tag == "ID":
                id = word
            elif word and tag not in _NOT_WORDS and not _is_trace(word):
                tokens.append({WORD: word, TAG: tag})
            numbers += [number] * (len(tokens) - len(numbers))
            if not depth:
                yield Record.of(numbers, tokens, with_id(id))
                tokens, numbers, id = [], [], ""
        if depth and number - first > limits.MAX_SENTENCE_LINES:
            raise source.endless_sentence(first)
    if depth:
        raise source.error(first, "the tree that starts here lacks a closing bracket")


def _token(item: str) -> Token:
    word, _, tag = item.rpartition("/")
    return {WORD: word, TAG: tag} if word else {WORD: item}


def read_tagged(source: Source, format: str) -> Iterator[Sentence]:
    sentences = (record for passage in _passages(source) for record in passage.cut_at_stops())
    return as_sentences(source, format, sentences)


def _passages(source: Source) -> Iterator[Record]:
    """Each phrase usually has a line to itself, and a blank line between two phrases ends nothing."""
    phrases = [line.split() for line in source.head if "[" in line.split()]
    is_by_line = is_mostly(items[0] != "[" or "]" in items[:-1] for items in phrases)
    tokens: list[Token] = []
    numbers: list[int] = []
    label, last, after_gap = OUTSIDE, "", False
    for number, line in enumerate(source.lines(), 1):
        if not (items := line.split()):
            after_gap = True
            continue
        is_break = _is_rule(line) or line.startswith("*x*")
        if is_break or is_by_line or (after_gap and (last, items[0]) != ("]", "[")):
            yield Record.of(numbers, tokens)
            tokens, numbers, label = [], [], OUTSIDE
        for item in () if is_break else items:
            if item in ("[", "]"):
                label = "B-NP" if item == "[" else OUTSIDE
            else:
                tokens.append(_token(item) | {"chunk": label})
                numbers.append(number)
                label = label.replace("B-", "I-")
        if numbers and number - numbers[0] > limits.MAX_SENTENCE_LINES:
            raise source.endless_sentence(numbers[0])
        last, after_gap = items[-1], False
    yield Record.of(numbers, tokens)
