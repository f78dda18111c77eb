"""The `languages`, `rules` and `explain` commands."""

import os
from pathlib import Path
from typing import Annotated

import typer

from ensemble_tagger.cli.options import (
    ColumnOption,
    EncodingOption,
    FormatOption,
    ModelArgument,
    ScriptOption,
)
from ensemble_tagger.cli.terminal import print_json, printable, say
from ensemble_tagger.errors import ConfigError, LanguageError, ModelError, unknown_name

app = typer.Typer()
_languages = typer.Typer()
app.add_typer(_languages, name="languages")


@_languages.callback(invoke_without_command=True)
def languages(context: typer.Context) -> None:
    """List the installed languages, or start a new one."""
    if context.invoked_subcommand:
        return
    from ensemble_tagger.analysis.tables import Table
    from ensemble_tagger.language.registry import language_codes, registered_language

    rows: list[list[str | int | None]] = []
    for code in language_codes():
        try:
            language = registered_language(code)
        except LanguageError as error:
            say(f"warning: {error}")
            rows.append([code, "(broken)", None, None, None])
        else:
            sizes = len(language.morphology.stems), len(language.rules)
            rows.append([code, language.name, " ".join(language.tagsets), *sizes])
    print(Table("Languages", ["code", "name", "tagsets", "words", "rules"], rows))


@_languages.command()
def new(
    code: Annotated[str, typer.Argument(metavar="CODE", help="The language's code, such as kha.")],
    out: Annotated[
        Path | None,
        typer.Option("--out", "-o", metavar="DIR", help="The folder to make. By default, ./CODE."),
    ] = None,
    name: Annotated[str, typer.Option(metavar="TEXT", help="The language's name.")] = "",
    corpus: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="FILE", help="A corpus to learn the tags, lexicon and suffixes from. May be repeated."
        ),
    ] = None,
    format: FormatOption = None,
    column: ColumnOption = None,
    encoding: EncodingOption = None,
) -> None:
    """Make a language folder that works, ready to edit."""
    from itertools import chain

    from ensemble_tagger.corpus.datasets import file_or_dataset
    from ensemble_tagger.corpus.reading import read_corpus
    from ensemble_tagger.language.plugin.scaffold import scaffold

    tagged: list[tuple[str, str | None]] = []
    if corpus:
        seed = read_corpus(map(file_or_dataset, corpus), format=format, column=column, encoding=encoding)
        tagged += zip(chain.from_iterable(seed.words), chain.from_iterable(seed.tags), strict=True)
    folder = out or Path(code)
    scaffold(code, folder, name, tagged)
    print(printable(f'Made {folder}. Try it with: ensemble-tagger explain {folder.resolve()} "Some text."'))


@app.command()
def rules(
    model: ModelArgument,
    member: Annotated[
        str | None, typer.Option(metavar="NAME", help="Print only this member's rules.")
    ] = None,
) -> None:
    """Print a model's rules.

    A tagger's `rules` option reads them back, once saved and edited.
    """
    from ensemble_tagger.analysis.explain import rule_based_members
    from ensemble_tagger.cli.models import open_model

    members = dict(rule_based_members(open_model(model)))
    if not members:
        raise ModelError(f"{model} has no rules: only the rules and brill backends have them")
    if member is not None and member not in members:
        raise ConfigError(unknown_name("member", member, members))
    for name, tagger in members.items():
        if member in (None, name):
            print(printable(f"# {name!r}\n{tagger.export_rules()}"))


@app.command()
def explain(
    model: ModelArgument,
    text: Annotated[str, typer.Argument(metavar="TEXT", help="A sentence or a few, in quotes.")],
    script: ScriptOption = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print JSON: a list of words for each sentence.")
    ] = False,
) -> None:
    """Show why each word of a text gets its tag.

    It gives the analyses, the rules that fired, and each member's vote.
    """
    import dataclasses

    from ensemble_tagger.analysis import explain as explaining
    from ensemble_tagger.cli.models import open_model

    if os.path.isfile(text):  # noqa: PTH113 (pathlib's raises for a long text)
        say(f"warning: TEXT is the text itself, so the file {text} is not read")
    sentences = explaining.explain(open_model(model, script), text)
    if as_json:
        print_json(sentences, default=dataclasses.asdict)
        return
    for sentence in sentences:
        print(explaining.explanation_table(sentence), end="\n\n")
        for number, word in enumerate(sentence, 1):
            fired = [
                f"{name}: {rule}  ({effect})"
                for name, listed in word.rules.items()
                for rule, effect in zip(listed, word.effects[name], strict=True)
            ]
            if reasons := [*word.notes, *word.analyses, *fired]:
                print(printable("\n    ".join([f"{number} {word.word}", *reasons])))
        print()
