"""The commands that measure: `evaluate`, `compare` and `cross-validate`."""

import warnings
from dataclasses import replace
from itertools import combinations
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ensemble_tagger.cli.options import (
    TAGGER_NAMES,
    BorrowOption,
    ColumnOption,
    CorporaArgument,
    EncodingOption,
    FormatOption,
    LanguageOption,
    LayersOption,
    ReadsOption,
    ScriptOption,
    SeedOption,
    StrictOption,
    input_files,
    refuse_models,
)
from ensemble_tagger.cli.terminal import print_json, print_tables
from ensemble_tagger.errors import DataWarning

if TYPE_CHECKING:
    from ensemble_tagger.analysis.comparison import Comparison
    from ensemble_tagger.analysis.tables import Table
    from ensemble_tagger.corpus.corpus import Corpus
    from ensemble_tagger.model.tagger import Tagger

app = typer.Typer()

JsonOption = Annotated[bool, typer.Option("--json", help="Print every score and table as JSON.")]
DetailsOption = Annotated[
    bool, typer.Option("--details", help="Also print scores by tag, errors and agreement.")
]
TablesOption = Annotated[
    Path | None, typer.Option("--tables", metavar="DIR", help="Write every table there as CSV and LaTeX.")
]
_CANDIDATE = "A model, as for `tag`, or a file that any tool has tagged."
_DIFFERENCES_SHOWN = 50
_ENOUGH_FOR_A_NEW_WORD = 200  # tokens: so much unseen text all but always has one


@app.command()
def evaluate(
    model: Annotated[str, typer.Argument(metavar="MODEL", help=_CANDIDATE)],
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
    """Score a model and its members on a tagged corpus."""
    from ensemble_tagger.analysis import validation
    from ensemble_tagger.corpus.reading import read_corpus

    gold = read_corpus(input_files(corpora, "test"), format, column, encoding, strict)
    result = validation.compare({Path(model).stem: _open(model, gold, script, column, encoding)}, gold)
    _warn_if_trained_on(gold, result)
    _show(
        result, ["comparison", "layers", *["per_kind"] * (result.main.main == "f1")], details, tables, as_json
    )


@app.command()
def compare(
    gold: Annotated[
        str, typer.Argument(metavar="GOLD", help="The corpus with the right tags.", callback=refuse_models)
    ],
    models: Annotated[list[str], typer.Argument(metavar="MODEL", help=_CANDIDATE)],
    as_json: JsonOption = False,
    details: DetailsOption = False,
    tables: TablesOption = None,
    script: ScriptOption = None,
    format: FormatOption = None,
    column: ColumnOption = None,
    encoding: EncodingOption = None,
    strict: StrictOption = False,
) -> None:
    """Score models side by side, with significance tests. For tagged files, give their agreement too."""
    from ensemble_tagger.analysis import validation
    from ensemble_tagger.corpus.corpus import Corpus
    from ensemble_tagger.corpus.reading import read_corpus

    corpus = read_corpus(input_files([gold], "test"), format, column, encoding, strict)
    opened = {name: _open(name, corpus, script, column, encoding) for name in models}
    files = {name: each for name, each in opened.items() if isinstance(each, Corpus)}
    if len(files) == len(opened) == 1:  # two annotators, who need not have done the same sentences
        corpus, files[models[0]] = _in_common(corpus, files[models[0]])
    result = validation.compare(opened | files, corpus)
    _warn_if_trained_on(corpus, result)
    result.tables.update(_agreement_tables(gold, corpus, files, bool(details or tables or as_json)))
    _show(result, ["comparison", "significance", "layers", "kappa", "differences"], details, tables, as_json)


def _in_common(first: "Corpus", second: "Corpus") -> "list[Corpus]":
    from ensemble_tagger.analysis.agreement import common_sentences

    common = common_sentences([first, second])
    if len(common[0]) < max(len(first), len(second)):
        message = (
            f"the files have {len(first):,} and {len(second):,} sentences, of which only the "
            f"{len(common[0]):,} with the same words in both are compared"
        )
        warnings.warn(message, DataWarning, stacklevel=1)
    return common


def _agreement_tables(
    name: str, gold: "Corpus", files: "dict[str, Corpus]", whole: bool
) -> "dict[str, Table]":
    from ensemble_tagger.analysis.agreement import Disagreement, agreement
    from ensemble_tagger.analysis.tables import Table

    pairs = combinations([(name, gold), *files.items()], 2)
    found = [agreement(first, second, (one, other)) for (one, first), (other, second) in pairs]
    if not found:
        return {}
    tables = {
        "kappa": replace(found[0].summary(), rows=[row for each in found for row in each.summary().rows])
    }
    if len(found) == 1 and (differences := found[0].differences):
        shown = differences if whole else differences[:_DIFFERENCES_SHOWN]
        note = f"--details lists all {len(differences):,}." if len(shown) < len(differences) else ""
        tables["differences"] = Table("Differences", Disagreement._fields, shown, note)
    return tables


@app.command()
def cross_validate(
    corpora: CorporaArgument,
    tagger: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help=f"{TAGGER_NAMES}. Repeat it to compare.")
    ] = None,
    folds: Annotated[
        int, typer.Option(min=2, max=100, metavar="N", help="How many parts to cut the corpus into.")
    ] = 5,
    shuffle: Annotated[bool, typer.Option("--shuffle", help="Deal sentences into folds at random.")] = False,
    layers: LayersOption = None,
    reads: ReadsOption = None,
    borrow: BorrowOption = None,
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
    from ensemble_tagger.cli.models import untrained
    from ensemble_tagger.corpus.reading import read_corpus
    from ensemble_tagger.language.registry import load_language

    plugin = load_language(language, script)
    models = {
        name: untrained(name, layers, reads, borrow, language=plugin, random_state=seed)
        for name in tagger or ["default"]
    }
    corpus = read_corpus(input_files(corpora), format, column, encoding, strict)
    result = validation.cross_validate(
        models, corpus, folds, shuffle=shuffle, leave_one_out=details, seed=seed
    )
    if curve:
        train, test = validation.all_but(corpus, result.folds[-1]), corpus[result.folds[-1]]
        result.tables["learning_curve"] = validation.learning_curve(models, train, test, seed=seed).summary()
    _show(
        result, ["comparison", "significance", "layers", "folds", "learning_curve"], details, tables, as_json
    )


def _open(
    name: str, gold: "Corpus", script: str | None, column: str | None, encoding: str | None
) -> "Tagger | Corpus":
    from ensemble_tagger.cli.models import is_model_file, model_file, names_language, open_model
    from ensemble_tagger.corpus.reading import read_corpus

    if is_model_file(model_file(name)) or names_language(name):
        model = open_model(name, script, [tag for tags in gold.tags for tag in tags])
        if column:  # which outranks the layer that the model learned
            gold.layers |= dict.fromkeys(
                {model.layer, model.inventory.proper_layer} & {*gold.layers}, gold.tags
            )
        return model
    return read_corpus(name, column=column, encoding=encoding)


def _warn_if_trained_on(gold: "Corpus", result: "Comparison") -> None:
    """A model file does not hold its sentences, but it knows their words."""
    for name, scores in result.evaluations.items():
        if (
            gold.token_count >= _ENOUGH_FOR_A_NEW_WORD
            and scores.to_dict(details=False).get("unknown_tokens") == 0
        ):
            message = (
                f"{name} was trained on every word of this corpus. Scores on training data are far too high: "
                "use sentences that training did not see, or `cross-validate`"
            )
            warnings.warn(message, DataWarning, stacklevel=1)


def _show(result: "Comparison", brief: list[str], details: bool, folder: Path | None, as_json: bool) -> None:
    from ensemble_tagger.outputs.folder import OutputFolder

    if folder:
        exports = {
            f"{name}.{suffix}": text.encode()
            for name, table in result.tables.items()
            for suffix, text in table.exports().items()
        }
        OutputFolder(folder).write(exports, "tables")
    if as_json:
        print_json(result.to_dict())
    else:
        shown = result.tables.keys() - {"confusion"} if details else brief
        print_tables(table for name, table in result.tables.items() if name in shown)
