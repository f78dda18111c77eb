"""`tag` says when a text is unlike the training text, and `check` when a corpus spells a word two ways."""

import io
import warnings

import pytest
from typer.testing import CliRunner

import ensemble_tagger as et
from benchmarks.retyping import FOLDINGS
from ensemble_tagger.cli.main import app


def running_text(corpus):
    return "\n".join(map(" ".join, corpus.words[:100]))


def warned(tagger, *texts):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        et.FileTagger(tagger, format="text").tag([io.BytesIO(text.encode()) for text in texts], io.BytesIO())
    return [str(warning.message) for warning in caught]


@pytest.fixture(scope="module")
def treebank(corpora):
    return et.load_dataset("vi_vtb")


@pytest.fixture(scope="module")
def vietnamese(treebank):
    return et.make_tagger("hmm").fit(treebank.train)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (FOLDINGS["no diacritics"], "without diacritics"),
        (str.upper, "in capitals"),
        (lambda text: text.encode().decode("cp1252", "ignore"), "UTF-8 that was read in another encoding"),
        (lambda text: text.encode("ascii", "replace").decode(), "question marks where letters were lost"),
        (lambda _: running_text(et.load_dataset("hu_szeged").dev), "another language"),
        (lambda _: "అతను ఇంటికి వెళ్ళాడు.", "is in Telugu script, and the model knows Latin"),
        (lambda _: "???? ?????? ????????.", "question marks where letters were lost"),
    ],
)
def test_one_warning_names_the_cause(treebank, vietnamese, change, cause):
    text = change(running_text(treebank.dev))
    [message] = warned(vietnamese, text, text)
    assert cause in message


@pytest.mark.parametrize("name", ["vi_vtb", "hu_szeged", "te_iiit", "ta_ttb", "mr_ufal", "yor_masakha"])
def test_text_like_the_corpus_gives_no_warning(corpora, name):
    dataset = et.load_dataset(name)
    tagger = et.make_tagger("hmm").fit(dataset.train)
    assert (
        warned(tagger, running_text(dataset.test), "OK", "Why??? Really, why?" * (name == "hu_szeged")) == []
    )


def test_a_language_without_a_corpus_suggests_wx(cli):
    done = cli("tag", "te", input="awanu iMtiki veVlYlYAdu.")
    assert done.returncode == 0 and done.stdout and done.stderr.count("--script wx") == 1


def test_check_lists_look_alike_spellings(tmp_path):
    lines = ["și/C pere/N", "și/C mere/N", "şi/C pеre/N", "sa/D să/P “/Q ”/Q", "sa\u0306/P"]
    lines += [f"کے/A کی/A {number}/N" for number in range(3)]
    (tmp_path / "corpus.txt").write_text("\n".join(lines), encoding="utf-8")
    report = CliRunner().invoke(app, ["check", str(tmp_path / "corpus.txt")]).stdout
    assert "word spelled in two look-alike ways: 2\n" in report
    assert "corpus.txt:3: 'şi' (1, U+015F latin small letter s with cedilla) and 'și' (2, U+0219" in report
    assert "U+0435 cyrillic small letter ie" in report
