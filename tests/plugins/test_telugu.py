"""The sentences here are model-written and model-labelled."""

import pytest

import ensemble_tagger as et


@pytest.mark.parametrize(
    "sentence",
    [
        "ఆ/DET రైతులు/NOUN పొలంలో/NOUN కష్టపడి/VERB పనిచేస్తున్నారు/VERB ./PUNCT",
        "మా/PRON చెల్లెలు/NOUN రెండు/NUM కొత్త/ADJ పుస్తకాలు/NOUN కొనుక్కుంది/VERB ./PUNCT",
        "వర్షం/NOUN వస్తుంది/VERB అని/SCONJ ఎవరు/PRON చెప్పారు/VERB ?/PUNCT",
        "పిల్లి/NOUN బల్ల/NOUN కింద/ADP ఉంది/VERB ./PUNCT",
        "కింద/ADV కూర్చోండి/VERB ./PUNCT",
        "చాలా/DET పక్షులు/NOUN చాలా/ADV వేగంగా/ADV ఎగిరాయి/VERB ./PUNCT",
        "మా/PRON అన్న/NOUN కారు/NOUN కొన్నాడు/VERB ./PUNCT",
        "భుజంగరావు/PROPN కంప్యూటర్లను/NOUN డిజిటలీకరించాడు/VERB ./PUNCT",
    ],
)
def test_tags_in_upos(retag, sentence):
    assert retag("te", sentence) == sentence


@pytest.mark.parametrize(
    "sentence",
    [
        "పుల్లారెడ్డి/PROPN మదనపల్లిలో/PROPN అల్లం/NOUN కొన్నాడు/VERB ./PUNCT",
        "అధ్యక్షుడు/NOUN ఒబామా/PROPN నిజామాబాద్/PROPN వచ్చారు/VERB ./PUNCT",
        "కె./PROPN వి./PROPN జోగి/PROPN నరసింహులుకు/PROPN చెప్పాడు/VERB ./PUNCT",
        "మేం/PRON జోగి/NOUN చూశాం/VERB ./PUNCT",
        "ములుగు/PROPN జిల్లాలో/NOUN బస్సులు/NOUN రావు/VERB ./PUNCT",
        "రా/VERB అన్నాడు/VERB జోగి/PROPN ./PUNCT",
    ],
)
def test_names_are_known_by_their_endings_and_neighbours(retag, sentence):
    assert retag("te", sentence) == sentence


def test_tags_in_bis(retag):
    sentence = "ఈ/DM_DMD ఊరికి/N_NN మీరు/PR_PRP ఎప్పుడు/PR_PRQ వచ్చారు/V_VM ?/RD_PUNC"
    assert retag("te", sentence, "bis") == sentence


@pytest.mark.parametrize(
    ("stem", "tag", "forms"),
    [
        ("పుస్తకం", "N_NN", "పుస్తకాలు పుస్తకాన్ని పుస్తకానికి పుస్తకాలలోనుంచి పుస్తకాలతోనే పుస్తకమే"),
        ("గది", "N_NN", "గదులు గదుల్లో గదిలోకి గదిలోనుంచే"),
        ("ఇల్లు", "N_NN", "ఇళ్ళు ఇళ్లు ఇళ్ళల్లో"),
        ("రాముడు", "N_NNP", "రాముడికి రాముణ్ణి రాముడే"),
        ("చేయు", "V_VM", "చేశాడు చేస్తున్నారా చెయ్యాలి చేయలేదు చేసుకుంటున్నాను చేయబడింది చేసేసినప్పుడు చేద్దాం"),
        ("పిలుచు", "V_VM", "పిలిచింది పిలుస్తారు పిలవకుండా పిలవడానికి"),
        ("కొట్టు", "V_VM", "కొడతాడు కొట్టించాడు కొట్టగలను కొట్టినవాళ్ళకి"),
    ],
)
def test_stacked_suffixes_lead_back_to_the_stem(analyse, stem, tag, forms):
    for form in forms.split():
        found = analyse("te", form)
        assert (found.parts[0], found.tag.partition(".")[0], found.source) == (stem, tag, "lexicon"), form


@pytest.mark.parametrize(("word", "head"), [("రైలుప్రయాణంలో", "ప్రయాణం"), ("పెద్దిల్లు", "ఇల్లు")])
def test_compounds_split_into_known_parts(analyse, word, head):
    found = analyse("te", word)
    assert found.source == "compound"
    assert head in found.parts


def test_wx_notation_is_tagged_as_the_script_is():
    tagger = et.make_tagger("rules", language="te").fit([], [])
    native = ["వాళ్ళు", "ఒక", "పెద్ద", "చెట్టు", "ఎక్కారు", "."]
    wx = ["vAlYlYu", "oVka", "peVxxa", "ceVttu", "eVkkAru", "."]
    expected = ["PRON", "NUM", "ADJ", "NOUN", "VERB", "PUNCT"]
    assert tagger.with_script("wx").predict([wx, native]) == [expected, expected]
