import random
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

import ensemble_tagger as et
from ensemble_tagger.cli.main import app
from ensemble_tagger.corpus.spans import relabelled, spans


def output(tags="", **layers):
    rows = {name: [[None if each == "_" else each for each in text.split()]] for name, text in layers.items()}
    tags = [[None if each == "_" else each for each in tags.split()]] if tags else None
    size = len((tags or next(iter(rows.values())))[0])
    words = [[f"w{at}" for at in range(size)]]
    return et.Corpus(words, tags, layers=rows, tag_layer="tag" if tags else next(iter(rows)))


def run(*arguments):
    return CliRunner().invoke(app, ["combine", *map(str, arguments)])


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.txt").write_text("We/PRON book/NOUN\nThey/PRON fly/VERB ./PUNCT\n")
    (tmp_path / "b.tsv").write_text("We\tPRON\nbook\tVERB\nThey\tPRON\nfly\tNOUN\n.\tPUNCT\n")
    rows = ["We\twe\tDET", "book\tbook\tVERB"], ["They\tthey\tPRON", "fly\tfly\tVERB", ".\t.\tPUNCT"]
    (tmp_path / "c.conllu").write_text(
        "".join(
            f"# sent_id = s{len(each)}\n"
            + "".join(f"{at}\t{row}" + "\t_" * 5 + "\tNote=1\n" for at, row in enumerate(each, 1))
            + "\n"
            for each in rows
        )
    )
    return tmp_path


def test_the_majority_wins_a_blank_abstains_and_a_tie_goes_to_the_earlier():
    outputs = [output("A A _ _ _"), output("B B B _ _"), output("B C C C _")]
    assert et.combine(outputs).tags == [["B", "A", "B", "C", None]]


def test_entities_are_voted_whole():
    # Word by word, the vote would give a name of two words, which only one output has.
    outputs = [output("B-PER I-PER I-PER O"), output("B-PER O O B-LOC"), output("B-PER I-PER O B-LOC")]
    assert et.combine(outputs).tags == [["O", "O", "O", "B-LOC"]]
    assert et.combine([output("O O"), output("B-X O")]).tags == [["O", "O"]]
    assert et.combine([output("B-X O"), output("O O")]).tags == [["B-X", "O"]]


def test_spans_may_be_in_any_scheme_and_come_out_in_the_first():
    outputs = [output("S-X O O"), output("O I-X I-X"), output("O B-X I-X")]
    assert et.combine(outputs).tags == [["O", "B-X", "E-X"]]


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    st.lists(
        st.lists(st.sampled_from(["O", "B-A", "I-A", "B-B", "I-B"]), min_size=5, max_size=5),
        min_size=2,
        max_size=5,
    )
)
def test_the_spans_kept_are_those_of_the_majority(rows):
    rows = [relabelled(row) for row in rows]
    [voted] = et.combine([output(" ".join(row)) for row in rows]).tags
    found = [set(spans(row)) for row in rows]
    votes = {
        span: sum(span in each for each in found) + (span in found[0]) / 4 for span in set().union(*found)
    }
    assert set(spans(voted)) == {span for span, count in votes.items() if 2 * count > len(rows)}


def test_heads_make_a_tree_and_relations_go_with_their_heads():
    outputs = [
        output(head="0 3 1", deprel="root a b"),
        output(head="0 1 2", deprel="root c d"),
        output(head="3 3 0", deprel="e a root"),
        output(head="2 0 2", deprel="f root d"),
    ]
    voted = et.combine(outputs)  # word by word, the last two words would head each other
    assert (voted.heads, voted.relations) == ([[0, 3, 1]], [["root", "a", "b"]])


def test_features_go_with_the_winning_part_of_speech():
    outputs = [
        output(upos="VERB NOUN NOUN", feats="Tense=Past Case=Nom _"),
        output(upos="NOUN NOUN NOUN", feats="Number=Sing|Case=Nom _ Case=Nom"),
        output(upos="NOUN NOUN NOUN", feats="Case=Acc _ Case=Nom"),
    ]
    assert et.combine(outputs).layers["feats"] == [["Case=Nom|Number=Sing", None, "Case=Nom"]]
    joined = output("VERB|Tense=Past NOUN NOUN|Case=Acc")
    assert et.combine([joined, *outputs[1:]]).tags == [["NOUN|Case=Nom|Number=Sing", "NOUN", "NOUN|Case=Nom"]]


@pytest.mark.parametrize("labels", [("NOUN", "VERB"), ("O", "B-PER")])
def test_gold_shows_that_two_taggers_share_their_mistakes(labels):
    chance = random.Random(0)
    words = [[f"w{at}", "x", "y", "z"] for at in range(100)]
    right = [[chance.choice(labels) for _ in row] for row in words]
    wrong = [[tag if chance.random() < 0.7 else chance.choice(labels) for tag in row] for row in right]
    good, bad = et.Corpus(words, right), et.Corpus(words, wrong)
    assert et.combine([bad, bad, good]).tags == wrong
    assert et.combine([bad, bad, good], gold=good[[*range(60, 40, -1)]]).tags == right


def test_formats_and_sentence_ends_may_differ(folder):
    with pytest.warns(et.DataWarning, match="no room for lemma"):
        et.write_corpus(et.combine(["a.txt", "b.tsv", "c.conllu"]), "voted.txt", "slash")
    assert (folder / "voted.txt").read_text() == "We/PRON book/VERB\nThey/PRON fly/VERB ./PUNCT\n"
    assert run("a.txt", "b.tsv").stdout == (folder / "a.txt").read_text()
    wanted = (folder / "c.conllu").read_text().replace("DET", "PRON")
    assert run("c.conllu", "a.txt", "b.tsv").stdout == wanted
    assert run("a.txt", "b.tsv", "c.conllu", "-o", "voted.conllu").exit_code == 0
    assert et.read_corpus("voted.conllu").layers["lemma"][1] == ["they", "fly", "."]


def test_the_command_prints_the_weights(folder):
    (folder / "gold.txt").write_text("We/PRON book/VERB\nNot/PART here/ADV\n")
    result = run("a.txt", "b.tsv", "--gold", "gold.txt")
    assert result.stdout.startswith("We/PRON book/VERB")
    assert "Weights for upos, from 1 gold sentences: a.txt 0." in result.stderr
    assert "gold.txt:2: 1 of 2 gold sentences are not in the outputs" in result.stderr


def test_words_are_compared_in_their_normal_form():
    outputs = [et.Corpus([[unicodedata.normalize(form, "Nội")]], [["X"]]) for form in ("NFD", "NFC")]
    assert et.combine(outputs).words == outputs[0].words


@pytest.mark.parametrize(
    ("text", "more", "message"),
    [
        (
            "We\tPRON\nbook\tVERB\n\nThey\tPRON\nflew\tVERB\n",
            [],
            "d.tsv:5 has 'flew' where a.txt:2 has 'fly'",
        ),
        ("We\tPRON\nbook\tVERB\n", [], "d.tsv has ended where a.txt:2 has 'They'"),
        ("We\tO\nbook\tO\n\nThey\tB-PER\nfly\tO\n.\tO\n", [], "a.txt shares no layer"),
        (None, ["--gold", "other.txt"], "the gold has no sentence"),
        (None, ["-o", "d.tsv"], "input"),
        (None, ["--gold", "b.tsv", "-o", "b.tsv"], "input"),
    ],
)
def test_mistakes_are_named_and_nothing_is_written(folder, text, more, message):
    (folder / "d.tsv").write_text(text or (folder / "b.tsv").read_text())
    (folder / "other.txt").write_text("Dogs/NOUN bark/VERB\n")
    before = {path: path.read_bytes() for path in folder.iterdir()}
    result = run("a.txt", "d.tsv", *more)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_one_output_or_two_tagsets_are_refused():
    with pytest.raises(et.ConfigError, match="at least two"):
        et.combine([output("A")])
    with pytest.raises(et.DataError, match="tagsets differ"):
        et.combine([output("NOUN " * 30), output("N_NN " * 30)])


def test_the_published_systems_of_masakhaner_gain_from_a_vote(corpora, needs):
    f1_score, scores = needs("seqeval.metrics").f1_score, []
    for name in ("swa_ner", "wol_ner", "yor_ner"):
        systems = ["xlmr", "mbert", "frozen-xlmr", "frozen-mbert"]
        voted = et.combine([corpora / name / "predictions" / f"{system}.txt" for system in systems])
        scores.append(f1_score(et.load_dataset(name).test.tags, voted.tags))
    assert sum(scores) / 3 >= 0.789
