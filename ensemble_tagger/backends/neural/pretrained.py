"""A frozen transformer that gives each word of a sentence a vector."""

import functools
import threading
from collections.abc import Iterator, MutableMapping, Sequence
from contextlib import contextmanager
from itertools import chain, pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ensemble_tagger.backends.neural.hub import opening, pinned
from ensemble_tagger.errors import import_extra
from ensemble_tagger.progress import track

_WINDOW_PIECES = 256  # attention is quadratic in this, and tags depend on far less
# How many pieces go through the model at once. Few waste less on padding, and stay in a CPU's cache.
_STEP_PIECES = {"cpu": 384, "cuda": 4096}
_END_PIECES = 12  # a longer word keeps this many pieces at each end
_REMEMBERED_BYTES = 600_000_000

Vectors = NDArray[np.float16]

_opening_lock = threading.Lock()


class Window(NamedTuple):
    """The model reads pieces `start` to `stop`, and its vectors are kept from `first` to `last`."""

    start: int
    stop: int
    first: int
    last: int


def open_encoder(name: str, revision: str | None, depth: int, precision: str) -> "WordEncoder":
    """The process's one copy of a model on the hub or in a folder; by default its newest revision."""
    with _opening_lock, opening(name), _hushed():
        return _opened(*pinned(name, revision), depth, precision)


class WordEncoder:
    """The first `depth` layers of a pretrained model. Threads may share it.

    It remembers the sentences that it saw last, so that folds and repeated fits encode each only once.
    """

    def __init__(self, name: str, revision: str, depth: int, precision: str) -> None:
        self._torch, transformers, cachetools = (
            import_extra(module, "neural") for module in ("torch", "transformers", "cachetools")
        )
        from ensemble_tagger.backends.neural.precision import quickest_precision, shorten

        self.name, self.revision = name, revision
        self.precision = quickest_precision() if precision == "auto" else precision
        self.remembered: MutableMapping[str, Vectors] = cachetools.LRUCache(
            _REMEMBERED_BYTES, lambda vectors: min(vectors.nbytes, _REMEMBERED_BYTES)
        )
        source = {"revision": revision, "trust_remote_code": False}
        self._tokenizer = transformers.AutoTokenizer.from_pretrained(name, add_prefix_space=True, **source)
        config = transformers.AutoConfig.from_pretrained(name, **source)
        config.num_hidden_layers = min(depth, config.num_hidden_layers)
        self._model, report = transformers.AutoModel.from_pretrained(
            name, config=config, output_loading_info=True, **source
        )
        # transformers would go on with random weights, or with a tokenizer that knows no word.
        if lacking := sorted(key for key in report["missing_keys"] if "pooler" not in key):
            raise ValueError(f"it lacks weights, such as {lacking[0]}")
        if len(self._tokenizer) <= len(self._tokenizer.all_special_ids) + 1:
            raise ValueError("it has no tokenizer")
        self.size: int = 2 * config.hidden_size
        self._device = "cuda" if self._torch.cuda.is_available() and self.precision != "int8" else "cpu"
        self._model.to(self._device, self._torch.float32).eval()
        shorten(self._model, self.precision)
        self._lock = threading.Lock()
        framed = self._tokenizer("a", return_special_tokens_mask=True)
        inside = np.flatnonzero(np.array(framed["special_tokens_mask"]) == 0)
        self._opener, self._closer = framed["input_ids"][: inside[0]], framed["input_ids"][inside[-1] + 1 :]
        positions = getattr(config, "max_position_embeddings", _WINDOW_PIECES) - 2  # RoBERTa skips two
        self._room = max(1, min(_WINDOW_PIECES, positions) - len(self._opener) - len(self._closer))
        self._run(self._pieces(["a"]))  # a model that is no plain encoder fails here, and not in mid-training

    def vectors(self, sentences: Sequence[Sequence[str]]) -> Vectors:
        """One row for each word: the mean of its pieces' vectors, then its last piece's."""
        texts = ["\n".join(words) for words in sentences if words]
        with self._lock:
            found = {text: self.remembered[text] for text in texts if text in self.remembered}
            new = [text for text in dict.fromkeys(texts) if text not in found]
            for text, vectors in zip(new, self._encode([text.split("\n") for text in new]), strict=True):
                found[text] = self.remembered[text] = vectors
        return np.concatenate([np.empty((0, self.size), np.float16), *map(found.__getitem__, texts)])

    def _encode(self, sentences: list[list[str]]) -> Iterator[Vectors]:
        if not sentences:
            return
        words = self._pieces(list(chain.from_iterable(sentences)))
        pieces, word_starts = list(chain.from_iterable(words)), np.cumsum([0, *map(len, words)])
        sentence_starts = list(pairwise(np.cumsum([0, *map(len, sentences)]).tolist()))
        spans = [
            span
            for start, stop in sentence_starts
            for span in windows(word_starts[start], word_starts[stop], self._room)
        ]
        states = np.empty((len(pieces), self.size // 2), np.float32)
        steps = list(_steps(spans, _STEP_PIECES[self._device]))
        for step in track(steps, "Encoding", len(steps)):
            for span, row in zip(
                step, self._run([pieces[span.start : span.stop] for span in step]), strict=True
            ):
                states[span.first : span.last] = row[span.first - span.start : span.last - span.start]
        for start, stop in sentence_starts:
            yield pooled(
                states[word_starts[start] : word_starts[stop]], np.diff(word_starts[start : stop + 1])
            )

    def _pieces(self, words: Sequence[str]) -> list[list[int]]:
        """At least one piece for each word."""
        found = self._tokenizer(
            [[word.encode(errors="replace").decode()] for word in words],
            is_split_into_words=True,
            add_special_tokens=False,
            split_special_tokens=True,
            verbose=False,
        )["input_ids"]
        for word, pieces in zip(words, found, strict=True):
            # In the text that the model knows, no space comes before punctuation.
            if (
                len(pieces) > 1
                and not any(map(str.isalnum, word))
                and not self._tokenizer.decode(pieces[:1]).strip()
            ):
                del pieces[0]
            del pieces[_END_PIECES:-_END_PIECES]
        return [pieces or [self._tokenizer.unk_token_id or 0] for pieces in found]

    def _run(self, rows: list[list[int]]) -> Any:
        """The mean output of the upper half of the layers, as rows × pieces × units."""
        torch = self._torch
        framed = [torch.tensor([*self._opener, *row, *self._closer]) for row in rows]
        pad = functools.partial(torch.nn.utils.rnn.pad_sequence, batch_first=True)
        with torch.inference_mode():
            layers = self._model(
                input_ids=pad(framed, padding_value=self._tokenizer.pad_token_id or 0).to(self._device),
                attention_mask=pad(list(map(torch.ones_like, framed))).to(self._device),
                output_hidden_states=True,
            ).hidden_states
            upper = torch.stack(layers[(len(layers) + 1) // 2 :]).mean(dim=0)
        return upper[:, len(self._opener) :].cpu().numpy()


_opened = functools.lru_cache(maxsize=2)(WordEncoder)


def pooled(states: NDArray[Any], piece_counts: NDArray[Any]) -> Vectors:
    ends = np.cumsum(piece_counts)
    means = np.add.reduceat(states, ends - piece_counts) / piece_counts[:, None]
    return np.hstack([means, states[ends - 1]]).clip(-6e4, 6e4).astype(np.float16)


def windows(start: int, stop: int, room: int) -> Iterator[Window]:
    """Cover a sentence's pieces with overlapping windows, so that each has context on both sides."""
    margin, first = room // 8, start
    while first < stop:
        left = max(start, min(first - margin, stop - room))
        last = stop if left + room >= stop else left + room - margin
        yield Window(left, min(stop, left + room), first, last)
        first = last


def _steps(spans: list[Window], most_pieces: int) -> Iterator[list[Window]]:
    """Group windows of about one length, to waste little on padding."""
    step: list[Window] = []
    for span in sorted(spans, key=lambda span: span.stop - span.start):
        if step and (len(step) + 1) * (span.stop - span.start) > most_pieces:
            yield step
            step = []
        step.append(span)
    if step:
        yield step


@contextmanager
def _hushed() -> Iterator[None]:
    """Hush the library's report of the layers that we leave out."""
    logging = import_extra("transformers", "neural").logging
    verbosity, had_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if had_bars:
            logging.enable_progress_bar()
