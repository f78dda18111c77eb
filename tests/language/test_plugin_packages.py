import os
import shutil
import subprocess
import sys

import pytest

import ensemble_tagger as et
from ensemble_tagger.language import registry

CORPUS = """\
La/DET hundo/NOUN vidas/VERB la/DET katon/NOUN ./PUNCT
Mi/PRON legas/VERB bonan/ADJ libron/NOUN ./PUNCT
Li/PRON havas/VERB dudek/NUM ĉevalojn/NOUN ./PUNCT
Ni/PRON kantas/VERB bele/ADV ./PUNCT
"""
CONFIG = """\
language: eo
data: {train: corpus.txt, test: test.txt}
tagger: {type: voting, members: [rules, {type: ending, length: 2}, hmm]}
"""


@pytest.fixture(scope="module")
def site(root, tmp_path_factory):
    """A folder that the example package is installed into, beside a package whose plugin is broken."""
    scratch = tmp_path_factory.mktemp("package")
    source = shutil.copytree(root / "examples" / "esperanto-plugin", scratch / "source")
    offline = [
        "--no-index",
        "--no-deps",
        "--no-build-isolation",
        "--no-cache-dir",
        "--disable-pip-version-check",
    ]
    subprocess.run(
        [sys.executable, "-m", "pip", "install", *offline, "--target", scratch / "site", source], check=True
    )
    broken = scratch / "site" / "broken-1.dist-info"
    broken.mkdir()
    (broken / "METADATA").write_text("Name: broken\nVersion: 1\n")
    (broken / "entry_points.txt").write_text("[ensemble_tagger.languages]\nzz = no_such_module:FOLDER\n")
    return scratch / "site"


def with_packages(site):
    return {"env": os.environ | {"PYTHONPATH": str(site)}}


def test_a_packages_language_and_backend_work_from_yaml_to_a_saved_model(site, cli, tmp_path):
    test = "Ŝi/PRON vidis/VERB tricent/NUM birdojn/NOUN ./PUNCT"
    for name, text in {"corpus.txt": CORPUS, "test.txt": test, "run.yaml": CONFIG}.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    run = cli("run", tmp_path / "run.yaml", "--out", tmp_path / "out", **with_packages(site))
    assert run.returncode == 0, run.stderr
    assert "ending" in run.stdout

    model = tmp_path / "out" / "model.etm"
    newer = shutil.copytree(site, tmp_path / "newer")
    metadata = next(newer.glob("esperanto_plugin-*/METADATA"))
    metadata.write_text(metadata.read_text().replace("\nVersion: 1.0", "\nVersion: 2.0"))
    for packages in site, newer:
        tagged = cli("tag", model, "--to", "tsv", input="Ni vidas tridek hundojn.", **with_packages(packages))
        assert tagged.stdout.split()[1::2] == ["PRON", "VERB", "NUM", "NOUN", "PUNCT"], tagged.stderr
        assert ("esperanto-plugin (1.0), but version 2.0 is installed" in tagged.stderr) == (
            packages == newer
        )
    with pytest.raises(et.ModelError, match=r"needs the Python code .* esperanto-plugin \(1.0\)"):
        et.load(model)


def test_a_broken_plugin_harms_no_other(site, cli):
    listing = cli("languages", **with_packages(site))
    assert listing.returncode == 0
    assert "Esperanto" in listing.stdout
    assert "'zz' (no_such_module:FOLDER) is broken" in listing.stderr


@pytest.fixture
def own_registry(monkeypatch):
    monkeypatch.setattr(registry, "_registered", {})


def at_bars(text):
    first, _, second = text.partition("|")
    return [[(first, 0, len(first)), (second, len(first) + 1, len(text))]]


@pytest.mark.usefixtures("own_registry")
def test_a_registered_language_brings_its_analyser_and_tokenizer(language_folder, tmp_path):
    language = et.load_language(language_folder(lexicon="aha INTJ"))
    et.register_language(language.with_code(lambda word: ["PROPN"] * (word == "New York"), at_bars))
    et.make_tagger("rules", language="xx").fit([], []).save(tmp_path / "model.etm")
    [tokens] = et.load(tmp_path / "model.etm").tag_text("aha|New York")
    assert [(token.text, token.tag) for token in tokens] == [("aha", "INTJ"), ("New York", "PROPN")]


@pytest.mark.usefixtures("own_registry")
def test_a_model_analyses_only_the_words_that_training_lacked(language_folder, tmp_path):
    asked = []

    def analyser(word):
        asked.append(word)
        return ["PROPN" if word.istitle() else "NOUN"]

    et.register_language(et.load_language(language_folder()).with_code(analyser))
    et.RuleTagger(language="xx").fit([["Bill", "bill"]], [["PROPN", "NOUN"]]).save(tmp_path / "model.etm")
    asked.clear()
    tags = et.load(tmp_path / "model.etm").predict([["bill", "Rose", "Bill", "rose"]])
    assert (tags, asked) == ([["NOUN", "PROPN", "PROPN", "NOUN"]], ["Rose", "rose"])


def test_an_analyser_must_give_the_languages_tags(language_folder):
    language = et.load_language(language_folder()).with_code(lambda word: ["NUON"])
    with pytest.raises(et.LanguageError, match="analyser of 'xx' gave an unknown tag 'NUON'"):
        et.RuleTagger(language=language).predict([["a"]])
