import signal
import subprocess
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from ensemble_tagger.cli.main import app

COMMAND = [sys.executable, "-m", "ensemble_tagger"]


def run(*arguments, input=None):
    return CliRunner().invoke(app, list(map(str, arguments)), input=input)


def test_convert_writes_results_and_warnings_apart():
    result = run("convert", "-", "--to", "tsv", input="Dogs/NOUN bark/VERB now\n")
    assert result.stdout == "Dogs\tNOUN\nbark\tVERB\nnow\t_\n\n"
    assert result.stderr.startswith("warning: 1 untagged token (<stream>:1 'now')")


def test_a_mistake_exits_2_with_one_message_and_no_output(saved):
    result = run("convert", saved("a/X b/X c"), "--to", "tsv", "--strict")
    assert (result.exit_code, result.stdout, len(result.stderr.splitlines())) == (2, "", 1)


def test_an_input_is_replaced_only_if_asked(saved, tmp_path):
    path = saved("a/X b/Y\n")
    (tmp_path / "alias").symlink_to(path)
    assert "also an input" in run("convert", path, "--to", "pipe", "-o", tmp_path / "alias").stderr
    assert path.read_text() == "a/X b/Y\n"
    run("convert", path, "--to", "pipe", "-o", path, "--in-place")
    assert path.read_text() == "a|X b|Y\n"


def test_check_describes_and_places_problems(saved):
    lines = [f"dog{n}/NOUN runs/VERB" for n in range(20)]
    lines += ["runs/NOUN cat/NUON", "dog1/NOUN runs/VERB", "a/NOUN,/VERB \x1b[2J"]
    train, test = saved("\n".join(lines), "train"), saved("dog2\tNOUN\nruns\tverb\n", "test")
    result = run("check", train, test)
    report = " ".join(result.stdout.replace(f"{train.parent}/", "").split())
    assert result.exit_code == 0
    for expected in [
        "train slash 23 46",
        "test tsv 1 2",
        "NOUN 23 47.92",
        "runs 23 NOUN VERB verb",
        "1 22 24 50.00 3 1 23 47.92",
        "glued token: 1 train:23",
        r"untagged token: 1 train:23: '\x1b[2J'",
        "train:21: 'NUON' on 'cat' may be 'NOUN'",
        "test:2: 'verb' on 'runs' may be 'VERB'",
        "duplicate sentence: 1 train:22: 'dog1 runs' is also at train:2",
        "overlap with another file: 1 test:1: 'dog2 runs' is also at train:3, with other tags",
    ]:
        assert expected in report
    assert "\x1b" not in result.stdout
    assert run("check", train, "--strict").exit_code == 2


def test_check_against_a_tagset(saved, tmp_path):
    (tmp_path / "language.yaml").write_text("code: xx\nname: Test\n")
    report = run("check", saved("a/NOUN b/VERB c/THING\n"), "--language", tmp_path).stdout
    assert "tag outside the tagset: 1" in report
    assert "'THING' on 'c' is not in upos" in report


def test_a_closed_pipe_is_quiet(saved):
    arguments = [*COMMAND, "convert", saved("a/X b/Y\n" * 20_000), "--to", "tsv"]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_is_one_message(saved):
    with Path("/dev/full").open("wb") as full:
        arguments = [*COMMAND, "convert", saved("a/X b/Y\n"), "--to", "tsv"]
        result = subprocess.run(arguments, stdout=full, stderr=subprocess.PIPE, text=True)
    assert (result.returncode, result.stderr) == (2, "error: No space left on device\n")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_is_quiet_and_leaves_nothing(tmp_path, number):
    arguments = [*COMMAND, "convert", "-", "-o", tmp_path / "out.tsv"]

    def heed_interrupts():  # a background job inherits SIGINT ignored
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with subprocess.Popen(
        arguments, stdin=subprocess.PIPE, stderr=subprocess.PIPE, preexec_fn=heed_interrupts
    ) as process:
        process.stdin.write(b"a/X b/Y\n" * 50_000)  # more than a pipe holds, so the command has started
        process.stdin.flush()
        process.send_signal(number)
        _, errors = process.communicate()
    assert (process.returncode, errors, list(tmp_path.iterdir())) == (128 + number, b"", [])


def test_check_finds_a_choice_left_open(saved):
    corpus = saved("a\tNOUN\nb\tADV\n\n" * 2 + "c\tNOUN/ADV\n")
    assert "'NOUN/ADV' on 'c' may be 'NOUN'" in " ".join(run("check", corpus).stdout.split())
