"""The `ensemble-tagger` command: gathers the subcommands and turns errors into messages."""

import io
import os
import signal
import sys
import warnings
from typing import Annotated, Any, NoReturn

import typer
from typer.core import TyperGroup

from ensemble_tagger import __version__
from ensemble_tagger.cli import combine, corpus, evaluate, experiment, language, parse, review, serve, tag
from ensemble_tagger.cli.terminal import say
from ensemble_tagger.errors import DataWarning, EnsembleTaggerError
from ensemble_tagger.progress import show_progress


class _Commands(TyperGroup):
    """Runs a command so that each way of failing ends in at most one message."""

    def invoke(self, ctx: Any) -> Any:
        try:
            with warnings.catch_warnings(), show_progress():
                warnings.simplefilter("default", DataWarning)
                warnings.showwarning = lambda message, *_, **__: say(f"warning: {message}")
                try:
                    return super().invoke(ctx)
                finally:
                    sys.stdout.flush()  # a full disk or closed pipe must show here, not at exit
        except KeyboardInterrupt:
            raise typer.Exit(128 + signal.SIGINT) from None
        except BrokenPipeError:
            raise typer.Exit(141) from None  # as if killed by SIGPIPE, like other filters
        except EnsembleTaggerError as error:
            _fail(str(error))
        except OSError as error:
            _fail(f"{error.filename}: {error.strerror}" if error.filename else error.strerror or str(error))
        except MemoryError:
            _fail("out of memory")


def _fail(message: str) -> NoReturn:
    say(f"error: {message}")
    raise typer.Exit(2)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"ensemble-tagger {__version__}")
        raise typer.Exit


# Plain help, because importing rich would double the time that --help takes.
app = typer.Typer(
    cls=_Commands,
    no_args_is_help=True,
    epilog="To start: `check` your corpus, `init` a config for it, and `run` that.",
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
# In the order that --help lists them.
for module in (corpus, experiment, tag, combine, evaluate, language, review, serve, parse):
    app.add_typer(module.app)


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Train accurate, fast taggers for any language from a small tagged corpus."""


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # unwinding removes drafts
    try:
        app(prog_name="ensemble-tagger")
    finally:
        try:
            sys.stdout.flush()
        except OSError:  # already reported; Python would try again at exit and print a traceback
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
