"""The `tag` command."""

import atexit
import gc
import io
import sys
from functools import partial
from pathlib import Path
from typing import Annotated, Any, BinaryIO

import typer

from ensemble_tagger.cli.options import ColumnOption, EncodingOption, ScriptOption, StrictOption
from ensemble_tagger.cli.terminal import printable
from ensemble_tagger.errors import ConfigError

app = typer.Typer()


class _Terminal(io.BufferedWriter):
    """Standard output with control characters spelled out, so that the text cannot command the terminal."""

    def write(self, data: Any) -> int:
        return super().write(printable(bytes(data).decode().replace("\r\n", "\n")).encode())


def standard_output() -> BinaryIO:
    if not sys.stdout.isatty():
        return sys.stdout.buffer
    return _Terminal(io.FileIO(sys.stdout.fileno(), "w", closefd=False))


def _collect_garbage_rarely(context: typer.Context) -> None:
    """Imports and sentences make millions of objects, and hardly any cycles."""
    context.call_on_close(partial(gc.set_threshold, *gc.get_threshold()))
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)  # spares the last collection


@app.command()
def tag(
    context: typer.Context,
    model: Annotated[Path, typer.Argument(help="A model file.", metavar="MODEL")],
    files: Annotated[
        list[str] | None,
        typer.Argument(help="Files, folders or globs; standard input if omitted or -.", metavar="FILE"),
    ] = None,
    to: Annotated[
        str | None, typer.Option(help="The output's format. A corpus keeps its own; other text gives tsv.")
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Write this file instead of standard output.")
    ] = None,
    out_dir: Annotated[
        Path | None, typer.Option(help="Write one file for each input, skipping those that are up to date.")
    ] = None,
    in_place: Annotated[
        bool, typer.Option("--in-place", help="Replace each input, or let --output be an input.")
    ] = False,
    format: Annotated[
        str | None,
        typer.Option(
            help="The input's format: text, lines (a sentence a line), tokens (the same, already cut into "
            "words) or a corpus format. Text and corpora are recognised if omitted."
        ),
    ] = None,
    lexicon: Annotated[
        Path | None, typer.Option(help="A file of words, each followed by the tags that it may take.")
    ] = None,
    keep_tags: Annotated[
        bool, typer.Option("--keep-tags", help="Keep the input's tags, and fill in only the missing ones.")
    ] = False,
    confidence: Annotated[
        bool, typer.Option("--confidence", help="Add each tag's probability, and mark unknown words.")
    ] = False,
    script: ScriptOption = None,
    scheduler: Annotated[
        str | None,
        typer.Option(help="Spread the files over this Dask scheduler's workers.", metavar="ADDRESS"),
    ] = None,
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
    if "-" in files and sys.stdin is None:
        raise ConfigError("standard input is closed; name a file")

    _collect_garbage_rarely(context)
    from ensemble_tagger.corpus.reading import corpus_files
    from ensemble_tagger.experiment.streams import FileTagger
    from ensemble_tagger.files import FileOrStream, protect_inputs

    tagger = FileTagger(
        model,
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
        from ensemble_tagger.experiment.many_files import tag_folder

        written, skipped = tag_folder(tagger, files, out_dir, scheduler)
        print(f"{len(written):,} tagged, {len(skipped):,} already up to date", file=sys.stderr)
        return
    inputs = corpus_files([sys.stdin.buffer if file == "-" else file for file in files])
    target: FileOrStream = standard_output() if output is None or str(output) == "-" else output
    if in_place and not output:
        for file in inputs:
            tagger.tag(file, file, overwrite_input=True)
    elif scheduler:
        from ensemble_tagger.experiment.many_files import tag_on_cluster

        tag_on_cluster(tagger, files, target, scheduler)
    else:
        if target is not output:
            protect_inputs("/dev/stdout", inputs)  # `>> FILE` would feed the output back in for ever
        tagger.tag(inputs, target, overwrite_input=in_place)
