import os
import time
from pathlib import Path

import pytest

import ensemble_tagger as et

CONFIG = "data: {train: gold.txt, test: gold.txt}\ntagger: ngram\nevaluation: {learning_curve: false}\n"


@pytest.fixture
def texts(command):
    Path("raw").mkdir()
    for name in "abc":
        Path(f"raw/{name}.txt").write_text(f"The dog reads {name}.\n")


def touch_inputs():
    for path in Path("raw").iterdir():
        path.write_bytes(path.read_bytes() + b"More.\n")


def test_a_file_that_no_run_wrote_stays_and_the_rest_are_tagged(command, texts):
    Path("gold").mkdir()
    Path("gold/a.txt").write_text("The\tMINE\n")
    for _ in range(2):
        assert "a.txt was not written by an earlier run" in command("tag m.etm raw --out-dir gold", 2)
        assert Path("gold/a.txt").read_text() == "The\tMINE\n"
    assert {path.name for path in Path("gold").iterdir()} == {".tagged.jsonl", "a.txt", "b.txt", "c.txt"}


@pytest.mark.parametrize("moved", [False, True])
def test_an_interrupted_run_still_knows_its_files_from_corrected_ones(command, texts, monkeypatch, moved):
    def interrupted(source, target, replace=Path.replace):
        if moved or target.name != "b.txt":
            replace(source, target)
        if target.name == "b.txt":
            raise KeyboardInterrupt

    command("tag m.etm raw --out-dir out")
    touch_inputs()
    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", interrupted)
        command("tag m.etm raw --out-dir out", 130)
    assert not list(Path("out").glob(".*.part"))
    Path("out/c.txt").write_text("The\tMINE\n")
    assert "1 of 3 files" in command("tag m.etm raw --out-dir out", 2)
    assert Path("out/c.txt").read_text() == "The\tMINE\n"
    assert "More" in Path("out/b.txt").read_text()


def test_an_unreadable_input_does_not_expose_its_output(command, texts):
    command("tag m.etm raw --out-dir out")
    Path("raw/a.txt").write_bytes(b"\xff")
    command("tag m.etm raw --out-dir out", 2)
    Path("out/a.txt").write_text("The\tMINE\n")
    Path("raw/a.txt").write_text("Mended.")
    assert "a.txt is out of date, but was edited" in command("tag m.etm raw --out-dir out", 2)
    assert Path("out/a.txt").read_text() == "The\tMINE\n"


def test_a_correction_made_while_the_run_works_is_kept(command, texts, monkeypatch):
    def read_while_user_types(self, file, flaws, read=et.FileTagger.read):
        Path("out/c.txt").write_text("The\tMINE\n")
        return read(self, file, flaws)

    command("tag m.etm raw --out-dir out")
    touch_inputs()
    monkeypatch.setattr(et.FileTagger, "read", read_while_user_types)
    assert "c.txt is out of date, but was edited" in command("tag m.etm raw --out-dir out", 2)
    assert Path("out/c.txt").read_text() == "The\tMINE\n"


@pytest.mark.parametrize("name", ["report.html", "metrics.json", "model.etm", "tables/test/per_tag.csv"])
def test_a_run_replaces_no_file_of_someone_elses(refused, name):
    Path("run.yaml").write_text(CONFIG)
    Path("site", name).parent.mkdir(parents=True)
    Path("site", name).write_text("mine")
    assert f"{Path('site', name)} was not written by an earlier run" in refused("run run.yaml --out site")


def test_a_run_knows_its_edited_files_even_from_before_there_was_a_record(command, refused):
    Path("run.yaml").write_text(CONFIG)
    command("run run.yaml --out out")
    Path("out/.written.jsonl").unlink()  # as 0.1.0 left it
    table = Path("out/tables/test/per_tag.tex")
    os.utime(table, (time.time() + 60,) * 2)
    assert "per_tag.tex is out of date, but was edited" in refused("run run.yaml --out out")
    table.unlink()
    command("run run.yaml --out out")
    table.write_text("with my caption")
    assert "per_tag.tex is out of date, but was edited" in refused("run run.yaml --out out")


def test_tables_replace_only_our_own_untouched_ones(command, refused):
    command("evaluate m.etm gold.txt --tables tables")
    Path("tables/.written.jsonl").unlink()
    command("evaluate m.etm gold.txt --tables tables")  # the same bytes are no loss
    command("train gold.txt --tagger hmm -o hmm.etm")
    command("evaluate hmm.etm gold.txt --tables tables")
    assert "hmm" in Path("tables/comparison.csv").read_text(encoding="utf-8")
    Path("tables/per_tag.tex").write_text("with my caption")
    assert "per_tag.tex is out of date, but was edited" in refused("evaluate m.etm gold.txt --tables tables")
