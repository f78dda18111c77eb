"""A language's tagsets, and how the tags of its files translate into each."""

import fnmatch
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from ensemble_tagger.errors import LanguageError, unknown_name
from ensemble_tagger.language.plugin.lines import is_bare

UPOS = {
    "ADJ": "adjective",
    "ADP": "adposition",
    "ADV": "adverb",
    "AUX": "auxiliary",
    "CCONJ": "coordinating conjunction",
    "DET": "determiner",
    "INTJ": "interjection",
    "NOUN": "noun",
    "NUM": "numeral",
    "PART": "particle",
    "PRON": "pronoun",
    "PROPN": "proper noun",
    "PUNCT": "punctuation",
    "SCONJ": "subordinating conjunction",
    "SYM": "symbol",
    "VERB": "verb",
    "X": "other",
}

Blame = Callable[[Sequence[str | int], str], Exception]
"""Makes the error for a mistake at a key path of `language.yaml`."""
TagSettings = Mapping[str, str]
"""What `language.yaml` says of a tag: its `upos`, its `description` and its counterparts in other tagsets."""


class Tag(NamedTuple):
    upos: str
    description: str


class Tagsets(dict[str, dict[str, Tag]]):
    """Tagsets by name. The first is the one that the language's files use; `upos` is always there."""

    def __init__(self, declared: Mapping[str, Mapping[str, TagSettings]], blame: Blame) -> None:
        super().__init__({name: {} for name in declared})
        self["upos"] = {tag: Tag(tag, description) for tag, description in UPOS.items()}
        self.own_name = next(iter(self))
        self._counterparts: dict[tuple[str, str], str] = {}
        if "upos" in declared:
            raise blame(("tagsets", "upos"), "the tagset 'upos' is built in. Give yours another name")
        for name, tags in declared.items():
            for tag, settings in tags.items():
                if name == self.own_name and tag.partition(".")[0] in tags.keys() - {tag}:
                    continue  # a subtag, listed only to give it other counterparts
                upos = settings.get("upos") or tag
                if upos not in UPOS:
                    raise blame(("tagsets", name, tag), f"give the UPOS of {tag}, as in {{upos: NOUN}}")
                self[name][tag] = Tag(upos, settings.get("description", ""))
        for name, tags in declared.items():
            for tag, settings in tags.items():
                self._link(name, tag, settings, blame)

    def main_tag(self, tag: str) -> str | None:
        """`NOUN` for `NOUN`, `NOUN.plural` and `NOUN.oblique-`; None for what is no tag of the language."""
        own = self[self.own_name]
        return next((name for name in (tag, tag.partition(".")[0]) if name in own), None)

    def translate(self, tag: str, tagset: str) -> str:
        """A tag or subtag of the language's files, as a tag of one of its tagsets."""
        main = self.main_tag(tag) or tag
        while len(tag) > len(main) and (tag, tagset) not in self._counterparts:
            tag = tag.rpartition(".")[0]
        if (tag, tagset) in self._counterparts:
            return self._counterparts[tag, tagset]
        if main in self[tagset]:
            return main
        upos = self[self.own_name][main].upos
        return next((name for name, each in self[tagset].items() if each.upos == upos), upos)

    def meaning(self, tag: str) -> str:
        """A name that two subtags share if no tagset tells them apart."""
        return " ".join(self.translate(tag, name) for name in self)

    def check(self, name: str) -> str:
        if name not in self:
            raise LanguageError(unknown_name("tagset", name, self))
        return name

    def closest(self, tags: Iterable[str | None]) -> str:
        """The name of the tagset that has the most of these tags."""
        used = list(tags)
        return max(self, key=lambda name: sum(tag in self[name] for tag in used))

    def _link(self, name: str, tag: str, settings: TagSettings, blame: Blame) -> None:
        counterparts = {key: value for key, value in settings.items() if key != "description"}
        for other, counterpart in counterparts.items():
            keys = ("tagsets", name, tag, other)
            if other not in self:
                raise blame(keys, unknown_name("key", other, [*self, "description"]))
            if counterpart not in self[other]:
                raise blame(keys, unknown_name(f"{other} tag", counterpart, self[other]))
            if name == self.own_name:
                self._counterparts[tag, other] = counterpart


def is_bound(tag: str) -> bool:
    """Whether this is a subtag, such as `VERB.past-`, of a form that is no word until it takes an affix."""
    return tag.endswith("-") and "." in tag[1:]


def matching_tags(name: str, tags: Collection[str]) -> list[str]:
    """The tag of this name, or else those that it matches with `*` standing for any text."""
    if name in tags:
        return [str(name)]
    if not is_bare(name) or "*" not in name:
        return []
    wildcard = name.replace("[", "[[]").replace("?", "[?]")
    return [tag for tag in tags if fnmatch.fnmatchcase(tag, wildcard) and is_bound(tag) == name.endswith("-")]
