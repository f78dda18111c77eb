"""Documents, paragraphs and their metadata, which travel with sentences as the comments of CoNLL-U.

A sentence that starts a document has `newdoc id = a`, and `meta::year = 1990` for each thing known of it. One
that starts a paragraph has `newpar`. Formats that have elements or columns for these turn them to and fro.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

Attributes = dict[str, str]

ID = "id"
NEW_DOCUMENT, NEW_PARAGRAPH = "newdoc", "newpar"
DOCUMENT, PARAGRAPH = "document", "paragraph"  # the headings of their columns in a table

_OF_DOCUMENT, _OF_PARAGRAPH, _OF_SENTENCE = "meta::", "par::", "sentence::"
_FREE_TEXT = "comment"
_opening = re.compile(r"(newdoc|newpar)(?:[ _]+id)?").fullmatch
_HEADINGS = {
    DOCUMENT: re.compile(r"doc(?:ument)?[ _-]?(?:id)?", re.IGNORECASE),
    PARAGRAPH: re.compile(r"paragraph[ _-]?(?:id)?", re.IGNORECASE),
}


@dataclass(slots=True)
class Structure:
    """The attributes of a sentence, and of the document and paragraph that it starts, if it does.

    >>> Structure.of(["newdoc id = a", "meta::year = 1990", "sent_id = 7"])
    Structure(document={'id': 'a', 'year': '1990'}, paragraph=None, sentence={'id': '7'})
    """

    document: Attributes | None = None
    paragraph: Attributes | None = None
    sentence: Attributes = field(default_factory=dict)

    @classmethod
    def of(cls, comments: Iterable[str]) -> "Structure":
        opened: dict[str, Attributes] = {}
        rest: Attributes = {}
        for comment in comments:
            key, equals, value = map(str.strip, comment.partition("="))
            if found := _opening(key):
                opened[found[1]] = {ID: value} if value else {}
            elif not equals or not key or " " in key:
                rest[_FREE_TEXT] = f"{rest.get(_FREE_TEXT, '')} {comment}".strip()
            elif key != "text":
                rest[ID if key == "sent_id" else key] = value
        for name, prefix in ((NEW_DOCUMENT, _OF_DOCUMENT), (NEW_PARAGRAPH, _OF_PARAGRAPH)):
            for key in [key for key in rest if key.startswith(prefix) and name in opened]:
                opened[name][key.removeprefix(prefix)] = rest.pop(key)
        return cls(opened.get(NEW_DOCUMENT), opened.get(NEW_PARAGRAPH), rest)

    def comments(self) -> list[str]:
        return [
            *_opening_comments(NEW_DOCUMENT, _OF_DOCUMENT, self.document),
            *_opening_comments(NEW_PARAGRAPH, _OF_PARAGRAPH, self.paragraph),
            *(f"{'sent_id' if key == ID else key} = {value}" for key, value in self.sentence.items()),
        ]


def _opening_comments(name: str, prefix: str, attributes: Attributes | None) -> Iterator[str]:
    if attributes is not None:
        yield f"{name} id = {attributes[ID]}" if attributes.get(ID) else name
        yield from (f"{prefix}{key} = {value}" for key, value in attributes.items() if key != ID)


def heading_of(typed: str) -> str | None:
    """Our name for a table's column, if it is about documents, paragraphs or sentences and not words."""
    typed = typed.strip()
    if typed.startswith((_OF_DOCUMENT, _OF_PARAGRAPH, _OF_SENTENCE)):
        return typed
    return next((name for name, spellings in _HEADINGS.items() if spellings.fullmatch(typed)), None)


class CellsFromComments:
    """Follows sentences, and gives the cells that each of their rows repeats, by heading."""

    def __init__(self) -> None:
        self._document: Attributes = {}
        self._paragraph: Attributes = {}
        self._documents = self._paragraphs = 0

    def __call__(self, comments: Iterable[str]) -> Attributes:
        found = Structure.of(comments)
        if found.document is not None:
            self._documents += 1
            self._document = _cells(DOCUMENT, _OF_DOCUMENT, {ID: str(self._documents)} | found.document)
            self._paragraph, self._paragraphs = {}, 0
        if found.paragraph is not None:
            self._paragraphs += 1
            self._paragraph = _cells(PARAGRAPH, _OF_PARAGRAPH, {ID: str(self._paragraphs)} | found.paragraph)
        own = {_OF_SENTENCE + key: value for key, value in found.sentence.items() if key != ID}
        return self._document | self._paragraph | own


def _cells(heading: str, prefix: str, attributes: Attributes) -> Attributes:
    return {heading if key == ID else prefix + key: value for key, value in attributes.items()}


class CommentsFromCells:
    """The reverse. An empty cell continues its document or paragraph."""

    def __init__(self) -> None:
        self._document = self._paragraph = ""

    def __call__(self, cells: Mapping[str, str]) -> list[str]:
        def starting(prefix: str) -> Attributes:
            return {
                key[len(prefix) :]: cell for key, cell in cells.items() if cell and key.startswith(prefix)
            }

        found = Structure(sentence=starting(_OF_SENTENCE))
        if cells.get(DOCUMENT, "") not in ("", self._document):
            self._document, self._paragraph = cells[DOCUMENT], ""
            found.document = {ID: self._document} | starting(_OF_DOCUMENT)
        if cells.get(PARAGRAPH, "") not in ("", self._paragraph):
            self._paragraph = cells[PARAGRAPH]
            is_counted = self._paragraph.isdecimal()  # within its document, so it is no id
            found.paragraph = ({} if is_counted else {ID: self._paragraph}) | starting(_OF_PARAGRAPH)
        return found.comments()
