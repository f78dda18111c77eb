import shutil

import pytest
from typer.testing import CliRunner

import ensemble_tagger as et
from ensemble_tagger.cli.main import app


@pytest.fixture(scope="package")
def small_model(sample_train, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "m.etm"
    et.make_tagger("ngram").fit(sample_train).save(path)
    return path


@pytest.fixture
def command(small_model, root, tmp_path, monkeypatch):
    """Runs a command in a folder that has `m.etm`, `raw.txt` and `gold.txt`, and gives its messages."""
    monkeypatch.chdir(tmp_path)
    shutil.copy(small_model, "m.etm")
    shutil.copy(root / "configs/sample/test.txt", "gold.txt")
    (tmp_path / "raw.txt").write_text("The dog sleeps.\n")

    def run(line, status=0):
        result = CliRunner().invoke(app, line.split(), catch_exceptions=False)
        assert result.exit_code == status, result.stderr
        return result.stderr

    return run


@pytest.fixture
def refused(command, tmp_path):
    """The same for a command that must exit 2, and leave every file as it was."""

    def files():
        return {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}

    def run(line):
        before = files()
        message = command(line, status=2)
        assert files() == before
        return message

    return run
