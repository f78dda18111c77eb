"""Sentences as flat arrays, so that work is done once per word type and shared by all members."""

import threading
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from contextlib import suppress
from functools import cached_property, reduce
from itertools import accumulate, count, pairwise
from operator import iadd
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from ensemble_tagger.engine.distinct import number_lines
from ensemble_tagger.engine.jit import Flags, Ints
from ensemble_tagger.errors import DataError

# A word, or a word with a label that taggers also read: its POS tag, for a chunker.
Token = str | tuple[str, str]
Sentences = Sequence[Sequence[Token]]

Value = TypeVar("Value")

_WORTH_A_KERNEL = 200  # tokens


class Batch:
    """Token `i` is `types[ids[i]]`, and sentence `s` holds tokens `offsets[s]` up to `offsets[s + 1]`.

    Where the caller has narrowed the choice of tags, `allowed[i]` marks those left to token `i`, in
    rows as wide as the scores; elsewhere `allowed` is None.
    """

    def __init__(
        self, types: list[Any] | str, ids: Ints, offsets: Ints, allowed: Flags | None = None
    ) -> None:
        """`types` may be given as one text, with a newline after each word."""
        self.ids, self.offsets, self.allowed = ids, offsets, allowed
        self.labels: list[str] | None = None
        if isinstance(types, str):
            self.text = types
        else:
            self.types = self.words = types
            if types and isinstance(types[0], tuple):
                if not all(isinstance(token, tuple) and len(token) == 2 for token in types):
                    raise DataError("tokens must be all words, or all (word, label) pairs")
                self.words = [word for word, _ in types]
                self.labels = [label for _, label in types]
            self.text = as_lines(self.words)
        self.type_count = self.text.count("\n")
        self._derived: dict[Hashable, Any] = {}
        self._lock = threading.RLock()

    @cached_property
    def types(self) -> list[Any]:
        return self.text.split("\n")[:-1]

    @cached_property
    def words(self) -> list[str]:
        """The types without their labels."""
        return self.types

    @classmethod
    def encode(cls, sentences: Sentences) -> "Batch":
        offsets = np.fromiter(accumulate(map(len, sentences), initial=0), np.int32, len(sentences) + 1)
        tokens: list[Any] = reduce(iadd, sentences, [])
        if len(tokens) > _WORTH_A_KERNEL:
            with suppress(TypeError):  # tokens that are not plain words
                if numbered := number_lines("\n".join(tokens) + "\n", len(tokens)):
                    return cls(*numbered, offsets)
        numbers: dict[Token, int] = defaultdict(count().__next__)
        try:
            ids = np.fromiter(map(numbers.__getitem__, tokens), np.int32, len(tokens))
        except TypeError as error:
            raise DataError(f"each sentence must be a list of words ({error})") from error
        return cls(list(numbers), ids, offsets)

    def __len__(self) -> int:
        return len(self.ids)

    def __reduce__(self) -> tuple[Any, ...]:
        return Batch, (self.types, self.ids, self.offsets, self.allowed)

    def derived(self, key: Hashable, compute: Callable[[], Value]) -> Value:
        """What `compute` gives, computed once for this batch. Callers must not change the result."""
        value: Value | None = self._derived.get(key)
        if value is None:
            with self._lock:
                if key not in self._derived:
                    self._derived[key] = compute()
                return cast(Value, self._derived[key])
        return value

    def by_sentence(self, values: Any) -> list[Any]:
        """Cut a list or array with one item per token into sentences."""
        return [values[start:stop] for start, stop in pairwise(self.offsets.tolist())]

    def sentences(self) -> list[list[Any]]:
        return self.by_sentence([self.types[type_id] for type_id in self.ids.tolist()])

    def per_token(self, values: NDArray[Any]) -> NDArray[Any]:
        """Repeat one value per sentence for each of its tokens."""
        return np.repeat(values, np.diff(self.offsets))

    def subset(self, keep: Flags) -> "Batch":
        """The sentences that `keep` marks."""
        used, ids = np.unique(self.ids[self.per_token(keep)], return_inverse=True)
        offsets = np.cumsum([0, *np.diff(self.offsets)[keep]], dtype=np.int32)
        return Batch([self.types[type_id] for type_id in used.tolist()], ids.astype(np.int32), offsets)

    def with_labels(self, labels: Iterable[str]) -> "Batch":
        """The same words with one label each, joined to any label that they have."""
        type_ids = self.ids.tolist()
        if self.labels is not None:
            labels = [f"{self.labels[i]} {label}" for i, label in zip(type_ids, labels, strict=True)]
        pairs = Batch.encode([[(self.words[i], label) for i, label in zip(type_ids, labels, strict=True)]])
        return Batch(pairs.types, pairs.ids, self.offsets, self.allowed)


def as_lines(words: Sequence[str]) -> str:
    """The words, each followed by a newline; one within a word becomes a space."""
    try:
        text = "\n".join([*words, ""])
    except TypeError as error:
        raise DataError(f"each word must be a string ({error})") from error
    return (
        text if text.count("\n") == len(words) else "".join(word.replace("\n", " ") + "\n" for word in words)
    )
