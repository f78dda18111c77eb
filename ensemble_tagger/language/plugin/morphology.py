"""A language's stems and affixes, read from `lexicon*.txt` and `affixes*.txt`."""

import functools
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from enum import IntEnum
from itertools import product
from typing import NamedTuple

from ensemble_tagger import limits
from ensemble_tagger.errors import unknown_name
from ensemble_tagger.language.normaliser import fold_prefix, fold_suffix
from ensemble_tagger.language.plugin.dictionary import Dictionary
from ensemble_tagger.language.plugin.lines import Line, is_keyword, split_at
from ensemble_tagger.language.plugin.tagset import Tagsets, is_bound, matching_tags

_AFFIX_EXAMPLE = "`NOUN: -s -y>ies -> NOUN.plural`"
_MARKS = ("listed", "derived", "inflected")


class Side(IntEnum):
    SUFFIX = 0
    PREFIX = 1
    COMPOUND = 2  # a listed word, standing before another as a prefix does


class Attachment(NamedTuple):
    """What a line of affixes does: a word with one of `bases` gets the tag `result`, or keeps its own.

    If it `derives`, the result is a word of its own in a dictionary, and not a form of its base.
    """

    bases: tuple[str, ...]
    result: str | None
    listed_only: bool
    derives: bool


class Affix(NamedTuple):
    """`written` stands at a word's edge where the base has `replaced`."""

    side: Side
    written: str
    replaced: str
    attachment: int


class Join(NamedTuple):
    left: str
    right: str
    joined: str


@dataclass
class Morphology:
    tags: list[str] = field(default_factory=list)
    stems: dict[str, list[str]] = field(default_factory=dict)
    attachments: list[Attachment] = field(default_factory=list)
    affixes: list[Affix] = field(default_factory=list)


class MorphologyReader:
    """Builds a `Morphology`. `fold` gives the form in which words are looked up."""

    def __init__(self, tagsets: Tagsets, fold: Callable[[str], str]) -> None:
        self._tagsets = tagsets
        self._fold = fold
        self._tags = dict.fromkeys(tagsets[tagsets.own_name])
        self._morphology = Morphology()
        self._joins: list[Join] = []
        self._upos = functools.cache(lambda tag: tagsets.translate(tag, "upos"))
        self.dictionary = Dictionary(fold, tagsets)

    def add_tag(self, tag: str, error: Callable[[str], Exception]) -> str:
        """A subtag exists once anything gives it to a word."""
        if tag not in self._tags:
            if self._tagsets.main_tag(tag) is None:
                raise error(unknown_name("tag", tag, self._tagsets[self._tagsets.own_name]))
            if len(self._tags) >= limits.MAX_LANGUAGE_TAGS:
                raise error(f"a language may have {limits.MAX_LANGUAGE_TAGS:,} tags and subtags")
            self._tags[str(tag)] = None
        return str(tag)

    def read(self, lexicon: Iterable[Line], affixes: Iterable[Line]) -> Morphology:
        self._read_lexicon(lexicon)
        lines, lemma_lines = [], []
        for line in affixes:
            if is_keyword(line.fields[0], "join", "drop"):
                self._joins += self._read_joins(line)
            elif is_keyword(line.fields[0], "lemma") and "lemma" not in self._tags:
                lemma_lines.append(line)
            else:
                lines.append((line, *self._split_result(line)))
        for line, fields, result, marks in lines:  # only now are all subtags and joins known
            number = len(self._morphology.attachments)
            is_compound = is_keyword(fields[0], "compound")
            bases, forms = (
                self._read_compound(line, fields) if is_compound else self._read_forms(line, fields)
            )
            changes_class = result is not None and any(self._upos(tag) != self._upos(result) for tag in bases)
            derives = is_compound or "derived" in marks or (changes_class and "inflected" not in marks)
            listed_only = is_compound or "listed" in marks
            self._morphology.attachments.append(Attachment(bases, result, listed_only, derives))
            for side, written, replaced in forms:
                self._morphology.affixes += self._with_joins(Affix(side, written, replaced, number))
                if len(self._morphology.affixes) > limits.MAX_AFFIX_FORMS:
                    raise line.error(
                        f"affixes, joins and compounds may make {limits.MAX_AFFIX_FORMS:,} forms"
                    )
        for line in lemma_lines:
            self._read_lemma_endings(line)
        self._morphology.tags = list(self._tags)
        return self._morphology

    def _read_lexicon(self, lines: Iterable[Line]) -> None:
        words: list[str] = []
        readings = []
        for line in lines:
            listed, tags = self._split_entry(line)
            tags, lemma = self._split_lemma(line, tags)
            if any("\n" in word or len(word) > limits.MAX_ANALYSED_LENGTH for word in listed):
                raise line.error(f"a word is one line of at most {limits.MAX_ANALYSED_LENGTH} characters")
            words += map(line.word, listed)
            readings += [([self.add_tag(tag, line.error) for tag in tags], lemma)] * len(listed)
        stems = self._fold("\n".join(words)).split("\n")
        for stem, word, (tags, lemma) in zip(stems, words, readings, strict=False):
            known = self._morphology.stems.setdefault(stem, [])
            known += [tag for tag in dict.fromkeys(tags) if tag not in known]
            for tag in tags:
                self.dictionary.add_stem(stem, tag, str(word), lemma)

    def _split_lemma(self, line: Line, fields: list[str]) -> tuple[list[str], str | None]:
        tags, *lemma = [fields] if "=" in self._tags else split_at(fields, "=")
        if not lemma:
            return tags, None
        if not tags or [len(each) for each in lemma] != [1]:
            raise line.error("write one lemma after the tags: `went VERB = go`, or `VERB = go: went gone`")
        if not lemma[0][0].strip() or any(character in lemma[0][0] for character in "\t\r\n"):
            raise line.error("a lemma may not be empty, nor hold a tab or a line break")
        return tags, str(line.word(lemma[0][0]))

    def _read_lemma_endings(self, line: Line) -> None:
        parts = split_at(line.fields[1:], ":")
        if len(parts) != 2 or not all(parts) or not all(map(_is_ending, parts[1])):
            raise line.error("a lemma line reads like `lemma VERB: -re -c>cere`")
        for tag, form in product(self._read_tags(line, parts[0]), parts[1]):
            old, _, new = form[1:].rpartition(">")
            self.dictionary.add_ending(tag, fold_suffix(self._fold, old), unicodedata.normalize("NFC", new))

    def _split_entry(self, line: Line) -> tuple[list[str], list[str]]:
        first, *rest = line.fields
        colon = next((at for at, each in enumerate(rest, 1) if is_keyword(each, ":")), None)
        if colon is not None:
            return line.fields[colon + 1 :], line.fields[:colon]
        if not rest:
            raise line.error(f"{first!r:.60} has no tag. Write `word TAG`, or `TAG: word word`")
        cell, tab, _ = line.text.partition("\t")
        length = len(cell.split())
        if tab and 1 < length < len(line.fields) and line.fields[:length] == cell.split():
            return [" ".join(line.fields[:length])], line.fields[length:]
        return [first], rest

    def _split_result(self, line: Line) -> tuple[list[str], str | None, list[str]]:
        fields, marks = line.fields[:], []
        while fields and is_keyword(fields[-1], *_MARKS) and fields[-1] not in self._tags:
            marks.append(fields.pop())
        if "derived" in marks and "inflected" in marks:
            raise line.error("a line is `derived` or `inflected`, not both")
        fields, *result = split_at(fields, "->", "→")
        if not fields or [len(each) for each in result] not in ([], [1]):
            raise line.error(f"an affix line reads like {_AFFIX_EXAMPLE}, with one tag after the arrow")
        return fields, self.add_tag(result[0][0], line.error) if result else None, marks

    def _read_tags(self, line: Line, names: list[str]) -> tuple[str, ...]:
        tags: list[str] = []
        for name in names:
            matches = matching_tags(name, self._tags)
            if not matches:
                raise line.error(unknown_name("tag", name, self._tags))
            tags += matches
        return tuple(tags)

    def _read_forms(
        self, line: Line, fields: list[str]
    ) -> tuple[tuple[str, ...], list[tuple[Side, str, str]]]:
        parts = split_at(fields, ":")
        if len(parts) != 2 or not all(parts):
            raise line.error(f"an affix line reads like {_AFFIX_EXAMPLE}")
        forms = []
        for form in parts[1]:
            if not (form.startswith("-") or form.endswith("-")) or form.count(">") > 1 or ",-" in form:
                raise line.error(f"{form!r:.60} is no affix. A suffix is written -s, and a prefix un-")
            if len(form) > limits.MAX_ANALYSED_LENGTH:
                raise line.error(f"an affix may have {limits.MAX_ANALYSED_LENGTH} characters")
            side = Side.SUFFIX if form.startswith("-") else Side.PREFIX
            replaced, _, written = (form[1:] if side == Side.SUFFIX else form[:-1]).rpartition(">")
            fold_part = fold_suffix if side == Side.SUFFIX else fold_prefix
            forms.append((side, fold_part(self._fold, written), fold_part(self._fold, replaced)))
        return self._read_tags(line, parts[0]), forms

    def _read_compound(
        self, line: Line, fields: list[str]
    ) -> tuple[tuple[str, ...], list[tuple[Side, str, str]]]:
        parts = split_at(fields[1:], "+")
        if len(parts) != 2 or not all(parts):
            raise line.error("a compound line reads like `compound ADJ NOUN + NOUN`")
        first = set(self._read_tags(line, parts[0]))
        stems = [stem for stem, tags in self._morphology.stems.items() if not first.isdisjoint(tags)]
        return self._read_tags(line, parts[1]), [(Side.COMPOUND, stem, "") for stem in stems]

    def _read_joins(self, line: Line) -> list[Join]:
        keyword, *fields = (self._fold(each) if index else each for index, each in enumerate(line.fields))
        parts = split_at(fields, *(("before",) if keyword == "drop" else ("+", "->", "→")))
        if keyword == "drop" and len(parts) == 2 and all(parts):
            return [Join(left, right, right) for left, right in product(*parts)]
        if keyword == "join" and len(parts) == 3 and all(parts) and len(parts[2]) == 1:
            return [Join(*letters) for letters in product(*parts)]
        raise line.error("write `drop e before i a` or `join a + i -> e`")

    def _with_joins(self, affix: Affix) -> Iterator[Affix]:
        """An affix, and each form that it takes where it runs into its base."""
        yield affix
        form = affix.written
        if not form or affix.replaced:
            return
        for left, right, joined in self._joins:
            if affix.side == Side.SUFFIX:
                if right and form.startswith(right):
                    yield affix._replace(written=joined + form[len(right) :], replaced=left)
            elif form.endswith(left) and (left or _ends_in_letter(form)):
                yield affix._replace(written=form[: len(form) - len(left)] + joined, replaced=right)


def _is_ending(form: str) -> bool:
    return form.startswith("-") and form.count(">") < 2 and len(form.split()) == 1 and ",-" not in form


def _ends_in_letter(text: str) -> bool:
    """A vowel sign can follow a letter, with its inherent vowel, but not another sign."""
    return unicodedata.category(text[-1]).startswith("L")


def word_tags(morphology: Morphology) -> list[str]:
    """The tags that a whole word can have."""
    return [tag for tag in morphology.tags if not is_bound(tag)]
