"""`convert` and `check`."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from ensemble_tagger.cli.options import (
    ColumnOption,
    CorporaArgument,
    EncodingOption,
    FormatOption,
    LanguageOption,
    OutputOption,
    StrictOption,
    input_files,
)
from ensemble_tagger.cli.terminal import print_tables, printable, say, standard_output

if TYPE_CHECKING:
    from ensemble_tagger.analysis.tables import Table
    from ensemble_tagger.corpus.check import Summary
    from ensemble_tagger.corpus.flaws import Flaw

app = typer.Typer()

_PROBLEMS_SHOWN = 10
_WORDS_SHOWN = 15


@app.command()
def check(
    corpora: CorporaArgument,
    language: LanguageOption = None,
    show_all: Annotated[
        bool, typer.Option("--all", help="List every problem, not the first of each kind.")
    ] = False,
    format: FormatOption = None,
    column: ColumnOption = None,
    encoding: EncodingOption = None,
    strict: Annotated[bool, typer.Option("--strict", help="Exit 2 if there is any problem.")] = False,
) -> None:
    """Describe corpora and list their problems.

    Give train and test together to see their overlap.
    """
    from ensemble_tagger.analysis.tables import Table
    from ensemble_tagger.corpus.check import look_alike_words, repeats, summarise, suspect_tags
    from ensemble_tagger.corpus.corpus import Corpus
    from ensemble_tagger.corpus.flaws import WRAPPED, Flaws
    from ensemble_tagger.corpus.passage import word_lists
    from ensemble_tagger.corpus.reading import collector_paused, read_passages
    from ensemble_tagger.errors import DataError
    from ensemble_tagger.language.registry import load_language

    plugin = load_language(language) if language else None
    flaws = Flaws(kept=sys.maxsize)
    passages = read_passages(input_files(corpora), format, column, encoding, flaws)
    sizes: dict[tuple[str, str], list[int]] = {}
    for each in passages:
        assert each.origin is not None
        sizes.setdefault((each.origin.file, each.origin.format), []).extend(map(len, word_lists([each])))
    rows = [(*file, len(lengths), sum(lengths), max(lengths)) for file, lengths in sizes.items()]
    with collector_paused():
        corpus = Corpus.from_sentences(passages)
        summary = summarise(corpus)
        problems = [*flaws.first, *suspect_tags(corpus, summary.tags, plugin), *repeats(corpus)]
        problems += look_alike_words(corpus, summary.words)
    title = (
        f"{len(corpus):,} sentences, {summary.words.total():,} tokens, "
        f"{len(summary.words):,} different words, {len(summary.tags):,} tags"
    )
    files = Table(title, ["file", "format", "sentences", "tokens", "longest"], rows)
    print_tables([files, *_summary_tables(summary, show_all)])
    print()
    _print_problems(problems, show_all)
    if strict and (count := sum(problem.kind != WRAPPED for problem in problems)):
        raise DataError(f"{count:,} problems (an error because of --strict)")


@app.command()
def convert(
    corpora: CorporaArgument,
    to: Annotated[
        str | None,
        typer.Option(
            metavar="FORMAT",
            help="conllu, conllx, tsv, columns, slash, underscore, backslash, pipe, ssf, vrt, csv, xlsx, "
            "jsonl, nltk, brackets or tokens. If omitted, the suffix of --output chooses.",
        ),
    ] = None,
    output: OutputOption = None,
    overwrite_input: Annotated[
        bool, typer.Option("--in-place", help="Let --output be an input, if nothing of it is lost.")
    ] = False,
    format: FormatOption = None,
    column: ColumnOption = None,
    encoding: EncodingOption = None,
    strict: StrictOption = False,
) -> None:
    """Write a corpus in another format."""
    from ensemble_tagger.corpus.flaws import Flaws
    from ensemble_tagger.corpus.in_place import convert_in_place
    from ensemble_tagger.corpus.output_file import CORPUS
    from ensemble_tagger.corpus.reading import read_sentences
    from ensemble_tagger.corpus.writing import output_format, write_sentences
    from ensemble_tagger.files import is_same_file
    from ensemble_tagger.outputs.named import check_output

    files = input_files(corpora)
    is_in_place = bool(overwrite_input and output and any(is_same_file(file, output) for file in files))
    if output and not is_in_place:
        check_output(output, CORPUS, files)
    to = output_format(output or sys.stdout.buffer, to)
    target = output or standard_output(to)
    flaws = Flaws(strict)
    sentences = read_sentences(files, format, column, encoding, flaws)
    if not (output and is_in_place):
        write_sentences(sentences, target, to)
    elif (
        len(files) == 1
        and not (encoding or column)
        and (origin := sentences[0].origin)
        and origin.format == to
    ):
        say(f"{output} is already in the format {to}, and is left as it is")
    else:
        convert_in_place(sentences, output, to, encoding)
    flaws.warn()


def _summary_tables(summary: "Summary", show_all: bool) -> "list[Table]":
    from ensemble_tagger.analysis.tables import Table
    from ensemble_tagger.limits import MAX_TAGS

    tokens = summary.words.total()
    tags = [
        (tag, count, count / tokens)
        for tag, count in summary.tags.most_common(None if show_all else MAX_TAGS)
    ]
    too_many = f"More than {MAX_TAGS:,} tags cannot be trained on. Is --column right?"
    words = [
        (word, count, " ".join(sorted(summary.tags_of_word.get(word, ()))))
        for word, count in summary.words.most_common(_WORDS_SHOWN)
    ]
    ambiguity = [(size, types, count, count / tokens) for size, (types, count) in summary.ambiguity().items()]
    return [
        Table("Tags", ["tag", "tokens", "percent"], tags, too_many if len(summary.tags) > MAX_TAGS else ""),
        Table("Commonest words", ["word", "tokens", "tags"], words),
        Table("Words by their number of tags", ["tags", "words", "tokens", "percent"], ambiguity),
    ]


def _print_problems(problems: "list[Flaw]", show_all: bool) -> None:
    by_kind: dict[str, list[Flaw]] = {}
    for problem in problems:
        by_kind.setdefault(problem.kind, []).append(problem)
    for kind, found in by_kind.items():
        print(f"{kind}: {len(found):,}")
        shown = found if show_all else found[:_PROBLEMS_SHOWN]
        for problem in shown:
            print(printable(f"  {problem.place}: {problem.detail}"))
        if len(shown) < len(found):
            print(f"  and {len(found) - len(shown):,} more; --all lists them")
    if not problems:
        print("No problems found.")
