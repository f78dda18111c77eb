"""The `tag` command."""

import atexit
import gc
import os
import re
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from ensemble_tagger.cli.options import (
    ColumnOption,
    EncodingOption,
    FilesArgument,
    ModelArgument,
    OutputOption,
    SchedulerOption,
    ScriptOption,
    StrictOption,
    input_files,
)
from ensemble_tagger.cli.terminal import say, standard_output
from ensemble_tagger.errors import ConfigError

app = typer.Typer()

_WORDS_NOT_PATH = re.compile(r"[^ */\\]+ [^*/\\]+")
_NAME_THEIR_LAYERS = ("conllu", "conllx", "vrt", "jsonl", "csv", "xlsx")


def _collect_garbage_rarely(context: typer.Context) -> None:
    """Imports and sentences make millions of objects, and hardly any cycles."""
    context.call_on_close(partial(gc.set_threshold, *gc.get_threshold()))
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)  # spares the last collection


def _asks_for_lemmas(to: str | None, file: str | Path) -> bool:
    """Whether the output is in a format that names its layers. Others stay words and tags."""
    from ensemble_tagger.corpus.formats.catalogue import format_for_path, format_name

    return (format_name(to) if to else format_for_path(file)) in _NAME_THEIR_LAYERS


@app.command()
def tag(
    context: typer.Context,
    model: ModelArgument,
    files: FilesArgument = None,
    to: Annotated[
        str | None,
        typer.Option(
            metavar="FORMAT",
            help="The output's format, such as conllu, slash or xlsx. By default a corpus keeps its own, "
            "and other text gives tsv.",
        ),
    ] = None,
    output: OutputOption = None,
    out_dir: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR", help="Write one file for each input, skipping those that are up to date."
        ),
    ] = None,
    in_place: Annotated[
        bool, typer.Option("--in-place", help="Change the tags inside each input, and nothing else.")
    ] = False,
    format: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="The input's format: text, lines (a sentence a line), tokens (the same, already cut into "
            "words) or a corpus format. Text and corpora are recognised if omitted.",
        ),
    ] = None,
    lexicon: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A file of words, each followed by the tags that it may take."),
    ] = None,
    keep_tags: Annotated[
        bool, typer.Option("--keep-tags", help="Keep the input's tags, and fill in only the missing ones.")
    ] = False,
    confidence: Annotated[
        bool, typer.Option("--confidence", help="Add each tag's probability, and mark unknown words.")
    ] = False,
    script: ScriptOption = None,
    scheduler: SchedulerOption = None,
    column: ColumnOption = None,
    encoding: EncodingOption = None,
    strict: StrictOption = False,
) -> None:
    """Tag raw text or corpus files."""
    files = files or ["-"]
    if out_dir and output:
        raise ConfigError("give either --output or --out-dir")
    if in_place and (out_dir or scheduler):
        raise ConfigError("--in-place cannot go with --out-dir or --scheduler")
    if "-" in files and (out_dir or scheduler or (in_place and not output)):
        raise ConfigError("--out-dir, --in-place and --scheduler need files, not standard input")
    if output and output.is_dir():
        raise ConfigError(f"{output} is a folder; to write files into it, give --out-dir")
    if _WORDS_NOT_PATH.fullmatch(files[0]) and not os.path.exists(files[0]):  # noqa: PTH110 (it may be long)
        piped = 'echo "A sentence." | ensemble-tagger tag MODEL'
        raise ConfigError(f"there is no file {files[0]!r}. To tag a sentence: {piped}")

    _collect_garbage_rarely(context)
    from ensemble_tagger.annotate.streams import FileTagger
    from ensemble_tagger.cli.models import find_model
    from ensemble_tagger.files import FileOrStream
    from ensemble_tagger.pipeline.ready import as_file

    found = find_model(model, lemmas=not in_place and _asks_for_lemmas(to, output or files[0]))
    tagger = FileTagger(
        as_file(found) if out_dir or scheduler else found,
        format=format,
        to=to,
        column=column,
        encoding=encoding,
        strict=strict,
        lexicon=lexicon,
        keep_tags=keep_tags,
        confidence=confidence,
        script=script,
    )
    if out_dir:
        from ensemble_tagger.annotate.many_files import tag_folder

        written, skipped = tag_folder(tagger, files, out_dir, scheduler)
        say(f"{len(written):,} tagged, {len(skipped):,} already up to date")
        return
    inputs = input_files(files)
    target: FileOrStream = standard_output() if output is None or str(output) == "-" else output
    if in_place and not output:
        from ensemble_tagger.annotate.many_files import tag_in_place

        tag_in_place(tagger, files)
    elif scheduler:
        from ensemble_tagger.annotate.many_files import tag_on_cluster

        tag_on_cluster(tagger, files, target, scheduler)
    else:
        tagger.tag(inputs, target, overwrite_input=in_place)
