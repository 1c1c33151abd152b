"""A Sphinx extension that fills a page's `<!-- table: NAME -->` marks from the package."""

import json
import re
from pathlib import Path
from typing import Any

from sphinx.application import Sphinx
from typer.testing import CliRunner

from compgen_utils.cli import app as cli
from compgen_utils.display.explorers import explore_lottery
from compgen_utils.seq2seq.attention.settings import MODELS
from compgen_utils.seq2seq.families import configure
from compgen_utils.studies import benchmarks
from compgen_utils.studies.scan import conditions
from compgen_utils.studies.scan.results import Recorded
from tools.ledger_page import claims, headlines, markdown_table, verdicts

BENCHMARKS = Path(benchmarks.__file__).parent


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("source-read", _fill)
    return {"parallel_read_safe": True}


def _fill(app: Sphinx, name: str, source: list[str]) -> None:
    makers = (claims, benchmark, cbow_benchmark, cbow_scaling, presets, fit, lottery, commands)
    others = (headlines, verdicts, workbench_benchmark, growth, explorer_benchmark, widths)
    tables = {maker.__name__: maker for maker in (*makers, *others)}
    source[0] = re.sub(r"<!-- table: (\w+) -->", lambda mark: tables[mark[1]](), source[0])


def _libraries(result: dict[str, Any]) -> str:
    return ", ".join(f"{name} {version}" for name, version in result["versions"].items())


def benchmark() -> str:
    result = json.loads((BENCHMARKS / "scan.json").read_bytes())
    header = ["Size", "Code", "Seed-steps a second", "Commands a second", "Share of product rate"]
    cells = "{preset}|{name}|{seed_steps_per_second:,.1f}|"
    cells += "{commands_per_second:,.0f}|{share_of_product_rate:.0%}"
    table = markdown_table(header, (cells.format(**row).split("|") for row in result["rows"]))
    speedups = " ".join(
        f"At `{preset}` the fused engine trains **{rates['training']:.1f}×** and decodes "
        f"{rates['decoding']:.1f}× as fast as the fastest peer."
        for preset, rates in result["speedups"].items()
    )
    return (
        f"{speedups}\n\n{table}"
        f"\n\nMeasured on {result['hardware']}, whose product rate was "
        f"{result['product_gflops']:.0f} GFLOP/s, with {_libraries(result)}."
    )


def widths() -> str:
    header = [
        "Units",
        "Threads",
        "Steps a second",
        "Against eager PyTorch",
        "Share of product rate",
    ]
    cells = "{units}|{threads}|{seed_steps_per_second:,.2f}|{speedup:.2f}×|"
    cells += "{share_of_product_rate:.0%}"
    rows = json.loads((BENCHMARKS / "scan.json").read_bytes())["widths"]
    return markdown_table(header, (cells.format(**row).split("|") for row in rows))


def explorer_benchmark() -> str:
    result = json.loads((BENCHMARKS / "explorers.json").read_bytes())
    rows = (
        [row["chapter"], *("{:.0f} ({:.0f})".format(*row[x]) for x in ("page", "slow", "torch"))]
        for row in result["rows"]
    )
    return (
        markdown_table(["Chapter", "In the page", "Slow processor", "PyTorch"], rows)
        + "\n\nThe median (and the longest) time to an answer, in milliseconds, on {hardware} with "
        "Chromium {chromium}.".format(**result)
    )


def workbench_benchmark() -> str:
    result = json.loads((BENCHMARKS / "workbench.json").read_bytes())
    sizes, cell = result["sizes"], "{seconds:.1f} s, {megabytes:,.0f} MB"
    header = ["Command", *("{train:,} training, {test:,} test".format(**size) for size in sizes)]
    rows = (
        [f"`{name}`", *(cell.format(**x["costs"][name]) for x in sizes)]
        for name in sizes[0]["costs"]
    )
    return f"{markdown_table(header, rows)}\n\nMeasured on {result['hardware']}."


def growth() -> str:
    result = json.loads((BENCHMARKS / "growth.json").read_bytes())
    cell = "{size:,} {unit}: {seconds:.2f} s, {megabytes:,.1f} MB"
    rows = (
        [
            f"`{row['name']}`",
            *(cell.format(**cost, unit=row["unit"]) for cost in row["sizes"]),
            *(f"{row['growth'][key]:.1f}×" for key in ("seconds", "megabytes")),
        ]
        for row in result["rows"]
    )
    table = markdown_table(["Work", "Small", "Ten times that", "Time", "Memory"], rows)
    return f"{table}\n\nMeasured on {result['hardware']}."


def cbow_benchmark() -> str:
    result = json.loads((BENCHMARKS / "cbow.json").read_bytes())
    rows = (
        [
            row["name"],
            f"{row['words_per_second']:,.0f}",
            ", ".join(f"{seconds:.0f}" for seconds in row["seconds"]),
            f"{row['accuracy']:.1%} ({', '.join(f'{100 * a:.1f}' for a in row['accuracies'])})",
        ]
        for row in result["rows"]
    )
    return (
        f"The linear model trains **{result['speedup']:.1f}×** as fast as gensim's faster mode, "
        f"and the broken stick takes {result['broken_stick_cost']:.2f}× its time.\n\n"
        + markdown_table(
            ["Code", "Words a second", "Seconds a seed", "Analogies (each seed)"], rows
        )
        + "\n\nMeasured on {data}, with D = {config[dimensions]}, {config[passes]} passes and "
        "{threads} threads, on {hardware}, with ".format(**result)
        + f"{_libraries(result)}."
    )


def cbow_scaling() -> str:
    cells = "{model}|{dimensions}|{words:,}|{reading:.0f}|{training:.0f}|{megabytes:,.0f}"
    result = json.loads((BENCHMARKS / "cbow_scaling.json").read_bytes())
    header = ["Model", "D", "Words", "Reading, s", "One pass, s", "Peak memory, MB"]
    return markdown_table(header, (cells.format(**row).split("|") for row in result["rows"]))


def lottery() -> str:
    recorded = Recorded()
    models = ("luong", "bahdanau", "ptr-luong", "ptr-bahdanau")
    scores = {model: recorded.scores("addprim_jump", model) for model in models}
    label = f"Recorded: addprim_jump, {recorded.describe()}"
    return f"```{{raw}} html\n{explore_lottery(scores, label).html()}\n```"


def commands() -> str:
    def usage(name: str) -> str:
        return CliRunner().invoke(cli, [name, "--help"], prog_name="compgen").output

    names = (each.callback.__name__ for each in cli.registered_commands if each.callback)
    return "\n\n".join(f"## {name}\n\n```text\n{usage(name)}```" for name in names)


def presets() -> str:
    names = "units layers batch buckets steps checkpoints dropout learning_rate embedding_rate"
    names += " warmup anneal final_rate init_scale clip max_actions"
    shown = ("smoke", "quick", "thorough", "book", "long", "paper")
    configs = [configure("luong", preset) for preset in shown]
    rows = ([f"`{name}`", *(f"{getattr(c, name):,g}" for c in configs)] for name in names.split())
    return markdown_table(["Setting", *(f"`{preset}`" for preset in shown)], rows)


def fit() -> str:
    tasks = [task for task in conditions.TASKS if task != "simplified_length"]
    rows = (
        [f"`{task}`", *(f"{100 * Recorded().fit(task, model).mean():.1f}" for model in MODELS)]
        for task in tasks
    )
    return markdown_table(["Training set", *(f"`{model}`" for model in MODELS)], rows)
