"""A pretrained model's input table, which has one vector for each piece of a word. It needs no torch."""

import functools
import json
import threading
import unicodedata
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ensemble_tagger.backends.neural.hub import model_file, opening, pinned
from ensemble_tagger.engine.distinct import to_codes
from ensemble_tagger.engine.jit import Floats
from ensemble_tagger.engine.keys import KeyTable
from ensemble_tagger.engine.pieces import piece_keys

_LEAST_SHARE = 0.01  # of a corpus's letters; a few foreign words are not worth their script's pieces
_ROWS_AT_ONCE = 10_000

_lock = threading.Lock()


class PieceVectors(NamedTuple):
    """Row 0 of `vectors` is the unknown piece's, and the rest follow `pieces` and their log probabilities."""

    pieces: KeyTable
    scores: Floats
    vectors: Floats


def scripts_of(text: str) -> frozenset[str]:
    letters: Counter[str] = Counter()
    for character, count in Counter(text).items():
        if script := _script(character):
            letters[script] += count
    return frozenset(script for script, count in letters.items() if count >= _LEAST_SHARE * letters.total())


def piece_vectors(name: str, revision: str | None, scripts: frozenset[str]) -> PieceVectors:
    """The pieces that can be written in these scripts, from a model on the hub or in a folder."""
    with _lock, opening(name):
        return _read(*pinned(name, revision), scripts)


def _script(character: str) -> str:
    """The first word of a letter's name, such as TELUGU. Digits, marks and signs serve every script."""
    return unicodedata.name(character, "?").partition(" ")[0] if character.isalpha() else ""


@functools.lru_cache(maxsize=1)
def _read(name: str, revision: str, scripts: frozenset[str]) -> PieceVectors:
    tokenizer = json.loads(model_file(name, revision, "tokenizer.json").read_bytes())["model"]
    if "unk_id" not in tokenizer:
        raise ValueError("its tokenizer is not SentencePiece's unigram model")
    pieces, scores = zip(*tokenizer["vocab"], strict=True)
    codes = to_codes("".join(pieces))
    foreign = [code for code in np.unique(codes).tolist() if _script(chr(code)) not in {"", *scripts}]
    starts = np.cumsum([0, *map(len, pieces)])[:-1]
    kept = np.flatnonzero(~np.logical_or.reduceat(np.isin(codes, foreign), starts))
    vectors = _rows(model_file(name, revision, "model.safetensors"), np.append(tokenizer["unk_id"], kept))
    return PieceVectors(KeyTable(piece_keys(pieces)[kept]), np.array(scores, np.float32)[kept], vectors)


def _rows(path: Path, wanted: np.ndarray) -> Floats:
    """Some rows of the input table, read in parts: the whole may be far larger."""
    from safetensors import safe_open

    with safe_open(path, "numpy") as file:
        names = [name for name in file.keys() if name.endswith("word_embeddings.weight")]  # noqa: SIM118
        if not names:
            raise ValueError("it has no table named word_embeddings")
        table = file.get_slice(names[0])
        length, size = table.get_shape()
        if wanted.max() >= length:
            raise ValueError("its tokenizer has more pieces than its table")
        rows = np.empty((len(wanted), size), np.float32)
        for start in range(0, length, _ROWS_AT_ONCE):
            here = wanted // _ROWS_AT_ONCE == start // _ROWS_AT_ONCE
            rows[here] = table[start : min(length, start + _ROWS_AT_ONCE)][wanted[here] - start]
    return rows
