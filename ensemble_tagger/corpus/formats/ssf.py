"""Shakti Standard Format, with its chunks as BIO labels."""

import re
from collections.abc import Iterator
from functools import partial

from ensemble_tagger import limits
from ensemble_tagger.corpus.detect import shapes
from ensemble_tagger.corpus.flaws import WORDLESS, excerpt
from ensemble_tagger.corpus.formats.cells import (
    cannot_hold,
    cells_from_tags,
    checked,
    split_line_end,
    values_from_cells,
)
from ensemble_tagger.corpus.sentence import Origin, Sentence, with_id
from ensemble_tagger.corpus.source import Source

_OPEN, _CLOSE = "((", "))"
_ADDRESS = re.compile(r"[0-9]+(?:\.[0-9]+)*")
_NODE = re.compile(r"\s*[0-9]+(?:\.[0-9]+)*(?:\t| +(?:\(\(\s|\S+ +\S+ +<fs\b))")
_SENTENCE_ID = re.compile(r"""\s*<sentence\s[^>]*?\bid\s*=\s*['"]?([^'">]+)""", re.IGNORECASE)
_ROOT = re.compile(r"""\baf=['"](.+?),(?:[^,\t]*,){6}""")  # the first field of an analysis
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


def _parse(source: Source, first: int, lines: list[str]) -> Sentence:
    rows, words, tags, chunks, lemmas = [], [], [], [], []
    open_chunks: list[str] = []
    continues = False
    for index, line in enumerate(lines):
        cells = _cells(line)
        if not cells[0] or cells[0].startswith(("<", "#")):
            continue
        if cells[0] == _CLOSE or cells[_WORD : _TAG + 1] == [_CLOSE, ""]:
            del open_chunks[-1:]
            continues = False
        elif not _ADDRESS.fullmatch(cells[0]):
            raise source.error(first + index, f"{excerpt(line)} does not start with an SSF address, as 1.2")
        elif cells[_WORD] == _OPEN:
            open_chunks.append("" if cells[_TAG] == "SSF" else cells[_TAG])  # some files wrap all in a root
            continues = False
        elif not cells[_WORD]:
            source.flaw(WORDLESS, first + index, line)
        else:
            label = open_chunks[-1] if open_chunks else ""
            rows.append(index)
            words.append(cells[_WORD])
            tags.append("" if cells[_TAG].startswith("<fs") else cells[_TAG])
            chunks.append(f"{'I' if continues else 'B'}-{label}" if label else "O")
            lemmas.append(root[1] if (root := _ROOT.search(line)) else None)
            continues = True
    read_chunks = chunks if set(chunks) - {"O"} else None
    origin = Origin(source.name, "ssf", [first + row for row in rows])
    origin.rewrite = partial(_rewrite, lines, rows, read_chunks and read_chunks[:])
    layers = {
        name: values for name, values in (("chunk", read_chunks), ("lemma", lemmas)) if any(values or ())
    }
    id = next((found[1] for found in map(_SENTENCE_ID.match, lines) if found), None)
    return Sentence(words, values_from_cells(tags), layers=layers, comments=with_id(id), origin=origin)  # type: ignore[arg-type]


def holds(layer: str, format: str) -> bool:
    return layer in ("chunk", "lemma")


def _rewrite(lines: list[str], rows: list[int], old_chunks: list[str] | None, sentence: Sentence) -> str:
    if sentence.chunks and sentence.chunks != old_chunks:  # new brackets renumber every node
        nodes = [index for index, line in enumerate(lines) if line.strip()[:1] not in ("", "<", "#")]
        features = ["\t".join(["", *_cells(lines[row])[_TAG + 1 :]]) for row in rows]
        return "".join([*lines[: nodes[0]], *_nodes(sentence, features), *lines[nodes[-1] + 1 :]])
    lines = lines[:]
    for row, tag in zip(rows, cells_from_tags(sentence), strict=True):
        text, end = split_line_end(lines[row])
        cells = _cells(text)
        cells[_TAG : _TAG + (not cells[_TAG].startswith("<fs"))] = [tag]
        lines[row] = text[: len(text) - len(text.lstrip())] + "\t".join(cells) + end
    return "".join(lines)


def _nodes(sentence: Sentence, features: list[str]) -> Iterator[str]:
    words, tags = checked(sentence, sentence.words), cells_from_tags(sentence)
    chunks = checked(sentence, sentence.chunks or ["O"] * len(words))
    outer, inner, label = 0, 0, ""
    for word, tag, chunk, rest in zip(words, tags, chunks, features, strict=True):
        if word == _OPEN:
            raise cannot_hold(sentence, word, "it opens a chunk")
        if not label or chunk != f"I-{label}":
            if label:
                yield f"\t{_CLOSE}\n"
            outer, inner, label = outer + 1, 0, chunk[2:]
            if label:
                yield f"{outer}\t{_OPEN}\t{label}\n"
        inner += 1
        yield f"{outer}{f'.{inner}' if label else ''}\t{word}\t{tag}{rest}\n"
    if label:
        yield f"\t{_CLOSE}\n"


def write(sentence: Sentence, id: str, format: str) -> str:
    lemmas = sentence.layers.get("lemma") or ()
    columns = {"af": [lemma and f"{lemma},,,,,,," for lemma in lemmas]} if any(lemmas) else {}
    checked(sentence, [lemma for lemma in lemmas if lemma])
    columns |= sentence.mark_columns()
    features = []
    for index in range(len(sentence.words)):
        pairs = [f"{name}='{values[index]}'" for name, values in columns.items() if values[index]]
        features.append(f"\t<fs {' '.join(pairs)}>" if pairs else "")
    plain_id = re.sub(r"""['"<>\s]""", "_", id)
    return f"<Sentence id='{plain_id}'>\n{''.join(_nodes(sentence, features))}</Sentence>\n\n"
