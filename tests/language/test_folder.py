import json
import pickle
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

import ensemble_tagger as et
from ensemble_tagger import limits
from ensemble_tagger.language.plugin.lines import quote, split_lines
from ensemble_tagger.language.saved import language_from_state

TAGSETS = """
tagsets:
  school:
    N: {upos: NOUN, bis: N_NN, description: common noun}
    N.place: {upos: ADV, bis: N_NST}
    NEG: {upos: PART}
    V: {upos: VERB}
  bis:
    N_NN: {upos: NOUN}
    N_NST: {upos: NOUN}
    V_VM: {upos: VERB}
    NEG: {upos: PART}
"""


@pytest.mark.parametrize(
    ("tagset", "expected"),
    [(None, "N N V NEG"), ("bis", "N_NN N_NST V_VM NEG"), ("upos", "NOUN ADV VERB PART")],
)
def test_tags_and_subtags_translate_into_each_tagset(language_folder, tagset, expected):
    folder = language_folder(TAGSETS, lexicon="house N.building\nhere N.place.near\ngo V\nnever NEG")
    tagger = et.RuleTagger(language=folder, tagset=tagset)
    assert tagger.predict([["house", "here", "go", "never"]]) == [expected.split()]


@pytest.mark.parametrize(
    ("settings", "lists", "message"),
    [
        ("gues: [NOUN]", {}, "language.yaml, line 2: unknown key 'gues'. Did you mean 'guess'"),
        ("\nguess: [NUON]", {}, "language.yaml, line 3: unknown tag 'NUON'. Did you mean 'NOUN'"),
        ("patterns:\n  '(a': NOUN", {}, "language.yaml, line 3: .*not a regular expression"),
        ("patterns:\n  '(a{999}){9999}': NOUN", {}, "language.yaml, line 3: .*too large"),
        ("patterns:\n  a: NOUN.stem-", {}, "language.yaml, line 3: a pattern matches whole words"),
        ("tagsets:\n  own:\n    N: {description: noun}", {}, "language.yaml, line 4: give the UPOS of N"),
        ("tagsets:\n  own:\n    N: {upos: NOUN, bis: N}", {}, "language.yaml, line 4: unknown key 'bis'"),
        ("default_tagset: bis", {}, "language.yaml, line 2: unknown tagset 'bis'"),
        ("", {"lexicon": "a DET\n\nb DTE"}, "lexicon.txt, line 3: unknown tag 'DTE'"),
        ("", {"lexicon-more": "a,DET"}, "lexicon-more.txt, line 1: 'a,DET' has no tag"),
        ("", {"lexicon": '" PUNCT'}, "lexicon.txt, line 1: a quotation is not closed"),
        ("", {"lexicon": "DET: a,an,the"}, "lexicon.txt, line 1: 'a,an,the': put spaces"),
        ("", {"affixes": "NOUN: -s,-es"}, "affixes.txt, line 1: '-s,-es' is no affix"),
        ("", {"rules": "select VERB if word[-1] is 'to'"}, "rules.txt, line 1: .*quote one as"),
        ("", {"rules": "select VERB if word is *ing"}, "rules.txt, line 1: .*only tags take a"),
        ("", {"affixes": "NOUN: s"}, "affixes.txt, line 1: 's' is no affix"),
        ("", {"affixes": "NOUN -s"}, "affixes.txt, line 1: an affix line reads like"),
        ("", {"affixes": "NOUN: -s -> NOUN.plural\nNOUN.plurl: -x"}, "line 2: .*Did you mean 'NOUN.plural'"),
        ("", {"affixes": "drop e"}, "affixes.txt, line 1: write `drop"),
        ("", {"rules": "# first\nselct NOUN"}, "rules.txt, line 2: .*Did you mean 'select'"),
        ("", {"rules": "select NOUN if tag[-1] DET"}, "line 1: expected a condition"),
        ("", {"rules": "select NOUN if sufix is s"}, "line 1: .*Did you mean 'suffix'"),
        ("", {"rules": "select NOUN if word is a or tag is DET"}, "line 1: conditions are joined with `and`"),
        ("", {"rules": "select NOUN if tag[-99] is DET"}, "line 1: a rule may look 20 words away"),
        ("", {"rules": "change NOUN VERB"}, "line 1: this kind of rule reads like"),
        ("", {"rules": "prefer NOUN by nan"}, "line 1: expected a factor"),
    ],
)
def test_a_mistake_is_reported_with_its_line(language_folder, settings, lists, message):
    with pytest.raises(et.LanguageError, match=message):
        et.load_language(language_folder(settings, **lists))


def test_lists_may_be_saved_by_a_spreadsheet_on_windows(language_folder):
    folder = language_folder()
    (folder / "lexicon.txt").write_bytes("ri lum\tPROPN\t\t\r\n\t\t\r\nbook\tVERB\tNOUN\r\n".encode("utf-16"))
    assert et.load_language(folder).morphology.stems == {"ri lum": ["PROPN"], "book": ["VERB", "NOUN"]}


@given(st.lists(st.text() | st.text("\"\\#:“” -*a,'"), min_size=1, max_size=4))
def test_any_text_can_be_written_as_a_field(texts):
    [line] = split_lines(" ".join(map(quote, texts)), "")
    assert line.fields == texts


def test_normalising_keeps_case_and_lines(language_folder):
    settings = "normalise:\n  ï: i\n  '/h\\s*$/': ''\nspaced: [ri lum]"
    language = et.load_language(language_folder(settings))
    assert language.normalise("I\u0308ing\nRi lum\nkynmah\n\nak\u200ca\n") == "Iing\nRilum\nkynma\n\naka\n"


def test_lists_may_have_commas(language_folder):
    lists = {
        "lexicon": 'PRON: we, "it", కు, they\nbook NOUN, VERB\n, PUNCT',
        "affixes": "NOUN, VERB: -s, -es",
        "rules": "select VERB if word[-1] is we, they",
    }
    typed = et.load_language(language_folder(**lists))
    clean = {name: re.sub(r"(?<=\S),", "", text) for name, text in lists.items()}
    expected = et.load_language(language_folder(**clean))
    assert (typed.morphology, typed.rules) == (expected.morphology, expected.rules)
    assert list(typed.morphology.stems) == ["we", "it", "కు", "they", "book", ","]


def test_a_list_is_read_in_any_case_and_a_misnamed_one_is_mentioned(language_folder):
    with pytest.warns(et.DataWarning, match="suffixes.txt is not read"):
        language = et.load_language(language_folder(Lexicon="go VERB", suffixes="VERB: -ing"))
    assert language.morphology.stems == {"go": ["VERB"]}


def test_a_list_in_another_encoding_names_no_option(language_folder):
    folder = language_folder()
    (folder / "lexicon.txt").write_bytes("ïing NOUN".encode("cp1252"))
    with pytest.raises(et.LanguageError, match=r"lexicon.txt:1: .*utf-8. Save it as UTF-8"):
        et.load_language(folder)


def test_normalising_spares_the_hyphens_and_inner_edges_of_affixes(language_folder):
    folder = language_folder(
        "normalise: {'-': '', '/h$/': '', '/^h/': ''}\nguess: [NOUN, ADJ]",
        lexicon="go VERB",
        affixes="VERB: -hi -> ADV",
        rules="select ADJ if prefix is bah",
    )
    assert et.RuleTagger(language=folder).predict([["go-hi", "bahu", "balu"]]) == [["ADV", "ADJ", "NOUN"]]


def test_a_tag_of_upos_needs_only_its_name(language_folder):
    assert list(et.load_language(language_folder("tagsets:\n  own:\n    NUM:")).tagsets["own"]) == ["NUM"]


def test_code_can_be_added_in_two_steps(language_folder):
    language = et.load_language(language_folder()).with_code(analyser=str.split).with_code(tokenizer=list)
    assert (language.analyser, language.tokenizer) == (str.split, list)


def test_a_key_may_be_left_empty(language_folder):
    assert et.load_language(language_folder("contractions:\n#  ban: ba n\ndescription:")).contractions == {}


def test_replacements_that_feed_each_other_are_stopped(language_folder):
    doubling = "".join(f"\n  /a|z{number}/: aa" for number in range(60))
    with pytest.raises(et.LanguageError, match="20 times as long"):
        et.load_language(language_folder(f"normalise:{doubling}")).normalise("a")


def test_a_runaway_expression_is_stopped(language_folder, monkeypatch):
    monkeypatch.setattr(limits, "MAX_EXPRESSION_SECONDS", 0.05)
    tagger = et.RuleTagger(language=language_folder("patterns:\n  '(a|a)+b(?<!b)': NOUN"))
    with pytest.raises(et.LanguageError, match="takes too long"):
        tagger.predict([["a" * 60 + "b"]])


def test_a_tag_in_another_case_is_the_tagsets(language_folder):
    language = et.load_language(language_folder(TAGSETS + "ignore_tag_case: true", lexicon="ym NEG"))
    tagger = et.HMMTagger(language=language).fit([["ym", "leit"], ["ym"]], [["Neg", "V"], ["NEG"]])
    assert tagger.classes_ == ["NEG", "V"]
    assert tagger.score([["ym"]], [["neg"]]) == 1


def test_a_language_survives_json_and_pickle(language_folder):
    language = et.load_language(language_folder(TAGSETS + "wx: tel", rules="select N"), script="wx")
    restored = language_from_state(json.loads(json.dumps(language.to_state())))
    assert restored == language == pickle.loads(pickle.dumps(language))
    assert restored != language.with_script("native")


@pytest.mark.parametrize("damage", [{"settings": 1}, {"files": {"rules.txt": "select Q"}}, {"script": "wx"}])
def test_a_damaged_saved_language_is_refused(language_folder, damage):
    with pytest.raises(et.LanguageError):
        language_from_state(et.load_language(language_folder()).to_state() | damage)


def test_editing_a_folder_changes_new_models_but_no_saved_one(language_folder, tmp_path):
    folder = language_folder(lexicon="book VERB")
    et.RuleTagger(language=folder).fit([], []).save(tmp_path / "model.etm")
    (folder / "lexicon.txt").write_text("book ADJ")
    assert et.RuleTagger(language=folder).predict([["book"]]) == [["ADJ"]]
    assert et.load(tmp_path / "model.etm").predict([["book"]]) == [["VERB"]]


def test_a_model_tags_the_other_script(language_folder, tmp_path):
    folder = language_folder("wx: tel")
    native, wx, tags = [["మీకు", "తెలుసా", "?"]], [["mIku", "weVlusA", "?"]], [["PRON", "VERB", "PUNCT"]]
    et.BrillTagger(language=folder).fit(native, tags).save(tmp_path / "model.etm")
    from_native = et.load(tmp_path / "model.etm").with_script("wx")
    from_wx = et.BrillTagger(language={"code": str(folder), "script": "wx"}).fit(wx, tags)
    for tagger, words in [(from_native, wx), (from_wx, native)]:
        assert tagger.annotate(words)[::2] == (tags, [[False] * 3])


def test_a_missing_language_names_the_nearest():
    with pytest.raises(et.LanguageError, match=re.escape("Did you mean 'kha'?")):
        et.load_language("khas")
