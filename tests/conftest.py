import importlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

import ensemble_tagger as et

ROOT = Path(__file__).parent.parent
CORPORA = Path(os.environ.get("ENSEMBLE_TAGGER_DATA") or ROOT.parent / "shared" / "corpora").resolve()

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


def missing(reason):
    """A user's machine may lack corpora and extras; CI may not."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    """Keeps the notes of what tests wrote out of the user's cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ENSEMBLE_TAGGER_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def corpora():
    """The folder of real corpora, which named datasets are then found under."""
    if not CORPORA.is_dir():
        missing("needs the real corpora: set ENSEMBLE_TAGGER_DATA to their folder")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ENSEMBLE_TAGGER_DATA", str(CORPORA))
        yield CORPORA


@pytest.fixture(scope="session")
def needs():
    """`needs("torch")` gives a module that only an extra installs."""

    def load(module):
        try:
            return importlib.import_module(module)
        except ImportError:
            return missing(f"needs {module}, which an extra installs")

    return load


@pytest.fixture(scope="module")
def browser(needs):
    playwright = needs("playwright.sync_api")
    chromium = shutil.which("chromium") or missing("needs chromium on the PATH")
    playwright.expect.set_options(timeout=30_000)
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium)


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def sample_train():
    return et.read_corpus(ROOT / "configs" / "sample" / "train.txt")


@pytest.fixture(scope="session")
def sample_test():
    return et.read_corpus(ROOT / "configs" / "sample" / "test.txt")


@pytest.fixture(scope="session")
def sample_tagger(sample_train):
    """The default ensemble, fitted on the sample. Tests share it, so none may change it."""
    return et.make_tagger("default").fit(sample_train.words, sample_train.tags)


@pytest.fixture(scope="session")
def sample_model(sample_tagger, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "sample.etm"
    sample_tagger.save(path)
    return path


@pytest.fixture(scope="session")
def cli():
    """Run the command in a new process: `cli("tag", model, input="text")`."""

    def run(*arguments, input="", **options):
        command = [sys.executable, "-m", "ensemble_tagger", *map(str, arguments)]
        return subprocess.run(command, input=input, capture_output=True, encoding="utf-8", **options)

    return run


@pytest.fixture(scope="session")
def language_folder(tmp_path_factory):
    """`language_folder("guess: [NOUN]", lexicon="a DET")` writes a folder for the language `xx`."""

    def write(settings="", **lists):
        folder = tmp_path_factory.mktemp("language")
        (folder / "language.yaml").write_text(f"code: xx\n{settings}", encoding="utf-8")
        for name, text in lists.items():
            (folder / f"{name}.txt").write_text(text, encoding="utf-8")
        return folder

    return write


@pytest.fixture(scope="session")
def layout():
    """`layout(page, "overlaps", "main")` asks one of the questions in layout.js about a browser's page."""
    checks = (ROOT / "tests" / "layout.js").read_text(encoding="utf-8").rstrip().removesuffix(";")
    return lambda page, name, selector=None: page.evaluate(f"selector => {checks}.{name}(selector)", selector)


@pytest.fixture(scope="session")
def layered_corpus():
    """The sample's trees, with made-up lemmas, features and names that follow from each word and tag."""
    trees = et.read_corpus(ROOT / "configs" / "sample" / "trees.conllu")
    rules = {
        "lemma": lambda word, tag: word.lower().removesuffix("s"),
        "feats": lambda word, tag: (
            f"Case=Nom|Number={'Plur' if word[-1] == 's' else 'Sing'}" if tag == "NOUN" else None
        ),
        "ner": lambda word, tag: {"DET": "B-THING", "NOUN": "I-THING", "PRON": "B-WHO"}.get(tag, "O"),
    }
    made = {
        name: [list(map(rule, *pair)) for pair in zip(trees.words, trees.tags, strict=True)]
        for name, rule in rules.items()
    }
    return et.Corpus(
        trees.words,
        layers={name: trees.layers[name] for name in ("upos", "head", "deprel")} | made,
        tag_layer="upos",
    )


@pytest.fixture(scope="session")
def layered_model(layered_corpus, tmp_path_factory):
    """A model of tags, features, lemmas, names and trees."""
    path = tmp_path_factory.mktemp("model") / "layered.etm"
    et.Pipeline(["upos", "feats", "lemma", "ner", "head"], tagger="fast").fit(layered_corpus).save(path)
    return path
