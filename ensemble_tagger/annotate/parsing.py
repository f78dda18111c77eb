"""Checking files against a grammar, with the dependency parser for the sentences that it rejects."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import BinaryIO

from ensemble_tagger.annotate.streams import FileTagger
from ensemble_tagger.corpus.flaws import Flaws
from ensemble_tagger.corpus.formats import conllu
from ensemble_tagger.corpus.reading import Files, corpus_files
from ensemble_tagger.corpus.sentence import Sentence
from ensemble_tagger.pipeline.syntax.grammar import Grammar, Parse
from ensemble_tagger.pipeline.syntax.trees import bracketed


def check_files(
    reader: FileTagger, grammar: Grammar, inputs: Files, output: BinaryIO, tries: int, as_json: bool = False
) -> tuple[int, int]:
    """Write each sentence's tree or problem. Returns how many sentences fitted, and how many there were."""
    fitted = total = 0
    for total, (sentence, parse) in enumerate(_checked(reader, grammar, inputs, tries), 1):
        fitted += parse.tree is not None
        output.write((_as_json(sentence, parse) if as_json else _as_text(sentence, parse, total)).encode())
        output.flush()
    return fitted, total


def _checked(
    reader: FileTagger, grammar: Grammar, inputs: Files, tries: int
) -> Iterator[tuple[Sentence, Parse]]:
    tagger, flaws = reader.annotator.tagger, Flaws(reader.strict)
    layer = tagger.inventory.proper_layer
    for file in corpus_files(inputs):
        for batch in reader.untagged(file, flaws):
            given = [sentence for sentence in batch.sentences if sentence.words]
            known = [sentence.tags for sentence in given] if reader.keep_tags else None
            parses = grammar.check(tagger, [sentence.words for sentence in given], known, tries)
            for sentence, parse in zip(given, parses, strict=True):
                result = replace(sentence, layers={layer: parse.tags}, tag_layer=layer)
                if parse.tree is None and "head" in tagger.writes:
                    found = tagger.find_layers([sentence.words], known and [sentence.tags]).layers
                    result.layers |= {name: rows[0] for name, rows in found.items() if name != tagger.layer}
                yield result, parse
    flaws.warn()


def _as_text(sentence: Sentence, parse: Parse, number: int) -> str:
    place = sentence.origin.place(min(parse.stop or 0, len(parse.words) - 1)) if sentence.origin else number
    if parse.tree is not None:
        note = f"# {place}: it fits with {_other_tags(parse, parse.retagged)}\n" if parse.retagged else ""
        return f"{note}{bracketed(parse.tree)}\n"
    if sentence.heads:
        return f"# {place}: {parse.problem}\n{conllu.write(sentence, str(number), 'conllu')}"
    return f"# {place}: {parse.problem}\n# text = {' '.join(' '.join(parse.words).split())}\n"


def _other_tags(parse: Parse, positions: Sequence[int]) -> str:
    return " and ".join(f"{parse.words[at]!r} as {parse.tags[at]}" for at in positions)


def _as_json(sentence: Sentence, parse: Parse) -> str:
    tree = None if parse.tree is None else bracketed(parse.tree)
    record = vars(parse) | {"tree": tree, "heads": sentence.heads, "relations": sentence.relations}
    return json.dumps(record, ensure_ascii=False) + "\n"
