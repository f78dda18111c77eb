"""The plugins and their configs on real text."""

import shutil

import pytest

import ensemble_tagger as et
from benchmarks import plugins

pytestmark = pytest.mark.filterwarnings("ignore::ensemble_tagger.errors.DataWarning")


def test_untrained_rules_reach_their_floors(corpora):
    scores = plugins.untrained_scores()
    for name, floor in plugins.UNTRAINED_FLOORS.items():
        assert scores[name] >= floor, name


def test_telugu_finds_names_and_lemmas_without_training(corpora):
    scores = plugins.telugu_scores()
    assert scores["proper nouns found (recall)"] > 0.45
    assert scores["words called proper nouns that are (precision)"] > 0.8
    assert scores["the first lemma is the root"] > 0.7


def test_a_model_trained_on_telugu_script_tags_wx_as_well(corpora):
    native, wx = plugins.script_scores("fast")
    assert native > 0.85
    assert wx == pytest.approx(native, abs=plugins.WIDEST_SCRIPT_GAP)


def test_the_khasi_config_cross_validates_a_file_beside_it(corpora, root, tmp_path):
    shutil.copy(corpora / "raw" / "Khasi Corpus.txt", tmp_path)
    config = (root / "configs" / "khasi.yaml").read_text(encoding="utf-8")
    (tmp_path / "khasi.yaml").write_text(config.replace("cv: 10", "cv: 2"), encoding="utf-8")
    assert et.run(tmp_path / "khasi.yaml").to_dict()["accuracy"] > 0.8


def test_the_punjabi_config_trades_recall_for_precision(corpora, root):
    scores = et.run(root / "configs" / "punjabi.yaml").to_dict()
    assert scores["precision"] > scores["recall"] > 0.7


def test_the_assamese_config_runs(corpora, root):
    assert et.run(root / "configs" / "assamese.yaml").to_dict()["accuracy"] > 0.85
