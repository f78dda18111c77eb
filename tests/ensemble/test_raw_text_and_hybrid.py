"""Baum-Welch, self-training and the hybrid tagger."""

import json
from itertools import chain

import pytest
from typer.testing import CliRunner

import ensemble_tagger as et
from ensemble_tagger.cli.main import app

LEXICON = {
    "the": "DET",
    "dog": "NOUN",
    "cat": "NOUN",
    "sleeps": "VERB",
    "we": "PRON",
    "walk": ["NOUN", "VERB"],
}
TEXT = "the dog sleeps, the cat sleeps, we sleeps, we walk the dog, we walk the cat, the walk, we walk"
RAW = [sentence.split() for sentence in TEXT.split(",")] * 9
WALKS = [["the", "walk"], ["we", "walk"]]


@pytest.fixture(scope="module")
def hungarian(corpora):
    return et.load_dataset("hu_szeged")


def test_a_lexicon_and_raw_text_teach_context(tmp_path):
    start, trained = (
        et.BaumWelchTagger(lexicon=LEXICON, iterations=rounds).fit([], [], raw=RAW) for rounds in (0, 10)
    )
    assert len({tags[1] for tags in start.predict(WALKS)}) == 1
    trained.save(tmp_path / "model.etm")
    assert et.load(tmp_path / "model.etm").predict(WALKS) == [["DET", "NOUN"], ["PRON", "VERB"]]


def test_a_language_serves_as_the_lexicon_from_yaml(tmp_path):
    (tmp_path / "xx").mkdir()
    files = {
        "xx/language.yaml": "code: xx\nname: Example\n",
        "xx/lexicon.txt": "the DET\nwe PRON\nNOUN: dog cat walk\nVERB: sleeps walk\n",
        "raw.txt": "\n\n".join(map(" ".join, RAW)),
        "test.txt": "the/DET walk/NOUN\nwe/PRON walk/VERB\n",
        "run.yaml": "language: ./xx\ndata: {raw: raw.txt, test: test.txt}\ntagger: baum_welch\n",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    result = CliRunner().invoke(app, ["run", str(tmp_path / "run.yaml"), "--out", str(tmp_path / "out")])
    assert result.exit_code == 0, result.output
    assert json.loads((tmp_path / "out" / "metrics.json").read_text())["accuracy"] == 1


def test_baum_welch_keeps_the_round_that_is_best_on_dev():
    def fit(tags):
        return et.BaumWelchTagger(lexicon=LEXICON).fit([], [], raw=RAW, dev=et.Corpus(WALKS, tags))

    assert fit([["DET", "NOUN"], ["PRON", "VERB"]]).iterations_ > 0
    misleading = fit([["DET", "VERB"], ["PRON", "NOUN"]])
    assert misleading.iterations_ == 0
    assert len({tags[1] for tags in misleading.predict(WALKS)}) == 1


def test_baum_welch_gains_on_a_real_lexicon(hungarian):
    train, lexicon = hungarian.train[:400], {}
    for word, tag in zip(chain(*train.words), chain(*train.tags), strict=True):
        lexicon[word] = sorted({tag, *lexicon.get(word, ())})
    start, trained = (
        et.BaumWelchTagger(lexicon=lexicon, iterations=rounds)
        .fit([], [], raw=train.words)
        .score(hungarian.dev)
        for rounds in (0, 3)
    )
    assert trained > start + 0.03


def test_baum_welch_needs_something_to_start_from():
    with pytest.raises(et.DataError, match="lexicon"):
        et.BaumWelchTagger().fit([], [], raw=RAW)


@pytest.mark.parametrize("spec", ["baum_welch", {"type": "self_training", "teacher": "hmm"}])
def test_without_raw_text_there_is_a_warning_and_the_supervised_model(spec, sample_train, sample_test):
    with pytest.warns(et.DataWarning, match="no raw text"):
        tagger = et.make_tagger(spec).fit(sample_train)
    assert tagger.predict(sample_test.words) == et.HMMTagger().fit(sample_train).predict(sample_test.words)


def test_unconfident_words_stay_untagged(sample_train, sample_test, monkeypatch):
    learned, learn = [], et.NGramTagger.learn
    monkeypatch.setattr(et.NGramTagger, "learn", lambda self, data: learned.append(data) or learn(self, data))
    et.SelfTrainingTagger("hmm", "ngram", confidence=0.9).fit(sample_train, raw=sample_test)
    found = et.HMMTagger().fit(sample_train).annotate(sample_test.words)
    pairs = zip(chain(*found.tags), chain(*found.confidences), strict=True)
    taught = [tag if confidence >= 0.9 else None for tag, confidence in pairs]
    assert None in taught
    assert list(chain(*learned[0].tags())) == [*chain(*sample_train.tags), *taught]


def test_members_learn_from_raw_text_but_their_weights_do_not(sample_train, sample_test):
    stack = et.StackingTagger(["hmm", "fast"])
    student = et.SelfTrainingTagger(stack).fit(sample_train[:50], raw=sample_train.words[50:]).student_
    stack.fit(sample_train[:50])
    assert (student.weights_ == stack.weights_).all()
    assert len(student.members_["hmm"].lexicon_.table) > len(stack.members_["hmm"].lexicon_.table)
    assert student.annotate(sample_test.words) != stack.annotate(sample_test.words)


def test_a_student_gains_from_a_better_teacher(hungarian):
    tagged = hungarian.train[:100]
    taught = et.SelfTrainingTagger("hmm", "ngram").fit(tagged, raw=hungarian.train.words[100:])
    assert taught.score(hungarian.dev) > et.NGramTagger().fit(tagged).score(hungarian.dev) + 0.05


def test_the_hybrid_learns_from_a_guide_that_has_not_seen_the_text(monkeypatch):
    learned, learn = [], et.CRFTagger.learn
    monkeypatch.setattr(et.CRFTagger, "learn", lambda self, data: learned.append(data) or learn(self, data))
    words, tags = [[f"w{number}"] for number in range(20)], [["RARE"], *[["COMMON"]] * 19]
    hybrid = et.HybridTagger(guide="ngram").fit(words, tags)
    assert hybrid.guide_.predict(words) == tags
    assert {label for row in learned[0].batch.sentences() for _, label in row} == {
        str(hybrid.classes_.index("COMMON"))
    }


def test_the_parts_options_are_reached_and_checked(sample_train):
    hybrid = et.HybridTagger().set_params(guide__order=2)
    assert hybrid.spec()["guide"] == {"type": "hmm", "order": 2}
    with pytest.raises(et.ConfigError, match="order"):
        hybrid.set_params(guide__order=9).fit(sample_train)
    with pytest.raises(et.ConfigError, match="Did you mean 'fast'"):
        et.SelfTrainingTagger(student="fats").fit(sample_train)
