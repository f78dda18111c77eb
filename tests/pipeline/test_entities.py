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
    assert scores["f1"] > 0.675 and found == list(map(relabelled, found))


def test_a_sentence_gets_the_same_labels_alone_and_from_a_saved_model(wolof, model, tmp_path):
    model.save(tmp_path / "names.etm")
    saved, sentences = et.load(tmp_path / "names.etm"), wolof.dev.words
    assert [saved.predict([words])[0] for words in sentences] == model.predict(sentences)


def test_a_name_is_known_in_any_part_of_an_entity():
    """Each name is learned only at an entity's end, and nothing but the word itself tells its type."""
    names = [f"{first}{second}{third}" for first in "BDFGKL" for second in "aeiou" for third in "mnrs"]
    kinds = {name: "PER" if sum(map(ord, name)) % 2 else "LOC" for name in names}
    words, tags = [], []
    for turn in range(6):
        for at, name in enumerate(names):
            is_alone = at % 2 and turn % 2
            words.append([f"w{turn}", *["Ab"] * (not is_alone), name, "."])
            marks = "B" if is_alone else "BI"
            tags.append(["O", *(f"{mark}-{kinds[name]}" for mark in marks), "O"])
    tagger = et.make_tagger("crf", algorithm="adagrad").fit(words, tags)
    found = tagger.predict([["w1", name, "."] for name in names[::2]])
    assert [row[1] for row in found] == [f"B-{kinds[name]}" for name in names[::2]]
