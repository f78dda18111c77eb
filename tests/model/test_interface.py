"""What every tagger and ensemble must do."""

import multiprocessing
import os
import pickle
import tempfile
import unicodedata
from concurrent.futures import ThreadPoolExecutor
from itertools import chain

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, cross_val_score

import ensemble_tagger as et
from ensemble_tagger.engine.batch import Batch

SPECS = {
    **{name: name for name in "rules brill maxent hmm crf ngram svm mlp tree hybrid fast default".split()},  # noqa: SIM905
    "bigram": {"type": "hmm", "order": 2},
    "voting": {"type": "voting", "members": ["hmm", "fast", "rules"]},
    "nested": {
        "type": "stacking",
        "folds": 2,
        "members": ["fast", {"type": "voting", "voting": "soft", "members": ["hmm", "mlp"]}],
    },
}


@pytest.fixture(scope="module", params=SPECS)
def spec(request):
    return SPECS[request.param]


@pytest.fixture(scope="module")
def tagger(spec, sample_train):
    return et.make_tagger(spec).fit(sample_train.words, sample_train.tags)


def test_it_tags_unseen_text_well(tagger, sample_test):
    assert tagger.score(sample_test.words, sample_test.tags) > (
        0.7 if isinstance(tagger, et.NGramTagger) else 0.78
    )


def test_probabilities_confidences_and_unknown_marks_agree(tagger, sample_train, sample_test):
    found, seen = tagger.annotate(sample_test.words), set(chain.from_iterable(sample_train.words))
    assert found.tags == tagger.predict(sample_test.words)
    assert found.unknown == [[word not in seen for word in words] for words in sample_test.words]
    for rows, tags, confidences in zip(tagger.predict_proba(sample_test.words), *found[:2], strict=True):
        assert rows.shape == (len(tags), len(tagger.classes_))
        np.testing.assert_allclose(rows.sum(axis=1), 1, atol=1e-4)
        chosen = [row[tagger.classes_.index(tag)] for row, tag in zip(rows, tags, strict=True)]
        np.testing.assert_allclose(chosen, confidences, atol=1e-5)


def test_a_sentence_gets_the_same_tags_alone_or_among_thousands(tagger, sample_test):
    assert (
        tagger.predict(sample_test.words * 80)
        == [tagger.predict([words])[0] for words in sample_test.words] * 80
    )


@given(st.lists(st.lists(st.text(st.characters(), max_size=30), max_size=6), max_size=4))
def test_any_words_get_a_tag(tagger, sentences):
    sentences = [*sentences, ["😀", "ಕನ್ನಡ", "", "a\nb", "\ud800"]][: len(sentences) * 2]
    tags = tagger.predict(sentences)
    assert list(map(len, tags)) == list(map(len, sentences))
    assert set(chain.from_iterable(tags)) <= set(tagger.classes_)


@given(st.lists(st.text("ab\n\ud800😀", max_size=3), min_size=1, max_size=20))
def test_large_batches_are_encoded_as_small_ones_are(words):
    for sentences in ([words] * 250, [[word.replace("\n", "") for word in words]] * 250):
        assert Batch.encode(sentences).sentences() == sentences
        assert Batch.encode(sentences).types == Batch.encode(sentences[:1]).types


def test_an_unseen_word_does_not_derail_the_rest(tagger):
    assert tagger.predict([["Qzx😀", "is", "in", "the", "house", "."]])[0][2:] == [
        "ADP",
        "DET",
        "NOUN",
        "PUNCT",
    ]


def test_a_sentence_of_100_000_words_does_not_underflow(tagger):
    words = ["in", "the", "house", "and"] * 25_000
    found = tagger.annotate([words])
    assert found.tags[0] == ["ADP", "DET", "NOUN", "CCONJ"] * 25_000
    assert min(found.confidences[0]) > 0.3


def test_composed_and_decomposed_spellings_are_one(tagger):
    composed, decomposed = (
        [[unicodedata.normalize(form, "naïve"), "cafés", "ज़रा"]] for form in ("NFC", "NFD")
    )
    np.testing.assert_array_equal(tagger.predict_proba(composed), tagger.predict_proba(decomposed))
    assert tagger.tag(decomposed[0])[0][0] == decomposed[0][0]


def test_known_tags_are_kept_and_a_lexicon_is_obeyed(tagger):
    words = [["Blorf", "blorf", "the", "wug", "."]]
    lexicon = {"blorf": "INTJ", "wug": ["NUM", "ADV"], "the": "ADJ"}
    tags = tagger.predict(words, known=[[None, None, "PRON", None, "NEW"]], lexicon=lexicon)[0]
    assert tags in (["INTJ", "INTJ", "PRON", tag, "NEW"] for tag in lexicon["wug"])


def test_it_survives_saving_pickling_and_threads(tagger, sample_test, tmp_path):
    expected = tagger.annotate(sample_test.words)
    tagger.save(tmp_path / "model.etm")
    loaded = et.load(tmp_path / "model.etm")
    assert loaded.spec() == tagger.spec()
    with ThreadPoolExecutor(4) as pool:
        copies = [loaded, pickle.loads(pickle.dumps(tagger))] * 4
        assert list(pool.map(lambda copy: copy.annotate(sample_test.words), copies)) == [expected] * 8


@pytest.mark.parametrize("n_jobs", [2, 3, 16])
def test_threads_keep_the_order_of_many_batches(n_jobs, sample_train):
    tagger, text = et.make_tagger("fast").fit(sample_train), sample_train.words * 40
    alone = tagger.set_params(n_jobs=1).predict(text)
    assert tagger.set_params(n_jobs=n_jobs).predict(text) == alone
    with pytest.raises(et.DataError):
        tagger.predict([[None], *text])
    assert tagger.predict(text) == alone


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*multi-threaded:DeprecationWarning")
def test_a_forked_process_tags_on_threads_too(sample_train):
    tagger, text = et.make_tagger("fast").set_params(n_jobs=2).fit(sample_train), sample_train.words * 4
    expected = tagger.predict(text)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(tagger.predict, [text]).get(60) == expected


def test_scikit_learn_clones_searches_and_validates_it(tagger, sample_train):
    copy = clone(tagger)
    assert repr(copy) == repr(tagger)
    with pytest.raises(et.ModelError, match="fit"):
        copy.predict([["a"]])
    words, tags = sample_train.words[:30], sample_train.tags[:30]
    search = GridSearchCV(copy, {"random_state": np.arange(1, 2)}, cv=2, error_score="raise").fit(words, tags)
    assert search.best_score_ == pytest.approx(
        cross_val_score(search.best_estimator_, words, tags, cv=2).mean()
    )
    assert search.best_score_ > 0.3  # the commonest tag alone gets under 0.2


@pytest.mark.parametrize(
    ("words", "tags"),
    [
        ([["a"]], [["X"]]),
        ([["a", "b"], []], [["X", "Y"], []]),
        ([["a", "?", "b"], ["?"], ["b", "a"]], [["X", None, "Y"], [None], ["Y", "X"]]),
        ([[word, "."] for word in "abcde"], [[tag, "P"] for tag in "XXYYZ"]),
    ],
)
def test_tiny_and_partly_tagged_corpora_train(spec, words, tags):
    tagger = et.make_tagger(spec).fit(words, tags)
    assert tagger.classes_ == sorted(set(chain.from_iterable(tags)) - {None})
    assert tagger.score(words, tags) >= 0.5


@pytest.mark.parametrize("name", ["hmm", "crf", "maxent", "default"])
def test_a_kept_tag_guides_its_neighbours(name):
    tagger = et.make_tagger(name).fit([["x", "y"]] * 20, [["A", "B"], ["C", "D"]] * 10)
    assert tagger.predict([["x", "y"]] * 2, known=[["A", None], ["C", None]]) == [["A", "B"], ["C", "D"]]
    assert tagger.predict([["x", "y"]] * 2, known=[[None, "B"], [None, "D"]]) == [["A", "B"], ["C", "D"]]


def test_a_kept_tag_is_certain_even_if_the_model_lacks_it(sample_tagger):
    assert sample_tagger.annotate([["a", "wug"]], known=[["NEW", "VERB"]]).confidences == [[1, 1]]


@pytest.mark.parametrize("tag", [float("nan"), 1, ""])
def test_only_none_stands_for_a_missing_tag(sample_tagger, tag):
    for call in (sample_tagger.score, lambda words, tags: sample_tagger.predict(words, known=tags)):
        with pytest.raises(et.DataError, match="must be a string"):
            call([["a", "b"]], [["DET", tag]])


@pytest.mark.parametrize("lexicon", ["words.txt", [("a", "DET")], {"a": None}, {"a": []}, {1: "DET"}])
def test_a_lexicon_of_another_shape_is_refused(sample_tagger, lexicon):
    with pytest.raises(et.DataError):
        sample_tagger.predict([["a"]], lexicon=lexicon)


def test_a_tagger_is_not_saved_with_options_that_it_was_not_trained_with(tmp_path):
    tagger = et.HMMTagger().fit([["a"]], [["A"]])
    tagger.set_params(n_jobs=1).save(tmp_path / "model.etm")
    with pytest.raises(et.ModelError, match="fit again"):
        tagger.set_params(split_stems=True).save(tmp_path / "model.etm")
    tagger.fit([["a"]], [["A"]]).save(tmp_path / "model.etm")
    assert et.load(tmp_path / "model.etm").split_stems


@pytest.mark.parametrize(
    ("words", "tags", "message"),
    [
        (["a", "b"], ["X", "Y"], "list of sentences"),
        ([["a", "b"]], [["X"]], "sentence 1 has 2 words but 1 tags"),
        ([["a"]], [], "1 sentences of words but 0"),
        ([[1]], [["X"]], "must be a string"),
        ([["a"]], [[1]], "must be a string"),
        ([["a"]], [[None]], "no tagged words"),
        ([["a"]], None, "pairs"),
        ([[f"w{n}" for n in range(51_000)]], [[f"t{n}" for n in range(51_000)]], "words or lemmas"),
    ],
)
def test_bad_data_is_refused_and_leaves_the_tagger_as_it_was(words, tags, message):
    tagger = et.HMMTagger().fit([["a"]], [["A"]])
    with pytest.raises(et.DataError, match=message):
        tagger.fit(words, tags)
    assert tagger.predict([["a"]]) == [["A"]]


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("crff", "Did you mean 'crf'"),
        ({"type": "hmm", "ordre": 2}, "Did you mean 'order'"),
        ({"type": "hmm", "order": 4}, "'order' cannot be 4"),
        ({"type": "crf", "c2": -1}, "'c2' cannot be -1"),
        ({"type": "crf", "n_jobs": 0}, "'n_jobs' cannot be 0"),
        ({"type": "voting"}, "at least one"),
        ({"type": "voting", "members": ["hmm"], "weights": [1, 2]}, "2 weights for 1 members"),
        ({"type": "voting", "members": [("a", "hmm"), ("a", "crf")]}, "distinct"),
    ],
)
def test_wrong_specs_are_refused(spec, message):
    with pytest.raises(et.ConfigError, match=message):
        et.make_tagger(spec)


def test_a_lexicon_with_a_mistyped_tag_is_refused(sample_tagger):
    with pytest.raises(et.DataError, match="Did you mean 'NOUN'"):
        sample_tagger.predict([["a"]], lexicon={"a": "noun"})


def test_the_model_records_the_algorithm_that_auto_chose(tmp_path):
    for tags, expected in ((3, "lbfgs"), (250, "adagrad")):
        et.CRFTagger().fit([[f"w{n}" for n in range(600)]], [[f"T{n % tags}" for n in range(600)]]).save(
            tmp_path / "m"
        )
        assert et.load(tmp_path / "m").algorithm_ == expected


def test_crfsuite_leaves_no_file_behind_even_after_an_error(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    et.CRFTagger().fit([["a", "b"]], [["X", "Y"]])
    monkeypatch.setattr("sklearn_crfsuite.CRF.state_features_", property(lambda _: 1 / 0))
    with pytest.raises(ZeroDivisionError):
        et.CRFTagger().fit([["a", "b"]], [["X", "Y"]])
    assert list(tmp_path.iterdir()) == []
