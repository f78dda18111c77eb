"""Shakti Standard Format, with its chunks as BIO labels."""

import re
from collections.abc import Iterator, Mapping
from functools import partial
from typing import NamedTuple

from ensemble_tagger import limits
from ensemble_tagger.corpus.detect import shapes
from ensemble_tagger.corpus.flaws import WORDLESS, excerpt
from ensemble_tagger.corpus.formats.cells import (
    NO_VALUE,
    cannot_hold,
    cells_from_tags,
    checked,
    split_line_end,
    values_from_cells,
)
from ensemble_tagger.corpus.sentence import Origin, Sentence, with_id
from ensemble_tagger.corpus.source import Source
from ensemble_tagger.corpus.spans import Span, spans

_OPEN, _CLOSE = "((", "))"
_ADDRESS = re.compile(r"[0-9]+(?:\.[0-9]+)*")
_NODE = re.compile(r"\s*[0-9]+(?:\.[0-9]+)*(?:\t| +(?:\(\(\s|\S+ +\S+ +<fs\b))")
_SENTENCE_ID = re.compile(r"""\s*<sentence\s[^>]*?\bid\s*=\s*['"]?([^'">]+)""", re.IGNORECASE)
_ROOT = re.compile(r"""\baf=['"](.+?),(?:[^,\t]*,){6}""")  # the first field of an analysis
_EMPTY_ROOT = re.compile(r"""\baf=['"](?=,)""")
_WORD, _TAG = 1, 2


def recognise(source: Source) -> str | None:
    marked = any(line.lstrip().lower().startswith("<sentence") for line in source.head)
    nodes = [_cells(line) for line in source.head if _NODE.match(line)]
    if any(cells[_WORD] == _OPEN for cells in nodes) and any(line.strip() == _CLOSE for line in source.head):
        return "ssf"
    return (
        "ssf"
        if marked and shapes.is_mostly(" " not in cells[_WORD] or cells[_TAG] for cells in nodes)
        else None
    )


def _cells(line: str) -> list[str]:
    cells = line.strip().split("\t") if "\t" in line.strip() else line.split(None, 3)
    return [cell.strip(" ") for cell in cells] + [""] * (3 - len(cells))


def read(source: Source, format: str) -> Iterator[Sentence]:
    lines: list[str] = []
    first, in_element, has_nodes = 1, False, False
    for number, line in enumerate(source.lines(), 1):
        start = line.lstrip()[:10].lower()
        opens = start.startswith("<sentence")
        if opens and has_nodes:  # the element before was never closed
            yield _parse(source, first, lines)
            first, lines, has_nodes = number, [], False
        lines.append(line)
        has_nodes = has_nodes or start[:1].isdigit()
        in_element = (in_element or opens) and start != "</sentence"
        if not in_element and (start == "</sentence" or not start):
            yield _parse(source, first, lines)
            first, lines, has_nodes = number + 1, [], False
        elif len(lines) > limits.MAX_SENTENCE_LINES:
            raise source.endless_sentence(first)
    if lines:
        yield _parse(source, first, lines)


class _Bracket(NamedTuple):
    """A chunk as the file has it: the words that it covers, and the cells after its label."""

    span: Span
    features: list[str]
    depth: int


def _parse(source: Source, first: int, lines: list[str]) -> Sentence:
    rows, tags, chunks, lemmas = [], [], [], []
    words: list[str] = []
    brackets: list[_Bracket] = []
    open_chunks: list[tuple[str, int, list[str]]] = []
    continues = False
    for index, line in enumerate(lines):
        cells = _cells(line)
        if not cells[0] or cells[0].startswith(("<", "#")):
            continue
        if cells[0] == _CLOSE or cells[_WORD : _TAG + 1] == [_CLOSE, ""]:
            if open_chunks:
                label, start, features = open_chunks.pop()
                brackets.append(_Bracket(Span(label, start, len(words)), features, len(open_chunks)))
            continues = False
        elif not _ADDRESS.fullmatch(cells[0]):
            raise source.error(first + index, f"{excerpt(line)} does not start with an SSF address, as 1.2")
        elif cells[_WORD] == _OPEN:
            label = "" if cells[_TAG] == "SSF" else cells[_TAG]  # some files wrap all in a root
            open_chunks.append((label, len(words), cells[_TAG + 1 :]))
            continues = False
        elif not cells[_WORD]:
            source.flaw(WORDLESS, first + index, line)
        else:
            label = open_chunks[-1][0] if open_chunks else ""
            rows.append(index)
            words.append(cells[_WORD])
            tags.append("" if cells[_TAG].startswith("<fs") else cells[_TAG])
            chunks.append(f"{'I' if continues else 'B'}-{label}" if label else "O")
            lemmas.append(root[1] if (root := _ROOT.search(line)) else None)
            continues = True
    read_chunks = chunks if set(chunks) - {"O"} else None
    origin = Origin(source.name, "ssf", [first + row for row in rows])
    origin.rewrite = partial(_rewrite, lines, rows, brackets, chunks[:])
    origin.dropped = partial(_dropped, lines, brackets, chunks[:])
    layers = {
        name: values for name, values in (("chunk", read_chunks), ("lemma", lemmas)) if any(values or ())
    }
    id = next((found[1] for found in map(_SENTENCE_ID.match, lines) if found), None)
    return Sentence(words, values_from_cells(tags), layers=layers, comments=with_id(id), origin=origin)  # type: ignore[arg-type]


def holds(layer: str, format: str) -> bool:
    return layer in ("chunk", "lemma")


def _dropped(
    lines: list[str], brackets: list[_Bracket], old_chunks: list[str], sentence: Sentence
) -> str | None:
    """What new chunks leave no place for."""
    if sentence.chunks in (None, old_chunks):
        return None
    if any(bracket.depth for bracket in brackets):
        return "its nested chunks"
    kept = set(spans(sentence.chunks or ()))
    for span, features, _ in brackets:
        if any(features) and span not in kept:
            return f"a chunk's {excerpt(features[0])}"
    nodes = _node_lines(lines)
    notes = (line for line in lines[nodes[0] : nodes[-1]] if line.lstrip().startswith(("<", "#")))
    return next(map(excerpt, notes), None)


def _node_lines(lines: list[str]) -> list[int]:
    return [index for index, line in enumerate(lines) if line.strip()[:1] not in ("", "<", "#")]


def _rewrite(
    lines: list[str], rows: list[int], brackets: list[_Bracket], old_chunks: list[str], sentence: Sentence
) -> str:
    lines = lines[:]
    for row, tag in zip(rows, cells_from_tags(sentence), strict=True):
        lines[row] = _with_tag(lines[row], tag)
    for row, lemma in zip(rows, sentence.layers.get("lemma", ()), strict=False):
        lines[row] = _with_root(lines[row], checked(sentence, [lemma])[0]) if lemma else lines[row]
    if sentence.chunks in (None, old_chunks):
        return "".join(lines)
    nodes = _node_lines(lines)  # new brackets renumber every node
    after_tags = [_cells(lines[row])[_TAG:] for row in rows]
    features = [_joined(cells if cells[0].startswith("<fs") else cells[1:]) for cells in after_tags]
    kept = {span: _joined(cells) for span, cells, _ in brackets}
    of_chunks = {span.start: kept[span] for span in spans(sentence.chunks or ()) if span in kept}
    end = split_line_end(lines[nodes[0]])[1] or "\n"
    new = (node[:-1] + end for node in _nodes(sentence, features, of_chunks))
    return "".join([*lines[: nodes[0]], *new, *lines[nodes[-1] + 1 :]])


def _joined(cells: list[str]) -> str:
    return "\t".join(["", *cells])


def _with_tag(line: str, tag: str) -> str:
    """A token's line, with its spacing and features as they were."""
    old = _cells(line)[_TAG]
    is_missing = not old or old.startswith("<fs")
    if tag == (NO_VALUE if is_missing else old):
        return line
    has_tabs = "\t" in line.strip()
    up_to_word = re.match(r"\s*[^\t]*\t[^\t\r\n]*" if has_tabs else r"\s*\S+\s+\S+", line)
    assert up_to_word
    before, after = up_to_word[0], line[up_to_word.end() :]
    if not is_missing:
        return before + after.replace(old, tag, 1)
    return before + ("\t" if has_tabs else " ") + tag + (after if old else after.removeprefix("\t"))


def _with_root(line: str, root: str) -> str:
    if found := _ROOT.search(line):
        return line[: found.start(1)] + root + line[found.end(1) :]
    if empty := _EMPTY_ROOT.search(line):
        return line[: empty.end()] + root + line[empty.end() :]
    if "<fs" in line:
        return line if "af=" in line else line.replace("<fs", f"<fs af='{root},,,,,,,'", 1)
    text, end = split_line_end(line)
    gap = "\t" if "\t" in text.strip() else " "
    return f"{text.rstrip()}{gap}<fs af='{root},,,,,,,'>{end}"


def _nodes(sentence: Sentence, features: list[str], of_chunks: Mapping[int, str]) -> Iterator[str]:
    """`features` follow each word's tag, and `of_chunks` the label of the chunk that starts at a word."""
    words, tags = checked(sentence, sentence.words), cells_from_tags(sentence)
    chunks = checked(sentence, sentence.chunks or ["O"] * len(words))
    outer, inner, label = 0, 0, ""
    for at, (word, tag, chunk, rest) in enumerate(zip(words, tags, chunks, features, strict=True)):
        if word == _OPEN:
            raise cannot_hold(sentence, word, "it opens a chunk")
        if not label or chunk != f"I-{label}":
            if label:
                yield f"\t{_CLOSE}\n"
            outer, inner, label = outer + 1, 0, chunk[2:]
            if label:
                yield f"{outer}\t{_OPEN}\t{label}{of_chunks.get(at, '')}\n"
        inner += 1
        yield f"{outer}{f'.{inner}' if label else ''}\t{word}\t{tag}{rest}\n"
    if label:
        yield f"\t{_CLOSE}\n"


def write(sentence: Sentence, id: str, format: str) -> str:
    lemmas = sentence.layers.get("lemma") or ()
    columns = {"af": [f"{lemma},,,,,,," if lemma else "" for lemma in lemmas]} if any(lemmas) else {}
    checked(sentence, [lemma for lemma in lemmas if lemma])
    columns |= sentence.mark_columns()
    features = []
    for index in range(len(sentence.words)):
        pairs = [f"{name}='{values[index]}'" for name, values in columns.items() if values[index]]
        features.append(f"\t<fs {' '.join(pairs)}>" if pairs else "")
    plain_id = re.sub(r"""['"<>\s]""", "_", id)
    return f"<Sentence id='{plain_id}'>\n{''.join(_nodes(sentence, features, {}))}</Sentence>\n\n"
