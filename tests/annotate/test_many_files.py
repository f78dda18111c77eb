import importlib
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager

import joblib
import pytest
from typer.testing import CliRunner

import ensemble_tagger as et
from ensemble_tagger.cli.main import app


@pytest.fixture
def texts(tmp_path):
    folder = tmp_path / "texts"
    (folder / "old").mkdir(parents=True)
    (folder / "a.txt").write_text("The dog sleeps.")
    (folder / "b.txt").write_text("She reads a book.")
    (folder / "old" / "a.txt").write_text("We ran.")
    return folder


def contents(folder):
    files = (file for file in folder.rglob("*") if file.is_file() and file.name != ".tagged.jsonl")
    return {file.relative_to(folder).as_posix(): file.read_text() for file in files}


def tag(*arguments):
    return CliRunner().invoke(app, ["tag", *map(str, arguments)])


def test_each_input_gets_its_own_output(sample_model, texts, tmp_path):
    result = tag(sample_model, texts, "--out-dir", tmp_path / "out", "--to", "conllu")
    assert result.stderr == "3 tagged, 0 already up to date\n"
    assert contents(tmp_path / "out") == {
        f"{name}.conllu": tag(sample_model, texts / f"{name}.txt", "--to", "conllu").stdout
        for name in ("a", "b", "old/a")
    }
    tag(sample_model, texts / "**" / "a.txt", "--out-dir", tmp_path / "some")
    assert contents(tmp_path / "some").keys() == {"a.txt", "old/a.txt"}


def test_a_second_run_does_only_what_is_missing_or_out_of_date(sample_tagger, sample_train, texts, tmp_path):
    model, lexicon, out = tmp_path / "model.etm", tmp_path / "words.txt", texts / "out"
    sample_tagger.save(model)
    lexicon.write_text("dog NOUN")

    def redone(**options):
        report = et.tag_folder(et.FileTagger(model, lexicon=lexicon, **options), texts, out)
        assert len(report.written) + len(report.skipped) == 3
        return [path.relative_to(out).as_posix() for path in report.written]

    everything = redone()
    assert redone() == []
    (out / "a.txt").unlink()
    (texts / "b.txt").write_text("She read it.")
    with (out / ".tagged.jsonl").open("a") as journal:
        journal.write('["cut off')
    (out / ".a.txt.0123abcd.part").write_text("left by a crash")
    assert redone() == ["a.txt", "b.txt"]
    assert sorted(contents(out)) == everything
    assert redone(confidence=True) == redone() == everything
    lexicon.write_text("dog VERB")
    assert redone() == everything
    assert "dog\tVERB" in contents(out)["a.txt"]
    et.make_tagger("hmm").fit(sample_train).save(model)
    assert redone() == everything


def test_an_output_corrected_by_hand_outlives_a_new_model(sample_model, sample_train, texts, tmp_path):
    out, retrained = tmp_path / "out", tmp_path / "hmm.etm"
    et.make_tagger("hmm").fit(sample_train).save(retrained)
    tag(sample_model, texts, "--out-dir", out)
    (out / "a.txt").write_text("Corrected\tVERB\n")
    assert tag(sample_model, texts, "--out-dir", out).stderr == "0 tagged, 3 already up to date\n"
    for _ in range(2):
        result = tag(retrained, texts, "--out-dir", out)
        assert (result.exit_code, contents(out)["a.txt"]) == (2, "Corrected\tVERB\n")
        assert "a.txt is out of date, but was edited" in result.stderr
    (out / "a.txt").unlink()
    assert tag(retrained, texts, "--out-dir", out).stderr == "1 tagged, 2 already up to date\n"


def test_a_bad_file_is_reported_and_does_not_stop_the_others(sample_model, texts, tmp_path):
    (texts / "a.txt").write_bytes(b"Fine.\n\xff")
    result = tag(sample_model, texts, "--out-dir", tmp_path / "out")
    assert result.exit_code == 2
    assert "1 of 3 files" in result.stderr
    assert "a.txt:2" in result.stderr
    assert contents(tmp_path / "out").keys() == {"b.txt", "old/a.txt"}


def test_no_output_replaces_an_input_or_another_output(sample_model, texts, tmp_path):
    before = contents(tmp_path)
    assert "is also an input" in tag(sample_model, texts, "--out-dir", texts).stderr
    clash = tag(sample_model, texts / "a.txt", texts / "old" / "a.txt", "--out-dir", tmp_path / "out")
    assert "would both be written" in clash.stderr
    assert contents(tmp_path) == before


@contextmanager
def loopback_cluster(needs, workers):
    """A scheduler in this process, and workers in their own, which nothing restarts."""
    distributed = needs("distributed")
    with (
        distributed.LocalCluster(
            n_workers=0,
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": False},
        ) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        command = [sys.executable, "-m", "distributed.cli.dask_worker", cluster.scheduler_address]
        command += ["--host=127.0.0.1", "--nthreads=1", "--no-nanny", "--no-dashboard", "--memory-limit=0"]
        command += ["--dashboard-address=127.0.0.1:0"]
        processes = [subprocess.Popen(command, stderr=subprocess.DEVNULL) for _ in range(workers)]
        try:
            if workers:
                client.wait_for_workers(workers, timeout=120)
            yield client, processes
        finally:
            for process in processes:
                process.kill()
                process.wait()


@pytest.fixture(scope="module")
def cluster(needs):
    with loopback_cluster(needs, 2) as (client, _):
        yield client


def tasks_done(client):
    return client.run(lambda dask_worker: dask_worker.state.executed_count)


def test_a_cluster_tags_as_this_machine_does(cluster, sample_model, texts, tmp_path):
    before = sum(tasks_done(cluster).values())
    on_cluster = ["--scheduler", cluster.scheduler.address]
    tag(sample_model, texts, "--out-dir", tmp_path / "here")
    assert tag(sample_model, texts, "--out-dir", tmp_path / "there", *on_cluster).exit_code == 0
    assert contents(tmp_path / "there") == contents(tmp_path / "here") != {}
    to_conllu = [sample_model, texts, "--to", "conllu"]
    assert tag(*to_conllu, *on_cluster).stdout == tag(*to_conllu).stdout != ""
    assert sum(tasks_done(cluster).values()) == before + 6


def test_a_cluster_trains_an_ensemble_as_this_machine_does(cluster, sample_train, sample_test, sample_tagger):
    before = tasks_done(cluster)
    with et.use_cluster(cluster.scheduler.address):
        tagger = et.make_tagger("default").fit(sample_train.words, sample_train.tags)
    assert all(count > before[worker] for worker, count in tasks_done(cluster).items())
    assert tagger.annotate(sample_test.words) == sample_tagger.annotate(sample_test.words)


@contextmanager
def once(condition, action):
    """Act as soon as the condition holds, which it must before the block ends."""
    over, acted = threading.Event(), threading.Event()

    def watch():
        while not over.wait(0.01):
            if condition():
                action()
                return acted.set()
        return None

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield
    finally:
        over.set()
        watcher.join()
    assert acted.is_set()


@pytest.fixture
def long_texts(texts):
    for number in range(6):
        (texts / f"{number}.txt").write_text(f"The dog ate {number} books.\n" * 3000)
    return texts


def test_tagging_survives_a_killed_worker(needs, sample_model, long_texts, tmp_path):
    tagger, out = et.FileTagger(sample_model), tmp_path / "there"
    with (
        loopback_cluster(needs, 2) as (client, workers),
        once(
            lambda: len(list(out.glob(".*.part"))) == 2, workers[0].kill
        ),  # both are half-way through a file
    ):
        et.tag_folder(tagger, long_texts, out, client.scheduler.address)
    et.tag_folder(tagger, long_texts, tmp_path / "here")
    assert contents(out) == contents(tmp_path / "here")


def test_training_survives_a_killed_worker(needs, sample_train, sample_test, sample_tagger):
    with loopback_cluster(needs, 2) as (client, workers):

        def both_are_busy():
            return all(client.processing().values()) and all(tasks_done(client).values())

        with once(both_are_busy, workers[0].kill), et.use_cluster(client.scheduler.address):
            tagger = et.make_tagger("default").fit(sample_train.words, sample_train.tags)
    assert tagger.annotate(sample_test.words) == sample_tagger.annotate(sample_test.words)


class Unloadable:
    """Fails as it is unpickled, as does a backend that the workers have not installed."""

    def __reduce__(self):
        return importlib.import_module, ("a_module_that_nobody_has",)


def test_a_task_that_dask_gives_up_is_an_error_and_no_endless_wait(cluster):
    with (
        et.use_cluster(cluster.scheduler.address),
        pytest.raises(et.EnsembleTaggerError, match="could not run"),
    ):
        joblib.Parallel()([joblib.delayed(str)(Unloadable())])


def test_a_lost_scheduler_is_an_error(needs):
    with (
        loopback_cluster(needs, 2) as (client, _),
        once(lambda: any(client.processing().values()), client.cluster.close),
        pytest.raises(et.EnsembleTaggerError, match="cluster"),
        et.use_cluster(client.scheduler.address),
    ):
        joblib.Parallel()([joblib.delayed(time.sleep)(60)])


def test_a_scheduler_that_is_absent_or_has_no_workers_is_named(needs):
    with loopback_cluster(needs, 0) as (client, _), pytest.raises(et.ConfigError, match="has no workers"):
        et.use_cluster(client.scheduler.address, patience=1).__enter__()
    with socket.socket() as unused, pytest.raises(et.ConfigError, match="cannot reach"):
        unused.bind(("127.0.0.1", 0))
        et.use_cluster(f"tcp://127.0.0.1:{unused.getsockname()[1]}", patience=0.3).__enter__()
