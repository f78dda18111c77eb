"""One sentence on its way from a reader to a writer."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass


@dataclass(slots=True)
class Origin:
    """Where a sentence was read.

    `rewrite` gives the lines that it was read from, with its present annotations in place of the old.
    """

    file: str
    format: str
    lines: Sequence[int]  # one line number per word
    rewrite: "Callable[[Sentence], str] | None" = None
    is_closed: bool = False  # its file marks its end, perhaps by other means than a blank line

    def place(self, word: int = 0) -> str:
        return f"{self.file}:{self.lines[word]}"


@dataclass(slots=True)
class Sentence:
    """Words and their annotations, each a list as long as `words`.

    Writers add `confidences` and `unknown` where the format has room. `text` and `offsets` belong to a
    sentence cut from raw text, whose `words` may be a `WrittenWords` to give its spacing.
    """

    words: list[str]
    tags: Sequence[str | None]
    chunks: list[str] | None = None
    heads: list[int] | None = None  # counted from 1; the root's head is 0
    relations: list[str] | None = None
    confidences: Sequence[float] | None = None
    unknown: Sequence[bool] | None = None
    text: str | None = None
    offsets: Sequence[tuple[int, int]] | None = None
    origin: Origin | None = None

    def mark_columns(self) -> dict[str, list[str]]:
        """Confidences and unknown-word marks as named columns of text."""
        columns = {}
        if self.confidences is not None:
            columns["confidence"] = [f"{confidence:.3f}" for confidence in self.confidences]
        if self.unknown is not None:
            columns["unknown"] = ["unknown" if unknown else "known" for unknown in self.unknown]
        return columns
