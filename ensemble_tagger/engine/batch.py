"""Sentences as flat arrays, so that work is done once per word type and shared by all members."""

import copy
import threading
from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property, reduce
from itertools import accumulate, count, pairwise
from operator import iadd
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from ensemble_tagger.engine.distinct import number_lines
from ensemble_tagger.engine.jit import Flags, Ints
from ensemble_tagger.engine.layer import Layer
from ensemble_tagger.errors import DataError

# A word, or a word with a label that taggers also read.
Token = str | tuple[str, str]
Sentences = Sequence[Sequence[Token]]

Value = TypeVar("Value")

_WORTH_A_KERNEL = 200  # tokens


class Batch:
    """Token `i` is `types[ids[i]]`, and sentence `s` holds tokens `offsets[s]` up to `offsets[s + 1]`.

    `layers` has what is known of the tokens by name, and taggers take features from those named in `reads`.
    `kept` has values that the caller wants left as they are. Where the caller has narrowed the choice of
    tags, `allowed[i]` marks those left to token `i`, in rows as wide as the scores; elsewhere it is None.
    """

    def __init__(
        self,
        types: list[str] | str,
        ids: Ints,
        offsets: Ints,
        allowed: Flags | None = None,
        layers: Mapping[str, Layer] | None = None,
        reads: Sequence[str] = (),
    ) -> None:
        """`types` may be given as one text, with a newline after each word."""
        self.ids, self.offsets, self.allowed = ids, offsets, allowed
        self.layers, self.reads = layers or {}, reads
        self.kept: Mapping[str, Layer] = {}
        self._typed: Batch | None = None
        if isinstance(types, str):
            self.text = types
        else:
            self.types, self.text = types, as_lines(types)
        self.type_count = self.text.count("\n")
        self._derived: dict[Hashable, Any] = {}
        self._of_words: dict[Hashable, Any] = {}
        self._lock = threading.RLock()

    @cached_property
    def types(self) -> list[str]:
        return self.text.split("\n")[:-1]

    @property
    def words(self) -> list[str]:
        return self.types

    @property
    def typed(self) -> "Batch":
        """The words in the user's own characters, where a model reads some in another spelling."""
        return self if self._typed is None else self._typed

    def respelled(self, text: str, ids: Ints | None = None) -> "Batch":
        """The same tokens, with the lines of `text` as their types. Two of those may be equal."""
        ids = self.ids if ids is None else ids
        batch = Batch(text, ids, self.offsets, self.allowed, self.layers, self.reads)
        batch._typed = self.typed
        return batch

    @classmethod
    def encode(cls, sentences: Sentences) -> "Batch":
        offsets = np.fromiter(accumulate(map(len, sentences), initial=0), np.int32, len(sentences) + 1)
        tokens: list[Any] = reduce(iadd, sentences, [])
        layers = {}
        if tokens and isinstance(tokens[0], tuple):
            if not all(isinstance(token, tuple) and len(token) == 2 for token in tokens):
                raise DataError("tokens must be all words, or all (word, label) pairs")
            layers = {"label": Layer.of(label for _, label in tokens)}
            tokens = [word for word, _ in tokens]
        if len(tokens) > _WORTH_A_KERNEL:
            with suppress(TypeError):  # tokens that are not plain words
                if numbered := number_lines("\n".join(tokens) + "\n", len(tokens)):
                    return cls(*numbered, offsets, None, layers, tuple(layers))
        numbers: dict[str, int] = defaultdict(count().__next__)
        try:
            ids = np.fromiter(map(numbers.__getitem__, tokens), np.int32, len(tokens))
        except TypeError as error:
            raise DataError(f"each sentence must be a list of words ({error})") from error
        return cls(list(numbers), ids, offsets, None, layers, tuple(layers))

    def __len__(self) -> int:
        return len(self.ids)

    def __reduce__(self) -> tuple[Any, ...]:
        return Batch, (self.types, self.ids, self.offsets, self.allowed, self.layers, self.reads)

    def derived(self, key: Hashable, compute: Callable[[], Value]) -> Value:
        """What `compute` gives, computed once for this batch. Callers must not change the result."""
        return self._once(self._derived, key, compute)

    def of_words(self, key: Hashable, compute: Callable[[], Value]) -> Value:
        """As `derived`, for what depends on the words alone: every `reading` of the batch shares it."""
        return self._once(self._of_words, key, compute)

    def _once(self, results: dict[Hashable, Any], key: Hashable, compute: Callable[[], Value]) -> Value:
        value: Value | None = results.get(key)
        if value is None:
            with self._lock:
                if key not in results:
                    results[key] = compute()
                return cast(Value, results[key])
        return value

    def reading(self, reads: Sequence[str], layers: Mapping[str, Layer] | None = None) -> "Batch":
        """The same words for a tagger that reads other layers, perhaps some new ones."""
        view = copy.copy(self)
        view.reads, view.layers, view._derived = reads, {**self.layers, **(layers or {})}, {}
        return view

    def __copy__(self) -> "Batch":
        view = object.__new__(Batch)
        vars(view).update(vars(self))
        return view

    def by_sentence(self, values: Any) -> list[Any]:
        """Cut a list or array with one item per token into sentences."""
        return [values[start:stop] for start, stop in pairwise(self.offsets.tolist())]

    def word_lists(self) -> list[list[str]]:
        return self.by_sentence([self.types[type_id] for type_id in self.ids.tolist()])

    def sentences(self) -> list[list[Any]]:
        """Lists of words or, if a layer is read, of (word, label) pairs."""
        if not self.reads:
            return self.word_lists()
        labels = (label or "" for label in self.layers[self.reads[0]].values())
        return self.by_sentence(
            list(zip(map(self.types.__getitem__, self.ids.tolist()), labels, strict=True))
        )

    def per_token(self, values: NDArray[Any]) -> NDArray[Any]:
        """Repeat one value per sentence for each of its tokens."""
        return np.repeat(values, np.diff(self.offsets))

    def sentences_with(self, tokens: Flags) -> Flags:
        """Marks the sentences that have a marked token."""
        return np.diff(np.append(0, tokens.cumsum())[self.offsets]) > 0

    def in_sentences_with(self, tokens: Flags) -> Flags:
        return self.per_token(self.sentences_with(tokens))

    def tokens_of(self, sentences: NDArray[Any]) -> NDArray[Any]:
        """The tokens of the sentences that an array marks or lists."""
        starts, lengths = self.offsets[:-1][sentences], np.diff(self.offsets)[sentences]
        tokens: NDArray[Any] = np.repeat(starts - lengths.cumsum() + lengths, lengths) + np.arange(
            lengths.sum()
        )
        return tokens

    def subset(self, sentences: NDArray[Any]) -> "Batch":
        """The sentences that an array marks or lists."""
        tokens = self.tokens_of(sentences)
        used, ids = np.unique(self.ids[tokens], return_inverse=True)
        offsets = np.append(0, np.diff(self.offsets)[sentences].cumsum()).astype(np.int32)
        layers = {name: layer[tokens] for name, layer in self.layers.items()}
        types = [self.types[type_id] for type_id in used.tolist()]
        return Batch(types, ids.astype(np.int32), offsets, None, layers, self.reads)


def as_lines(words: Sequence[str]) -> str:
    """The words, each followed by a newline; one within a word becomes a space."""
    try:
        text = "\n".join([*words, ""])
    except TypeError as error:
        raise DataError(f"each word must be a string ({error})") from error
    return (
        text if text.count("\n") == len(words) else "".join(word.replace("\n", " ") + "\n" for word in words)
    )
