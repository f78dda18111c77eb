"""The `parse` command."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from ensemble_tagger.cli.options import (
    ColumnOption,
    EncodingOption,
    FilesArgument,
    ModelArgument,
    ScriptOption,
    StrictOption,
    input_files,
)
from ensemble_tagger.cli.terminal import say, standard_output
from ensemble_tagger.errors import ConfigError, unknown_name

app = typer.Typer()

_OUTPUTS = ("trees", "jsonl", "conllu")


@app.command()
def parse(
    model: ModelArgument,
    files: FilesArgument = None,
    grammar: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="Rules over tags, in NLTK's syntax. By default, the language's own."
        ),
    ] = None,
    to: Annotated[
        str | None,
        typer.Option(
            metavar="FORMAT",
            help="trees, jsonl, or conllu, which skips the grammar and is the default without one.",
        ),
    ] = None,
    tries: Annotated[
        int, typer.Option(min=1, metavar="N", help="The most sequences of tags to try for a sentence.")
    ] = 20,
    retag: Annotated[bool, typer.Option("--retag", help="Ignore any tags that the input has.")] = False,
    format: Annotated[
        str | None, typer.Option(metavar="NAME", help="The input's format, as for `tag`.")
    ] = None,
    script: ScriptOption = None,
    column: ColumnOption = None,
    encoding: EncodingOption = None,
    strict: StrictOption = False,
) -> None:
    """Parse text with a grammar or a dependency parser."""
    if to not in (None, *_OUTPUTS):
        raise ConfigError(unknown_name("output", to, _OUTPUTS))
    if to == "conllu" and grammar:
        raise ConfigError("--to conllu gives the dependency parser's trees, so it cannot go with --grammar")

    from dataclasses import replace

    from ensemble_tagger.annotate.streams import FileTagger
    from ensemble_tagger.cli.models import find_model
    from ensemble_tagger.files import protect_inputs

    inputs = input_files(files)
    protect_inputs(sys.stdout.buffer, inputs)
    reader = FileTagger(
        find_model(model),
        format=format,
        column=column,
        encoding=encoding,
        strict=strict,
        keep_tags=not retag,
        script=script,
    )
    tagger = reader.annotator.tagger
    if to != "conllu" and (grammar or tagger.inventory.language.grammar):  # else NLTK need not be imported
        from ensemble_tagger.annotate.parsing import check_files
        from ensemble_tagger.pipeline.syntax.grammar import Grammar

        rules = Grammar.read(grammar, encoding) if grammar else Grammar.of(tagger)
        if rules:
            rules.require_tags(tagger.classes_)
            fitted, total = check_files(reader, rules, inputs, standard_output(), tries, to == "jsonl")
            say(f"{fitted:,} of {total:,} sentences fit {rules.name}")
            return
    if to == "trees" or "head" not in tagger.writes:
        lacking = {"conllu": "no dependency parser", "trees": "no grammar for its tags"}
        raise ConfigError(
            f"{model} has {lacking.get(to or '') or ' and '.join(lacking.values())}. Give a grammar with "
            "--grammar, or train a parser with `train --tagger parser`. For chunks, use `tag`"
        )
    replace(reader, model=tagger, to=to or "conllu").tag(inputs, standard_output())
