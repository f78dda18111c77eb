"""One sentence a line, with its chunks in brackets: `[NP the/DT dog/NN ] [VP barks/VBZ ] ./.`"""

import re
from collections.abc import Iterator

from ensemble_tagger.corpus.detect import shapes
from ensemble_tagger.corpus.flaws import excerpt
from ensemble_tagger.corpus.formats.cells import BREAKS_TOKEN, cells_from_tags, checked, values_from_cells
from ensemble_tagger.corpus.sentence import Origin, Sentence
from ensemble_tagger.corpus.source import Source
from ensemble_tagger.corpus.spans import OUTSIDE, grouped

_OPENING = re.compile(r"\[[^/]+")
_BREAKS_LABEL = re.compile(r"[\s\0\ufeff/]")


def recognise(source: Source) -> str | None:
    items = [item for line in source.head for item in line.split()]
    words = [item for item in items if item != "]" and not _OPENING.fullmatch(item)]
    fits = "]" in items and any(map(_OPENING.fullmatch, items))
    return "brackets" if fits and shapes.is_mostly(("/" in word for word in words), 0.9) else None


def read(source: Source, format: str) -> Iterator[Sentence]:
    for number, line in enumerate(source.lines(), 1):
        words, tags, chunks, label = [], [], [], OUTSIDE
        for item in line.split():
            word, _, tag = item.rpartition("/")
            if word:
                words.append(word)
                tags.append(tag)
                chunks.append(label)
                label = label if label == OUTSIDE else f"I{label[1:]}"
            elif label == OUTSIDE and _OPENING.fullmatch(item):
                label = f"B-{item[1:]}"
            elif label != OUTSIDE and item == "]":
                label = OUTSIDE
            else:
                raise source.error(
                    number, f"{excerpt(item)} is neither word/TAG nor a bracket that fits here"
                )
        if label != OUTSIDE:
            raise source.error(number, "a chunk is not closed: its ] must stand between spaces")
        origin = Origin(source.name, format, [number] * len(words))
        layers = {"chunk": chunks} if "]" in line.split() else None
        yield Sentence(words, values_from_cells(tags), layers=layers, origin=origin)


def holds(layer: str, format: str) -> bool:
    return layer == "chunk"


def write(sentence: Sentence, id: str, format: str) -> str:
    words = checked(sentence, sentence.words, BREAKS_TOKEN)
    tags = cells_from_tags(sentence, _BREAKS_LABEL)
    items = []
    for kind, positions in grouped(
        checked(sentence, sentence.chunks or [OUTSIDE] * len(words), _BREAKS_LABEL)
    ):
        inside = " ".join(f"{words[at]}/{tags[at]}" for at in positions)
        items.append(f"[{kind} {inside} ]" if kind else inside)
    return " ".join(items) + "\n"
