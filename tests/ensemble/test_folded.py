"""Sentences in capitals, in small letters, or without diacritics. The Romanian here is model-labelled."""

import io

import numpy as np
import pytest

import ensemble_tagger as et
from benchmarks.retyping import FOLDINGS

QUICK = {"type": "default", "members": ["hmm", "fast"], "folds": 2}
ROMANIAN = """Am/AUX cumpărat/VERB mere/NOUN și/CCONJ pere/NOUN ./PUNCT
Vreau/VERB să/PART cumpăr/VERB mere/NOUN și/CCONJ pere/NOUN ./PUNCT
Ana/PROPN vinde/VERB casa/NOUN sa/DET ./PUNCT
Ion/PROPN are/VERB sare/NOUN ./PUNCT
"""


def tags(sentences):
    return [[token.tag for token in sentence] for sentence in sentences]


def changed(sentences, change):
    return [change("\n".join(words)).split("\n") for words in sentences]


@pytest.fixture(scope="module")
def text(root):
    return lambda name: (root / "tests" / "language" / "texts" / name).read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def treebank(corpora):
    return et.load_dataset("hu_szeged")


@pytest.fixture(scope="module")
def hungarian(treebank):
    return et.make_tagger(QUICK).fit(treebank.train)


@pytest.mark.parametrize("kind", FOLDINGS)
def test_nearly_as_good_as_a_model_of_such_text(treebank, hungarian, kind):
    train, dev = (changed(corpus.words, FOLDINGS[kind]) for corpus in (treebank.train, treebank.dev))
    reference = et.make_tagger("fast").fit(train, treebank.train.tags)
    assert hungarian.score(dev, treebank.dev.tags) > reference.score(dev, treebank.dev.tags) - 0.01


def test_clean_text_is_left_to_the_stack(treebank, hungarian):
    plain = et.make_tagger(QUICK, folded_tagger=None).fit(treebank.train)
    assert hungarian.predict(treebank.dev.words) == plain.predict(treebank.dev.words)


def test_hungarian_capitals(hungarian, text):
    shouted, ordinary = tags(hungarian.tag_text(text("capitals.hu.txt")))
    assert ordinary == ["DET", "NOUN", "CCONJ", "DET", "NOUN", "DET", "NOUN", "VERB", "PUNCT"]
    # Only its small letter shows that "macska" is no name: the corpus lacks it, and has Simicska.
    assert shouted[:4] + shouted[5:] == ordinary[:4] + ordinary[5:] and shouted[4] in ("NOUN", "PROPN")


def test_english_title_case_and_chat(corpora, text):
    english = et.make_tagger(QUICK, members=["hmm"]).fit(et.load_dataset("en_conll2000").train)
    title, chat = tags(english.tag_text(text("capitals.en.txt")))
    assert title == ["DT", "JJ", "NN", "VBD", "DT", "NN", "CC", "VBD", "NN", "."]
    # The corpus lacks "alice".
    assert chat[:2] + chat[3:] == ["PRP", "VBD", "IN", "NNP", "IN", "NNP", "."] and chat[2] in ("NN", "NNP")


def test_romanian_without_diacritics(text):
    romanian = et.make_tagger("default").fit(et.read_corpus(io.BytesIO(ROMANIAN.encode() * 4), "slash"))
    bare, marked = tags(romanian.tag_text(text("no-diacritics.ro.txt")))
    assert bare == marked == ["VERB", "PART", "VERB", "NOUN", "CCONJ", "NOUN", "PUNCT"]


def test_a_sentence_does_not_depend_on_others_or_on_saving(treebank, hungarian, tmp_path):
    both = lambda text: FOLDINGS["no diacritics"](text.lower())  # noqa: E731
    changes = [str, both, *FOLDINGS.values()]
    sentences = [[], *(each for change in changes for each in changed(treebank.dev.words[:4], change))]
    hungarian.save(tmp_path / "model.etm")
    loaded = et.load(tmp_path / "model.etm")
    for words, rows in zip(sentences, hungarian.predict_proba(sentences), strict=True):
        np.testing.assert_allclose(loaded.predict_proba([words])[0], rows, atol=1e-6)


def test_kept_tags_and_a_lexicon_hold(hungarian):
    words = ["A", "KUTYA", "ÉS", "A", "MACSKA", "ALSZIK"]
    [found] = hungarian.predict([words], known=[[None, "ADJ", *[None] * 4]], lexicon={"MACSKA": "PROPN"})
    assert (found[1], found[4]) == ("ADJ", "PROPN")


def test_a_script_with_nothing_to_fold_trains_nothing(corpora):
    assert et.make_tagger(QUICK).fit(et.load_dataset("te_mtg").train).folded_ is None


def test_a_step_that_reads_a_layer_and_learns_spans():
    words = [["Anna", "met", "the", "king", "of", "New", "York"], ["The", "king", "met", "Anna"]] * 6
    pos = [["PROPN", "VERB", "DET", "NOUN", "ADP", "PROPN", "PROPN"], ["DET", "NOUN", "VERB", "PROPN"]] * 6
    names = [["B-PER", "O", "O", "O", "O", "B-LOC", "I-LOC"], ["O", "O", "O", "B-PER"]] * 6
    steps = [{"writes": "upos", "tagger": QUICK}, {"writes": "ner", "reads": ["upos"], "tagger": QUICK}]
    model = et.Pipeline(steps).fit(et.Corpus(words, pos, layers={"ner": names}, tag_layer="upos"))
    typed = [words[1], *changed(words[:1], str.upper), *changed(words[:1], str.lower)]
    assert model.analyse(typed).layers["ner"] == [names[1], names[0], names[0]]
