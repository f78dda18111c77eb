import pytest
from typer.testing import CliRunner

import ensemble_tagger as et
from ensemble_tagger.cli.main import app

EASY, HARD = "The children read a book.", "Zorblax glimmered wanly yonder."


def test_doubtful_sentences_come_first(sample_tagger):
    hard, easy = et.review(sample_tagger, f"{EASY} {HARD}")
    assert (hard.sentence, easy.sentence) == (1, 0) and hard.priority > easy.priority
    assert hard.tags == sample_tagger.predict([hard.words])[0]
    assert et.review(sample_tagger, "") == []
    assert et.review(sample_tagger, [[]])[0].priority == 0


def test_copies_of_a_sentence_do_not_fill_the_top(sample_tagger):
    ranked = et.review(sample_tagger, f"{HARD} " * 30 + "They water that saw.")
    assert 30 in [each.sentence for each in ranked[:6]]


def test_the_top_of_the_order_is_rich_in_errors(corpora):
    data = et.load_dataset("wo_wtb")
    tagger = et.make_tagger("fast").fit(data.train[:150])
    order = [each.sentence for each in et.review(tagger, data.dev.words)]
    assert 1 - tagger.score(data.dev[order[:40]]) > 1.5 * (1 - tagger.score(data.dev))


def test_review_lists_or_writes_the_sentences(sample_model):
    def run(*options, text=f"{EASY} {HARD}"):
        return CliRunner().invoke(app, ["review", str(sample_model), *options], input=text)

    first, second = run().stdout.splitlines()
    assert first.startswith("sentence 2\t") and "«" in first and second.startswith("sentence 1\t")
    rows = [line.split("\t") for line in run("--top", "1", "--to", "tsv").stdout.strip().splitlines()]
    assert [word for word, _ in rows] == ["Zorblax", "glimmered", "wanly", "yonder", "."]
    assert run(text="\n").exit_code == run("--to", "nonsense").exit_code == 2


@pytest.fixture
def flawed(root, tmp_path):
    lines = (root / "configs" / "sample" / "train.txt").read_text().splitlines()
    lines[0] = lines[0].replace("a/DET", "a/VERB")
    lines[200] = lines[200].replace("/PUNCT", "/PUNKT", 1)
    lines[100] = lines[100].replace("/NOUN", "", 1).replace("/VERB", "", 1)
    path = tmp_path / "flawed.txt"
    path.write_text("\n".join(lines))
    return path


@pytest.mark.filterwarnings("ignore::ensemble_tagger.DataWarning")
def test_audit_finds_a_wrong_tag_and_a_mistyped_one(flawed):
    suspects = et.audit(et.read_corpus(flawed))
    top = {(each.place, each.tag, each.suggestion) for each in suspects[:10]}
    assert {(f"{flawed}:1", "VERB", "DET"), (f"{flawed}:201", "PUNKT", "PUNCT")} <= top
    assert all(each.tag not in (None, each.suggestion) for each in suspects)


def test_audit_shows_each_suspect_in_context(flawed):
    lines = (
        CliRunner().invoke(app, ["audit", str(flawed), "--top", "10", "--context", "1"]).stdout.splitlines()
    )
    [line] = [line for line in lines if line.startswith(f"{flawed}:1\t")]
    assert len(lines) == 10 and line.split("\t")[1::2] == ["VERB → DET", "read «a/VERB» book"]


def test_audit_needs_something_to_hold_out():
    with pytest.raises(et.DataError, match="2 different sentences"):
        et.audit(et.Corpus([["a"], ["a"]], [["X"], ["Y"]]))
