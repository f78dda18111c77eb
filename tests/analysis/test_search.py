import contextlib
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

import ensemble_tagger as et
from ensemble_tagger.cli.main import app

CORPUS = et.Corpus(
    [["The", "old", "book", "and/or", "the", "books", "?"], ["Book", "Hà Nội", "[x]", "*", "a|b"], []],
    [["DET", "ADJ", "NOUN", "CCONJ", "DET", "NOUN", "."], ["VERB", "NP$", None, "*", "X"], []],
)


@pytest.mark.parametrize(
    ("pattern", "found"),
    [
        ("book", ["book"]),
        ("book*/NOUN", ["book", "books"]),
        ("/DET  /NOUN", ["the books"]),
        ("/DET * /NOUN", ["The old book"]),
        ("*ook/VERB|N*", ["book", "Book"]),
        ("?", ["?"]),
        ("[x]", ["[x]"]),
        ("/NP$", ["Hà Nội"]),
        (unicodedata.normalize("NFD", "Hà\\ Nội"), ["Hà Nội"]),
        (r"and\/or", ["and/or"]),
        (r"\*/\* a\|b", ["* a|b"]),
        ("? Book", []),
        ('[pos="DET"] [] [tag="N.*"]', ["The old book"]),
        ('[word="book.?" & word!="books"][word="and/or"]', ["book and/or"]),
        ("[ POS = 'DET' ] [pos=NOUN]", ["the books"]),
        ('"the"%c /ADJ|NOUN', ["The old", "the books"]),
        (unicodedata.normalize("NFD", "[word=“Hà Nội”]"), ["Hà Nội"]),
        (r'[word="\[x\]" & tag!="X"]', ["[x]"]),
    ],
)
def test_patterns(pattern, found):
    assert [" ".join(match.words[match.start : match.end]) for match in et.search(CORPUS, pattern)] == found


def test_case_can_be_ignored():
    assert [match[:2] for match in et.search(CORPUS, "BOOK", ignore_case=True)] == [(0, 2), (1, 0)]


@pytest.mark.filterwarnings("ignore::ensemble_tagger.DataWarning")
def test_many_stars_do_not_hang():
    assert list(et.search(et.Corpus([["a" * 5000]], [["X"]]), "*a" * 30 + "*b")) == []


@pytest.mark.parametrize(
    "pattern",
    [
        *["", " ", "/", "a/b/c", "/JJ+", "/JJ? /NN", "/N*{2}", "(/JJ /NN)+", "[]{1,3}", "[]*", '[pos="JJ"]+'],
        *[
            '[pos="JJ"',
            '[pos="JJ]',
            '[pos=="JJ"]',
            '[pos "JJ"]',
            '[pos="JJ" | pos="NN"]',
            '[pos="("]',
            "[pos=]",
        ],
        *['[pos="JJ"] | [pos="NN"]', '[!pos="JJ"]', '"a"+', '[word="((a{999}){999}){999}"]'],
    ],
)
def test_a_malformed_pattern_is_refused(pattern):
    with pytest.raises(et.ConfigError):
        et.search(CORPUS, pattern)


def test_the_command_shows_matches_in_context(tmp_path):
    path = tmp_path / "corpus.txt"
    path.write_text(
        "We/PRON sleep/VERB ./PUNCT\nA/DET \x1b[2J/X [red]/X book/NOUN fell/VERB down/ADV ./PUNCT\n"
    )
    result = CliRunner().invoke(app, ["search", "book /VERB", str(path), "--context", "2"])
    assert result.stdout.split() == [
        f"{path}:2",
        r"\x1b[2J",
        "[red]",
        "«book/NOUN",
        "fell/VERB»",
        "down",
        ".",
    ]
    assert CliRunner().invoke(app, ["search", "/VERB", str(path), "--count"]).stdout == "2\n"


def test_an_expression_that_would_run_for_years_is_stopped(monkeypatch):
    monkeypatch.setattr("ensemble_tagger.limits.MAX_EXPRESSION_SECONDS", 0.05)
    with pytest.raises(et.ConfigError, match="takes too long"):
        list(et.search(et.Corpus([["a" * 60]], [["X"]]), '[word="(a|aa)+[bc]"]'))


@given(st.text(alphabet='[]"=&!%c/\\*+|.() a', max_size=12))
@pytest.mark.filterwarnings("ignore::ensemble_tagger.DataWarning")
def test_any_pattern_is_read_or_refused(pattern):
    with contextlib.suppress(et.ConfigError):
        assert all(match.end <= len(match.words) for match in et.search(CORPUS, pattern))


@pytest.fixture
def search(tmp_path):
    rows = [
        "1 Dogs dog NOUN NNS Case=Acc,Nom|Number=Plur",
        "2 went go VERB VBD Tense=Past",
        "3 going go VERB VBG _",
        "4 dog dog NOUN NN Number=Sing",
        "5 goes go VERB VBZ Number=Sing",
    ]
    path = tmp_path / "corpus.conllu"
    path.write_text("".join("\t".join([*row.split(), *"____"]) + "\n" for row in rows))
    return lambda pattern, *more: CliRunner().invoke(app, ["search", pattern, str(path), *more])


def test_any_layer_is_matched_shown_and_counted(search):
    assert search(
        '[feats.Case="Nom"] [lemma="go"]', "--show", "lemma,xpos", "--context", "1"
    ).stdout.endswith(":1\t«dog/NNS go/VBD» going\n")
    assert search("[]", "--frequency", "--show", "lemma").stdout == "3\tgo\n2\tdog\n"
    assert search('[lemma="GO" & feats.Number!="Sing"]', "-i", "--count").stdout == "2\n"


def test_a_count_of_nothing_is_explained(search):
    assert 'part 2 of the pattern, though some xpos does: write [xpos="..."]' in search("* /VBD").stderr
    assert "no tag in the corpus fits part 1" in search("/noun", "--count").stderr
    assert search("/VERB /VERB /VERB", "--count").stderr == ""
    result = search('[lema="go"]', "--count")
    assert (result.exit_code, result.stdout) == (2, "")
    assert "Did you mean 'lemma'?" in result.stderr
