"""Options that every command which reads a corpus shares. Each defaults to None, or False."""

from typing import Annotated

import typer

FormatOption = Annotated[
    str | None, typer.Option("--format", help="The input's format. Recognised from its content if omitted.")
]
ColumnOption = Annotated[
    str | None,
    typer.Option("--column", help="The tag column: upos, xpos, upos+feats, a heading, or a number from 1."),
]
EncodingOption = Annotated[
    str | None, typer.Option("--encoding", help="The input's encoding, unless UTF-8 or UTF-16 with a BOM.")
]
StrictOption = Annotated[
    bool, typer.Option("--strict", help="Stop at an untagged or glued token instead of warning.")
]
LanguageOption = Annotated[
    str | None, typer.Option("--language", metavar="CODE", help="A language's code or folder.")
]
ScriptOption = Annotated[str | None, typer.Option("--script", help="wx, for words in WX notation.")]
