import socket

import pytest
from typer.testing import CliRunner

from ensemble_tagger.cli.main import app


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["missing.etm"], "missing.etm"),
        (["--corpus", "missing.conllu"], "missing.conllu"),
        (["--tagger", "cfr"], "Did you mean 'crf'"),
        (["--language", "klingon"], "klingon"),
        (["--project", "notes.txt"], "not a database"),
        (["--project", "missing/review.sqlite"], "no such folder"),
    ],
)
def test_a_mistake_stops_the_command_before_it_writes(needs, tmp_path, monkeypatch, arguments, cause):
    needs("fastapi")
    monkeypatch.chdir(tmp_path)
    (tmp_path / "notes.txt").write_text("Notes, which are no project.")
    result = CliRunner().invoke(app, ["serve", "--port", "0", "--tags", "N V", *arguments])
    assert result.exit_code == 2 and cause in result.stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["Notes, which are no project."]


def test_a_port_in_use_is_named(needs):
    needs("fastapi")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = CliRunner().invoke(app, ["serve", "--port", str(taken.getsockname()[1])])
    assert result.exit_code == 2 and "Try another --port" in result.stderr
