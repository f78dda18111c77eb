"""Pieces of XML and HTML between words, and the documents, paragraphs and sentences that they open."""

import html
import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from ensemble_tagger.corpus.documents import Attributes, Structure

Markup = tuple[int, str]  # the word that a piece stands before, and the piece as it was typed

DOCUMENTS = ("text", "doc", "document")
PARAGRAPH, SENTENCE = "p", "s"

_TAG = re.compile(r"<(/?)([A-Za-z][\w:.-]*+)([^<]*)>")
_ATTRIBUTE = re.compile(r"""(?<![\w:.-])([\w:.-]++)\s*+=\s*+(?:"([^"]*+)"|'([^']*+)'|([^\s"']++))""")
_UNFIT_FOR_A_NAME = re.compile(r"^(?=[\d-])|[^\w-]+")


class Tag(NamedTuple):
    """`name` is in lower case, and empty for a comment, a whole script and the like."""

    name: str = ""
    opens: bool = False
    closes: bool = False
    inside: str = ""

    @classmethod
    def of(cls, piece: str) -> "Tag":
        """
        >>> Tag.of('<Doc title="R&amp;D">').attributes
        {'title': 'R&D'}
        """
        found = _TAG.fullmatch(piece)
        if not found:
            return cls()
        return cls(found[2].lower(), not found[1] and not piece.endswith("/>"), bool(found[1]), found[3])

    @property
    def attributes(self) -> Attributes:
        found = _ATTRIBUTE.findall(self.inside)
        return {key.removeprefix("xml:"): html.unescape("".join(values)) for key, *values in found}

    @property
    def starts_document(self) -> bool:
        """A bare `<text>` is as likely to be a part of one."""
        return self.opens and self.name in DOCUMENTS and (self.name != "text" or "=" in self.inside)


def opened_by(tags: Iterable[Tag]) -> Structure:
    """What starts at a sentence that follows these tags."""
    found = Structure()
    for tag in tags:
        if tag.starts_document:
            found.document = tag.attributes | (found.document or {})
        elif tag.opens and tag.name == PARAGRAPH:
            found.paragraph = tag.attributes
        elif tag.opens and tag.name == SENTENCE:
            found.sentence = tag.attributes
    return found


def start_tag(name: str, attributes: Mapping[str, str]) -> str:
    pairs = (
        f' {_UNFIT_FOR_A_NAME.sub("_", key)}="{escaped(" ".join(value.split())).replace(chr(34), "&quot;")}"'
        for key, value in attributes.items()
    )
    return f"<{name}{''.join(pairs)}>"


def escaped(text: str) -> str:
    return html.escape(text, quote=False)


def on_lines(pieces: Iterable[str]) -> str:
    """Each piece on a line of its own. The brackets of CDATA go, as they would be read as words there."""
    return "".join(" ".join(piece.split()) + "\n" for piece in pieces if piece[0] + piece[-1] == "<>")
