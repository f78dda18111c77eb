"""How a language's words are entered in a dictionary: the lemma of each stem, in its real spelling."""

import unicodedata
from collections.abc import Callable
from os.path import commonprefix

from ensemble_tagger.language.normaliser import fold_prefix, lower_case
from ensemble_tagger.language.plugin.tagset import Tagsets

_KEEP_THEIR_CAPITALS = ("PROPN", "X")


class Dictionary:
    """Stems are looked up in their folded form, which is how the analyser finds them; lemmas are not folded.

    A word comes as it was `written` and as it was `folded`.
    """

    def __init__(self, fold: Callable[[str], str], tagsets: Tagsets) -> None:
        self._fold, self._tagsets = fold, tagsets
        self._keeps_capitals: dict[str, bool] = {}
        self._endings: dict[str, dict[str, str]] = {}
        self._entries: dict[tuple[str, str], dict[str, bool]] = {}  # spellings, and whether each is named

    def add_stem(self, stem: str, tag: str, written: str, lemma: str | None) -> None:
        if lemma or not (written.islower() and self._is_name(tag)):  # else the text knows the capitals
            spelling = unicodedata.normalize("NFC", lemma or written)
            self._entries.setdefault((stem, tag), {}).setdefault(spelling, lemma is not None)

    def add_ending(self, tag: str, old: str, new: str) -> None:
        """A stem with this tag is entered with `new` in place of `old`. The longest `old` counts."""
        endings = {old: new} | self._endings.get(tag, {})
        self._endings[tag] = dict(sorted(endings.items(), key=lambda ending: -len(ending[0])))

    def listed(self, stem: str, tag: str) -> list[str]:
        """The lemmas of a listed stem: more than one where different words are folded alike."""
        return [
            spelling if named else self._enter(stem, tag, spelling, stem)
            for spelling, named in self._entries.get((stem, tag), {}).items()
        ]

    @staticmethod
    def nearest_first(lemmas: list[str], written: str) -> list[str]:
        return sorted(lemmas, key=lambda lemma: -_shared_length(lemma, written))

    def unlisted(self, stem: str, tag: str, written: str, folded: str) -> str:
        """The lemma of a stem that was guessed, or made by affixes, spelled as the word spells it."""
        if written != folded and not self._is_name(tag):
            written = lower_case(written)
        return self._enter(stem, tag, written, folded)

    def prefixed(self, whole: str, head: str, tag: str, written: str, folded: str) -> str | None:
        """The lemma of `whole` if its `head` is irregular: *underwent* follows *went*."""
        for lemma, named in self._entries.get((head, tag), {}).items():
            shared = _shared_length(head, self._fold(lemma))
            if named and whole.endswith(head[shared:]):
                start = self._respell(whole[: len(whole) - len(head) + shared], lower_case(written), folded)
                return start + lemma[len(self._respell(head[:shared], lemma, self._fold(lemma))) :]
        return None

    def _is_name(self, tag: str) -> bool:
        if tag not in self._keeps_capitals:
            self._keeps_capitals[tag] = self._tagsets.translate(tag, "upos") in _KEEP_THEIR_CAPITALS
        return self._keeps_capitals[tag]

    def _enter(self, stem: str, tag: str, written: str, folded: str) -> str:
        if tag in self._endings:
            for old, new in self._endings[tag].items():
                if stem.endswith(old) and stem != old:
                    return self._respell(stem.removesuffix(old), written, folded) + new
        return stem if written == folded else self._respell(stem, written, folded)

    def _respell(self, part: str, written: str, folded: str) -> str:
        """Give a part of a folded word its written letters, as far as the two run together."""
        if written == folded or not part:
            return part
        if part == folded:
            return written
        start = max(folded.find(part), 0)
        shared = _shared_length(part, folded[start:])
        first = self._written_length(start, written, folded) if start else 0
        last = self._written_length(start + shared, written, folded)
        return part if first is None or last is None else written[first:last] + part[shared:]

    def _written_length(self, length: int, written: str, folded: str) -> int | None:
        """How many written characters make the first `length` folded ones, if any number does."""
        if written.endswith(folded[length:]):
            return len(written) - len(folded) + length
        lengths = range(min(len(written), 4 * length + 1))
        return next((at for at in lengths if fold_prefix(self._fold, written[:at]) == folded[:length]), None)


def _shared_length(first: str, second: str) -> int:
    return len(commonprefix([first, second]))  # noqa: RUF071 (these are words, not paths)
