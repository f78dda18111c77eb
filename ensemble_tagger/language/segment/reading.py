"""A run as the cutter reads it: with no idle characters, and in the letters of the corpus."""

import re
from collections.abc import Sequence
from itertools import pairwise

import regex

from ensemble_tagger.language.letters.alphabet import Alphabet
from ensemble_tagger.language.letters.folding import is_diacritic

# Where spaces do not part words, a zero-width one does; anywhere else it is as idle as a soft hyphen.
_SPACELESS = r"[\p{Line_Break=Complex_Context}\p{Han}\p{Hiragana}\p{Katakana}]"
_IDLE = regex.compile(rf"[\p{{Cf}}&&\p{{GCB=Control}}](?<!{_SPACELESS}\u200b)", regex.V1)
_APOSTROPHES = "ʼ‘`´′＇"
_has_apostrophe = re.compile(f"[{_APOSTROPHES}]").search
_WITHIN_WORD = regex.compile(rf"[{_APOSTROPHES}](?<=[\p{{L}}\p{{M}}].)(?=\p{{L}})")

Places = Sequence[int] | None
"""Where each character of a run as read stood in the run, and its end; None if none has moved."""


class Reading:
    """Only what is read changes: tokens keep the user's characters."""

    def __init__(self, alphabet: Alphabet | None = None) -> None:
        self._alphabet = alphabet
        # A mark that writers may leave out tells no token from another, even if the corpus often has it.
        self._optional = set(filter(is_diacritic, alphabet.readings if alphabet else ()))
        self._is_doubtful = alphabet.doubtful.search if alphabet else _has_apostrophe

    def __call__(self, run: str) -> tuple[str, Places]:
        read, places = run, None
        if not run.isprintable() or self._is_doubtful(run):
            pieces = self._pieces(run)
            read = "".join(pieces) or run
            if read != run:
                places = _places(pieces)
        return _WITHIN_WORD.sub("'", read) if _has_apostrophe(read) else read, places

    def _pieces(self, run: str) -> list[str]:
        """What each character is read as. A capital stays one, even if the corpus has none."""
        pieces = list(run)
        if self._alphabet and (letters := self._alphabet.letters_as_read(run)):
            pieces = [new.upper() if old.isupper() else new for old, new in zip(run, letters, strict=True)]
        if not self._optional.isdisjoint(run):
            pieces = ["" if piece in self._optional else piece for piece in pieces]
        for idle in _IDLE.finditer(run):
            pieces[idle.start()] = ""
        return pieces


def _places(pieces: list[str]) -> list[int]:
    """What was left out goes with the character before it, and a cut inside a ligature falls after it."""
    kept = [at for at, piece in enumerate(pieces) if piece]
    places = []
    for at, following in pairwise([*kept, len(pieces)]):
        places += [at] + [following] * (len(pieces[at]) - 1)
    return [0, *places[1:], len(pieces)]
