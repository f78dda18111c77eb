"""XML with an element for each word, as in TEI: `<s><w pos="NN" lemma="dog">dogs</w> ...</s>`."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from ensemble_tagger import limits
from ensemble_tagger.corpus.detect.shapes import is_punctuation, words_and_marks
from ensemble_tagger.corpus.documents import ID, Structure
from ensemble_tagger.corpus.formats.records import PUNCTUATION_TAG, WORD, Record, Token, as_sentences
from ensemble_tagger.corpus.formats.xml_events import events
from ensemble_tagger.corpus.sentence import Sentence
from ensemble_tagger.corpus.source import Source
from ensemble_tagger.corpus.spans import OUTSIDE

_WORDS = ("w", "word", "token", "tok", "wf", "t")
_TOKENS = (*_WORDS, "pc", "c", "punc", "punct", "choice")
_SENTENCES = ("s", "se", "sent", "sentence")
_DOCUMENTS = ("tei", "text", "doc", "document")
_BLOCKS = (*_SENTENCES, *_DOCUMENTS, "p", "head", "title", "u", "ab", "div", "item", "cell", "lg", "note")
_NAMES = {"persname": "PER", "placename": "LOC", "orgname": "ORG", "name": "NAME"}
_RUNNING = (*_SENTENCES, *_NAMES, "hi", "q", "seg", "foreign")  # loose text in these is words, untagged
_FORMS = ("form", "word", "orth", "t", "text", "norm")
_TAGS = ("pos", "upos", "xpos", "tag", "postag", "part-of-speech", "ctag", "c5", "msd", "ana", "gr", "type")
_LEMMAS = ("hw", "base", "lem", "lex")
_NOT_LAYERS = (*_FORMS[:-1], "id", "n", "join", "lang", "space", "disamb")
_OPENING = re.compile(rf"<(?:{'|'.join(_WORDS)})[\s>]", re.IGNORECASE)
_ELEMENT = re.compile(rf"<({'|'.join(_TOKENS)})\b[^<>]*?(?:/>|>.{{0,2000}}?</\1>)", re.IGNORECASE | re.DOTALL)
_NAMED_WORD = re.compile(rf"<(?:{'|'.join(_NAMES)})\b[^<>]*+>\s*+{_OPENING.pattern}", re.IGNORECASE)
_MARKUP = re.compile(r"<[^<>]*+>")


def recognise(source: Source) -> str | None:
    """Text with markup may mark a word here and there, but not most of them."""
    if not source.head[0].lstrip().startswith("<"):
        return None
    text = "".join(source.sample)
    if not (first := _OPENING.search(text)):
        return None
    text = text[first.start() : first.start() + 20_000]
    loose = [word for word in _MARKUP.sub(" ", _ELEMENT.sub(" ", text)).split() if not is_punctuation(word)]
    words = [found[0] for found in _ELEMENT.finditer(text)]
    are_phrases = sum(len(_MARKUP.sub("", word).split()) for word in words if word.count("<") < 3) > 2 * len(
        words
    )
    return "xml" if len(words) > len(loose) and not are_phrases else None


def _text(element: Element) -> str:
    """Of the spellings that a `choice` offers, the first."""
    children = list(element)[: 1 if element.tag == "choice" else None]
    return (element.text or "") + "".join(_text(child) + (child.tail or "") for child in children)


def _tokens(element: Element) -> Iterator[Token]:
    """A token's fields are its attributes, and the elements in it. It may be made of several words."""
    parts = list(element)[:1] if element.tag == "choice" else element.findall(element.tag)
    if parts or element.tag not in _TOKENS:
        inner = parts or list(element)
        yield from (token for part in inner for token in _tokens(part))
        yield from () if inner else ({WORD: word} for word in _text(element).split())
        return
    if element.tag == "t" and "word" not in element.attrib:
        return  # TIGER's word, but FoLiA's text of a whole sentence
    fields = dict(element.attrib)
    is_described = any(child.tag in _FORMS for child in element)
    for child in element.iterfind(".//*"):
        if child.tag == "ana":
            fields = child.attrib | fields
        elif is_described and len(child) == 0:
            fields.setdefault(child.tag, child.text or child.get("class", ""))
    if not is_described and _text(element).strip():
        fields["form"] = _text(element)
    word = " ".join(next((fields[key] for key in _FORMS if fields.get(key)), "").split())
    token = {"lemma" if key in _LEMMAS else key: value.strip() for key, value in fields.items()}
    if token.get("msd", "").startswith("UPosTag="):
        token["upos"], _, token["feats"] = token.pop("msd").removeprefix("UPosTag=").partition("|")
    if "ana" in token:  # which points to the tag's definition
        token["ana"] = token["ana"].removeprefix("#")
    if word:
        yield {key: value for key, value in token.items() if key not in _NOT_LAYERS} | {WORD: word}


def _records(source: Source) -> Iterator[Record]:
    tokens: list[Token] = []
    numbers: list[int] = []
    names: list[str] = []
    about, depth = Structure(), 0  # `depth` counts the open sentences
    label = OUTSIDE
    has_names = bool(_NAMED_WORD.search("".join(source.sample)))
    for kind, element, line, text in events(source, _TOKENS):
        name = element.tag
        if kind == "whole" or (
            kind == "text" and ((depth and name in _RUNNING) or (tokens and is_punctuation(text)))
        ):
            for token in _tokens(element) if kind == "whole" else ({WORD: w} for w in words_and_marks(text)):
                tokens.append(token | ({"ner": label if names else OUTSIDE} if has_names else {}))
                numbers.append(line)
                label = label.replace("B-", "I-", 1)
            if len(tokens) > limits.MAX_SENTENCE_LINES:
                raise source.endless_sentence(numbers[0])
        elif kind != "text" and name in _NAMES:
            names = [*names, name] if kind == "start" else names[:-1]
            if kind == "start" and len(names) == 1:
                label = "B-" + "_".join((element.get("type", "").strip() or _NAMES[name]).split())
        elif kind != "text" and (name in _SENTENCES or (not depth and name in (*_BLOCKS, "file"))):
            if tokens:
                record = _record(numbers, tokens, about)
                yield from [record] if depth else record.cut_at_stops()
                tokens, numbers, about = [], [], Structure()
            id = {ID: found} if (found := element.get("id") or element.get("n")) else {}
            if name in _SENTENCES:
                depth, about.sentence = (depth + 1, id) if kind == "start" else (depth - 1, {})
            elif kind == "start" and name in _DOCUMENTS and id:
                about.document = id
            elif kind == "start" and name == "p":
                about.paragraph = {}
    yield from _record(numbers, tokens, about).cut_at_stops()


def _record(numbers: list[int], tokens: list[Token], about: Structure) -> Record:
    record = Record.of(numbers, tokens, about.comments())
    tags = next((record.columns[key] for key in _TAGS if key in record.columns), [])
    for index, tag in enumerate(tags):
        tags[index] = tag or (PUNCTUATION_TAG if is_punctuation(record.words[index]) else "")
    return record


def read(source: Source, format: str) -> Iterator[Sentence]:
    return as_sentences(source, format, _records(source), _TAGS)
