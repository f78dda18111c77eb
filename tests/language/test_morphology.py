import pytest
from hypothesis import given
from hypothesis import strategies as st

import ensemble_tagger as et
from ensemble_tagger.engine.batch import Batch
from ensemble_tagger.engine.morphology.analyser import analysis_keys
from ensemble_tagger.engine.morphology.description import describe

SETTINGS = r"""
guess: [NOUN, VERB]
patterns:
  '\d+': NUM
  '\p{Lu}{2,}': PROPN NOUN
"""
LEXICON = """
book NOUN VERB
NOUN: city house రాముడు రామ ఆలయం
VERB: bake sum sapu
ADJ: houseful OK
VERB.past-: వచ్చా
"""
AFFIXES = """
NOUN: -s -y>ies -> NOUN.plural
NOUN NOUN.plural: -'s -> NOUN.genitive
NOUN: -ful -> ADJ
NOUN: -y -> ADJ listed
VERB: -ed -> VERB.past
VERB: pyn- s>meny- -> VERB.causative
VERB VERB.causative: jing- -> NOUN
VERB.*-: -డు -> VERB.finite
NOUN* VERB*: -ే
drop e before e
drop ు before ే
join "" + ఆ -> ా
compound NOUN + NOUN
"""


@pytest.fixture(scope="module")
def language(language_folder):
    return et.load_language(language_folder(SETTINGS, lexicon=LEXICON, affixes=AFFIXES))


@pytest.mark.parametrize(
    ("word", "expected"),
    [
        ("Book", ["book: NOUN (lexicon)", "book: VERB (lexicon)"]),
        ("cities's", ["city -y>ies -'s: NOUN -> NOUN.genitive (lexicon)"]),
        ("baked", ["bake -e>ed: VERB -> VERB.past (lexicon)"]),
        ("houseful", ["houseful: ADJ (lexicon)", "house -ful: NOUN -> ADJ (lexicon)"]),
        ("jingpynsums", ["jing- pyn- sum -s: VERB -> NOUN.plural (lexicon)"]),
        ("menyapu", ["s>meny- sapu: VERB -> VERB.causative (lexicon)"]),
        ("రాముడే", ["రాముడు -ు>ే: NOUN (lexicon)"]),
        ("వచ్చాడే", ["వచ్చా -డు -ు>ే: VERB.past- -> VERB.finite (lexicon)"]),
        ("housebooks", ["house- book -s: NOUN -> NOUN.plural (compound)"]),
        ("రామాలయం", ["రామా- ఆలయం: NOUN (compound)"]),
        ("12", ["12: NUM (pattern)"]),
        ("UDP", ["UDP: PROPN (pattern)", "UDP: NOUN (pattern)"]),
        ("OK", ["ok: ADJ (lexicon)"]),
        ("zorbful", ["zorb -ful: NOUN -> ADJ (guess)", "zorbful: NOUN (guess)", "zorbful: VERB (guess)"]),
        ("booky", ["book -y: NOUN -> ADJ (lexicon)"]),
        ("zorby", ["zorby: NOUN (guess)", "zorby: VERB (guess)"]),
        ("as", ["as: NOUN (guess)", "as: VERB (guess)"]),
        ("వచ్చా", ["వచ్చా: NOUN (guess)", "వచ్చా: VERB (guess)"]),
    ],
)
def test_every_analysis_is_found_likeliest_first(language, word, expected):
    found = describe(word, language)
    assert [str(each).replace(f", lemma {each.lemma}", "") for each in found] == expected


def test_an_analysis_shows_its_lemma(language):
    assert str(describe("Cities", language)[0]) == "city -y>ies: NOUN -> NOUN.plural, lemma city (lexicon)"


def test_keys_tell_what_words_share(language):
    books, cities, book, zorbs = analysis_keys(Batch.encode([["books", "cities", "book", "zorbs"]]), language)
    assert (books == cities).tolist() == [True, True, True, False]
    assert (books == book).tolist() == [False, True, False, True]
    assert (books == zorbs).tolist() == [False, True, True, False]


@given(
    st.lists(st.text() | st.lists(st.sampled_from(["book", "s", "jing", "ే", "9"]), max_size=30).map("".join))
)
def test_a_words_tag_does_not_depend_on_the_batch(language, words):
    tagger = et.RuleTagger(language=language)
    assert tagger.predict([words]) == [[tagger.predict([[word]])[0][0] for word in words]]


def test_affixes_that_loop_come_to_an_end(language_folder):
    folder = language_folder("guess: [NOUN]", affixes="NOUN: - -a a- -aaaaaaaaaaaa>a -b>\n" * 20)
    words = ["a" * length for length in (1, 60, 64, 65, 100_000)]
    assert et.RuleTagger(language=folder).predict([words]) == [["NOUN"] * 5]
