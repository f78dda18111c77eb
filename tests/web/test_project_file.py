"""Projects of other format versions."""

import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

import ensemble_tagger as et
from tests.web.test_review_api import add, column, edit, sentences

VERSION_1 = Path(__file__).with_name("project-v1.sqlite")

# Upgrades copy after copy, and is killed one statement later each time, until an upgrade gets through.
KILLED_UPGRADES = """
import itertools, os, pathlib, shutil, signal, sqlite3, sys
from ensemble_tagger.web.project import open_project

def doomed(*arguments, connect=sqlite3.connect, **options):
    database, statements = connect(*arguments, **options), itertools.count()
    database.execute("PRAGMA cache_size = 1")  # so that pages reach the file before the commit
    database.set_trace_callback(lambda _: next(statements) == last and os.kill(os.getpid(), signal.SIGKILL))
    return database

sqlite3.connect = doomed
for last in itertools.count():
    copy = pathlib.Path(shutil.copy(sys.argv[1], f"{last}.sqlite"))
    if not os.fork():
        with open_project(copy):
            pass
        os._exit(0)
    if os.wait()[1] != signal.SIGKILL:
        break
"""


def dump(path):
    with closing(sqlite3.connect(path)) as database:
        return database.execute("PRAGMA user_version").fetchone()[0], list(database.iterdump())


def test_a_project_of_format_version_1_opens_with_its_content(connect, project):
    shutil.copy(VERSION_1, project)
    client = connect()
    assert client.get("/api/project").json()["tags"] == ["NOUN", "VERB", "PUNCT", "ADP"]
    content = [
        [(word["text"], word["human"], word["machine"]) for word in each["words"]]
        for each in sentences(client)
    ]
    assert content == [
        [("Dogs", "NOUN", "NOUN"), ("bark", "VERB", "NOUN"), (".", "PUNCT", "PUNCT")],
        [("ఇంటి", None, "NOUN"), ("కి", "ADP", "NOUN"), ("రా", None, "NOUN"), (".", None, "PUNCT")],
    ]
    assert [len(sentences(client, view)) for view in ("checked", "doubtful")] == [1, 1]
    assert column(client.post("/api/undo", json={}).json()[0], "human") == [None] * 4


def test_the_history_of_version_1_can_be_undone_to_its_start_and_redone(connect, project):
    shutil.copy(VERSION_1, project)
    client = connect()
    whole = sentences(client)
    for step, expected in [("undo", []), ("redo", whole)]:
        for _ in range(4):
            client.post(f"/api/{step}", json={}).raise_for_status()
        assert sentences(client) == expected
    assert edit(client, add(client, "More.")[-1], "tag", index=0, tag="ADP").json()[0]["revision"] == 6


def test_a_retrained_project_of_version_1_goes_on_with_its_last_model(
    connect, project, small_model, sample_train
):
    shutil.copy(VERSION_1, project)
    et.make_tagger("hmm").fit(sample_train).save(project.with_name("review-1.etm"))
    with closing(sqlite3.connect(project)) as database, database:
        database.execute("""INSERT INTO settings VALUES ('model', '"review-1.etm"')""")
    overview = connect(small_model).get("/api/project").json()
    assert overview["model"] == "review-1.etm"
    assert [Path(model["file"]).name for model in overview["models"]] == ["small.etm", "review-1.etm"]


@pytest.mark.skipif(not hasattr(signal, "SIGKILL"), reason="needs fork and SIGKILL")
def test_a_kill_at_any_point_of_the_upgrade_leaves_the_old_project(needs, tmp_path):
    open_project = needs("ensemble_tagger.web.project").open_project
    subprocess.run([sys.executable, "-c", KILLED_UPGRADES, VERSION_1], cwd=tmp_path, check=True)
    *killed, finished = sorted(tmp_path.glob("*.sqlite"), key=lambda path: int(path.stem))
    assert any(path.read_bytes() != VERSION_1.read_bytes() for path in killed), "no kill came mid-write"
    old, new = dump(shutil.copy(VERSION_1, tmp_path)), dump(finished)
    assert (old[0], new[0]) == (1, 2)
    for path in killed:
        assert dump(path) == old
        with open_project(path):
            pass
        assert dump(path) == new


@pytest.mark.parametrize(
    ("statement", "cause"),
    [("PRAGMA user_version = 3", "format version 3"), ("PRAGMA application_id = 0", "not a review project")],
)
def test_other_databases_are_refused_untouched(connect, project, statement, cause):
    connect(tags=["N"])
    with closing(sqlite3.connect(project)) as database:
        database.execute(statement)
    before = project.read_bytes()
    with pytest.raises(et.EnsembleTaggerError, match=cause):
        connect(tags=["V"])
    assert project.read_bytes() == before
