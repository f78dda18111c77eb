"""The `parse` command."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from ensemble_tagger.cli.options import ColumnOption, EncodingOption, ScriptOption, StrictOption
from ensemble_tagger.cli.tag import standard_output
from ensemble_tagger.errors import ConfigError, unknown_name

app = typer.Typer()

_OUTPUTS = ("trees", "jsonl", "conllu")


@app.command()
def parse(
    model: Annotated[Path, typer.Argument(help="A model file.", metavar="MODEL")],
    files: Annotated[
        list[str] | None,
        typer.Argument(help="Files, folders or globs; standard input if omitted or -.", metavar="[FILE]..."),
    ] = None,
    grammar: Annotated[
        Path | None, typer.Option(help="Rules over tags, in NLTK's syntax. By default, the language's own.")
    ] = None,
    to: Annotated[
        str | None,
        typer.Option(help="trees, jsonl, or conllu, which skips the grammar and is the default without one."),
    ] = None,
    tries: Annotated[int, typer.Option(min=1, help="The most sequences of tags to try for a sentence.")] = 20,
    retag: Annotated[bool, typer.Option("--retag", help="Ignore any tags that the input has.")] = False,
    format: Annotated[str | None, typer.Option(help="The input's format, as for `tag`.")] = None,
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

    from ensemble_tagger.corpus.reading import corpus_files
    from ensemble_tagger.experiment.streams import FileTagger
    from ensemble_tagger.files import protect_inputs
    from ensemble_tagger.syntax.dependencies import DependencyParser

    inputs = corpus_files([sys.stdin.buffer if file == "-" else file for file in files or ["-"]])
    protect_inputs("/dev/stdout", inputs)
    reader = FileTagger(
        model,
        format=format,
        column=column,
        encoding=encoding,
        strict=strict,
        keep_tags=not retag,
        script=script,
    )
    tagger = reader.annotator.tagger
    if to != "conllu" and (grammar or tagger.inventory.language.grammar):  # else NLTK need not be imported
        from ensemble_tagger.experiment.parsing import check_files
        from ensemble_tagger.syntax.grammar import Grammar

        rules = Grammar.read(grammar) if grammar else Grammar.of(tagger)
        if rules:
            rules.require_tags(tagger.classes_)
            fitted, total = check_files(reader, rules, inputs, standard_output(), tries, to == "jsonl")
            print(f"{fitted:,} of {total:,} sentences fit {rules.name}", file=sys.stderr)
            return
    if to == "trees" or not isinstance(tagger, DependencyParser):
        lacking = {"conllu": "no dependency parser", "trees": "no grammar for its tags"}
        raise ConfigError(
            f"{model} has {lacking.get(to or '') or ' and '.join(lacking.values())}. Give a grammar with "
            "--grammar, or train a parser with `train --tagger parser`. For chunks, use `tag`"
        )
    replace(reader, model=tagger, to=to or "conllu").tag(inputs, standard_output())
