import pytest
from hypothesis import given
from hypothesis import strategies as st

import ensemble_tagger as et
from ensemble_tagger.engine.batch import Batch
from ensemble_tagger.engine.morphology.lemmas import lemma_candidates

SETTINGS = r"""
guess: [NOUN, PROPN, VERB.past-]
normalise: {ï: i, ß: ss}
patterns: {'\d+(st|th)?': NUM}
"""
LEXICON = """
NOUN: city house naïf Maße Masse
PROPN: London paris
VERB: bake go
went VERB.past = go
VERB.past- = drive: drov
saw NOUN
saw VERB.past = see
"""
AFFIXES = """
NOUN PROPN: -s -y>ies
NOUN: -ful -> ADJ
NOUN: -hood derived
VERB: -ed -> VERB.past
VERB: -ing -> NOUN inflected
VERB.past-: -e -> VERB.past
VERB.past: ge-
VERB*: under- derived
drop e before e i
compound NOUN + NOUN
lemma VERB.past-: -ov>ive
"""


@pytest.fixture(scope="module")
def language(language_folder):
    return et.load_language(language_folder(SETTINGS, lexicon=LEXICON, affixes=AFFIXES))


def candidates(language, *words):
    batch = Batch.encode([words])
    return [lemma_candidates(batch, language)[word] for word in batch.ids]


@pytest.mark.parametrize(
    ("word", "lemmas"),
    [
        ("Cities", "city"),
        ("went", "go"),
        ("drove", "drive"),
        ("saw", "saw see"),
        ("gebaked", "bake"),
        ("baking", "bake"),
        ("houseful", "houseful house"),
        ("Househoods", "househood house"),
        ("underwent", "undergo"),
        ("housecities", "housecity"),
        ("strove", "strive strove"),
        ("21st", "21st"),
        # The lexicon's spelling, or else the text's; never the form in which words are compared.
        ("NAIFS", "naïf"),
        ("london", "London"),
        ("Paris", "Paris"),
        ("Maßes", "Maße Masse"),
        ("Masses", "Masse Maße"),
        ("Zoïßas", "zoïßa Zoïßa zoïßas Zoïßas"),
        ("Strïove", "strïive strïove Strïove"),
        ("z" * 70, "z" * 70),
    ],
)
def test_lemmas_come_likeliest_first(language, word, lemmas):
    (found,) = candidates(language, word)
    assert list(dict.fromkeys(each.lemma for each in found)) == lemmas.split()


def test_each_lemma_has_its_tag_and_source(language):
    assert candidates(language, "saw", "9") == [
        [("saw", "NOUN", "lexicon"), ("see", "VERB.past", "lexicon")],
        [("9", "NUM", "pattern")],
    ]
    assert candidates(et.load_language(None), "saw") == [[]]


@given(
    st.lists(
        st.text(min_size=1)
        | st.lists(st.sampled_from(["ge", "Went", "ß", "ï", "s", "under", "\u200c"]), min_size=1).map("".join)
    )
)
def test_lemmas_are_never_empty_and_do_not_depend_on_the_batch(language, words):
    found = candidates(language, *words)
    assert found == [candidates(language, word)[0] for word in words]
    assert all(each and all(candidate.lemma for candidate in each) for each in found)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"lexicon": "went VERB ="}, "line 1: write one lemma"),
        ({"lexicon": "went = go"}, "line 1: write one lemma"),
        ({"lexicon": 'went VERB = "a\\tb"'}, "line 1: a lemma may not"),
        ({"affixes": "lemma VERB: re"}, "line 1: a lemma line reads like"),
        ({"affixes": "VERB: -s derived inflected"}, "line 1: .* not both"),
    ],
)
def test_mistakes_name_their_line(language_folder, files, message):
    with pytest.raises(et.LanguageError, match=message):
        et.load_language(language_folder(**files))


@pytest.mark.parametrize(
    ("code", "pairs"),
    [
        ("te", "అన్నారు=అను ఉన్నాయి=ఉండు రాలేదు=వచ్చు వస్తుంది=వచ్చు చూశాడు=చూడు అయింది=అవు నాకు=నేను చేతిలో=చెయ్యి"),
        ("te", "పుస్తకాలలో=పుస్తకం ప్రేమించాడు=ప్రేమించు తీసుకున్నాడు=తీసుకొను మొదలైంది=మొదలవు పీడిస్తున్నారు=పీడించు"),
        ("te", "నాగేశ్వరరావు=నాగేశ్వరరావు నాగేశ్వరరావుకు=నాగేశ్వరరావు కోటయ్యను=కోటయ్య నరసింహులుకు=నరసింహులు"),
        ("pa", "ਕੀਤਾ=ਕਰ ਗਈਆਂ=ਜਾ ਹੁੰਦੀ=ਹੋ ਮੈਨੂੰ=ਮੈਂ ਵਿਚ=ਵਿੱਚ ਮੁੰਡਿਆਂ=ਮੁੰਡਾ ਲਿਖਵਾਇਆ=ਲਿਖਵਾ ਪੜ੍ਹਦਾ=ਪੜ੍ਹ"),
        ("as", "গ’ল=যা হৈছিল=হ নকৰে=কৰ মোক=মই মানুহবোৰৰ=মানুহ করিছে=কৰ"),
        ("kha", "Iing=ïing jingïapynbeit=jingïapynbeit Shillong=Shillong Nongthoh=nongthoh"),
    ],
)
def test_the_plugins_give_dictionary_words(code, pairs):
    words, lemmas = zip(*(pair.split("=") for pair in pairs.split()), strict=True)
    assert tuple(each[0].lemma for each in candidates(et.load_language(code), *words)) == lemmas


def test_a_lemma_is_in_the_notation_of_its_word():
    found = candidates(et.load_language("te", "wx"), "annAru", "అన్నారు", "?")
    assert [each[0].lemma for each in found] == ["anu", "అను", "?"]


@pytest.mark.parametrize(
    ("alphabet", "native"), [("asm", "ৰাজ্য দেৱ কোন দ্বাৰা হঠাৎ পঢ়া"), ("ben", "রাজ্য দেব কোন দ্বারা হঠাৎ পঢ়া")]
)
def test_wx_keeps_every_letter_of_assamese_and_bengali(language_folder, alphabet, native):
    language = et.load_language(language_folder(f"wx: {alphabet}\nguess: [NOUN]"), "wx")
    written = "rAjya xeva kona xvArA haTAw paDZA"
    assert language.normalise(written) == language.normalise(native)
    assert candidates(language, "rAjya", "xeva")[0][0].lemma == "rAjya"
