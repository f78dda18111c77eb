"""The sentences here are model-written and model-labelled."""

import pytest

import ensemble_tagger as et


@pytest.fixture(scope="module")
def tagger():
    return et.make_tagger("rules", language="kha")


@pytest.mark.parametrize(
    "sentence",
    [
        "U/3PSM nonghikai/CMN u/3PSM la/VST thied/TRV ïa/IN ka/3PSF kot/CMN ./.",
        "Ngi/1PPG n/VFT leit/ITV sha/IN Sohra/PPN lashai/ADT ./.",
        "Ka/3PSF ieit/TRV ïa/IN la/POP ka/3PSF kmie/CMN ./.",
        "Ar/CN ngut/CLF ki/3PPG khynnah/CMN ki/3PPG dang/VPP thiah/ITV ./.",
        "Ka/3PSF Ibanri/PPN ka/3PSF don/CO ha/IN ka/3PSF office/FR ./.",
    ],
)
def test_tags_in_the_papers_tagset(retag, sentence):
    assert retag("kha", sentence) == sentence


def test_tags_in_bis(retag):
    sentence = "Nga/PR_PRP la/V_VAUX bam/V_VM ja/N_NN ./RD_PUNC"
    assert retag("kha", sentence, "bis") == sentence


@pytest.mark.parametrize(
    ("word", "parts", "tag"),
    [
        ("pynsum", ("pyn-", "sum"), "CAV"),
        ("Nongpynsum", ("nong-", "pyn-", "sum"), "CMN.agent"),
        ("jingpynkhuid", ("jing-", "pyn-", "khuid"), "ABN"),
        ("jingïapynbeit", ("jing-", "ia-", "pyn-", "beit"), "ABN"),
        ("jingpynblorp", ("jing-", "pyn-", "blorp"), "ABN"),
    ],
)
def test_prefixes_chain_on_listed_and_unlisted_stems(analyse, word, parts, tag):
    found = analyse("kha", word)
    assert (found.parts, found.tag) == (parts, tag)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Kin wan ban bam", "Ki n wan ba n bam"),
        ("kaba mih naka um", "ka ba mih na ka um"),
        ("ïaka iaka uwei", "ïa ka ia ka u wei"),
        ("ka kam", "ka kam"),
    ],
)
def test_raw_text_is_split_at_contractions(tagger, text, words):
    assert [token.text for sentence in tagger.tag_text(text) for token in sentence] == words.split()


def test_a_spaced_name_is_one_token(tagger):
    (sentence,) = tagger.tag_text("ha ka Ri lum")
    assert (sentence[-1].text, sentence[-1].tag) == ("Ri lum", "PPN")


@pytest.mark.parametrize("spellings", [("Ïing", "Iing"), ("Hynñiewtrep", "Hynniewtrep"), ("Rilum", "Ri lum")])
def test_spelling_variants_are_one_word(spellings):
    assert len(set(map(et.load_language("kha").normalise, spellings))) == 1


def test_a_tag_in_the_wrong_case_is_the_tagsets():
    tagger = et.make_tagger("hmm", language="kha").fit([["ym", "lah"], ["ym"]], [["Neg", "Mod"], ["NEG"]])
    assert list(tagger.classes_) == ["MOD", "NEG"]
