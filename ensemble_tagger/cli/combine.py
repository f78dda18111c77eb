"""`combine`."""

from typing import Annotated

import typer

from ensemble_tagger.cli.options import (
    ColumnOption,
    EncodingOption,
    FormatOption,
    OutputOption,
    input_files,
    refuse_models,
)
from ensemble_tagger.cli.terminal import say, standard_output

app = typer.Typer()


@app.command()
def combine(
    files: Annotated[
        list[str],
        typer.Argument(
            metavar="FILE",
            help="Two or more taggers' outputs for the same text, the most trusted first.",
            callback=refuse_models,
        ),
    ],
    gold: Annotated[
        str | None,
        typer.Option(metavar="CORPUS", help="Some of the sentences, corrected: it gives each file a weight."),
    ] = None,
    to: Annotated[
        str | None,
        typer.Option(
            metavar="FORMAT", help="By default what --output's name suggests, else the first file's."
        ),
    ] = None,
    output: OutputOption = None,
    format: FormatOption = None,
    column: ColumnOption = None,
    encoding: EncodingOption = None,
) -> None:
    """Vote on the outputs of several taggers."""
    from dataclasses import replace

    from ensemble_tagger.annotate.combine import Election
    from ensemble_tagger.corpus.formats.catalogue import format_for_path, written_as
    from ensemble_tagger.corpus.output_file import CORPUS
    from ensemble_tagger.corpus.reading import collector_paused, read_corpus
    from ensemble_tagger.corpus.writing import write_sentences
    from ensemble_tagger.files import protect_inputs, suffix_of
    from ensemble_tagger.outputs.named import check_output

    outputs, gold_files = input_files(files), input_files([gold]) if gold else []
    if output:
        check_output(output, CORPUS, [*outputs, *gold_files])
    with collector_paused():
        election = Election(
            [read_corpus(file, format, column, encoding) for file in outputs],
            read_corpus(gold_files, None, column, encoding) if gold else None,
        )
        sentences = [replace(sentence, is_retagged=True) for sentence in election.result().sentences()]
    for layer, count in election.learned.items():
        weights = (f"{election.names[at]} {weight:.2f}" for at, weight in election.weights[layer].items())
        say(f"Weights for {layer}, from {count:,} gold sentences: {', '.join(weights)}")
    origin = sentences[0].origin
    assert origin is not None
    if not to and output and suffix_of(output) not in (suffix_of(origin.file), ".txt"):
        to = format_for_path(output)
    to = to or written_as(origin.format)
    target = output or standard_output(to)
    protect_inputs(target, [*outputs, *gold_files])
    write_sentences(sentences, target, to)
