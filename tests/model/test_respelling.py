"""Spellings that training never saw. The small corpora here are model-labelled."""

import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

import ensemble_tagger as et
from benchmarks.retyping import SPELLINGS

URDU = """لڑکے/NOUN کی/ADP کتاب/NOUN میز/NOUN پر/ADP ہے/AUX ۔/PUNCT
وہ/PRON لڑکی/NOUN کے/ADP ساتھ/ADV ہے/AUX ۔/PUNCT
یہ/PRON گھر/NOUN کے/ADP پاس/ADV تھی/AUX ۔/PUNCT
"""
ROMANIAN = """Am/AUX cumpărat/VERB mere/NOUN și/CCONJ pere/NOUN ./PUNCT
Vreau/VERB să/PART cumpăr/VERB mere/NOUN și/CCONJ pere/NOUN ./PUNCT
Ana/PROPN vinde/VERB casa/NOUN sa/DET ./PUNCT
Ion/PROPN are/VERB sare/NOUN ./PUNCT
"""
IGBO = "Ha/PRON gara/VERB n'/ADP ahịa/NOUN ./PUNCT\nỌ/PRON nọ/VERB n'/ADP ụlọ/NOUN ./PUNCT\n"


def trained(slashes, spec="fast", copies=4, **options):
    corpus = et.read_corpus(io.BytesIO((slashes * copies).encode()), "slash")
    return et.make_tagger(spec, **options).fit(corpus)


def tags(sentence):
    return [token.tag for token in sentence]


def read(tagger, *words):
    return tagger.inventory.encode([list(words)]).sentences()[0]


@pytest.fixture(scope="module")
def text(root):
    return lambda name: (root / "tests" / "language" / "texts" / name).read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def english(corpora):
    return et.make_tagger("fast", epochs=3).fit(et.load_dataset("en_conll2000").train[:1500])


@pytest.fixture(scope="module")
def hungarian(corpora):
    return et.make_tagger("fast", epochs=3).fit(et.load_dataset("hu_szeged").train)


@pytest.mark.parametrize("spec", ["fast", "hmm", "ngram", "default"])
@pytest.mark.parametrize(
    ("name", "corpus", "right"),
    [
        ("yeh-kaf.ur.txt", URDU, "NOUN ADP NOUN NOUN ADP AUX PUNCT"),
        ("cedilla.ro.txt", ROMANIAN, "AUX VERB NOUN CCONJ NOUN PUNCT"),
        ("apostrophe.ibo.txt", IGBO, "PRON VERB ADP NOUN PUNCT"),
        ("chillu.ml.txt", None, "PRON VERB PUNCT"),
    ],
)
def test_two_spellings_get_the_same_tags(text, spec, name, corpus, right):
    typed = text(name)
    sentences = trained(corpus or text("chillu.ml.train"), spec).tag_text(typed)
    assert [tags(sentence) for sentence in sentences] == [right.split()] * 2
    for token in sentences[0] + sentences[1]:
        assert not token.unknown and token.text == typed[token.start : token.end]


def test_vowel_marks(corpora, text):
    arabic = et.make_tagger("fast", epochs=3).fit(et.read_corpus(corpora / "raw" / "ar_pud-ud-test.conllu"))
    marked, plain = arabic.tag_text(text("vowel-marks.ar.txt"))
    assert tags(marked) == tags(plain) == ["VERB", "NOUN", "ADP", "NOUN", "ADP", "NOUN", "PUNCT"]
    assert read(arabic, "فـــي", "ﻓﻲ", "فی") == ["في"] * 3


def test_quotes_and_apostrophes_are_the_corpus_own(english, hungarian, text):
    curly, plain = english.tag_text(text("curly-quotes.en.txt"))
    own = english.predict(
        [["``", "The", "bank", "'s", "plan", "is", "n't", "ready", ",", "''", "she", "said", "."]]
    )[0]
    assert tags(curly) == tags(plain) == own
    assert [own[0], own[3], own[6], own[9]] == ["``", "POS", "RB", "''"]
    assert tags(english.tag_text(text("apostrophe.en.txt"))[0]) == ["PRP", "VBD", "RB", "VB", "."]
    [sentence] = hungarian.tag_text(text("curly-quotes.hu.txt"))
    assert [(token.tag, token.unknown) for token in sentence if token.text in "„”"] == [("PUNCT", False)] * 2


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("„ Go “ , he said .", "`` Go '' , he said ."),
        ("» Go « , he said .", "`` Go '' , he said ."),
        ('He said , " We go .', "He said , `` We go ."),
        ('We go , " he said .', "We go , '' he said ."),
        ('We go , " he said , " now . "', "We go , '' he said , `` now . ''"),
        ("``\u202b Go \u202c”", "`` Go ''"),
        ("a ‘ fine ’ day", "a ` fine ' day"),
    ],
)
def test_a_quote_opens_or_closes_by_its_place(english, typed, meant):
    assert read(english, *typed.split()) == meant.split()


def test_a_number_is_one_in_a_corpus_without_digits(corpora, text):
    marathi = et.make_tagger("fast").fit(et.load_dataset("mr_ufal").train)
    [sentence] = marathi.tag_text(text("digits.mr.txt"))
    assert {token.text: token.tag for token in sentence}["७,५०,०००"] == "NUM"


def test_the_nearest_seen_spelling(english, hungarian):
    typed = {"ﬁrm": "firm", "Ｂａｎｋ": "Bank", "bаnk": "bank", "café": "cafe", "१९८७": "1987", "…": "..."}
    typed |= {
        "Łódź": "Lodz",
        "،": ",",
        "।": ".",
        "€": "$",
        "\u202bbank\u202c": "bank",
        "well‐known": "well-known",
    }
    assert read(english, *typed) == list(typed.values())
    assert read(hungarian, "elsõ", "mûvész", "–") == ["első", "művész", "-"]


def test_other_scripts_and_symbols_stay(english):
    words = ["Москва", "α", "తెలుగు", "😀", "\u202b", ""]
    assert read(english, *words) == words


@pytest.mark.parametrize(
    ("corpus", "words"),
    [
        ("بىز/PRON يازدى/VERB\nكىم/PRON يېدى/VERB\nيول/NOUN ئىش/NOUN\n", ["بيز", "ىول"]),  # Uyghur
        ("ka/DET ʻai/NOUN '/PUNCT\nke/DET ai/VERB koʻu/PRON '/PUNCT\n", ["ʻaina", "ʻai", "ai"]),  # Hawaiian
        ("u/DET ïa/ADP ka/DET ia/VERB\nka/DET kim/NOUN iing/NOUN\n", ["ïa", "ia", "ïing"]),  # Khasi
    ],
)
def test_what_a_corpus_tells_apart_stays_apart(corpus, words):
    assert read(trained(corpus), *words) == words


def test_a_stray_letter_in_the_corpus_does_not_make_it_another_letter():
    words = [f"{first}{second}ی" for first in "بپتجچدرزسش" for second in "بپتجچدرزسش"]
    tagger = trained(" ".join(f"{word}/X" for word in [*words, "لي"]) + "\n")
    assert read(tagger, "بتي", "مني", "لي") == ["بتی", "منی", "لي"]


def test_a_corpus_with_two_apostrophes_learns_one_word():
    tagger = trained("l'eau/NOUN coule/VERB\nl'air/NOUN passe/VERB\nqu’il/PRON passe/VERB\n")
    assert tagger.unknown_words([["qu'il", "qu’il", "l’eau", "lʼair"]]) == [[False] * 4]


def test_a_raised_apostrophe_is_a_quote_in_a_corpus_without_any():
    [sentence] = trained('"/P ये/V "/P\n').tag_text("ʼयेʼ")
    assert [(token.text, token.tag) for token in sentence] == [("ʼ", "P"), ("ये", "V"), ("ʼ", "P")]


def test_both_ways_to_write_a_chillu():
    assert read(trained("അവന്\u200d/PRON വന്നു/VERB\n"), "അവൻ") == ["അവന്"]


def test_a_corpus_in_small_letters_reads_capitals():
    assert read(trained("the/DET cat/NOUN sat/VERB\n"), "The", "CAT") == ["the", "cat"]


def test_a_language_keeps_its_own_letters(language_folder):
    tagger = trained("ka/DET ia/VERB\n", language=language_folder(lexicon="ïa ADP"))
    assert read(tagger, "ïa", "Ïa") == ["ïa", "Ïa"]


def test_a_lexicon_names_words_as_they_are_typed(sample_tagger):
    found = sample_tagger.predict(
        [["a", "bóok", "a", "book", "a", "ﬂight"]], lexicon={"bóok": "ADJ", "flight": "ADV"}
    )
    assert found[0][1::2] == ["ADJ", "NOUN", "ADV"]


def test_a_saved_model_reads_alike(english, tmp_path):
    english.save(tmp_path / "model.etm")
    words = ["“", "ﬁrm", "bаnk", "’s", "”"]
    assert read(et.load(tmp_path / "model.etm"), *words) == ["``", "firm", "bank", "'s", "''"]


@pytest.mark.parametrize("kind", SPELLINGS)
def test_retyping_costs_next_to_nothing(hungarian, kind):
    dev = et.load_dataset("hu_szeged").dev[:150]
    retyped = [SPELLINGS[kind]("\n".join(words)).split("\n") for words in dev.words]
    assert hungarian.score(retyped, dev.tags) >= hungarian.score(dev) - 0.003


ODD_WORDS = st.text(st.characters() | st.sampled_from("\"“”'’`ʼaа\n\u0301\u200dـيൻ१"), max_size=4)


@given(st.lists(st.lists(ODD_WORDS, max_size=5), min_size=1, max_size=4))
def test_a_sentence_is_read_the_same_in_any_company(english, sentences):
    def as_read(some):
        return [
            [word.replace("\n", " ") for word in words]
            for words in english.inventory.encode(some).sentences()
        ]

    assert as_read(sentences) == [as_read([words])[0] for words in sentences]
    assert list(map(len, english.predict(sentences))) == list(map(len, sentences))


@given(st.lists(ODD_WORDS.filter(str.strip), min_size=1, max_size=8))
def test_the_words_of_any_corpus_are_known_to_its_model(words):
    tagger = et.make_tagger("ngram").fit([words], [["X"] * len(words)])
    assert tagger.unknown_words([words]) == [[False] * len(words)]
