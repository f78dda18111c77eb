"""The `serve` command."""

from pathlib import Path
from typing import Annotated

import typer

from ensemble_tagger.cli.options import (
    ColumnOption,
    EncodingOption,
    FormatOption,
    LanguageOption,
    LayersOption,
)
from ensemble_tagger.cli.terminal import say
from ensemble_tagger.errors import import_extra

app = typer.Typer()


@app.command()
def serve(
    model: Annotated[
        str | None,
        typer.Argument(metavar="MODEL", help="A model, as for `tag`. By default, the project's last."),
    ] = None,
    project: Annotated[
        Path, typer.Option(metavar="FILE", help="The file that keeps the corrections.")
    ] = Path("review.sqlite"),
    corpus: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="A corpus that retraining learns from too. May be repeated."),
    ] = None,
    tags: Annotated[str, typer.Option(metavar="TEXT", help="Tags to offer, with spaces between them.")] = "",
    language: LanguageOption = None,
    tagger: Annotated[
        str | None, typer.Option(metavar="NAME", help="What to retrain. By default, the model's kind.")
    ] = None,
    layers: LayersOption = None,
    host: Annotated[str, typer.Option(metavar="ADDRESS", help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, metavar="N", help="0 takes any free port.")] = 8000,
    token: Annotated[
        str | None,
        typer.Option(
            envvar="ENSEMBLE_TAGGER_TOKEN",
            metavar="TEXT",
            help="What clients must show. Off loopback, one is made.",
        ),
    ] = None,
    format: FormatOption = None,
    column: ColumnOption = None,
    encoding: EncodingOption = None,
) -> None:
    """Open the workbench, to correct tags in a browser."""
    for module in ("fastapi", "uvicorn"):
        import_extra(module, "web")
    from ensemble_tagger.cli.models import find_model
    from ensemble_tagger.corpus.datasets import file_or_dataset
    from ensemble_tagger.corpus.reading import corpus_files
    from ensemble_tagger.language.registry import language_codes
    from ensemble_tagger.pipeline.ready import as_file
    from ensemble_tagger.web import server
    from ensemble_tagger.web.workbench import Workbench

    # The project remembers these, and may next be opened from another folder.
    given = corpus_files(map(file_or_dataset, corpus or ()))
    files = [str(Path(str(each)).resolve()) for each in given] or None
    base = files and {"source": files, "format": format, "column": column, "encoding": encoding}
    if language and language not in language_codes() and Path(language).exists():
        language = str(Path(language).resolve())

    token = server.required_token(host, token)
    with server.listen(host, port) as listener:
        file = as_file(find_model(model)) if model else None
        bench = Workbench(
            project,
            file,
            tags.split(),
            corpus=base,
            language=language,
            tagger=tagger,
            steps=layers,
        )
        if file and bench.model and bench.model.path != file:
            say(f"Going on with {bench.model.path.name}, which has replaced {model}. Retrain lists both.")
        say(f"Corrections go to {project}. Open this address; Ctrl-C stops the server.")
        server.serve(bench, listener, token)
