"""The commands that measure: `evaluate`, `compare` and `cross-validate`."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ensemble_tagger.cli.experiment import CorporaArgument, SeedOption
from ensemble_tagger.cli.options import (
    ColumnOption,
    EncodingOption,
    FormatOption,
    LanguageOption,
    ScriptOption,
    StrictOption,
)

if TYPE_CHECKING:
    from ensemble_tagger.analysis.tables import Table
    from ensemble_tagger.corpus.corpus import Corpus
    from ensemble_tagger.taggers.base import Tagger

app = typer.Typer()

JsonOption = Annotated[bool, typer.Option("--json", help="Print every score and table as JSON.")]
DetailsOption = Annotated[
    bool, typer.Option("--details", help="Also print scores by tag, errors and agreement.")
]
TablesOption = Annotated[
    Path | None, typer.Option("--tables", metavar="DIR", help="Write every table there as CSV and LaTeX.")
]


@app.command()
def evaluate(
    model: Annotated[Path, typer.Argument(help="A model file, or a file that any tool has tagged.")],
    corpora: CorporaArgument,
    as_json: JsonOption = False,
    details: DetailsOption = False,
    tables: TablesOption = None,
    script: ScriptOption = None,
    format: FormatOption = None,
    column: ColumnOption = None,
    encoding: EncodingOption = None,
    strict: StrictOption = False,
) -> None:
    """Score a model, and each of its members, against a tagged corpus."""
    from ensemble_tagger.analysis import validation
    from ensemble_tagger.corpus.reading import read_corpus

    candidate = _open(model, script, column, encoding)
    gold = read_corpus(corpora, format=format, column=column, encoding=encoding, strict=strict)
    result = validation.compare({model.stem: candidate}, gold)
    _show(result.tables, ["comparison"], details, tables, result.to_dict() if as_json else None)


@app.command()
def compare(
    gold: Annotated[Path, typer.Argument(help="The corpus with the right tags.")],
    models: Annotated[list[Path], typer.Argument(help="Model files, or files that any tool has tagged.")],
    as_json: JsonOption = False,
    details: DetailsOption = False,
    tables: TablesOption = None,
    script: ScriptOption = None,
    format: FormatOption = None,
    column: ColumnOption = None,
    encoding: EncodingOption = None,
    strict: StrictOption = False,
) -> None:
    """Score models or tagged files side by side, with significance tests."""
    from ensemble_tagger.analysis import validation
    from ensemble_tagger.corpus.reading import read_corpus

    corpus = read_corpus(gold, format=format, column=column, encoding=encoding, strict=strict)
    result = validation.compare({str(path): _open(path, script, column, encoding) for path in models}, corpus)
    _show(
        result.tables, ["comparison", "significance"], details, tables, result.to_dict() if as_json else None
    )


@app.command()
def cross_validate(
    corpora: CorporaArgument,
    tagger: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A preset or a backend. Repeat it to compare.")
    ] = None,
    folds: Annotated[int, typer.Option(min=2, max=100, help="How many parts to cut the corpus into.")] = 5,
    shuffle: Annotated[bool, typer.Option("--shuffle", help="Deal sentences into folds at random.")] = False,
    curve: Annotated[bool, typer.Option("--curve", help="Add a learning curve on the last fold.")] = False,
    as_json: JsonOption = False,
    details: DetailsOption = False,
    tables: TablesOption = None,
    language: LanguageOption = None,
    script: ScriptOption = None,
    seed: SeedOption = 0,
    format: FormatOption = None,
    column: ColumnOption = None,
    encoding: EncodingOption = None,
    strict: StrictOption = False,
) -> None:
    """Measure taggers on a corpus that has no test set."""
    from ensemble_tagger.analysis import validation
    from ensemble_tagger.corpus.reading import read_corpus
    from ensemble_tagger.language.registry import load_language
    from ensemble_tagger.taggers.registry import make_tagger

    plugin = load_language(language, script)
    models = {name: make_tagger(name, language=plugin, random_state=seed) for name in tagger or ["default"]}
    corpus = read_corpus(corpora, format=format, column=column, encoding=encoding, strict=strict)
    result = validation.cross_validate(
        models, corpus, folds, shuffle=shuffle, leave_one_out=details, seed=seed
    )
    if curve:
        train, test = validation.all_but(corpus, result.folds[-1]), corpus[result.folds[-1]]
        result.tables["learning_curve"] = validation.learning_curve(models, train, test, seed=seed).summary()
    brief = ["comparison", "significance", "folds", "learning_curve"]
    _show(result.tables, brief, details, tables, result.to_dict() if as_json else None)


def _open(path: Path, script: str | None, column: str | None, encoding: str | None) -> "Tagger | Corpus":
    import zipfile

    from ensemble_tagger.corpus.reading import read_corpus
    from ensemble_tagger.taggers.model_file import load

    if path.suffix == ".etm" or (path.suffix != ".xlsx" and path.is_file() and zipfile.is_zipfile(path)):
        return load(path).with_script(script) if script else load(path)
    return read_corpus(path, column=column, encoding=encoding)


def _show(
    tables: Mapping[str, "Table"], brief: list[str], details: bool, folder: Path | None, as_json: Any
) -> None:
    from ensemble_tagger.files import atomic_write

    if folder:
        folder.mkdir(parents=True, exist_ok=True)
        for name, table in tables.items():
            for suffix, text in table.exports().items():
                with atomic_write(folder / f"{name}.{suffix}") as file:
                    file.write(text.encode())
    if as_json:
        print(json.dumps(as_json, ensure_ascii=False, indent=2))
    else:
        shown = tables.keys() - {"confusion"} if details else brief
        print(*(table for name, table in tables.items() if name in shown), sep="\n\n")
