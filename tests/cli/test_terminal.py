import io
import os
import re
import subprocess
import sys

import pytest
import typer
from typer.testing import CliRunner

import ensemble_tagger as et
from ensemble_tagger.cli.main import app
from ensemble_tagger.cli.terminal import standard_output

COMMANDS = [*typer.main.get_command(app).commands, "languages new"]


def help_of(command=""):
    return CliRunner().invoke(app, [*command.split(), "--help"], terminal_width=78).stdout


def test_no_summary_is_cut_off():
    summaries = help_of().partition("Commands:")[2]
    assert "cross-validate" in summaries
    assert "..." not in summaries


@pytest.mark.parametrize("command", COMMANDS)
def test_help_names_values_by_their_meaning(command):
    arguments, options = help_of(command).split("Options:")
    assert not re.search(r"<(str|int|path|list)|\b(INTEGER|PATH)\b", options)
    assert not re.search(r"\.\.\.[]}]\.\.\.", arguments)


@pytest.fixture
def on_terminal():
    """Runs a command with a terminal for its input and output, and gives its status, output and errors."""
    pty = pytest.importorskip("pty")

    def run(*arguments, typed=b""):
        ours, theirs = pty.openpty()
        os.write(ours, typed)
        command = [sys.executable, "-m", "ensemble_tagger", *map(str, arguments)]
        done = subprocess.run(command, stdin=theirs, stdout=theirs, stderr=subprocess.PIPE, timeout=300)
        os.write(theirs, b".")  # so that there is something to read
        shown = os.read(ours, 4096)
        os.close(ours)
        os.close(theirs)
        return done.returncode, shown, done.stderr.decode()

    return run


def test_a_converted_word_cannot_command_the_terminal(on_terminal, tmp_path):
    (tmp_path / "in.txt").write_text("a/X \x1b[2J/Y\n")
    _, shown, _ = on_terminal("convert", tmp_path / "in.txt", "--to", "tsv")
    assert rb"\x1b[2J" in shown
    assert b"\x1b" not in shown


def test_a_workbook_is_not_shown_on_a_terminal(on_terminal, sample_model, root):
    status, _, errors = on_terminal("review", sample_model, root / "configs/sample/test.txt", "--to", "xlsx")
    assert (status, errors) == (2, "error: a workbook cannot be shown on a terminal; send it to a file\n")


def test_a_command_that_waits_for_typing_says_so(on_terminal):
    status, _, errors = on_terminal("convert", "-", "--to", "tsv", typed=b"a/X b/Y\n\x04")
    assert (status, errors) == (0, "Reading what you type. Ctrl-D ends it.\n")


@pytest.mark.skipif(os.name != "posix", reason="closes a descriptor in the child")
def test_closed_standard_input_is_one_message(cli):
    done = cli("check", "-", preexec_fn=lambda: os.close(0))
    assert (done.returncode, done.stderr) == (2, "error: standard input is closed; name a file\n")


@pytest.mark.parametrize(
    ("typed", "offered"), [("ex", ["explain"]), ("tag m --out", ["--output", "--out-dir"])]
)
def test_the_shell_completes_commands_and_options(typed, offered):
    asked = {
        "_ENSEMBLE_TAGGER_COMPLETE": "complete_bash",
        "COMP_WORDS": f"ensemble-tagger {typed}",
        "COMP_CWORD": str(len(typed.split())),
    }
    assert CliRunner().invoke(app, env=asked, prog_name="ensemble-tagger").stdout.split() == offered


def test_a_console_gets_text_and_never_bytes(monkeypatch):
    """On Windows, bytes written to the console's descriptor are shown in a legacy code page."""
    console = io.StringIO()
    console.isatty = lambda: True
    monkeypatch.setattr(sys, "stdout", console)
    et.write_corpus(et.Corpus([["నేను"]], [["PRON"]]), standard_output(), "tsv")
    assert console.getvalue() == "నేను\tPRON\n\n"
