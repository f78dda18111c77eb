import shutil
import zipfile
from itertools import chain

import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import GridSearchCV

import ensemble_tagger as et


class Parrot(et.SimpleTagger):
    """Knows each word's tag but for `errs`, and has a set answer for the word "?"."""

    answer: str | None = None
    errs: str = ""

    def fit_sentences(self, words, tags):
        TRAINED.append(self.answer)

    def predict_sentence(self, words):
        return [self.answer if word == "?" else "A" if word in self.errs else word.upper() for word in words]

    def get_state(self):
        return {"$array": "only text"}

    def set_state(self, state):
        assert state == self.get_state()


TRAINED = []
WORDS = [[first, second] for first in "abcd" for second in "abcd"]
TAGS = [[word.upper() for word in words] for words in WORDS]


def vote(*members, **options):
    return et.VotingTagger(members, **options).fit(WORDS, TAGS).predict([["?"]])[0][0]


def test_the_majority_beats_the_best_member():
    assert vote(Parrot("A"), Parrot("B", errs="bc"), Parrot("B", errs="bc")) == "B"


@pytest.mark.parametrize("voting", ["hard", "soft"])
@pytest.mark.parametrize(("reliable", "other"), ["AD", "DA"])
def test_a_tie_goes_to_the_more_reliable_member(voting, reliable, other):
    members = Parrot(reliable), Parrot(other, errs="b")
    assert vote(*members, voting=voting) == vote(*members[::-1], voting=voting) == reliable


@pytest.mark.parametrize("voting", ["hard", "soft"])
def test_members_may_abstain(voting):
    assert vote(Parrot(), Parrot(), Parrot("C", errs="b"), voting=voting) == "C"
    assert vote(Parrot(), Parrot(), voting=voting) is None


@pytest.mark.parametrize("weights", [[3, 1, 1], {"good": 3}, "learned"])
def test_weights_let_one_member_outvote_two(weights):
    assert vote(("good", Parrot("D")), Parrot("B", errs="bc"), Parrot("B", errs="bc"), weights=weights) == "D"


def test_soft_voting_averages_probabilities(sample_train, sample_test):
    ensemble = et.VotingTagger(["hmm", "fast"], voting="soft", weights=[1, 3]).fit(sample_train)
    hmm, fast, both = (
        np.vstack(each.predict_proba(sample_test.words)) for each in (*ensemble.members_.values(), ensemble)
    )
    np.testing.assert_allclose(both, (hmm + 3 * fast) / 4, atol=1e-5)


def test_a_stack_learns_whom_to_trust():
    stack = et.StackingTagger([Parrot("B", errs="bcd"), Parrot("B", errs="bcd"), Parrot("D")])
    stack.fit(
        [words * repeat for words in WORDS for repeat in range(1, 12)],
        [tags * repeat for tags in TAGS for repeat in range(1, 12)],
    )
    assert stack.predict([["b", "c", "d"]]) == [["B", "C", "D"]]


def test_members_are_judged_on_text_that_they_have_not_seen(sample_train):
    stack = et.StackingTagger([("unigram", et.NGramTagger(1))]).fit(sample_train)
    held_out = stack.held_out_
    assert len(held_out.gold) == len(list(chain.from_iterable(sample_train.tags)))
    assert (held_out.opinions["unigram"].tags == held_out.gold).mean() < stack.members_["unigram"].score(
        sample_train
    ) - 0.1


def test_a_large_corpus_holds_out_one_part(sample_train, sample_test, monkeypatch):
    monkeypatch.setattr("ensemble_tagger.ensemble.members._MOST_HELD_OUT_CELLS", 8000)
    stack = et.make_tagger("default").fit(sample_train)
    assert 200 < len(stack.held_out_.gold) < 700
    assert stack.score(sample_test) > 0.8


def test_any_classifier_may_stack_but_is_not_saved(sample_train, sample_test, tmp_path):
    stack = et.StackingTagger(["hmm", "fast"], estimator=RandomForestClassifier(20, random_state=0))
    assert stack.fit(sample_train).score(sample_test) > 0.8
    with pytest.raises(et.ModelError, match="cannot be saved"):
        stack.save(tmp_path / "model.etm")
    assert list(tmp_path.iterdir()) == []


def test_nested_options_can_be_set_and_searched(sample_train):
    stack = et.StackingTagger([("vote", et.VotingTagger(["hmm", "ngram"], folds=2)), "fast"], folds=2)
    stack.set_params(vote__hmm__order=2, fast=et.MLPTagger(), fast__hidden=8)
    assert (stack.get_params()["vote__hmm__order"], stack.get_params()["fast__hidden"]) == (2, 8)
    with pytest.raises(et.ConfigError, match="Did you mean 'order'"):
        stack.set_params(vote__hmm__ordr=2)
    search = GridSearchCV(stack, {"vote__ngram__order": [1]}, cv=2).fit(
        sample_train.words[:30], sample_train.tags[:30]
    )
    assert search.best_estimator_.members_["vote"].members_["ngram"].order == 1


def test_the_ensembles_seed_reaches_its_members(sample_train):
    first, second = (
        et.VotingTagger(["fast"], random_state=seed, folds=2).fit(sample_train) for seed in (0, 1)
    )
    assert not np.array_equal(*(each.members_["fast"].predict_proba([["wug"]]) for each in (first, second)))


def test_a_member_may_have_its_own_language(tmp_path):
    words, tags = [["నేను", "వచ్చాను"], ["అతను", "వెళ్ళాడు"]], [["PRON", "VERB"]] * 2
    et.VotingTagger([et.RuleTagger(language="te"), "hmm"]).fit(words, tags).save(tmp_path / "model.etm")
    members = et.load(tmp_path / "model.etm").members_
    assert members["rules"].predict([["తింటున్నారు", "మేము"]]) == [["VERB", "PRON"]]
    assert [member.inventory.language.code for member in members.values()] == ["te", "und"]


def test_shared_members_train_once():
    TRAINED.clear()
    first, second = Parrot("A"), Parrot("B")
    et.fit_together(
        [first, et.VotingTagger([first, second], folds=2), et.StackingTagger([second, first], folds=2)],
        WORDS,
        TAGS,
    )
    assert sorted(TRAINED) == ["A"] * 3 + ["B"] * 3


def test_leaving_a_member_out_equals_training_without_it(sample_train, sample_test):
    whole, smaller = (
        et.StackingTagger(members).fit(sample_train)
        for members in (["hmm", "fast", "rules"], ["hmm", "rules"])
    )
    assert whole.without("fast").annotate(sample_test.words) == smaller.annotate(sample_test.words)
    assert list(whole.members_) == ["hmm", "fast", "rules"]


def test_an_outside_backend_saves_once_it_has_a_name(tmp_path):
    tagger = Parrot("C").fit(WORDS, TAGS)
    with pytest.raises(et.ModelError, match="register_tagger"):
        tagger.save(tmp_path / "model.etm")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("ensemble_tagger.model.names.TAGGERS._targets", {})
        et.register_tagger("parrot", Parrot)
        tagger.save(tmp_path / "model.etm")
        assert et.load(tmp_path / "model.etm").tag_text("b?")[0][1].tag == "C"
    with pytest.raises(et.ModelError, match="unknown tagger 'parrot'"):
        et.load(tmp_path / "model.etm")


def test_the_default_beats_the_best_peer_on_real_text_and_is_calibrated(corpora):
    data = et.load_dataset("hu_szeged")
    found = et.make_tagger("default").fit(data.train).annotate(data.test.words)
    right = np.concatenate(found.tags) == np.concatenate(data.test.tags)
    assert right.mean() > 0.94
    assert abs(np.concatenate(found.confidences).mean() - right.mean()) < 0.02


def test_middling_confidence_is_calibrated_too(corpora):
    data = et.load_dataset("wo_wtb")
    found = et.make_tagger("default").fit(data.train).annotate(data.dev.words)
    right = np.concatenate(found.tags) == np.concatenate(data.dev.tags)
    confidence = np.concatenate(found.confidences)
    middling = (confidence > 0.5) & (confidence < 0.95)
    assert abs(confidence[middling].mean() - right[middling].mean()) < 0.025


@pytest.mark.parametrize("member", ["rules", "maxent", "mlp"])
def test_a_stack_of_one_keeps_its_members_likeliest_tags(member, sample_train, sample_test):
    stack = et.StackingTagger([member]).fit(sample_train)
    stacked, alone = (
        np.vstack(each.predict_proba(sample_test.words)) for each in (stack, stack.members_[member])
    )
    assert (stacked.argmax(axis=1) == alone.argmax(axis=1)).all()


def test_taggers_that_differ_only_in_a_members_language_are_not_shared():
    telugu = et.load_language("te")
    votes = [et.VotingTagger([et.HMMTagger(language=each)]) for each in (telugu, telugu.with_script("wx"))]
    fitted = et.fit_together(votes, WORDS, TAGS)
    assert [each.members_["hmm"].inventory.language.script for each in fitted] == [None, "wx"]


def test_a_loaded_ensemble_can_be_refitted_without_its_members_language_folder(root, tmp_path):
    folder = shutil.copytree(root / "plugins" / "khasi", tmp_path / "private" / "folder")
    et.VotingTagger([et.HMMTagger(language=folder)], random_state=3).fit(WORDS, TAGS).save(
        tmp_path / "model.etm"
    )
    shutil.rmtree(folder)
    assert b"private" not in zipfile.ZipFile(tmp_path / "model.etm").read("model.json")
    member = et.load(tmp_path / "model.etm").fit(WORDS, TAGS).members_["hmm"]
    assert (member.inventory.language.code, member.random_state) == ("kha", 3)


def test_votes_nest_unnamed_and_take_numpy_options():
    inner = et.VotingTagger(["hmm", "ngram"], weights=np.array([2, 1]))
    outer = et.VotingTagger([inner], random_state=np.int32(1), n_jobs=1).fit(WORDS, TAGS)
    assert outer.score(WORDS, TAGS) == 1
    assert outer.members_["voting1"].members_["hmm"].n_jobs == 1
    assert outer.spec()["members"][0]["weights"] == [2, 1]
