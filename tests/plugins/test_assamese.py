"""The sentences here are model-written and model-labelled."""

import pytest

import ensemble_tagger as et


@pytest.mark.parametrize(
    "sentence",
    [
        "ছোৱালীজনীয়ে/N_NN এখন/QT_QTC নতুন/JJ কিতাপ/N_NN কিনিলে/V_VM ।/RD_PUNC",
        "আমি/PR_PRP গুৱাহাটীৰ/N_NNP পৰা/PSP সোনকালে/RB আহিছোঁ/V_VM ।/RD_PUNC",
        "সেই/DM_DMD গছবোৰ/N_NN বৰ/RP_INTF ওখ/JJ আছিল/V_VAUX ।/RD_PUNC",
        "সি/PR_PRP মাছ/N_NN নাখায়/V_VM ।/RD_PUNC",
    ],
)
def test_tags_in_bis(retag, sentence):
    assert retag("as", sentence) == sentence


@pytest.mark.parametrize(
    "sentence",
    [
        "দিগন্ত/N_NNP শইকীয়া/N_NNP আহিল/V_VM",  # before a surname
        "শ্ৰীমতী/N_NN পল্লৱী/N_NNP আহিল/V_VM",  # after a title
        "দিখৌ/N_NNP নদীত/N_NN",  # before a kind of place
        "দিগন্ত/N_NN দেখিলোঁ/V_VM",  # with no clue, a common noun
    ],
)
def test_unknown_proper_nouns(retag, sentence):
    assert retag("as", sentence) == sentence


@pytest.mark.parametrize(
    ("stem", "forms"),
    [
        ("মানুহ", "মানুহজন মানুহজনৰ মানুহবোৰলৈ মানুহকেইজনকহে"),
        ("পঢ়", "পঢ়ে পঢ়িছিলোঁ পঢ়িবলৈ নপঢ়িবা পঢ়াত পঢ়িলেহেঁতেন"),
        ("খা", "খায় খালে খাইছে খোৱা নাখাওঁ"),
    ],
)
def test_suffixes_lead_back_to_the_stem(analyse, stem, forms):
    for form in forms.split():
        assert et.load_language("as").fold(stem) in analyse("as", form).parts, form


@pytest.mark.parametrize("spellings", [("ঘৰ", "ঘর"), ("ছোৱালী", "ছোবালী"), ("হʼল", "হ’ল"), ("।", "\u09f7")])
def test_look_alike_spellings_are_one_word(spellings):
    assert len(set(map(et.load_language("as").normalise, spellings))) == 1


def test_the_apostrophe_tells_words_apart_but_verbs_may_omit_it(retag):
    sentence = "ক'লা/JJ মেকুৰীটো/N_NN ডাঙৰ/JJ হল/V_VM ।/RD_PUNC"
    assert retag("as", sentence) == sentence
    assert retag("as", "ক’লা হ’ল") == "ক’লা/JJ হ’ল/V_VM"
    assert retag("as", "কলা ভাল") == "কলা/N_NN ভাল/JJ"
