"""The arguments and options that several commands share."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ensemble_tagger.cli.terminal import say
from ensemble_tagger.errors import ConfigError

if TYPE_CHECKING:
    from ensemble_tagger.files import FileOrStream


def refuse_models(given: list[str] | str | None) -> list[str] | str | None:
    """A model among the corpora means swapped arguments. Typer shows the usage line with this error."""
    for name in [given] if isinstance(given, str) else given or ():
        if name.endswith(".etm"):
            raise typer.BadParameter(f"{name!r} is a model. Are the arguments in the right order?")
    return given


def input_files(names: list[str] | None, split: str = "train") -> "list[FileOrStream]":
    """Expand folders and globs, and take this `split` of a dataset. `-`, or no name, is standard input."""
    from ensemble_tagger.corpus.datasets import file_or_dataset
    from ensemble_tagger.corpus.reading import corpus_files

    names = names or ["-"]
    if "-" in names and sys.stdin is None:
        raise ConfigError("standard input is closed; name a file")
    if "-" in names and sys.stdin.isatty():
        keys = "Ctrl-Z, then Enter," if sys.platform == "win32" else "Ctrl-D"
        say(f"Reading what you type. {keys} ends it.")
    return corpus_files([sys.stdin.buffer if name == "-" else file_or_dataset(name, split) for name in names])


ModelArgument = Annotated[
    str,
    typer.Argument(
        metavar="MODEL",
        help="A model file, a run's folder, a dataset's name, universal, or a language's code or folder.",
    ),
]
CorporaArgument = Annotated[
    list[str],
    typer.Argument(
        metavar="CORPUS",
        help="Tagged files, folders, globs or datasets; - is standard input.",
        callback=refuse_models,
    ),
]
FilesArgument = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="FILE",
        help="Files, folders or globs, of raw text or corpora; standard input if omitted or -.",
        callback=refuse_models,
    ),
]

FormatOption = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="The input's format. Recognised from its content if omitted."),
]
ColumnOption = Annotated[
    str | None,
    typer.Option(
        metavar="NAME", help="The tag column: upos, xpos, upos+feats, a heading, or a number from 1."
    ),
]
EncodingOption = Annotated[
    str | None, typer.Option(metavar="NAME", help="The input's encoding, unless UTF-8 or UTF-16 with a BOM.")
]
StrictOption = Annotated[
    bool, typer.Option("--strict", help="Stop at an untagged or glued token instead of warning.")
]
OutputOption = Annotated[
    Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write this file, not standard output.")
]
LayersOption = Annotated[
    str | None,
    typer.Option(metavar="NAMES", help="The layers to learn: all, or a list such as upos,feats,lemma."),
]
ReadsOption = Annotated[
    list[str] | None, typer.Option(metavar="NAME", help="A column to take features from. May be repeated.")
]
BorrowOption = Annotated[
    list[str] | None,
    typer.Option(
        metavar="OTHER", help="A corpus or model with any tagset, to learn from too. May be repeated."
    ),
]
LanguageOption = Annotated[str | None, typer.Option(metavar="CODE", help="A language's code or folder.")]
ScriptOption = Annotated[str | None, typer.Option(metavar="NAME", help="wx, for words in WX notation.")]
SeedOption = Annotated[
    int, typer.Option(min=0, max=2**32 - 1, metavar="N", help="The seed of everything random.")
]
SchedulerOption = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Spread the work over this Dask scheduler's workers.")
]
TAGGER_NAMES = "default, fast, balanced, accurate, or a backend such as crf, hmm or brill"
