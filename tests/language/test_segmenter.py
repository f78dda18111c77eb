import json
import pickle
import unicodedata

import pytest
import regex
from hypothesis import example, given, settings
from hypothesis import strategies as st

import ensemble_tagger as et
from ensemble_tagger import limits
from ensemble_tagger.language.registry import load_language
from ensemble_tagger.language.segment.segmenter import Segmenter
from ensemble_tagger.language.segment.sentences import WRAPPED_SENTENCE_WORDS
from ensemble_tagger.language.segment.written import WrittenWords

GENERIC = Segmenter.learn([])


def cut(text, segmenter=GENERIC):
    """Words joined by |, and sentences by //."""
    return " // ".join("|".join(word for word, _, _ in sentence) for sentence in segmenter.split(text))


def learned(*sentences, times=4):
    return Segmenter.learn([sentence.split("|") for sentence in sentences] * times)


def contracted(form, *words):
    return WrittenWords([*words, "."], [(0, len(words), form)], [len(words) - 1])


@pytest.fixture
def language(tmp_path):
    (tmp_path / "language.yaml").write_text(
        "code: xx\n"
        "normalise: {ï: i}\n"
        "abbreviations: [prof., etc., ph.d.]\n"
        'contractions: {ban: ba n, iaka: ia ka, "won\'t": will not}\n'
        "spaced: [Ri lum]\n",
        encoding="utf-8",
    )
    return load_language(tmp_path)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Dogs bark. Cats don't!", "Dogs|bark|. // Cats|don't|!"),
        ("dogs bark. cats don't.", "dogs|bark|. // cats|don't|."),
        ("राम घर गया। वह सोया॥ ठीक", "राम|घर|गया|। // वह|सोया|॥ // ठीक"),
        ("মই যাওঁ৷তুমি আহা ৷", "মই|যাওঁ|৷ // তুমি|আহা|৷"),
        ("यह नया है। iPhone अच्छा है।", "यह|नया|है|। // iPhone|अच्छा|है|।"),
        ("کیا؟\u200f ہاں۔", "کیا|؟\u200f // ہاں|۔"),
        ("ሰላም ነው። አዎ።", "ሰላም|ነው|። // አዎ|።"),
        ("తె.దే.పా. నేత వచ్చాడు.అతను వెళ్ళాడు.", "తె.దే.పా.|నేత|వచ్చాడు|. // అతను|వెళ్ళాడు|."),
        ("సాఫ్ట్\u200cవేర్\u200c, र्\u200dया", "సాఫ్ట్\u200cవేర్\u200c|,|र्\u200dया"),
        ("Dr. J. Rao left the U.S. at 10:30 p.m. today.", "Dr.|J.|Rao|left|the|U.S.|at|10:30|p.m.|today|."),
        ("It was $1,234.50 (3.5%) on 12/03/2024.", "It|was|$|1,234.50|(|3.5|%|)|on|12/03/2024|."),
        ("౧,౦౦౦ on 2024-03-12", "౧,౦౦౦|on|2024-03-12"),
        (
            "See https://a.org/x_(y)?q=1&b=2. Or (www.b.in).",
            "See|https://a.org/x_(y)?q=1&b=2|. // Or|(|www.b.in|)|.",
        ),
        ("Ask a.b+c@d-e.org, @me or #them", "Ask|a.b+c@d-e.org|,|@me|or|#them"),
        ('"Really?" he asked. "Yes." She left.', '"|Really|?|"|he|asked|. // "|Yes|.|" // She|left|.'),
        ("Wait... what?! No.Really", "Wait|...|what|?! // No.Really"),
        ("It ended.Then more", "It|ended|. // Then|more"),
        ("Hi👨‍👩‍👧🇮🇳🇳🇵1️⃣👍🏽! 😀 Bye", "Hi|👨‍👩‍👧|🇮🇳|🇳🇵|1️⃣|👍🏽|!|😀 // Bye"),
        ("well-known--or not", "well-known|--|or|not"),
        ("A title\n\nOne line\r\nwrapped.\rNext", "A|title // One|line|wrapped|. // Next"),
        ("", ""),
        (" \n\t\n", ""),
    ],
)
def test_generic_rules(text, expected):
    assert cut(text) == expected


ALPHABET = "aAiİ1.,!?'\"-@:/( \n\r\t।कि्\u0301\u200c\u200d\u200f\ufe0f😀🇮ban"
TRAINED = Segmenter.learn(
    [contracted(stem + "an", stem, "an") for stem in ("aab", "bab", "nab")] + [["a a", "b", "1 1", "."]] * 3
)


@settings(max_examples=400)
@given(st.text(ALPHABET) | st.text(), st.sampled_from([GENERIC, TRAINED]))
@example("babAN a \t a nna\u0301ban 1.\n", TRAINED)
def test_tokens_and_offsets_cover_the_text_exactly(text, segmenter):
    sentences = segmenter.split(text)
    assert all(sentences)
    at = 0
    for word, start, end in (word for sentence in sentences for word in sentence):
        assert at <= start < end
        assert not text[at:start].strip()
        assert word == " ".join(text[start:end].split())
        assert not (text[start].isspace() or text[end - 1].isspace())
        at = end
    assert not text[at:].strip()


@settings(max_examples=400)
@given(st.text(ALPHABET.translate(dict.fromkeys(map(ord, " \n\r\t"))), min_size=1))
def test_no_token_splits_a_grapheme_cluster(run):
    boundaries = {cluster.end() for cluster in regex.finditer(r"\X", run)}
    assert {end for sentence in TRAINED.split(run) for _, _, end in sentence} <= boundaries


def test_composed_and_decomposed_text_is_cut_alike():
    segmenter = Segmenter.learn([contracted("àé", "à", "é"), ["déjà vu", "év.", "."]])
    text = "É. Zola àé déjà vu év. Été."
    assert cut(text, segmenter) == "É.|Zola|à|é|déjà vu|év.|Été|."
    assert cut(unicodedata.normalize("NFD", text), segmenter) == unicodedata.normalize(
        "NFD", cut(text, segmenter)
    )


def test_hyphens_follow_the_corpus():
    assert cut("far-off", learned("well|-|known|and|ill|-|advised|.", times=10)) == "far|-|off"
    assert cut("far-off", learned("well-known|-|so|-|they|say|.", times=10)) == "far-off"


def test_clitics_follow_the_corpus():
    assert cut("Ann's 'pen'", learned("John|'s|dog|is|'|big|'|.")) == "Ann|'s|'|pen|'"
    treebank = learned("John|'s|dog|does|n't|bite|,|did|n't|and|is|n't|.")
    assert cut("O'Neil's hasn’t", treebank) == "O'Neil|'s|has|n’t"
    assert cut("l’eau", learned("l'|homme|et|l'|ami|.")) == "l’|eau"


def test_abbreviations_and_ordinals_follow_the_corpus():
    segmenter = learned("The|approx.|size|of|the|3.|and|4.|and|5.|row|is|9|.")
    assert cut("The 7. one is approx. 8. The end is 6.", segmenter) == (
        "The|7.|one|is|approx.|8|. // The|end|is|6|."
    )


def test_sentence_enders_follow_the_corpus():
    assert cut("One; Two", learned("It|rains|;", "We|stay|;")) == "One|; // Two"
    assert cut("Oh! Two.", learned("Ah|!|We|stay|.")) == "Oh|!|Two|."


def test_unseen_multiword_tokens_are_split_by_their_ending():
    corpus = [contracted(stem + "que", stem, "que") for stem in ("virum", "arma", "terra")]
    corpus += [contracted("du", "de", "le"), ["atque", "."]]
    assert Segmenter.learn(corpus).split("Populusque atque Du") == [
        [("Populus", 0, 7), ("que", 7, 10), ("atque", 11, 16), ("De", 17, 19), ("le", 17, 19)]
    ]


def test_words_that_hold_spaces_are_joined():
    segmenter = learned("học sinh|đi|học|ở|Hà Nội|.", "tôi|có|10 000|đồng|và|đi|về|.")
    assert (
        cut("Học  sinh đi về Hà Nội có 25 500 đồng.", segmenter) == "Học sinh|đi|về|Hà Nội|có|25 500|đồng|."
    )


def test_a_language_lists_abbreviations_contractions_and_spaced_words(language):
    segmenter = Segmenter.learn([], language)
    assert (
        cut("(Prof. Ban, Ph.D.) won’t ïaka ri lum.", segmenter)
        == "(|Prof.|Ba|n|,|Ph.D.|)|will|not|ïa|ka|ri lum|."
    )
    assert segmenter.split("ban") == [[("ba", 0, 2), ("n", 2, 3)]]


@pytest.mark.filterwarnings("ignore::ensemble_tagger.DataWarning")
def test_khasi_contractions_are_split_as_the_corpus_splits_them(corpora):
    corpus = et.read_corpus(corpora / "raw" / "Khasi Corpus.txt")
    segmenter = Segmenter.learn(corpus.words, load_language("kha"))
    assert (
        cut("Kin leit naka iing kaba bha ban thiah.", segmenter)
        == "Ki|n|leit|na|ka|iing|ka|ba|bha|ba|n|thiah|."
    )


def by_letter(text):
    return [[(letter, at, at + 1) for at, letter in enumerate(text) if not letter.isspace()]]


def past_the_end(text):
    return [[("a", 0, len(text) + 1)]]


def test_a_plugin_may_bring_its_own_tokenizer(language):
    segmenter = Segmenter.learn([], language.with_code(tokenizer=by_letter))
    assert cut("你好。\n世\n界", segmenter) == "你|好|。 // 世|界"
    assert segmenter.split("a\nb")[0][1] == ("b", 2, 3)
    with pytest.raises(et.LanguageError, match="not in its text"):
        Segmenter.learn([], language.with_code(tokenizer=past_the_end)).split("a")


def test_text_without_terminators_makes_sentences_of_bounded_length():
    assert max(map(len, GENERIC.split("no end in sight\n" * 1000))) == WRAPPED_SENTENCE_WORDS + 4


@pytest.mark.parametrize("unit", ["a", "\u0301\u0316", "a-"])
def test_an_overlong_word_is_refused(unit):
    with pytest.raises(et.DataError, match="longer than the limit"):
        GENERIC.split(unit * (limits.MAX_TOKEN_CHARACTERS + 1))


def test_state_is_plain_data_and_restores_the_segmenter():
    text = "a a bbaban 1 1."
    restored = Segmenter.from_state(json.loads(json.dumps(TRAINED.to_state())))
    assert (
        cut(text, restored)
        == cut(text, pickle.loads(pickle.dumps(TRAINED)))
        == cut(text, TRAINED)
        != cut(text)
    )


@pytest.mark.parametrize("damage", [None, 3, [3], {"a": None}, "text"])
@pytest.mark.parametrize("part", list(TRAINED.to_state()))
def test_damaged_state_is_refused(part, damage):
    if (part, damage) == ("alphabet", None):  # which version 1 files have
        damage = {}
    with pytest.raises(et.ModelError, match=part):
        Segmenter.from_state(TRAINED.to_state() | {part: damage})


@pytest.mark.parametrize("word", ["o‘zbek", "হ`ল", "d´eau", "Ինչպե՞ս", "10:30am", "1,500రూ"])
def test_marks_that_belong_inside_a_word(word):
    assert cut(f"‘{word}’") == f"‘|{word}|’"


def test_listed_forms_with_turkish_and_greek_capitals(language_folder):
    language = load_language(language_folder("abbreviations: [İst., ΚΟΣ.]\nspaced: [İç Anadolu]"))
    assert cut("İst. ΚΟΣ. İç Anadolu", Segmenter.learn([], language)) == "İst.|ΚΟΣ.|İç Anadolu"
