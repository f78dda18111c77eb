"""Chunks and parses as NLTK's trees, and trees as text."""

import re

from nltk import Tree

from ensemble_tagger.corpus.corpus import Corpus
from ensemble_tagger.corpus.spans import OUTSIDE, grouped

_ESCAPES = {"(": "-LRB-", ")": "-RRB-"}


def chunk_trees(corpus: Corpus) -> list[Tree]:
    """Each sentence as NLTK's chunkers give it: an `S` over chunks and (word, tag) pairs."""
    trees = []
    for sentence in corpus.sentences():
        pairs = list(zip(sentence.words, sentence.tags, strict=True))
        groups = grouped(sentence.chunks or [OUTSIDE] * len(pairs))
        trees.append(
            Tree(
                "S",
                [Tree(kind, pairs[at.start : at.stop]) if kind else pairs[at.start] for kind, at in groups],
            )
        )
    return trees


def bracketed(tree: Tree | str) -> str:
    """One line that `Tree.fromstring` reads. A word's own brackets are spelled as in the Penn Treebank."""
    if isinstance(tree, str):
        return re.sub(r"[()\s]", lambda found: _ESCAPES.get(found[0], "_"), tree)
    return f"({' '.join(map(bracketed, [tree.label(), *tree]))})"
