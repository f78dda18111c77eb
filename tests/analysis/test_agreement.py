import json
from itertools import chain

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import cohen_kappa_score
from typer.testing import CliRunner

import ensemble_tagger as et
from ensemble_tagger.cli.main import app

TAGS = st.sampled_from(["N", "V", "A", None])


@given(st.lists(st.lists(st.tuples(TAGS, TAGS), min_size=1, max_size=6), max_size=6))
def test_kappa_is_scikit_learns_over_the_words_that_both_have_tagged(rows):
    rows = [[("N", "N"), ("V", "A")], *rows]
    words = [["word"] * len(row) for row in rows]
    first, second = (et.Corpus(words, [[pair[side] for pair in row] for row in rows]) for side in (0, 1))
    both = [pair for pair in chain(*rows) if all(pair)]
    found = et.agreement(first, second)
    assert found.kappa == pytest.approx(cohen_kappa_score(*zip(*both, strict=True)))
    assert [each[-2:] for each in found.differences] == [pair for pair in both if pair[0] != pair[1]]


def test_each_layer_is_compared_and_a_word_may_have_no_features():
    def annotated(lemma, feats):
        layers = {"lemma": [["dog", lemma]], "feats": [["Number=Plur", feats]]}
        return et.Corpus([["dogs", "ran"]], [["N", "N"]], layers=layers)

    found = et.agreement(annotated("run", None), annotated(None, "Tense=Past"))
    assert {name: each[:2] for name, each in found.layers.items()} == {
        "tag": (2, 1),
        "lemma": (1, 1),
        "feats": (2, 0.5),
    }
    assert found.kappa is None


def test_compare_takes_two_annotators_who_did_different_sentences(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "one.txt").write_text("Only/A mine/N\nWe/P book/V it/P\nDogs/N bark/V\n")
    (tmp_path / "two.txt").write_text("Dogs/N bark/V\nWe/P book/N it/P\n")
    result = CliRunner().invoke(app, ["compare", "one.txt", "two.txt"])
    assert "0.7059" in result.stdout and "only the 2 with the same words" in " ".join(result.stderr.split())
    tables = json.loads(CliRunner().invoke(app, ["compare", "one.txt", "two.txt", "--json"]).stdout)
    assert tables["differences"] == [
        {"place": "one.txt:2", "layer": "tag", "context": "We «book» it", "first": "V", "second": "N"}
    ]
    (tmp_path / "two.txt").write_text("Cats/N purr/V\n")
    assert (
        "no sentence with the same words" in CliRunner().invoke(app, ["compare", "one.txt", "two.txt"]).stderr
    )
