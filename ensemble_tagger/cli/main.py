"""The `ensemble-tagger` command: gathers the subcommands and turns errors into messages."""

import typer

app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False)


def main() -> None:
    app()
