"""Flaws that readers meet and work past."""

import warnings
from collections import Counter
from typing import NamedTuple

from ensemble_tagger.errors import DataError, DataWarning

UNTAGGED = "untagged token"
GLUED = "glued token"
WORDLESS = "skipped wordless row"
UNEVEN = "misaligned sentence"
WRAPPED = "joined wrapped line"
OVERLONG = "overlong sentence"
HEADER = "possible header row"
SKIPPED_SHEET = "skipped headerless sheet"

_REMARKS = (WRAPPED, OVERLONG, HEADER)  # these may be just as the file was meant
_PLACES_SHOWN = 3


class Flaw(NamedTuple):
    kind: str
    place: str
    detail: str


class Flaws:
    """Counts flaws, and keeps the first `kept` of each kind. If `strict`, the first is an error."""

    def __init__(self, strict: bool = False, kept: int = _PLACES_SHOWN) -> None:
        self.strict = strict
        self.kept = kept
        self.counts: Counter[str] = Counter()
        self.first: list[Flaw] = []

    def add(self, kind: str, place: str, text: str) -> None:
        if self.strict and kind not in _REMARKS:
            raise DataError(f"{place}: {kind} {excerpt(text)} (an error because of --strict)")
        self.counts[kind] += 1
        if self.counts[kind] <= self.kept:
            self.first.append(Flaw(kind, place, excerpt(text)))

    def warn(self) -> None:
        """Sum all of them up in one warning."""
        summaries = []
        for kind, count in self.counts.items():
            places = [f"{flaw.place} {flaw.detail}" for flaw in self.first if flaw.kind == kind]
            more = ", ..." if count > len(places) else ""
            summaries.append(f"{count:,} {kind}{'s' * (count > 1)} ({', '.join(places)}{more})")
        if summaries:
            warnings.warn("; ".join(summaries), DataWarning, stacklevel=4)


def excerpt(text: str) -> str:
    """Quote a user's text in a message."""
    text = text.rstrip("\r\n")
    return repr(text if len(text) <= 40 else text[:40] + "...")
