"""A run as the cutter reads it: with no idle characters, and in the letters of the corpus."""

import re
from collections.abc import Sequence
from itertools import pairwise

import regex

from ensemble_tagger.language.letters.alphabet import Alphabet
from ensemble_tagger.language.letters.look_alikes import compatible
from ensemble_tagger.language.segment.memo import Memo

# Where spaces do not part words, a zero-width one does; anywhere else it is as idle as a soft hyphen.
_SPACELESS = r"[\p{Line_Break=Complex_Context}\p{Han}\p{Hiragana}\p{Katakana}]"
_IDLE = regex.compile(rf"[\p{{Cf}}&&\p{{GCB=Control}}](?<!{_SPACELESS}\u200b)", regex.V1)
_APOSTROPHES = "ʼ‘`´′＇"
_has_apostrophe = re.compile(f"[{_APOSTROPHES}]").search
_WITHIN_WORD = regex.compile(rf"[{_APOSTROPHES}](?<=[\p{{L}}\p{{M}}].)(?=\p{{L}})")
_is_letter = regex.compile(r"[[\p{L}\p{M}]--\p{Variation_Selector}]", regex.V1).fullmatch
_is_spelling = regex.compile(r"[\p{L}\p{M}'’]*").fullmatch

Places = Sequence[int] | None
"""Where each character of a run as read stood in the run, and its end; None if none has moved."""


class Reading:
    """Only what is read changes: tokens keep the user's characters."""

    def __init__(self, alphabet: Alphabet | None = None) -> None:
        self._alphabet = alphabet
        self._is_doubtful = alphabet.doubtful.search if alphabet else _has_apostrophe
        self._letters = Memo(self._letter, 10_000)

    def __call__(self, run: str) -> tuple[str, Places]:
        read, places = run, None
        if not run.isprintable() or self._is_doubtful(run):
            pieces = list(map(self._letters.__getitem__, run))
            for idle in _IDLE.finditer(run):
                pieces[idle.start()] = ""
            read = "".join(pieces) or run
            if read != run:
                places = _places(pieces)
        return _WITHIN_WORD.sub("'", read) if _has_apostrophe(read) else read, places

    def _letter(self, character: str) -> str:
        """The corpus's letters for a ligature or look-alike, and none for a mark that it may leave out."""
        alphabet = self._alphabet
        if not (alphabet and _is_letter(character)):
            return character
        plain = character if character in alphabet.characters else compatible(character)
        choices = (alphabet.choices(alphabet.foreign.get(each, each)) for each in plain)
        read = "".join("" if "" in options else options[0] for options in choices)
        return read if _is_spelling(read) and read != character.swapcase() else character


def _places(pieces: list[str]) -> list[int]:
    """What was left out goes with the character before it, and a cut inside a ligature falls after it."""
    kept = [at for at, piece in enumerate(pieces) if piece]
    places = []
    for at, following in pairwise([*kept, len(pieces)]):
        places += [at] + [following] * (len(pieces[at]) - 1)
    return [0, *places[1:], len(pieces)]
