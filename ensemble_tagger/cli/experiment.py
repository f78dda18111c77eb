"""The commands that make models: `run`, `train`, `init` and `schema`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from ensemble_tagger.cli.options import (
    ColumnOption,
    EncodingOption,
    FormatOption,
    LanguageOption,
    ScriptOption,
    StrictOption,
)

app = typer.Typer()

CorporaArgument = Annotated[
    list[Path], typer.Argument(metavar="CORPUS...", help="Tagged files, folders or patterns.")
]
SeedOption = Annotated[int, typer.Option(min=0, max=2**32 - 1, help="The seed of everything random.")]


@app.command()
def run(
    config: Annotated[Path, typer.Argument(help="A YAML file; `init` writes one.")],
    out: Annotated[
        Path | None, typer.Option("--out", "-o", help="By default, runs/<the config's name>.")
    ] = None,
    scheduler: Annotated[
        str | None, typer.Option(help="The address of a Dask scheduler to train on.")
    ] = None,
) -> None:
    """Train and score what a config describes, and write a report."""
    from ensemble_tagger.experiment.run import run as run_config

    out = out or Path("runs", config.stem)
    print(run_config(config, out, scheduler=scheduler), flush=True)
    typer.echo(f"The model is {out / 'model.etm'} and the report {out / 'report.html'}", err=True)


@app.command()
def train(
    corpora: CorporaArgument,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="MODEL", help="The model file to write.")],
    tagger: Annotated[str, typer.Option(metavar="NAME", help="A preset or a backend.")] = "default",
    language: LanguageOption = None,
    script: ScriptOption = None,
    dev: Annotated[Path | None, typer.Option(help="A tagged corpus for deciding when to stop.")] = None,
    raw: Annotated[Path | None, typer.Option(help="Untagged text, for backends that learn from it.")] = None,
    seed: SeedOption = 0,
    format: FormatOption = None,
    column: ColumnOption = None,
    encoding: EncodingOption = None,
    strict: StrictOption = False,
) -> None:
    """Train a tagger on a corpus and save it."""
    from functools import partial

    from ensemble_tagger.corpus.reading import corpus_files, read_corpus
    from ensemble_tagger.errors import DataError
    from ensemble_tagger.experiment.corpora import read_raw
    from ensemble_tagger.files import protect_inputs
    from ensemble_tagger.language.registry import load_language
    from ensemble_tagger.taggers.registry import make_tagger

    plugin = load_language(language, script)
    model = make_tagger(tagger, language=plugin if language else None, random_state=seed)
    protect_inputs(output, corpus_files([*corpora, *filter(None, [dev, raw])]))
    if output.is_dir() or not output.parent.is_dir():  # said now, not after minutes of training
        raise DataError(f"cannot write {output}: it must be a file in a folder that exists")
    read = partial(read_corpus, format=format, column=column, encoding=encoding, strict=strict)
    corpus = read(corpora)
    untagged = raw and read_raw([raw], corpus, plugin, encoding=encoding)
    model.fit(corpus, dev=dev and read(dev), raw=untagged).save(output)
    size = f"{len(corpus):,} sentences, {corpus.token_count:,} tokens and {len(model.classes_):,} tags"
    typer.echo(f"Trained on {size}. The model is {output}", err=True)


@app.command()
def init(
    corpus: Annotated[Path, typer.Argument(help="A tagged file, folder or pattern.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The config to write.")] = Path(
        "config.yaml"
    ),
    test: Annotated[Path | None, typer.Option(help="A test corpus. Without one, it cross-validates.")] = None,
    language: LanguageOption = None,
    format: FormatOption = None,
    column: ColumnOption = None,
    encoding: EncodingOption = None,
) -> None:
    """Write a commented config for a corpus."""
    import shlex

    from ensemble_tagger.experiment.starter import init_config

    init_config(corpus, output, test=test, language=language, format=format, column=column, encoding=encoding)
    typer.echo(f"Wrote {output}. Next: ensemble-tagger run {shlex.quote(str(output))}", err=True)


@app.command()
def schema(kind: Annotated[str, typer.Argument(help="run, or language for language.yaml.")] = "run") -> None:
    """Print a JSON Schema, with which editors complete and check YAML."""
    from ensemble_tagger.experiment.json_schema import json_schema

    print(json.dumps(json_schema(kind), ensure_ascii=False, indent=2))
