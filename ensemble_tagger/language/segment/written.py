"""How a corpus sentence was written before it was cut into words."""

from collections.abc import Iterable, Sequence


class WrittenWords(list[str]):
    """A sentence's words, which remember their spacing, so that `fit` can learn to cut raw text alike.

    `multiword` holds (first word, one past the last word, the token as written); `glued` holds the
    positions of words that no space follows.
    """

    __slots__ = ("glued", "multiword")

    def __init__(
        self, words: Iterable[str], multiword: Sequence[tuple[int, int, str]] = (), glued: Sequence[int] = ()
    ) -> None:
        super().__init__(words)
        self.multiword = multiword
        self.glued = glued
