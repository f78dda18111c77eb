"""Ready models: built once, kept, and named in place of a file."""

import pytest
from typer.testing import CliRunner

import ensemble_tagger as et
from ensemble_tagger.cli.main import app
from ensemble_tagger.pipeline import ready


@pytest.fixture
def builds(monkeypatch, tmp_path, sample_train):
    """Stands a quick model in for `universal`, and lists the times that it is built."""
    built = []
    monkeypatch.setenv("ENSEMBLE_TAGGER_CACHE", str(tmp_path / "cache"))
    monkeypatch.setitem(
        ready.READY_MODELS, "universal", lambda: built.append(1) or et.HMMTagger().fit(sample_train)
    )
    monkeypatch.chdir(tmp_path)
    (tmp_path / "text.txt").write_text("The dog ran.\n")
    return built


def test_a_name_stands_for_a_model_that_is_built_once(builds):
    for _ in range(2):
        result = CliRunner().invoke(app, ["tag", "universal", "text.txt", "--to", "slash"])
        assert result.stdout.split()[0] == "The/DET"
    assert isinstance(et.load(et.ready_model("universal")), et.HMMTagger) and builds == [1]


def test_a_file_of_that_name_comes_first(builds):
    et.HMMTagger().fit([[("a", "OWN")]]).save("universal")
    assert "The/OWN" in CliRunner().invoke(app, ["tag", "universal", "text.txt", "--to", "slash"]).stdout
    assert not builds


def test_mistakes_are_named_before_any_work(builds, monkeypatch, tmp_path):
    with pytest.raises(et.ConfigError, match="Did you mean 'universal'"):
        et.ready_model("universl")
    monkeypatch.setenv("ENSEMBLE_TAGGER_CACHE", str(tmp_path / "text.txt"))
    with pytest.raises(et.ModelError, match="ENSEMBLE_TAGGER_CACHE"):
        et.ready_model("universal")
    assert not builds


def test_universal_gives_upos_and_cuts_text_like_none_of_its_sources(
    corpora, needs, root, monkeypatch, tmp_path
):
    needs("transformers")
    monkeypatch.setattr(ready, "_TOKENS_OF_EACH", 400)
    tiny_encoder = root / "tests" / "model" / "models" / "v1" / "encoder"
    ready.universal(["mr_ufal", "vi_vtb"], str(tiny_encoder)).save(tmp_path / "universal.etm")
    model = et.load(tmp_path / "universal.etm")
    [tokens] = model.tag_text("bây giờ có thể.")
    assert model.writes == {"upos": "tags"} and {"NOUN", "VERB"} < set(model.classes_)
    assert [token.text for token in tokens] == ["bây", "giờ", "có", "thể", "."] and tokens[-1].tag == "PUNCT"


def test_a_language_tags_a_folder_again_only_when_it_changes(builds, tmp_path):
    assert CliRunner().invoke(app, ["languages", "new", "xx"]).exit_code == 0
    [lexicon] = (tmp_path / "xx").glob("lexicon*")

    def tag():
        return CliRunner().invoke(app, ["tag", "xx", "text.txt", "--out-dir", "out", "--to", "slash"]).stderr

    assert "1 tagged" in tag() and "0 tagged" in tag()
    lexicon.write_text("dog VERB\n")
    assert "1 tagged" in tag()
    assert "dog/VERB" in next((tmp_path / "out").glob("text*")).read_text()
