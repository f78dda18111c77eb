"""Borrowing from other corpora and models."""

import json
import shutil
import zipfile

import numpy as np
import pytest
from sklearn.base import clone
from typer.testing import CliRunner

import ensemble_tagger as et
from ensemble_tagger.cli.main import app
from ensemble_tagger.pipeline.ready import READY_MODELS

FEW = 12


def retagged(corpus):
    return et.Corpus(corpus.words, [[f"x{tag[::-1]}" for tag in tags] for tags in corpus.tags])


@pytest.fixture(scope="module")
def folder(tmp_path_factory, sample_train):
    """A few sentences to train on, and the whole sample in another tagset, as a corpus and as a model."""
    folder = tmp_path_factory.mktemp("borrowing")
    et.write_corpus(sample_train[:FEW], folder / "few.tsv")
    et.write_corpus(retagged(sample_train), folder / "other.tsv")
    et.make_tagger("fast").fit(retagged(sample_train[FEW:])).save(folder / "other.etm")
    return folder


@pytest.fixture(scope="module")
def worthy(sample_train, sample_test):
    """A score with half the errors of the few sentences alone."""
    return (1 + et.make_tagger("default").fit(sample_train[:FEW]).score(sample_test)) / 2


@pytest.mark.parametrize("source", ["other.tsv", "other.etm"])
@pytest.mark.parametrize("more", [[], ["--tagger", "fast"], ["--layers", "all"]])
def test_the_model_gains_and_needs_its_source_no_more(folder, source, more, worthy, sample_test, tmp_path):
    copy, output = shutil.copy(folder / source, tmp_path), tmp_path / "model.etm"
    arguments = ["train", folder / "few.tsv", "-o", output, "--borrow", copy, *more]
    result = CliRunner().invoke(app, list(map(str, arguments)))
    assert result.exit_code == 0, result.output
    (tmp_path / source).unlink()
    assert et.load(output).score(sample_test) > worthy
    assert json.dumps(str(tmp_path))[1:-1].encode() not in zipfile.ZipFile(output).read("model.json")


def test_a_step_borrows_from_files_beside_its_config(folder, worthy, sample_train, sample_test, tmp_path):
    (folder / "run.yaml").write_text(
        "data: {train: few.tsv, test: few.tsv}\nevaluation: {learning_curve: false}\n"
        "pipeline: [{writes: tag, borrow: [other.etm, other.tsv]}]"
    )
    et.run(folder / "run.yaml", tmp_path / "out")
    model = et.load(tmp_path / "out" / "model.etm")
    again = clone(model).fit(sample_train[:FEW])
    for each in (model, again):
        assert [*each.members_][-3:] == ["mlp", "borrowed", "borrowed2"] and each.score(sample_test) > worthy


def test_a_ready_model_or_a_loaded_one_is_a_source(folder, worthy, sample_train, sample_test, monkeypatch):
    loaded = et.load(folder / "other.etm")
    monkeypatch.setenv("ENSEMBLE_TAGGER_CACHE", str(folder / "cache"))
    monkeypatch.setitem(READY_MODELS, "universal", lambda: loaded)
    for source in ("universal", loaded):
        assert et.borrowing("hmm", source).fit(sample_train[:FEW]).score(sample_test) > worthy


def test_held_out_data_silences_an_unrelated_language(corpora, sample_train):
    stack = et.borrowing("default", "pa_puntb").fit(sample_train)
    assert not stack.weights_[-1].any()


@pytest.mark.parametrize("seen", [200, 400])
def test_a_model_that_knows_the_corpus_by_heart_is_not_trusted_for_that(corpora, seen, tmp_path):
    data = et.load_dataset("ta_ttb")
    et.make_tagger("ngram").fit(data.train[:seen]).save(tmp_path / "old.etm")
    alone, borrowed = et.fit_together(
        [et.make_tagger("fast"), et.borrowing("fast", tmp_path / "old.etm")], data.train
    )
    assert borrowed.score(data.dev) > alone.score(data.dev) - 0.01


def test_a_version_1_model_is_a_source(root, sample_train, sample_test):
    old = root / "tests" / "model" / "models" / "v1" / "default.etm"
    assert et.borrowing("fast", old).fit(sample_train).score(sample_test) > 0.9


def test_words_in_wx_reach_the_source_in_their_own_script(tmp_path):
    et.HMMTagger().fit([[("రాము", "n")], [("పని", "v")]]).save(tmp_path / "old.etm")
    member = et.make_tagger("borrowed", source=tmp_path / "old.etm", language="te")
    member.fit([[("రాము", "A"), ("పని", "B")], [("పని", "B"), ("రాము", "A")]])
    assert member.with_script("wx").predict([["pani", "pani", "rAmu"]]) == [["B", "B", "A"]]


def test_sentences_are_scored_apart(folder, sample_train):
    member = et.make_tagger("borrowed", source=folder / "other.etm").fit(sample_train[:FEW])
    together = member.predict_proba([[], ["the"], ["dog", "ran"], [], ["a"]])
    assert np.allclose(together[2], member.predict_proba([["dog", "ran"]])[0], atol=1e-5)
    assert member.predict([]) == [] and member.predict([[]]) == [[]]


def test_mistakes_are_named(folder, sample_train):
    for source, message in (("missing.txt", "missing.txt"), (folder / "few.tsv", "no tagged sentence that")):
        with pytest.raises(et.DataError, match=message):
            et.borrowing("fast", source).fit(sample_train[:FEW])
    with pytest.raises(et.ConfigError, match="save it"):
        et.borrowing("fast", et.HMMTagger().fit(sample_train))
