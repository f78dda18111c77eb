"""Reading XML a piece at a time. Entities are refused, and nothing that a file refers to is fetched."""

import re
from collections.abc import Container, Iterator
from typing import Literal, NamedTuple
from xml.etree.ElementTree import Element, TreeBuilder

from ensemble_tagger import limits
from ensemble_tagger.corpus.source import Source

_DECLARATION = re.compile(r"<\?xml\s[^<>]*+>")


class Event(NamedTuple):
    """Names are in lower case, without their namespace. Loose `text` comes with the element that holds it."""

    kind: Literal["start", "end", "text", "whole"]
    element: Element
    line: int
    text: str = ""


def _plain(name: str) -> str:
    return name.rpartition("}")[2].lower()


class _Collector:
    def __init__(self, source: Source, whole: Container[str]) -> None:
        from defusedxml.ElementTree import XMLParser

        self.source, self.whole = source, whole
        self.parser = XMLParser(target=self)
        self.events: list[Event] = []
        self._open: list[Element] = []
        self._builder: TreeBuilder | None = None
        self._depth = self._line = 0  # of the element that is being built
        self._text: list[str] = []

    @property
    def line(self) -> int:
        return int(self.parser.parser.CurrentLineNumber)

    def _end_text(self) -> None:
        if (text := "".join(self._text)).strip():
            self.events.append(Event("text", self._open[-1], self.line, text))
        self._text.clear()

    def start(self, name: str, attributes: dict[str, str]) -> None:
        self._end_text()
        element = Element(_plain(name), {_plain(key): value for key, value in attributes.items()})
        self._open.append(element)
        if len(self._open) > limits.MAX_TREE_DEPTH:
            raise self.source.error(self.line, f"elements nest past the limit of {limits.MAX_TREE_DEPTH}")
        if not self._builder and element.tag in self.whole:
            self._builder, self._depth, self._line = TreeBuilder(), len(self._open), self.line
        if self._builder:
            self._builder.start(element.tag, element.attrib)
        else:
            self.events.append(Event("start", element, self.line))

    def data(self, text: str) -> None:
        (self._builder.data if self._builder else self._text.append)(text)

    def end(self, name: str) -> None:
        self._end_text()
        element = self._open.pop()
        if not self._builder:
            self.events.append(Event("end", element, self.line))
            return
        element = self._builder.end(element.tag)
        if len(self._open) < self._depth:
            self.events.append(Event("whole", element, self._line))
            self._builder = None


def events(source: Source, whole: Container[str]) -> Iterator[Event]:
    """Where elements start and end. Those named in `whole` come as one event, with all that they hold."""
    from defusedxml import DefusedXmlException
    from defusedxml.ElementTree import ParseError

    collector = _Collector(source, whole)
    # A root of our own lets in files that were joined, or that never had one.
    root = ("", "") if any("<!DOCTYPE" in line for line in source.head) else ("<file>", "</file>")
    try:
        collector.parser.feed(root[0])
        for lines in source.blocks():
            collector.parser.feed(_DECLARATION.sub("", "".join(lines)))
            yield from collector.events
            collector.events.clear()
        collector.parser.feed(root[1])
        collector.parser.close()
    except DefusedXmlException as error:
        message = "XML that declares entities or refers to other files is refused; write their text out"
        raise source.error(collector.line, message) from error
    except ParseError as error:
        line = error.position[0] if hasattr(error, "position") else error.lineno
        raise source.error(
            line, f"this is not well-formed XML: {str(error).partition(': line')[0]}"
        ) from error
    yield from collector.events
