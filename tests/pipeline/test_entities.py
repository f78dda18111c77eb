"""Entities on a real corpus, with no options."""

import pytest

import ensemble_tagger as et
from ensemble_tagger.corpus.spans import relabelled


@pytest.fixture(scope="module")
def wolof(corpora):
    return et.load_dataset("wol_ner")


@pytest.fixture(scope="module")
def model(wolof):
    return et.make_tagger("default").fit(wolof.train)


def test_scores_are_those_of_seqeval(wolof, model, needs):
    metrics, scores, found = (
        needs("seqeval.metrics"),
        et.evaluate(model, wolof.test),
        model.predict(wolof.test),
    )
    for name in ("f1", "precision", "recall"):
        assert scores[name] == pytest.approx(getattr(metrics, f"{name}_score")(wolof.test.tags, found))
    assert scores["f1"] > 0.7 and found == list(map(relabelled, found))


def test_a_sentence_gets_the_same_labels_alone_and_from_a_saved_model(wolof, model, tmp_path):
    model.save(tmp_path / "names.etm")
    saved, sentences = et.load(tmp_path / "names.etm"), wolof.dev.words
    assert [saved.predict([words])[0] for words in sentences] == model.predict(sentences)
