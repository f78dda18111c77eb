import shutil
from pathlib import Path

import openpyxl
import pytest

import ensemble_tagger as et

OTHER_KINDS = {
    "notes.txt": b"Field notes, taken in the rain and/or at night.\nAsk about the old word for river.\n",
    "run.yaml": b"data:\n  train: gold.txt\ntagger: default\n",
    "budget.csv": b"item,cost\nbus,40\nrice,12\n",
    "paper.pdf": b"%PDF-1.7\n",
    "project.sqlite": b"SQLite format 3\0",
    "log.jsonl": b'{"event": "start"}\n',
}


@pytest.mark.parametrize("name", OTHER_KINDS)
@pytest.mark.parametrize(
    "line", ["tag m.etm raw.txt --to tsv", "convert gold.txt --to tsv", "train gold.txt"]
)
def test_a_file_of_another_kind_is_never_replaced(refused, line, name):
    Path(name).write_bytes(OTHER_KINDS[name])
    assert f"{name} exists and is not a" in refused(f"{line} -o {name}")


@pytest.mark.parametrize("name", ["x.etm", "x.tsv"])
@pytest.mark.parametrize("line", ["tag m.etm raw.txt", "convert gold.txt --to tsv"])
def test_a_corpus_never_replaces_a_model(refused, line, name):
    shutil.copy("m.etm", name)
    assert f"{name} names a model" in refused(f"{line} -o {name}")


def test_a_workbook_that_is_no_corpus_is_not_replaced(refused):
    book = openpyxl.Workbook()
    book.active.append(["bus", 40])
    book.save("budget.xlsx")
    assert "is not a corpus" in refused("tag m.etm raw.txt -o budget.xlsx")


def test_python_passes_the_same_gate(command):
    tagger, corpus = et.load("m.etm"), et.read_corpus("gold.txt")
    with pytest.raises(et.DataError, match="is not a model"):
        tagger.save("gold.txt")
    with pytest.raises(et.DataError, match="names a model"):
        et.write_corpus(corpus, "m.etm", "tsv")
    with pytest.raises(et.DataError, match="is not a corpus"):
        et.write_corpus(corpus, "raw.txt")
    assert et.load("m.etm").score(et.read_corpus("gold.txt")) == tagger.score(corpus)


@pytest.mark.parametrize("line", ["init gold.txt -o raw.txt", "languages new xx --out ."])
def test_what_starts_a_users_own_file_replaces_nothing(refused, line):
    assert "already exists" in refused(line)


def test_a_model_replaces_a_model(command):
    command("train gold.txt --tagger hmm -o m.etm")
    assert isinstance(et.load("m.etm"), et.HMMTagger)
    assert not list(Path().glob("*.bak"))


@pytest.mark.parametrize("name", ["out.tsv", "out.txt", "out.xlsx", "out.conllu.gz"])
def test_our_own_untouched_output_is_simply_replaced(command, name):
    command(f"convert gold.txt --to tokens -o {name}")
    command(f"tag m.etm gold.txt -o {name}")
    command(f"tag m.etm raw.txt -o {name}")
    assert et.read_corpus(name).words == [["The", "dog", "sleeps", "."]]
    assert not list(Path().glob("*.bak"))


def test_corrections_and_other_corpora_are_kept_beside_the_new_output(command, caplog):
    gold = Path("gold.txt").read_bytes()
    command("tag m.etm raw.txt -o gold.txt")
    assert "it is kept as gold.txt.bak" in caplog.text
    Path("gold.txt").write_text("The\tMINE\ndog\tMINE\n")
    command("tag m.etm raw.txt -o gold.txt")
    assert Path("gold.txt.bak").read_bytes() == gold
    assert Path("gold.txt.2.bak").read_text() == "The\tMINE\ndog\tMINE\n"


def test_an_unwritable_cache_costs_only_a_backup(command, monkeypatch):
    monkeypatch.setenv("ENSEMBLE_TAGGER_CACHE", "raw.txt")
    for source in ("raw.txt", "raw.txt", "gold.txt"):
        command(f"tag m.etm {source} -o out.tsv")
    assert [path.name for path in Path().glob("*.bak")] == ["out.tsv.bak"]


@pytest.mark.parametrize("options", ["-o out.xlsx", "--to xlsx -o out.xlsx", "--to xlsx --out-dir ."])
def test_empty_input_gives_a_workbook_that_opens(command, options):
    Path("out.txt").touch()
    command(f"tag m.etm out.txt {options}")
    assert list(openpyxl.load_workbook("out.xlsx").active.values) == []
