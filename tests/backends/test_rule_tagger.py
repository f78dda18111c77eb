import re

import numpy as np
import pytest

import ensemble_tagger as et


@pytest.fixture(scope="module")
def folder(language_folder):
    lexicon = "DET: the a every\nPRON: we they she\nADP: in on near\nCCONJ: and but\nAUX: is was"
    affixes = "VERB: -ed -ing -> VERB.inflected\nADJ: -ly -> ADV"
    return language_folder(
        "guess: [NOUN, VERB, ADJ]\npatterns: {'\\p{P}': PUNCT}", lexicon=lexicon, affixes=affixes
    )


def test_bigram_rules_carry_their_probabilities_and_help(corpora):
    data = et.load_dataset("wo_wtb")
    tagger = et.RuleTagger().fit(data.train)
    assert tagger.score(data.dev) > et.RuleTagger(max_rules=0).fit(data.train).score(data.dev) + 0.01
    pairs = [pair for tags in data.train.tags for pair in zip(tags, [*tags[1:], None], strict=True)]
    after_adposition = [second for first, second in pairs if first == "ADP" and second]
    share = after_adposition.count("NOUN") / len(after_adposition)
    assert re.search(
        rf"prefer NOUN by \S+ if tag\[-1\] is ADP  # probability {share:.3f}", tagger.export_rules()
    )


def test_it_works_untrained_and_improves_with_data(folder, sample_train, sample_test):
    scores = [
        et.RuleTagger(language=folder).fit(sample_train[:size]).score(sample_test) for size in (0, 20, 250)
    ]
    assert 0.5 < scores[0] < scores[1] < scores[2]
    assert et.RuleTagger(language=folder).score(sample_test) == scores[0]


def test_a_tag_that_a_small_corpus_lacks_can_still_be_given(folder):
    tagger = et.RuleTagger(language=folder).fit([["the", "dog", "barked"]], [["DET", "NOUN", "VERB"]])
    assert tagger.predict([["they", "and", "every", "cat"]]) == [["PRON", "CCONJ", "DET", "NOUN"]]


def test_the_translation_into_another_tagset_is_learned(folder, sample_train):
    words = [[word for word in sentence if word.lower() != "every"] for sentence in sample_train.words]
    tags = [
        [tag[::-1].lower() for word, tag in zip(*sentence, strict=True) if word.lower() != "every"]
        for sentence in zip(sample_train.words, sample_train.tags, strict=True)
    ]
    assert et.RuleTagger(language=folder).fit(words, tags).predict([["every"]]) == [["ted"]]
    assert et.RuleTagger().fit(words, tags).predict([["every"]]) != [["ted"]]


def test_it_abstains_on_words_that_nobody_knows(folder):
    tagger = et.RuleTagger(language=folder, abstain=True)
    assert tagger.predict([["The", "dog", "zorbed", "."]]) == [["DET", None, None, "PUNCT"]]
    assert tagger.fit([["dog"]], [["NOUN"]]).predict([["The", "dog", "zorbed"]]) == [["DET", "NOUN", None]]
    assert et.RuleTagger(abstain=True).fit([["dog"]], [["N"]]).predict([["dog", "cat"]]) == [["N", None]]


@pytest.mark.parametrize("size", [0, 100])
def test_probabilities_agree_with_tags_and_survive_saving(folder, sample_train, sample_test, tmp_path, size):
    tagger = et.RuleTagger(language=folder).fit(sample_train[:size])
    tagger.save(tmp_path / "model.etm")
    rows = np.vstack(et.load(tmp_path / "model.etm").predict_proba(sample_test.words))
    assert np.allclose(rows.sum(axis=1), 1, atol=1e-4)
    assert [tagger.classes_[best] for best in rows.argmax(axis=1)] == np.hstack(
        tagger.predict(sample_test.words)
    ).tolist()


def test_it_needs_a_corpus_or_a_language(folder):
    with pytest.raises(et.DataError, match="no language"):
        et.RuleTagger().fit([], [])
    with pytest.raises(et.ModelError, match="not trained"):
        et.RuleTagger().predict([["a"]])
    with pytest.raises(et.LanguageError, match="unknown tagset 'bis'"):
        et.RuleTagger(language=folder, tagset="bis").fit([], [])
