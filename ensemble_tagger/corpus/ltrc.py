"""The LTRC Telugu treebank, from WX notation and one crowded column into Telugu script and layers."""

import re
from itertools import groupby
from pathlib import Path

from ensemble_tagger.corpus.corpus import Corpus
from ensemble_tagger.corpus.layers import Values
from ensemble_tagger.corpus.reading import read_corpus
from ensemble_tagger.language.wx import wx_reader

_FEATURES = ("case", "gen", "num", "pers")  # the others repeat the word's suffixes, or describe its chunk
_CHUNK = re.compile(r"(?:NULL_+)?([A-Z]{2,5})\d*")
_ENTITY = re.compile(r"&\w+;")  # the lemma of punctuation, as in &dot;
_ELIDED = "NULL"  # stands for a word that the sentence leaves out


def read_ltrc(path: Path) -> Corpus:
    corpus = read_corpus(path, "conllx", "xpos")
    lemmas = [
        [
            word if _ELIDED in word or _ENTITY.fullmatch(lemma or "") else lemma
            for word, lemma in zip(*rows, strict=True)
        ]
        for rows in zip(corpus.words, corpus.layers["lemma"], strict=True)
    ]
    written = sorted(
        {each for row in [*corpus.words, *lemmas] for each in row if each and _ELIDED not in each}
    )
    telugu = dict(zip(written, wx_reader("tel")("\n".join(written)).split("\n"), strict=True))
    notes = [
        [dict(item.partition("-")[::2] for item in (cell or "").split("|")) for cell in row]
        for row in corpus.layers["feats"]
    ]
    layers = {
        "lemma": [[telugu.get(lemma, lemma) for lemma in row] for row in lemmas],
        "feats": [list(map(_features, row)) for row in notes],
        "chunk": [list(_chunks([each.get("chunkId", "") for each in row])) for row in notes],
        **{name: corpus.layers[name] for name in ("head", "deprel")},
    }
    words = [[telugu.get(word, word) for word in row] for row in corpus.words]
    return Corpus(words, corpus.tags, layers=layers, tag_layer="xpos")


def _features(notes: dict[str, str]) -> str | None:
    return "|".join(f"{name}={notes[name]}" for name in _FEATURES if notes.get(name)) or None


def _chunks(ids: list[str]) -> Values:
    labels: list[str] = []
    for id, members in groupby(ids):
        kind = _CHUNK.fullmatch(id)
        labels += [f"{'I' if at else 'B'}-{kind[1]}" if kind else "O" for at, _ in enumerate(members)]
    return labels
