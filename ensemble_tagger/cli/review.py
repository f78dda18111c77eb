"""The corpus tools: `review`, `audit` and `search`."""

import sys
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Annotated

import typer

from ensemble_tagger.cli.options import (
    ColumnOption,
    CorporaArgument,
    EncodingOption,
    FilesArgument,
    FormatOption,
    LanguageOption,
    ModelArgument,
    input_files,
)
from ensemble_tagger.cli.terminal import printable, say, standard_output

app = typer.Typer()

Top = Annotated[int, typer.Option(min=0, metavar="N", help="How many to give; 0 for all.")]
Context = Annotated[int, typer.Option(min=0, metavar="N", help="How many words to show on each side.")]
_DOUBTFUL_BELOW = 0.9


def _print_row(*cells: str) -> None:
    print("\t".join(printable(" ".join(cell.split())) for cell in cells))


def _in_context(words: Sequence[str], start: int, end: int, shown: str, context: int) -> str:
    return " ".join([*words[max(0, start - context) : start], f"«{shown}»", *words[end : end + context]])


@app.command()
def review(
    model: ModelArgument,
    files: FilesArgument = None,
    top: Top = 20,
    to: Annotated[
        str | None,
        typer.Option(metavar="FORMAT", help="Write the sentences in this corpus format, to correct them."),
    ] = None,
    format: FormatOption = None,
    encoding: EncodingOption = None,
) -> None:
    """List the sentences that are most worth correcting."""
    from ensemble_tagger.analysis.review import priorities
    from ensemble_tagger.annotate.streams import FileTagger
    from ensemble_tagger.cli.models import find_model
    from ensemble_tagger.corpus.flaws import Flaws
    from ensemble_tagger.corpus.writing import output_format, write_sentences
    from ensemble_tagger.errors import DataError

    to = to and output_format(sys.stdout.buffer, to)
    tagger, flaws = FileTagger(find_model(model), format=format, encoding=encoding, confidence=True), Flaws()
    batches = (batch for file in input_files(files) for batch in tagger.read(file, flaws))
    sentences = [sentence for batch in batches for sentence in batch.sentences if sentence.words]
    flaws.warn()
    if not sentences:
        raise DataError("there are no sentences to review")
    worth = priorities([each.words for each in sentences], [each.confidences or () for each in sentences])
    order = sorted(range(len(sentences)), key=lambda index: -worth[index])[: top or None]
    if to:
        for index in order:
            sentences[index].confidences = sentences[index].unknown = None
        write_sentences([sentences[index] for index in order], standard_output(to), to)
        return
    for index in order:
        sentence = sentences[index]
        shown = (
            f"«{word}/{tag or ''}»" if confidence < _DOUBTFUL_BELOW else word
            for word, tag, confidence in zip(
                sentence.words, sentence.tags, sentence.confidences or (), strict=True
            )
        )
        _print_row(f"sentence {index + 1}", f"{worth[index]:.3f}", " ".join(shown))


@app.command()
def audit(
    corpora: CorporaArgument,
    top: Top = 50,
    tagger: Annotated[
        str, typer.Option(metavar="NAME", help="The preset or backend that gives the second opinion.")
    ] = "fast",
    language: LanguageOption = None,
    folds: Annotated[int, typer.Option(min=2, metavar="N", help="More are slower and a little surer.")] = 10,
    context: Context = 5,
    format: FormatOption = None,
    column: ColumnOption = None,
    encoding: EncodingOption = None,
) -> None:
    """List the tags of a corpus that are likeliest to be wrong."""
    from ensemble_tagger.analysis.audit import audit as find_suspects
    from ensemble_tagger.corpus.reading import read_corpus
    from ensemble_tagger.model.registry import make_tagger

    untrained = make_tagger(tagger, language=language)
    corpus = read_corpus(input_files(corpora), format, column, encoding)
    suspects = find_suspects(corpus, untrained, folds)
    for suspect in suspects[: top or None]:
        index, start = suspect.sentence, suspect.position
        shown = _in_context(corpus.words[index], start, start + 1, f"{suspect.word}/{suspect.tag}", context)
        odds = f"{suspect.odds:,.0f}:1" if suspect.odds < 100_000 else ">100,000:1"
        _print_row(suspect.place, f"{suspect.tag} → {suspect.suggestion}", odds, shown)
    say(f"The tagger disagrees on {len(suspects):,} of {corpus.token_count:,} tokens.")


@app.command()
def search(
    pattern: Annotated[
        str,
        typer.Argument(
            metavar="PATTERN",
            help="For each word: a word, /TAG, word/TAG, or conditions on any layers, "
            """as in '/DET * book*/NOUN|VERB' or '[lemma="go" & upos!="AUX"] to'.""",
        ),
    ],
    corpora: CorporaArgument,
    ignore_case: Annotated[
        bool, typer.Option("--ignore-case", "-i", help="In words and lemmas; never in tags.")
    ] = False,
    count: Annotated[bool, typer.Option("--count", help="Print only the number of matches.")] = False,
    frequency: Annotated[
        bool, typer.Option("--frequency", help="List the different matches, commonest first.")
    ] = False,
    show: Annotated[
        str, typer.Option(metavar="NAMES", help="The layers to show of each match, such as lemma,upos.")
    ] = "word,tag",
    context: Context = 5,
    format: FormatOption = None,
    column: ColumnOption = None,
    encoding: EncodingOption = None,
) -> None:
    """Find a pattern of words, tags or other layers.

    It prints a concordance or a frequency list.
    """
    from ensemble_tagger.analysis.search import search as find_matches
    from ensemble_tagger.corpus.reading import corpus_readers

    readers = corpus_readers(input_files(corpora), format, column, encoding)
    sentences = (sentence for reader in readers for sentence in reader)
    matches = find_matches(sentences, pattern, ignore_case=ignore_case, show=show)
    if count:
        print(sum(1 for _ in matches))
        return
    if frequency:
        counts = Counter(match.text for match in matches)
        rows: Iterable[tuple[str, str]] = ((str(times), text) for text, times in counts.most_common())
    else:
        rows = (
            (match.place, _in_context(match.words, match.start, match.end, match.text, context))
            for match in matches
        )
    row = None
    for row in rows:
        _print_row(*row)
    if row is None:
        say("Nothing matches. `ensemble-tagger check` lists a corpus's tags.")
