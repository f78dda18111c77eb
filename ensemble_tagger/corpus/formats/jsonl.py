"""JSON Lines: one object a sentence."""

import json
import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from ensemble_tagger.corpus.formats.cells import has_surrogate
from ensemble_tagger.corpus.sentence import Origin, Sentence
from ensemble_tagger.corpus.source import Source

_WORD_KEYS = ("words", "tokens", "word", "token", "form", "forms", "text")
_TAG_KEYS = ("tags", "upos", "pos", "pos_tags", "tag", "xpos", "labels")
_OBJECT = re.compile(r'\s*(?:\[\s*)?\{\s*"[^"]*"\s*:')  # an array is recognised so as to be refused by name


def recognise(source: Source) -> str | None:
    return "jsonl" if _OBJECT.match("".join(source.head[:3])) else None


def read(source: Source, format: str) -> Iterator[Sentence]:
    for number, line in enumerate(source.lines(), 1):
        if line.strip():
            try:
                yield _sentence(json.loads(line), source, number)
            except json.JSONDecodeError as error:
                message = f"not one JSON object a line ({error.msg} at column {error.colno})"
                raise source.error(number, message) from error
            except (ValueError, RecursionError) as error:
                raise source.error(number, str(error)) from error


def _sentence(record: Any, source: Source, number: int) -> Sentence:
    keys = [key for key in _WORD_KEYS if isinstance(record, dict) and isinstance(record.get(key), list)]
    if not keys:
        raise ValueError('expected one object a line, with a list of "words" or "tokens"')
    tokens = record[keys[0]]
    words: list[Any]
    if tokens and all(isinstance(token, dict) for token in tokens):
        columns = {key: [token.get(key) for token in tokens] for key in _known_keys(tokens[0], source)}
        words = next((columns[key] for key in _WORD_KEYS if key in columns), [None])
    else:
        columns, words = record, tokens
    tag_key = source.column or next((key for key in _TAG_KEYS if key in columns), "tags")
    if source.column and source.column not in columns and not source.for_tagging:
        raise ValueError(f"there is no key {source.column!r}")
    if not all(isinstance(word, str) and word for word in words):
        raise ValueError("each word must be a string that is not empty")

    def layer(key: str, *kinds: type) -> Any:
        values = columns.get(key)
        if values is None:
            return None
        if not (isinstance(values, list) and len(values) == len(words) and {*map(type, values)} <= {*kinds}):
            raise ValueError(f"{key!r} must list one {kinds[0].__name__} for each of the {len(words)} words")
        return values

    tags = layer(tag_key, str, int, type(None)) or [None] * len(words)
    sentence = Sentence(
        words,
        [None if tag in (None, "") else str(tag) for tag in tags],
        layer("chunks", str),
        layer("heads", int),
        layer("relations", str),
        origin=Origin(
            source.name, "jsonl", [number] * len(words), partial(_rewrite, record, keys[0], tag_key)
        ),
    )
    if has_surrogate(_dump(record)):
        raise ValueError("half of a surrogate pair is not a character")
    return sentence


def _known_keys(token: dict[str, Any], source: Source) -> list[str]:
    return [key for key in (*_WORD_KEYS, *_TAG_KEYS, source.column or "") if key in token]


def _annotations(sentence: Sentence) -> dict[str, Any]:
    layers = {
        "chunks": sentence.chunks,
        "heads": sentence.heads and list(map(int, sentence.heads)),
        "relations": sentence.relations,
        "confidences": None
        if sentence.confidences is None
        else [round(float(p), 4) for p in sentence.confidences],
        "unknown": None if sentence.unknown is None else list(map(bool, sentence.unknown)),
        "text": sentence.text,
        "offsets": sentence.offsets,
    }
    return {key: layer for key, layer in layers.items() if layer is not None}


def _rewrite(record: dict[str, Any], word_key: str, tag_key: str, sentence: Sentence) -> str:
    tokens = record[word_key]
    change: dict[str, Any] = {tag_key: list(sentence.tags)}
    if tokens and isinstance(tokens[0], dict):
        change = {
            word_key: [token | {tag_key: tag} for token, tag in zip(tokens, sentence.tags, strict=True)]
        }
    return _dump(record | change | _annotations(sentence))


def write(sentence: Sentence, number: int, column: str | None, format: str) -> str:
    return _dump({"words": sentence.words, "tags": list(sentence.tags)} | _annotations(sentence))


def _dump(record: dict[str, Any]) -> str:
    return json.dumps(record, ensure_ascii=False) + "\n"
