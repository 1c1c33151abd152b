"""The `compgen` command. Commands import torch, numba and plotting only once they run."""

import io
import sys
import warnings
from typing import Annotated, Any

import typer

from compgen_utils import __version__
from compgen_utils.cli import (
    data_commands,
    run_commands,
    study_commands,
)
from compgen_utils.errors import InputError, InputWarning

app = typer.Typer(
    help="Train and measure the models of the compgen book.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command()(run_commands.train)
app.command()(run_commands.report)
app.command()(run_commands.score)
app.command()(run_commands.compare)
app.command()(run_commands.select)
app.command()(run_commands.predict)
app.command()(study_commands.reproduce)
app.command()(study_commands.claims)
app.command()(study_commands.bench)
app.command()(data_commands.export)
app.command()(data_commands.data)
app.command()(data_commands.notebooks)


def _version(asked: bool) -> None:
    if asked:
        print(f"compgen {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    pass


def _warn(message: object, category: type[Warning], file: str, line: int, *_: Any) -> None:
    if issubclass(category, InputWarning):
        sys.stderr.write(f"compgen: {message}\n")
    else:
        sys.stderr.write(warnings.formatwarning(str(message), category, file, line))


def main() -> None:
    """Run a command. Bad input exits with 2 and one message; Ctrl-C exits with 130."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # a reader's tokens need not suit the terminal
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with warnings.catch_warnings(action="default", category=InputWarning):
            warnings.showwarning = _warn  # type: ignore[assignment]
            app(prog_name="compgen")
    except (InputError, OSError) as error:
        print(f"compgen: {_describe(error)}", file=sys.stderr)
        sys.exit(2)
    except KeyboardInterrupt:
        sys.exit(130)


def _describe(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    return str(error)
