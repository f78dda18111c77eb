"""The commands that make models: `init`, `run`, `train` and `schema`."""

from pathlib import Path
from typing import Annotated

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
    SchedulerOption,
    ScriptOption,
    SeedOption,
    StrictOption,
    input_files,
)
from ensemble_tagger.cli.terminal import print_json, print_tables, say

app = typer.Typer()


@app.command()
def init(
    corpus: Annotated[Path, typer.Argument(metavar="CORPUS", help="A tagged file, folder or glob.")],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="CONFIG", help="The config to write.")
    ] = Path("config.yaml"),
    test: Annotated[
        Path | None, typer.Option(metavar="CORPUS", help="A test corpus. Without one, it cross-validates.")
    ] = None,
    language: LanguageOption = None,
    format: FormatOption = None,
    column: ColumnOption = None,
    encoding: EncodingOption = None,
) -> None:
    """Write a commented config for a corpus."""
    import shlex

    from ensemble_tagger.experiment.starter import init_config

    init_config(corpus, output, test=test, language=language, format=format, column=column, encoding=encoding)
    say(f"Wrote {output}. Next: ensemble-tagger run {shlex.quote(str(output))}")


@app.command()
def run(
    config: Annotated[Path, typer.Argument(metavar="CONFIG", help="A YAML file; `init` writes one.")],
    out: Annotated[
        Path | None,
        typer.Option("--out", "-o", metavar="DIR", help="By default, runs/ and the config's name."),
    ] = None,
    scheduler: SchedulerOption = None,
) -> None:
    """Train, score and write a report, as a config says."""
    from ensemble_tagger.experiment.folder import MODEL, REPORT
    from ensemble_tagger.experiment.run import run as run_config

    out = out or Path("runs", config.stem)
    result = run_config(config, out, scheduler=scheduler)
    print_tables(result.summaries())
    if result.tagged:
        say(f"The tagged texts are in {result.tagged}")
    say(f"The model is {out / MODEL} and the report {out / REPORT}")


@app.command()
def train(
    corpora: CorporaArgument,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="MODEL", help="The model file to write.")],
    tagger: Annotated[str, typer.Option(metavar="NAME", help=f"{TAGGER_NAMES}.")] = "default",
    layers: LayersOption = None,
    reads: ReadsOption = None,
    borrow: BorrowOption = None,
    language: LanguageOption = None,
    script: ScriptOption = None,
    dev: Annotated[
        Path | None, typer.Option(metavar="CORPUS", help="A tagged corpus that tells baum_welch to stop.")
    ] = None,
    raw: Annotated[
        Path | None, typer.Option(metavar="TEXT", help="Untagged text, for backends that learn from it.")
    ] = None,
    seed: SeedOption = 0,
    format: FormatOption = None,
    column: ColumnOption = None,
    encoding: EncodingOption = None,
    strict: StrictOption = False,
) -> None:
    """Train a tagger on a corpus and save it."""
    from functools import partial

    from ensemble_tagger.cli.models import untrained
    from ensemble_tagger.corpus.datasets import file_or_dataset
    from ensemble_tagger.corpus.reading import corpus_files, read_corpus
    from ensemble_tagger.experiment.corpora import read_raw
    from ensemble_tagger.language.registry import load_language
    from ensemble_tagger.outputs.named import MODEL, check_output

    plugin = load_language(language, script)
    model = untrained(tagger, layers, reads, borrow, language=plugin if language else None, random_state=seed)
    files = input_files(corpora)
    dev, raw = dev and Path(file_or_dataset(dev, "dev")), raw and Path(file_or_dataset(raw))
    check_output(output, MODEL, [*files, *corpus_files(filter(None, [dev, raw]))])
    read = partial(read_corpus, format=format, column=column, encoding=encoding, strict=strict)
    corpus = read(files)
    untagged = raw and read_raw(raw, corpus, plugin, encoding=encoding)
    model.fit(corpus, dev=dev and read(dev), raw=untagged).save(output)
    learned = f"the layers {', '.join(model.writes)}" if model.has_steps else f"{len(model.classes_):,} tags"
    size = f"{len(corpus):,} sentences, {corpus.token_count:,} tokens and {learned}"
    say(f"Trained on {size}. The model is {output}")


@app.command()
def schema(
    kind: Annotated[str, typer.Argument(metavar="KIND", help="run, or language for language.yaml.")] = "run",
) -> None:
    """Print a JSON Schema, for editors to check YAML with."""
    from ensemble_tagger.experiment.json_schema import json_schema

    print_json(json_schema(kind))
