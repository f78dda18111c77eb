"""The `languages`, `rules` and `explain` commands."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ensemble_tagger.cli.options import ColumnOption, EncodingOption, FormatOption, ScriptOption
from ensemble_tagger.cli.terminal import printable
from ensemble_tagger.errors import ConfigError, LanguageError, ModelError, unknown_name

if TYPE_CHECKING:
    from ensemble_tagger.taggers.base import Tagger

app = typer.Typer()
_languages = typer.Typer()
app.add_typer(_languages, name="languages")

ModelOrLanguage = Annotated[
    str,
    typer.Argument(metavar="MODEL", help="A model file, or a language's code or folder for its rules alone."),
]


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
            typer.echo(printable(f"warning: {error}"), err=True)
            rows.append([code, "(broken)", None, None, None])
        else:
            sizes = len(language.morphology.stems), len(language.rules)
            rows.append([code, language.name, " ".join(language.tagsets), *sizes])
    print(Table("Languages", ["code", "name", "tagsets", "words", "rules"], rows))


@_languages.command()
def new(
    code: Annotated[str, typer.Argument(help="The language's code, such as kha.")],
    out: Annotated[
        Path | None, typer.Option("--out", "-o", help="The folder to make. By default, ./CODE.")
    ] = None,
    name: Annotated[str, typer.Option(help="The language's name.")] = "",
    corpus: Annotated[
        list[Path] | None,
        typer.Option(help="A corpus to learn the tags, lexicon and suffixes from. May be repeated."),
    ] = None,
    format: FormatOption = None,
    column: ColumnOption = None,
    encoding: EncodingOption = None,
) -> None:
    """Make a language folder that works, ready to edit."""
    from itertools import chain

    from ensemble_tagger.corpus.reading import read_corpus
    from ensemble_tagger.language.scaffold import scaffold

    tagged: list[tuple[str, str | None]] = []
    if corpus:
        seed = read_corpus(corpus, format=format, column=column, encoding=encoding)
        tagged += zip(chain.from_iterable(seed.words), chain.from_iterable(seed.tags), strict=True)
    folder = out or Path(code)
    scaffold(code, folder, name, tagged)
    print(printable(f'Made {folder}. Try it with: ensemble-tagger explain {folder.resolve()} "Some text."'))


@app.command()
def rules(
    model: ModelOrLanguage,
    member: Annotated[str | None, typer.Option(help="Print only this member's rules.")] = None,
) -> None:
    """Print a model's rules, in the syntax that a tagger's `rules` option reads back."""
    from ensemble_tagger.analysis.explain import rule_based_members

    members = dict(rule_based_members(_open(model)))
    if not members:
        raise ModelError(f"{model} has no rules: only the rules and brill backends have them")
    if member is not None and member not in members:
        raise ConfigError(unknown_name("member", member, members))
    for name, tagger in members.items():
        if member in (None, name):
            print(printable(f"# {name!r}\n{tagger.export_rules()}"))


@app.command()
def explain(
    model: ModelOrLanguage,
    text: Annotated[str, typer.Argument(help="Raw text.")],
    script: ScriptOption = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print JSON: a list of words for each sentence.")
    ] = False,
) -> None:
    """Show each word's analyses, the rules that fired, each member's vote and the result."""
    import dataclasses
    import json

    from ensemble_tagger.analysis import explain as explaining

    tagger = _open(model)
    sentences = explaining.explain(tagger.with_script(script) if script else tagger, text)
    if as_json:
        print(json.dumps(sentences, default=dataclasses.asdict))
        return
    for sentence in sentences:
        print(explaining.explanation_table(sentence), end="\n\n")
        for number, word in enumerate(sentence, 1):
            fired = [f"{name}: {rule}" for name, listed in word.rules.items() for rule in listed]
            if word.analyses or fired:
                print(printable("\n    ".join([f"{number} {word.word}", *word.analyses, *fired])))
        print()


def _open(model: str) -> "Tagger":
    from ensemble_tagger.language.folder import SETTINGS_FILE
    from ensemble_tagger.language.registry import language_codes, load_language
    from ensemble_tagger.taggers.model_file import load
    from ensemble_tagger.taggers.rules import RuleTagger

    path = Path(model)
    if path.is_dir() or path.name == SETTINGS_FILE or (not path.exists() and model in language_codes()):
        return RuleTagger(language=load_language(model)).fit([], [])
    return load(path)
