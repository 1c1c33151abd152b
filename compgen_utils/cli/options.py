"""The options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

from compgen_utils.seq2seq.settings import PRESETS

AsJson = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
Regenerate = Annotated[
    bool,
    typer.Option(
        "--regenerate", help="Draw a random split afresh if its official files cannot be had."
    ),
]
Force = Annotated[bool, typer.Option("--force", help="Replace files that compgen did not write.")]
Preset = Annotated[
    str,
    typer.Option(
        help=f"The size: {', '.join(PRESETS)}. The paper's five models also have free-running, "
        "thorough and long."
    ),
]
Device = Annotated[str, typer.Option(help="auto, cpu, cuda, cuda:N or mps.")]
Jobs = Annotated[
    int | None, typer.Option(help="Seeds to train at once on the CPU. [default: one a core]")
]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Train on this Dask scheduler's workers.")
]
Html = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Also write the report as one web page.")
]
Folder = Annotated[Path, typer.Argument(metavar="DIR", help="A run's folder.")]
SplitName = Annotated[
    str | None, typer.Option(help="A split's name, such as addprim_jump, mcd1, cogs or colours.")
]
TestFile = Annotated[Path | None, typer.Option(metavar="FILE", help="Your own test file.")]
DataName = Annotated[
    str | None, typer.Option(help="What to call your own data. [default: its file's name]")
]
_BY = "each by name, nested key or position from 1"
ExampleColumns = Annotated[
    str | None,
    typer.Option(metavar="COMMAND,ANSWER[,CATEGORY]", help=f"Your files' columns, {_BY}."),
]
TestColumns = Annotated[
    str | None,
    typer.Option(metavar="COMMAND,ANSWER[,CATEGORY]", help=f"The test file's columns, {_BY}."),
]
AnswerColumns = Annotated[
    str | None, typer.Option(metavar="[COMMAND,]ANSWER", help=f"The predictions' columns, {_BY}.")
]
Drop = Annotated[
    list[str] | None,
    typer.Option(metavar="TOKEN", help="Take this out of the predictions, as '</s>'. Repeatable."),
]
MissingIsWrong = Annotated[
    bool,
    typer.Option("--missing-is-wrong", help="Count a command that a file leaves out as wrong."),
]
OwnModel = Annotated[
    str | None, typer.Option(metavar="FILE.py:Class", help="Your own module, if the run had one.")
]
