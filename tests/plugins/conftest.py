import functools

import pytest

import ensemble_tagger as et


@pytest.fixture(scope="session")
def retag():
    """Tags the words of `word/TAG` text with a language's untrained rules, and writes them the same way."""

    @functools.cache
    def tagger(code, tagset):
        return et.make_tagger("rules", language=code, tagset=tagset)

    def run(code, text, tagset=None):
        words = [token.rpartition("/")[0] or token for token in text.split()]
        return " ".join(map("/".join, tagger(code, tagset).tag(words)))

    return run


@pytest.fixture(scope="session")
def analyse():
    """A word's likeliest analysis."""
    from ensemble_tagger.engine.morphology.description import describe

    return lambda code, word: describe(word, et.load_language(code))[0]
