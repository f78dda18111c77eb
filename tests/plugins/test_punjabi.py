"""The sentences here are model-written and model-labelled."""

import pytest

import ensemble_tagger as et


@pytest.mark.parametrize(
    "sentence",
    [
        "ਕੁੜੀਆਂ/NOUN ਮੈਦਾਨ/NOUN ਵਿੱਚ/ADP ਖੇਡ/VERB ਰਹੀਆਂ/AUX ਨੇ/AUX ।/PUNCT",
        "ਉਸ/PRON ਨੇ/ADP ਨਵੀਂ/ADJ ਖੇਡ/NOUN ਖ਼ਰੀਦੀ/VERB ।/PUNCT",
        "ਉਸ/DET ਪਿੰਡ/NOUN ਦੇ/ADP ਲੋਕ/NOUN ਦਿੱਲੀ/PROPN ਜਾਣਗੇ/VERB ।/PUNCT",
        "ਚਿੱਠੀ/NOUN ਭੇਜੀ/VERB ਗਈ/AUX ਸੀ/AUX ।/PUNCT",
        "ਮੈਨੂੰ/PRON ਦੱਸ/VERB ਦਿਓ/VERB ਕਿ/SCONJ ਦਸ/NUM ਰੁਪਏ/NOUN ਕੌਣ/PRON ਦੇਵੇਗਾ/VERB ?/PUNCT",
        "ਤਰਲੋਚਨ/PROPN ਸਿੰਘ/PROPN ਘਰ/NOUN ਅੰਦਰ/ADP ਬੈਠਾ/VERB ਹੈ/AUX ।/PUNCT",
    ],
)
def test_tags_in_upos(retag, sentence):
    assert retag("pa", sentence) == sentence


@pytest.mark.parametrize(
    "sentence",
    [
        "ਹੁਣ/RB_TIME ਇੱਥੇ/RB_ALC ਹੌਲੀ/RB_AMN ਬੋਲੋ/V_VM_VF ਜ਼ਰਾ/RB_Q",
        "15/08/1947/QT_DATE 10:30/QT_TIME 1,250/QT_NUMBER ੨੫/QT_NUMBER 5ਵੀਂ/QT_QTO",
        "ਲਿਖਣਾ/V_VM_VINF ਲਿਖਣ/V_VM_VNG ਲਿਖਦਿਆਂ/V_VM_VNF ਲਿਖਵਾਏਗਾ/V_VM_VF",
    ],
)
def test_tags_in_bis_with_the_papers_additions(retag, sentence):
    assert retag("pa", sentence, "bis") == sentence


@pytest.mark.parametrize(
    "spellings",
    [
        ("\u0a5bਰੂਰ", "ਜ\u0a3cਰੂਰ", "ਜਰੂਰ"),  # nukta: one character, two, or left out
        ("ਮੁੰਡਾ", "ਮੁਂਡਾ"),  # tippi and bindi
        ("ਵਿੱਚ", "ਵਿਚ"),  # addak
        ("ਆਮ", "ਅ\u0a3eਮ"),
    ],
)
def test_spelling_variants_are_one_word(spellings):
    assert len(set(map(et.load_language("pa").normalise, spellings))) == 1
