import re

import nltk.tbl
import numpy as np
import pytest

import ensemble_tagger as et
from ensemble_tagger.backends.rules import brill, brill_nltk
from ensemble_tagger.backends.rules.base import LEAST_ODDS
from ensemble_tagger.backends.rules.brill_templates import WordFeatures
from ensemble_tagger.engine.rules.matching import likeliest_options
from ensemble_tagger.engine.rules.tables import RuleSet, Start


@pytest.fixture(scope="module")
def hungarian(corpora):
    return et.load_dataset("hu_szeged")


def held_out_start(data):
    batch, evidence = data.held_out()
    return batch, Start(batch.ids, *likeliest_options(evidence.probabilities, LEAST_ODDS), evidence.frequency)


def test_our_kernel_tags_as_nltks_tagger_does(hungarian):
    data = et.BrillTagger().training_set(hungarian.train[:400])
    (batch, start), classes = held_out_start(data), data.inventory.classes
    features, first = WordFeatures(batch, data.language, start.frequency), start.options[:, 0]
    learned_from = batch.per_token(np.arange(400) < 250)  # the rest is new to the rules
    theirs = brill_nltk.train(batch, features, first, np.where(learned_from, data.gold, -1), 100, 1)
    ours = (
        RuleSet(brill_nltk.as_rules(theirs, features, classes), classes, data.language)
        .apply(batch, start)
        .tags
    )
    sentences = batch.by_sentence(brill_nltk.as_words(batch, features, first))
    assert ours.tolist() == [tag for sentence in theirs.tag_sents(sentences) for _, tag in sentence]
    assert (ours != first[batch.ids]).sum() > 100


def test_the_indexed_trainers_counts_are_what_its_rules_do(hungarian):
    tagger = et.BrillTagger(algorithm="indexed", min_score=2, max_rules=150)
    data = tagger.training_set(hungarian.train)
    rules = tagger.fit_encoded(data).rules_
    batch, start = held_out_start(data)
    before = start.options[batch.ids, 0] == data.gold
    assert len(rules) == 150
    for count, rule in enumerate(rules, 1):
        after = RuleSet(rules[:count], tagger.classes_, data.language).apply(batch, start).tags == data.gold
        assert str(rule).endswith(f"mends {(after & ~before).sum()}, spoils {(before & ~after).sum()}")
        before = after


@pytest.mark.parametrize("algorithm", ["nltk", "indexed"])
def test_rules_improve_on_the_lexicon_and_cover_unknown_words(hungarian, algorithm):
    templates = len(nltk.tbl.Template.ALLTEMPLATES)
    tagger = et.BrillTagger(algorithm=algorithm).fit(hungarian.train[:500])
    bare = et.BrillTagger(max_rules=0, algorithm="indexed").fit(hungarian.train[:500])
    assert tagger.score(hungarian.dev) > bare.score(hungarian.dev) + 0.003
    assert re.search("suffix|prefix", tagger.export_rules())
    assert len(nltk.tbl.Template.ALLTEMPLATES) == templates


def test_the_model_records_the_trainer_that_auto_chose(sample_train, tmp_path, monkeypatch):
    assert et.BrillTagger().fit(sample_train).algorithm_ == "nltk"
    monkeypatch.setattr(brill, "_NLTK_MOST_TOKENS", 100)
    et.BrillTagger().fit(sample_train).save(tmp_path / "model.etm")
    assert et.load(tmp_path / "model.etm").algorithm_ == "indexed"


def test_an_interrupt_is_not_swallowed_by_nltk(sample_train, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(brill_nltk.BrillTaggerTrainer, "_apply_rule", interrupt)
    with pytest.raises(KeyboardInterrupt):
        et.BrillTagger(min_score=1).fit(sample_train)


def test_a_kept_tag_is_not_changed_and_guides_its_neighbour(sample_train, tmp_path):
    (tmp_path / "rules.txt").write_text("change * to ADJ if word is the\nchange * to NUM if tag[-1] is INTJ")
    tagger = et.BrillTagger(rules=tmp_path / "rules.txt").fit(sample_train)
    assert tagger.predict([["the", "dog"]] * 2, known=[[None, None], ["INTJ", None]]) == [
        ["ADJ", "NOUN"],
        ["INTJ", "NUM"],
    ]
