"""JSON in other shapes than ours: one array of sentences, and the exports of doccano and Label Studio."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from ensemble_tagger.corpus.formats import jsonl, marked_spans
from ensemble_tagger.corpus.formats.cells import has_surrogate
from ensemble_tagger.corpus.formats.marked_spans import Stretch
from ensemble_tagger.corpus.formats.records import Record, as_sentences
from ensemble_tagger.corpus.sentence import Sentence, with_id
from ensemble_tagger.corpus.source import Source

_START = re.compile(r'\s*+(?:\[\s*+){0,2}(?:"(?:[^"\\]|\\.)*+"\s*+,\s*+)?\{\s*+"[^"]*+"\s*+:')
_BETWEEN = re.compile(r"[\s,]*+")
_LABEL_KEYS = ("label", "labels", "entities", "spans", "annotations", "result", "value")
_LONGEST_SENTENCE = 60  # words; a longer text is cut at its full stops
_EXPECTED = 'expected a list of "words" or "tokens", or a "text" with labelled stretches'


def recognise(source: Source) -> str | None:
    """JSON Lines that list their words are left to `jsonl`, which can be written back."""
    if not _START.match("".join(line[:100_000] for line in source.head[:8])):
        return None
    with suppress(ValueError, RecursionError):
        first = json.loads(source.head[0])
        is_plain = source.for_tagging or not _has_token_spans(first)
        return "jsonl" if jsonl.lists_words(first) and is_plain else "json"
    return "json"


def _has_token_spans(value: Any) -> bool:
    """As Prodigy has: its tokens are bare, and their labels stand apart."""
    return isinstance(value, dict) and "_input_hash" in value and "spans" in value


def _values(source: Source) -> Iterator[tuple[int, Any]]:
    """Each value of the file, or of the array that it is, with the line that it starts on."""
    text, decode = (
        "".join(line.rstrip("\r\n") + "\n" for line in source.lines()),
        json.JSONDecoder().raw_decode,
    )
    is_array = text.lstrip().startswith("[") and not re.match(r'\s*+\[\s*+"', text)
    at, end = (text.index("[") + 1, len(text.rstrip().removesuffix("]"))) if is_array else (0, len(text))
    number, counted = 1, 0
    while (between := _BETWEEN.match(text, at)) and (at := between.end()) < end:
        number, counted = number + text.count("\n", counted, at), at
        try:
            value, at = decode(text, at)
        except json.JSONDecodeError as error:
            raise source.error(error.lineno, f"not JSON ({error.msg} at column {error.colno})") from error
        except (ValueError, RecursionError) as error:
            raise source.error(number, str(error)) from error
        yield from ((number, each) for each in _unwrapped(value) if each is not None)


def _unwrapped(value: Any) -> list[Any]:
    """The sentences in {"data": [...]}, or in {"tokens": [[...], ...], "tags": [[...], ...]}."""
    if not isinstance(value, dict) or "label" in value or _text(value) is not None:
        return [value]
    lists = {key: each for key, each in value.items() if isinstance(each, list) and each}
    if jsonl.lists_words(lists):
        is_nested = all(isinstance(each[0], list) for each in lists.values())
        rows = (
            zip(*lists.values(), strict=True) if is_nested and len({*map(len, lists.values())}) == 1 else ()
        )
        return [dict(zip(lists, row, strict=True)) for row in rows] or [value]
    nested = [each for each in lists.values() if isinstance(each[0], dict | list)]
    return nested[0] if len(nested) == 1 else [value]


def _text(value: dict[str, Any]) -> str | None:
    data = value.get("data")
    texts = [value.get("text"), *([data.get("text"), *data.values()] if isinstance(data, dict) else [data])]
    return next((text for text in texts if isinstance(text, str)), None)


def _stretches(value: Any, text: str) -> Iterator[Stretch]:
    match value:
        case [int(start), int(stop), str(label), *_]:
            if not 0 <= start < stop <= len(text) or not label.strip():
                raise ValueError(f"the label {label!r} from {start} to {stop} does not fit its text")
            yield Stretch(start, stop, label)
        case {"start": int(start), "end": stop} | {"start_offset": int(start), "end_offset": stop}:
            said = value.get("text") if isinstance(stop, int) else None
            if isinstance(said, str) and said.replace("\\n", " ").split() != text[start:stop].split():
                raise ValueError(f"the text has no {said[:40]!r} from {start} to {stop}")
            label = value.get("labels") or value.get("label") or ""
            yield from _stretches([start, stop, str(label[0] if isinstance(label, list) else label)], text)
        case [{"result": _}, *_]:  # one for each annotator, of whom the first counts
            kept = [each for each in value if isinstance(each, dict) and not each.get("was_cancelled")]
            yield from _stretches(kept[0] if kept else None, text)
        case list():
            yield from (stretch for each in value for stretch in _stretches(each, text))
        case dict():
            yield from (stretch for key in _LABEL_KEYS for stretch in _stretches(value.get(key), text))


def _record(number: int, value: Any) -> tuple[Record, bool]:
    """A sentence, and whether it was cut from a text."""
    match value:
        case [str(), dict()]:  # as spaCy is trained
            value = value[1] | {"text": value[0]}
        case list():
            value = {"tokens": value}
    if not isinstance(value, dict):
        raise ValueError(_EXPECTED)
    if has_surrogate(json.dumps(value, ensure_ascii=False)):
        raise ValueError("half of a surrogate pair is not a character")
    id = with_id(value["id"] if isinstance(value.get("id"), str | int) else None)
    if jsonl.lists_words(value) and not _has_token_spans(value):
        words, columns = jsonl.words_and_columns(value)
        return Record([number] * len(words), words, columns, id), False
    if (text := _text(value)) is None:
        raise ValueError(_EXPECTED)
    tokens = marked_spans.tokens_of(text, list(set(_stretches(value, text))))
    return Record.of([number] * len(tokens), tokens, id), True


def read(source: Source, format: str) -> Iterator[Sentence]:
    found = []
    for number, value in _values(source):
        try:
            found.append(_record(number, value))
        except (ValueError, RecursionError) as error:
            raise source.error(number, str(error)) from error
    texts = [record for record, is_text in found if is_text]
    if texts and not any(map(marked_spans.is_labelled, texts)):
        raise source.error(1, f"{_EXPECTED}. To tag texts, save them alone as plain text")
    are_tags = source.column != "ner" and marked_spans.are_tags(texts)
    records: list[Record] = []
    for record, is_text in found:
        whole = marked_spans.with_tags(record) if is_text and are_tags else record
        records += whole.cut_at_stops() if is_text and len(whole.words) > _LONGEST_SENTENCE else [whole]
    return as_sentences(source, format, records)
