import pytest
from typer.testing import CliRunner

import ensemble_tagger as et
from ensemble_tagger.cli.main import app


@pytest.fixture(scope="session")
def sample(root):
    return root / "configs" / "sample"


@pytest.fixture(scope="session")
def chunked(sample):
    return et.read_corpus(sample / "chunks.txt")


@pytest.fixture(scope="session")
def treebank(sample):
    return et.read_corpus(sample / "trees.conllu")


@pytest.fixture(scope="session")
def chunker(chunked):
    return et.Chunker(pos="hmm").fit(chunked)


@pytest.fixture(scope="session")
def parser(treebank):
    return et.DependencyParser(pos="hmm").fit(treebank)


@pytest.fixture(scope="session")
def models(chunker, parser, tmp_path_factory):
    folder = tmp_path_factory.mktemp("syntax")
    chunker.save(folder / "chunker.etm")
    parser.save(folder / "parser.etm")
    return folder


@pytest.fixture(scope="session")
def command():
    return lambda *arguments, input="": CliRunner().invoke(app, list(map(str, arguments)), input=input)
