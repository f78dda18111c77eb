"""`convert` and `check`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ensemble_tagger.cli.options import (
    ColumnOption,
    EncodingOption,
    FormatOption,
    LanguageOption,
    StrictOption,
)
from ensemble_tagger.cli.terminal import printable

if TYPE_CHECKING:
    from ensemble_tagger.corpus.check import Summary
    from ensemble_tagger.corpus.flaws import Flaw
    from ensemble_tagger.files import FileOrStream

app = typer.Typer()

Corpora = Annotated[
    list[str], typer.Argument(metavar="CORPUS...", help="Files, folders or globs; - is standard input.")
]
_PROBLEMS_SHOWN = 10
_WORDS_SHOWN = 15


def input_files(corpora: list[str]) -> "list[FileOrStream]":
    """Expand folders and globs, and take `-` for standard input."""
    from ensemble_tagger.corpus.reading import corpus_files

    return corpus_files([sys.stdin.buffer if name == "-" else name for name in corpora])


@app.command()
def convert(
    corpora: Corpora,
    to: Annotated[
        str | None,
        typer.Option(
            help="conllu, conllx, tsv, columns, slash, underscore, backslash, pipe, ssf, csv, xlsx, jsonl, "
            "nltk, brackets or tokens. If omitted, the suffix of --output chooses."
        ),
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Write this file, not standard output.")
    ] = None,
    overwrite_input: Annotated[bool, typer.Option("--in-place", help="Let --output be an input.")] = False,
    format: FormatOption = None,
    column: ColumnOption = None,
    encoding: EncodingOption = None,
    strict: StrictOption = False,
) -> None:
    """Write a corpus in another format."""
    from ensemble_tagger.corpus.flaws import Flaws
    from ensemble_tagger.corpus.reading import read_sentences
    from ensemble_tagger.corpus.writing import output_format, write_sentences
    from ensemble_tagger.errors import ConfigError
    from ensemble_tagger.files import protect_inputs

    target = output or sys.stdout.buffer
    to = output_format(target, to)
    files = input_files(corpora)
    if output is None and to == "xlsx" and sys.stdout.isatty():
        raise ConfigError("a workbook cannot be shown on a terminal; give --output")
    if output is not None and not overwrite_input:
        protect_inputs(output, files)
    flaws = Flaws(strict)
    write_sentences(read_sentences(files, format, column, encoding, flaws), target, to)
    flaws.warn()


@app.command()
def check(
    corpora: Corpora,
    language: LanguageOption = None,
    show_all: Annotated[
        bool, typer.Option("--all", help="List every problem, not the first of each kind.")
    ] = False,
    format: FormatOption = None,
    column: ColumnOption = None,
    encoding: EncodingOption = None,
    strict: Annotated[bool, typer.Option("--strict", help="Exit 2 if there is any problem.")] = False,
) -> None:
    """Describe corpora and list their problems. Give train and test together to see their overlap."""
    from ensemble_tagger.corpus.check import repeats, summarise, suspect_tags
    from ensemble_tagger.corpus.corpus import Corpus
    from ensemble_tagger.corpus.flaws import WRAPPED, Flaws
    from ensemble_tagger.corpus.reading import read_sentences
    from ensemble_tagger.errors import DataError
    from ensemble_tagger.language.registry import load_language

    plugin = load_language(language) if language else None
    flaws = Flaws(kept=sys.maxsize)
    sentences = read_sentences(input_files(corpora), format, column, encoding, flaws)
    sizes: dict[tuple[str, str], list[int]] = {}
    for sentence in sentences:
        assert sentence.origin is not None
        sizes.setdefault((sentence.origin.file, sentence.origin.format), []).append(len(sentence.words))
    _print_table(
        ("file", "format", "sentences", "tokens", "longest"),
        [(*file, len(lengths), sum(lengths), max(lengths)) for file, lengths in sizes.items()],
    )
    corpus = Corpus.from_sentences(sentences)
    summary = summarise(corpus)
    _print_summary(summary, len(corpus), show_all)
    problems = [*flaws.first, *suspect_tags(corpus, summary.tags, plugin), *repeats(corpus)]
    _print_problems(problems, show_all)
    if strict and (count := sum(problem.kind != WRAPPED for problem in problems)):
        raise DataError(f"{count:,} problems (an error because of --strict)")


def _print_summary(summary: "Summary", sentences: int, show_all: bool) -> None:
    from ensemble_tagger.limits import MAX_TAGS

    tokens = summary.words.total()
    sizes = f"{sentences:,} sentences, {tokens:,} tokens, {len(summary.words):,} words"
    print(f"{sizes}, {len(summary.tags):,} tags\n")
    if len(summary.tags) > MAX_TAGS:
        print(f"More than {MAX_TAGS:,} tags cannot be trained on. Is --column right?\n")
    tags = summary.tags.most_common(None if show_all else MAX_TAGS)
    _print_table(("tag", "tokens", "share"), [(tag, count, count / tokens) for tag, count in tags])
    _print_table(
        ("commonest word", "tokens", "tags"),
        [
            (word, count, " ".join(sorted(summary.tags_of_word.get(word, ()))))
            for word, count in summary.words.most_common(_WORDS_SHOWN)
        ],
    )
    _print_table(
        ("ambiguity", "words", "tokens", "share"),
        [
            (f"{size} tag{'s' * (size > 1)}", words, count, count / tokens)
            for size, (words, count) in summary.ambiguity().items()
        ],
    )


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


def _print_table(header: tuple[str, ...], rows: list[tuple[Any, ...]]) -> None:
    """Counts and shares are set to the right, text to the left."""
    from rich.cells import cell_len

    specs = {int: ",", float: ".1%", str: ""}
    lines = [header, *([printable(format(cell, specs[type(cell)])) for cell in row] for row in rows)]
    widths = [min(max(map(cell_len, cells)), 80) for cells in zip(*lines, strict=True)]
    for line in lines if rows else ():
        gaps = [" " * (width - cell_len(cell)) for cell, width in zip(line, widths, strict=True)]
        cells = zip(line, gaps, rows[0], strict=True)
        print(
            "  ".join(
                cell + gap if isinstance(kind, str) else gap + cell for cell, gap, kind in cells
            ).rstrip()
        )
    print()
