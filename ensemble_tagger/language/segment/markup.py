"""XML and HTML in raw text: taken out before the text is cut, and kept for the output.

So is the line end after a soft hyphen, which a typesetter put inside a word.
"""

import html
from bisect import bisect_right
from collections.abc import Iterator
from functools import cache
from html.entities import html5
from typing import Any, NamedTuple

import numpy as np
import regex

from ensemble_tagger import limits
from ensemble_tagger.language.segment.words import PARAGRAPH_BREAK, SENTENCE_BREAK, Numbers

# The elements of HTML and TEI that part paragraphs, and those that may stand inside a word.
_BLOCKS = frozenset(
    """address article aside blockquote body caption dd details div dl doc document dt figcaption figure
    footer form h1 h2 h3 h4 h5 h6 head header hr html item li main nav ol option p para paragraph pre section
    summary table td text th title tr ul""".split()  # noqa: SIM905
)
INLINE_ELEMENTS = frozenset(
    "a abbr b bdi bdo big cite code del em font hi i ins mark q small span strong tt u wbr".split()  # noqa: SIM905
)
_SENTENCES = ("s", "sentence")
_BETWEEN_WORDS = ("br", "lb", "pb", "w", "pc", "c", "name", "img")  # even on a line of their own

# No piece may hold the start of another of its kind, so text without an end to one is passed only once.
_PIECE = r"""
    <(?<!<<) (?:
        !-- (?: [^<-]++ | (?!<!--|-->). )*+ -->
        | (?i:script|style) (?:\s[^<>]*+)? (?<!/)> (?: [^<]++ | (?!</?(?i:script|style)\b)< )*+
          (?: </(?i:script|style)\s*+> | (?P<open> UNFINISHED ) )
        | !\[CDATA\[ | ![A-Za-z] [^<>]*+ > | \?[A-Za-z] [^<>]*+ (?<=\?)>
        | /(?P<name> [A-Za-z][\w:.-]*+ ) \s*+>
        | (?P<name> [A-Za-z][\w:.-]*+ )
          (?: \s++ (?P<attribute> [\w:.@-]++ )
              (?: \s*+ (?P<value> = ) \s*+ (?: "[^"<]*+" | '[^'<]*+' | [^\s"'<>]++ ) )? )*+
          \s*+ /?>
    )
    | \]\]>
    | (?<=\xad) (?>\r\n|[\r\n]) [ \t]*+ (?=\p{L})
    | & (?: \#\d{1,7} | \#[xX][0-9a-fA-F]{1,6} | [A-Za-z][A-Za-z0-9]{1,31} ) ;
"""
_FLAGS = frozenset(["async", "checked", "controls", "disabled", "hidden", "nowrap", "open", "selected"])
_OPENING = regex.compile(r"[<&\]]|[\r\n](?<=\xad.)", regex.DOTALL)
_LINE = regex.compile(r"[^\r\n]+")
_rest_of_line = regex.compile(r"[ \t]*(?:\r\n|[\r\n]|\Z)").match
_letters_meet = regex.compile(r"\w\w").fullmatch


@cache
def _pieces(may_go_on: bool) -> Any:
    """A script whose end has not come is `open` if the text may go on, and else only a start tag."""
    return regex.compile(
        _PIECE.replace("UNFINISHED", r"\Z" if may_go_on else "(?!)"), regex.VERBOSE | regex.DOTALL
    )


class Piece(NamedTuple):
    """A tag, comment or the like, and its place in the input. One that `closes` ends text on its own line."""

    text: str
    start: int
    closes: bool


class MarkupRemover:
    """Gives the plain text of an input that arrives in whole lines, and the way back to the input's offsets.

    With `by_line`, no piece of markup runs over a line's end, and none ends a sentence.
    """

    def __init__(self, by_line: bool = False) -> None:
        self.pieces: list[Piece] = []
        self.held = ""
        self._by_line = by_line
        self._has_tags = False
        self._taken = self._given = 0
        # From each of these offsets in the plain text on, the input is so many characters ahead.
        self._places, self._leads = [0], [0]
        # The same for the ends of words: markup after a word is not part of it.
        self._end_leads = [0]

    def add(self, text: str, is_last: bool = False) -> tuple[str, str]:
        """The input that can be dealt with now, and its plain text. Lines of unfinished markup are `held`."""
        text, self.held = self.held + text, ""
        plain = text
        if any(sign in text for sign in ("<", "\xad\n", "\xad\r", *(("&", "]]>") if self._has_tags else ()))):
            text, found = self._find(text, is_last)
            plain = "".join(self._without(text, found))
        self._taken += len(text)
        self._given += len(plain)
        return text, plain

    def source_spans(self, starts: Numbers, ends: Numbers) -> tuple[Numbers, Numbers]:
        """Where stretches of the plain text lie in the input."""
        if len(self._places) == 1:
            return starts + self._leads[0], ends + self._leads[0]
        places, leads = np.array(self._places), np.array(self._leads)
        last = places.searchsorted(ends, "right") - 1
        ends = ends + np.where(places[last] == ends, np.array(self._end_leads)[last], leads[last])
        return starts + leads[places.searchsorted(starts, "right") - 1], ends

    def forget(self, before: int) -> None:
        """No plain text before this offset will be asked about."""
        done = bisect_right(self._places, before) - 1
        del self._places[:done], self._leads[:done], self._end_leads[:done]

    def _find(self, text: str, is_last: bool) -> tuple[str, list[Any]]:
        if self._by_line:
            spans = (line.span() for line in _LINE.finditer(text))
            return text, [match for span in spans for match in _pieces(False).finditer(text, *span)]
        found: list[Any] = []
        for opening in _OPENING.finditer(text):
            start = opening.start()
            if found and start < found[-1].end():
                continue
            may_go_on = not is_last and len(text) - start <= limits.MAX_MARKUP_CHARACTERS
            match = _pieces(may_go_on).match(text, start, partial=may_go_on)
            if match and (match.partial or match["open"] is not None):
                stop = _line_start(text, start)
                while found and found[-1].end() >= stop:
                    stop = _line_start(text, found.pop().start())
                self.held = text[stop:]
                return text[:stop], found
            if match:
                found.append(match)
        return text, found

    def _without(self, text: str, found: list[Any]) -> Iterator[str]:
        done, given = 0, self._given
        last, after_text = "", False  # the last plain character, and whether its line has any but spaces
        for match in found:
            start, end = match.span()
            is_reference = match[0].startswith("&")
            if not self._is_markup(match):
                continue
            before = text[done:start]
            line = _line_start(before, len(before))
            last, after_text = before[-1:] or last, bool(before[line:].strip()) or (after_text and not line)
            if match[0].isspace():
                instead = ""
            elif is_reference:
                instead = html.unescape(match[0]).replace("\n", " ").replace("\r", " ")
                after_text = after_text or bool(instead.strip())
            else:
                self._has_tags = True
                closes = after_text and match[0].startswith(("</", "]]>"))
                self.pieces.append(Piece(match[0], self._taken + start, closes))
                instead, end = self._in_place_of(match, last, after_text)
            yield before + instead
            given += len(before) + len(instead)
            self._note(given, self._taken + end - given, is_spelled=is_reference)
            done, last = end, instead[-1:] or last
        yield text[done:]

    def _is_markup(self, match: Any) -> bool:
        """Not what only looks like it: `a <b and c> d`, or `&amp;` in a text that has had no tag."""
        if match[0].startswith("<"):
            return bool(match["value"]) or _FLAGS.issuperset(match.captures("attribute"))
        return match[0].isspace() or (
            self._has_tags and (match[0].startswith(("&#", "]")) or match[0][1:] in html5)
        )

    def _in_place_of(self, tag: Any, last: str, after_text: bool) -> tuple[str, int]:
        """What stands for a piece of markup that follows this character, and where the input goes on."""
        name, end = (tag["name"] or "").lower(), tag.end()
        if name in _BLOCKS or name in _SENTENCES:
            return " " if self._by_line else PARAGRAPH_BREAK if name in _BLOCKS else SENTENCE_BREAK, end
        if rest := _rest_of_line(tag.string, end):
            if name and name not in INLINE_ELEMENTS and name not in _BETWEEN_WORDS and _fills_line(tag):
                return SENTENCE_BREAK, end
            if not after_text:
                return "", rest.end()  # else a blank line would be left
        parts_words = name not in INLINE_ELEMENTS and _letters_meet(last + tag.string[end : end + 1])
        return " " if parts_words or name == "br" else "", end

    def _note(self, place: int, lead: int, is_spelled: bool) -> None:
        if place == self._places[-1]:
            self._leads[-1] = lead
        else:
            self._places.append(place)
            self._end_leads.append(lead if is_spelled else self._leads[-1])
            self._leads.append(lead)


def _fills_line(tag: Any) -> bool:
    """Whether a tag that ends its line stands alone there, or closes the element that began the line."""
    line = tag.string[_line_start(tag.string, tag.start()) : tag.start()].lstrip()
    return not line or (tag[0][1] == "/" and line.startswith(f"<{tag['name']}"))


def _line_start(text: str, at: int) -> int:
    start = text.rfind("\n", 0, at) + 1
    return text.rfind("\r", start, at) + 1 or start
