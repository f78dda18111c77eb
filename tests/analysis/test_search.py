import unicodedata

import pytest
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
        ("/noun", []),
    ],
)
def test_patterns(pattern, found):
    assert [" ".join(match.words[match.start : match.end]) for match in et.search(CORPUS, pattern)] == found


def test_case_can_be_ignored():
    assert [match[:2] for match in et.search(CORPUS, "BOOK", ignore_case=True)] == [(0, 2), (1, 0)]


def test_many_stars_do_not_hang():
    assert list(et.search(et.Corpus([["a" * 5000]], [["X"]]), "*a" * 30 + "*b")) == []


@pytest.mark.parametrize("pattern", ["", " ", "/", "a/b/c"])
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
