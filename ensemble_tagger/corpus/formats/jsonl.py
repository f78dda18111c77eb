"""JSON Lines: one object a sentence."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache, partial
from typing import Any

from ensemble_tagger.corpus.detect.names import Column, Named, name_columns
from ensemble_tagger.corpus.formats.cells import has_surrogate, layers_for
from ensemble_tagger.corpus.layers import SPAN_LAYERS, TAG, Values
from ensemble_tagger.corpus.sentence import ID_COMMENT, Origin, Sentence, with_id
from ensemble_tagger.corpus.source import Source
from ensemble_tagger.corpus.spans import scheme_of, spans

_WORD_KEYS = ("words", "tokens", "word", "token", "form", "forms", "text")
_MARK_KEYS = ("confidences", "unknown")
_NOT_LAYERS = (*_WORD_KEYS, *_MARK_KEYS, "offsets", "spans", "comments", "markup", "id", "start", "end")
_KEY_OF_LAYER = {TAG: "tags", "chunk": "chunks", "head": "heads", "deprel": "relations"}
_SAMPLE_LINES = 500


def lists_words(record: Any) -> bool:
    return isinstance(record, dict) and any(isinstance(record.get(key), list) for key in _WORD_KEYS)


def words_and_columns(record: Any) -> tuple[list[str], dict[str, list[str]]]:
    """A record's words, and those of its lists that have a value for each, or that should have."""
    _, words, columns = _columns(record)
    layers = _layers(columns, len(words), None)
    return words, {key: [value or "" for value in layer] for key, layer in layers.items()}


def holds(layer: str, format: str) -> bool:
    return layer not in (*_NOT_LAYERS, *_KEY_OF_LAYER.values())


def read(source: Source, format: str) -> Iterator[Sentence]:
    name_keys = lru_cache(64)(partial(_name_keys, _sample(source), source.column))
    for number, line in enumerate(source.lines(), 1):
        if line.strip():
            try:
                yield _sentence(line, name_keys, source, number)
            except json.JSONDecodeError as error:
                message = f"not one JSON object a line ({error.msg} at column {error.colno})"
                raise source.error(number, message) from error
            except (ValueError, RecursionError) as error:
                raise source.error(number, str(error)) from error
        else:
            yield Sentence([], origin=Origin(source.name, format, [], partial(_as_it_was, line)))


def _as_it_was(line: str, sentence: Sentence) -> str:
    return line


def _columns(record: Any) -> tuple[str, list[str], dict[str, Any]]:
    """The key of a record's tokens, its words, and its other lists by key."""
    keys = [key for key in _WORD_KEYS if isinstance(record, dict) and isinstance(record.get(key), list)]
    if not keys:
        raise ValueError('expected one object a line, with a list of "words" or "tokens"')
    words, columns = record[keys[0]], record
    if words and all(isinstance(token, dict) for token in words):
        found = dict.fromkeys(key for token in words for key in token)
        columns = {key: [token.get(key) for token in words] for key in found}
        words = next((columns[key] for key in _WORD_KEYS if key in columns), [None])
    if not all(isinstance(word, str) and word for word in words):
        raise ValueError("each word must be a string that is not empty")
    return keys[0], words, {key: values for key, values in columns.items() if key not in _NOT_LAYERS}


def _as_layer(values: Any, length: int) -> list[str | None] | None:
    if isinstance(values, list) and len(values) == length and {*map(type, values)} <= {str, int, type(None)}:
        return [None if value in (None, "") else str(value) for value in values]
    return None


def _layers(columns: dict[str, Any], length: int, chosen: str | None) -> dict[str, list[str | None]]:
    lists = {key: _as_layer(values, length) for key, values in columns.items() if values is not None}
    for key, layer in lists.items():
        if layer is None and key in (*_KEY_OF_LAYER.values(), "upos", "pos", "pos_tags", chosen):
            kind = "int" if key == "heads" else "str"
            raise ValueError(f"{key!r} must list one {kind} for each of the {length} words")
    return {key: layer for key, layer in lists.items() if layer is not None}


def _sample(source: Source) -> dict[str, list[str]]:
    cells: dict[str, list[str]] = defaultdict(list)
    for line in source.head[:_SAMPLE_LINES]:
        with suppress(ValueError, RecursionError):  # reading meets it again, with its line
            _, words, columns = _columns(json.loads(line))
            for key, values in columns.items():
                cells[key] += filter(None, _as_layer(values, len(words)) or ())
    return cells


def _name_keys(sample: dict[str, list[str]], chosen: str | None, keys: tuple[str, ...]) -> Named[str]:
    found = {key: Column(key, f"{key}_", sample.get(key, ())) for key in filter(None, [*keys, chosen])}
    named = name_columns(found, (), chosen, is_chosen=chosen is not None)
    named.columns.setdefault(named.tag_layer, _KEY_OF_LAYER[TAG])
    return named


def _sentence(
    line: str, name_keys: Callable[[tuple[str, ...]], Named[str]], source: Source, number: int
) -> Sentence:
    record = json.loads(line)
    word_key, words, columns = _columns(record)
    if source.column and source.column not in columns and not source.for_tagging:
        raise ValueError(f"there is no key {source.column!r}")
    lists = _layers(columns, len(words), source.column)
    named = name_keys(tuple(lists))
    layers = {name: layer for name, key in named.columns.items() if (layer := lists.get(key))}
    if has_surrogate(_dump(record)):
        raise ValueError("half of a surrogate pair is not a character")
    comments = _as_layer(listed := record.get("comments"), len(listed) if isinstance(listed, list) else 0)
    id = record.get("id")
    return Sentence(
        words,
        layers=layers,
        tag_layer=named.tag_layer,
        comments=[*filter(None, comments or ()), *with_id(id if isinstance(id, str | int) else None)],
        markup=_markup(record.get("markup"), len(words)),
        origin=Origin(
            source.name, "jsonl", [number] * len(words), partial(_rewrite, line, record, word_key, named)
        ),
    )


def _markup(listed: Any, length: int) -> list[tuple[int, str]]:
    pairs = [pair for pair in listed if isinstance(pair, list)] if isinstance(listed, list) else []
    typed = (pair for pair in pairs if list(map(type, pair)) == [int, str])
    return [(at, piece) for at, piece in typed if 0 <= at <= length and piece]


def _as_json(layer: str, values: Values) -> list[Any]:
    if layer == "head":
        return [int(head) if head and head.isdecimal() and len(head) < 10 else head for head in values]
    return list(values)


def _extras(sentence: Sentence) -> dict[str, Any]:
    """A tagger's marks, and what is known of the raw text."""
    confidences, unknown = sentence.confidences, sentence.unknown
    extras: dict[str, Any] = {
        "confidences": None if confidences is None else [round(float(p), 4) for p in confidences],
        "unknown": None if unknown is None else list(map(bool, unknown)),
        "text": sentence.text,
        "offsets": sentence.offsets,
    }
    of_spans = [name for name, values in sentence.layers.items() if name in SPAN_LAYERS or scheme_of(values)]
    if (offsets := sentence.offsets) and of_spans:
        extras["spans"] = [
            {"layer": name, "type": kind, "start": offsets[start][0], "end": offsets[stop - 1][1]}
            for name in of_spans
            for kind, start, stop in spans(sentence.layers[name])
        ]
    return {key: value for key, value in extras.items() if value is not None}


def _rewrite(line: str, record: dict[str, Any], word_key: str, named: Named[str], sentence: Sentence) -> str:
    _, words, columns = _columns(record)
    change = {}
    for name, values in layers_for(sentence, named.columns).items():
        key = named.columns.get(name) or _KEY_OF_LAYER.get(name, name)
        old = _as_layer(columns.get(key), len(words)) or [None] * len(words)
        if holds(name, "jsonl") and list(values) != old:
            change[key] = _as_json(name, values)
    if words and isinstance((tokens := record[word_key])[0], dict):
        rows = ({key: values[at] for key, values in change.items()} for at in range(len(words)))
        change = {word_key: [token | row for token, row in zip(tokens, rows, strict=True)]}
    stale = (*_MARK_KEYS, "spans") if "offsets" in record else _MARK_KEYS  # others' "spans" are not ours
    kept = {key: value for key, value in record.items() if not (sentence.is_retagged and key in stale)}
    separators = (", ", ": ") if '": ' in line else (",", ":")
    text = json.dumps(
        kept | change | _extras(sentence),
        ensure_ascii="\\u" in line and line.isascii(),
        separators=separators,
    )
    return text + line[len(line.rstrip()) :]


def write(sentence: Sentence, id: str, format: str) -> str:
    record: dict[str, Any] = {"id": id} if sentence.id else {}
    record["words"] = sentence.words
    for name, values in {sentence.tag_layer: sentence.tags, **sentence.layers}.items():
        if holds(name, format) and (name == sentence.tag_layer or any(values)):
            record[_KEY_OF_LAYER.get(name, name)] = _as_json(name, values)
    if comments := [comment for comment in sentence.comments if not comment.startswith(ID_COMMENT)]:
        record["comments"] = comments
    if sentence.markup:
        record["markup"] = sentence.markup
    return _dump(record | _extras(sentence))


def _dump(record: dict[str, Any]) -> str:
    return json.dumps(record, ensure_ascii=False) + "\n"
