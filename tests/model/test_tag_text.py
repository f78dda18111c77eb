"""`tag_text` gives what `annotate` gives for the same words, however long the text."""

import gc

import pytest

import ensemble_tagger as et
from ensemble_tagger.model import batches

TEXT = "The old man books a flight. She didn't see “it”,\nor Zyx.\n\n" * 400


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_a_text_of_many_blocks_and_batches(sample_train, monkeypatch, n_jobs):
    tagger = et.make_tagger("hmm", n_jobs=n_jobs).fit(sample_train)
    spans, lexicon = tagger.inventory.segmenter.split(TEXT), {"Zyx": "ADV"}
    found = tagger.annotate([[word for word, _, _ in sentence] for sentence in spans], lexicon=lexicon)
    monkeypatch.setattr("ensemble_tagger.language.segment.segmenter.BLOCK_CHARACTERS", 1000)
    monkeypatch.setattr(batches, "_BATCH_TOKENS", 100)
    assert tagger.tag_text(TEXT, lexicon=lexicon) == [
        [
            et.TaggedToken(*span, tag, pytest.approx(confidence), unknown, {tagger.layer: tag})
            for span, tag, confidence, unknown in zip(*columns, strict=True)
        ]
        for columns in zip(spans, *found, strict=True)
    ]
    assert gc.isenabled()


def test_a_late_error_reaches_the_caller(sample_tagger, monkeypatch):
    monkeypatch.setattr("ensemble_tagger.language.segment.segmenter.BLOCK_CHARACTERS", 1000)
    with pytest.raises(et.DataError, match="longer than the limit"):
        sample_tagger.tag_text(TEXT + "a" * 20_000)


def test_a_text_without_words(sample_tagger):
    assert sample_tagger.tag_text("") == sample_tagger.tag_text(" <p>\n") == []
