from collections import Counter
from itertools import chain

import numpy as np
import pytest

import ensemble_tagger as et

BIGRAM = {"type": "hmm", "name": "bigram", "order": 2}
VOTE = {"type": "voting", "members": ["hmm", BIGRAM, "ngram"]}


def flat(sentences):
    return np.array(list(chain.from_iterable(sentences)))


def test_cross_validation_scores_each_fold_with_a_model_that_has_not_seen_it(sample_train):
    result = et.cross_validate("hmm", sample_train, 2)
    halves = sample_train[:125], sample_train[125:]
    assert result.folds == [list(range(125)), list(range(125, 250))]
    expected = [et.HMMTagger().fit(train).score(test) for test, train in (halves, halves[::-1])]
    assert [row["hmm"] for row in result.by_fold().to_records()] == pytest.approx(expected)
    sizes = [half.token_count for half in halves]
    assert result["hmm"]["accuracy"] == pytest.approx(np.average(expected, weights=sizes))


@pytest.mark.parametrize("shuffle", [False, True])
def test_duplicates_stay_on_one_side(sample_train, shuffle):
    folds = et.cross_validate("hmm", sample_train[:30] + sample_train[:30], 3, shuffle=shuffle).folds
    assert sorted(chain(*folds)) == list(range(60))
    assert all((index + 30) % 60 in fold for fold in folds for index in fold)
    assert (folds[0][:10] != list(range(10))) == shuffle


def test_shared_members_are_trained_once(sample_train, monkeypatch):
    trained, learn = Counter(), et.HMMTagger.learn
    monkeypatch.setattr(
        et.HMMTagger, "learn", lambda *given: (trained.update([given[0].order]), learn(*given))
    )
    stack = {"type": "stacking", "members": ["hmm"], "folds": 3, "n_jobs": 1}
    result = et.cross_validate([stack, {**stack, "type": "voting"}, "hmm"], sample_train[:60], 2)
    assert trained == {3: 2 * (1 + 3)}  # in each fold: on all of it, and on the ensembles' three parts
    assert list(result.evaluations) == ["stacking", "voting", "hmm"]
    assert len(result.significance().rows) == 3 + 2


def test_what_members_add(sample_train, sample_test):
    vote = et.make_tagger(VOTE).fit(sample_train)
    members = et.compare({"vote": vote}, sample_test, leave_one_out=True).members["vote"]
    tags = {name: flat(member.predict(sample_test.words)) for name, member in vote.members_.items()}
    wrong = {name: found != flat(sample_test.tags) for name, found in tags.items()}
    assert members.oracle()["accuracy"] == pytest.approx(1 - np.all(list(wrong.values()), axis=0).mean())
    assert members.agreement().to_records()[1] == {
        "first": "hmm",
        "second": "ngram",
        "agreement": pytest.approx(np.mean(tags["hmm"] == tags["ngram"])),
        "error overlap": pytest.approx(
            sum(wrong["hmm"] & wrong["ngram"]) / sum(wrong["hmm"] | wrong["ngram"])
        ),
    }
    retrained = et.make_tagger({**VOTE, "members": [BIGRAM, "ngram"]}).fit(sample_train).score(sample_test)
    row = members.leave_one_out().to_records()[0]
    assert (row["without"], row["cost"]) == ("hmm", pytest.approx(vote.score(sample_test) - retrained))


def test_a_learning_curve_trains_on_the_start_of_the_corpus(sample_train, sample_test):
    records = et.learning_curve("hmm", sample_train, sample_test, [1, 0.2]).to_records()
    assert [(row["training tokens"], row["accuracy"]) for row in records] == [
        (part.token_count, pytest.approx(et.HMMTagger().fit(part).score(sample_test)))
        for part in (sample_train[:50], sample_train)
    ]


def test_a_tagged_file_must_have_the_gold_words(tmp_path):
    def corpus(name, text):
        (tmp_path / name).write_text(text)
        return et.read_corpus(tmp_path / name)

    gold = corpus("gold.txt", "a/X b/Y\nc/X d/Y\n")
    assert et.evaluate(corpus("same.txt", "a/X b/X\nc/X d/Y\n"), gold)["accuracy"] == 0.75
    with pytest.raises(et.DataError, match=r"other.txt:2 has 'e' where .*gold.txt:2 has 'd'"):
        et.evaluate(corpus("other.txt", "a/X b/Y\nc/X e/Y\n"), gold)
    with pytest.raises(et.DataError, match="has 1 sentences, but the gold one has 2"):
        et.evaluate(gold[:1], gold)


def test_a_corpus_in_another_tagset_is_warned_of(sample_tagger):
    with pytest.warns(et.DataWarning, match="such as 'NN', are not among the model's"):
        et.evaluate(sample_tagger, et.Corpus([["tea", "cup", "."]], [["NN", "NN", "PUNCT"]]))


def test_impossible_requests_are_refused(sample_train):
    with pytest.raises(et.ConfigError, match="at least 2 folds"):
        et.cross_validate("hmm", sample_train, 1)
    with pytest.raises(et.DataError, match="2 different sentences"):
        et.cross_validate("hmm", sample_train[[0, 0, 0]])
    with pytest.raises(et.ConfigError, match="shares"):
        et.learning_curve("hmm", sample_train, sample_train, [50])
