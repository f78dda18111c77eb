import pytest

import ensemble_tagger as et


@pytest.fixture
def saved(tmp_path):
    """`saved(text)` gives the path of a file that holds exactly this text, or these bytes."""

    def save(content, name="corpus"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.fixture
def pairs(saved):
    """`pairs(text)` reads text as a corpus, and gives each sentence as `word/TAG word/None`."""

    def read(content, name="corpus", **options):
        corpus = et.read_corpus(saved(content, name), **options)
        return [" ".join(f"{word}/{tag}" for word, tag in sentence) for sentence in corpus]

    return read
