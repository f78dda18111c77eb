"""Interlinear texts from FieldWorks (FLEx), read at the level of words."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from ensemble_tagger.corpus.documents import ID, Structure
from ensemble_tagger.corpus.formats.interlinear import is_affix, joined, with_punctuation_tagged
from ensemble_tagger.corpus.formats.records import WORD, Record, Token, as_sentences
from ensemble_tagger.corpus.formats.xml_events import events
from ensemble_tagger.corpus.layers import TAG
from ensemble_tagger.corpus.sentence import Sentence
from ensemble_tagger.corpus.source import Source


def recognise(source: Source) -> str | None:
    start = "".join(line[:2_000] for line in source.head[:10]).lstrip()
    return "flex" if start.startswith("<") and "<interlinear-text" in start else None


def _item(element: Element, type: str) -> str:
    """Where there is one for each writing system, the first."""
    texts = (" ".join("".join(item.itertext()).split()) for item in element.iterfind(f"item[@type='{type}']"))
    return next(filter(None, texts), "")


def _tokens(word: Element) -> list[Token]:
    if marks := _item(word, "punct"):
        return [{WORD: mark} for mark in marks.split()]
    morphs = word.findall("morphemes/morph")
    stems = [morph for morph in morphs if not is_affix(_item(morph, "txt"))] or morphs or [word]
    token = {
        WORD: _item(word, "txt"),
        TAG: _item(word, "pos") or _item(stems[0], "msa"),
        "lemma": _item(stems[0], "cf"),
        "gloss": _item(word, "gls") or joined([_item(morph, "gls") for morph in morphs]),
        "morphemes": joined([_item(morph, "txt") for morph in morphs]),
    }
    return [token] if token[WORD] else []


def _records(source: Source) -> Iterator[Record]:
    about = Structure()
    # Some versions of FLEx call a phrase a word too.
    for kind, element, line, _ in events(source, ("phrase", "word", "item")):
        if kind == "start" and element.tag == "interlinear-text":
            about.document = {}
        elif kind == "start" and element.tag == "paragraph":
            about.paragraph = {}
        elif kind == "whole" and element.get("type") == "title" and about.document == {}:
            about.document = {ID: " ".join((element.text or "").split())}
        elif kind == "whole" and element.tag != "item":
            tokens = [token for word in element.iterfind("words/word") for token in _tokens(word)]
            said = {ID: _item(element, "segnum"), "translation": _item(element, "gls")}
            about.sentence = {key: value for key, value in said.items() if value}
            if tokens:
                yield Record.of([line] * len(tokens), with_punctuation_tagged(tokens), about.comments())
                about = Structure()


def read(source: Source, format: str) -> Iterator[Sentence]:
    return as_sentences(source, format, _records(source))
