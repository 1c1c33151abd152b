"""A Sphinx extension that fills a page's `<!-- table: NAME -->` marks from the package."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import takewhile
from pathlib import Path
from typing import Any

from sphinx.application import Sphinx
from typer.testing import CliRunner

from compgen_utils import benchmarks
from compgen_utils.claims.ledger import format_value, ledger
from compgen_utils.cli import app as cli
from compgen_utils.display.explorers import explore_lottery
from compgen_utils.seq2seq.attention.settings import MODELS
from compgen_utils.seq2seq.families import configure
from compgen_utils.seq2seq.settings import PRESETS
from compgen_utils.studies.scan import conditions
from compgen_utils.studies.scan.results import Recorded
from tools.evidence import evidence

BENCHMARKS = Path(benchmarks.__file__).parent
_ROUNDING = 1e-8  # a smaller error is shown as 0, as in chapter 6


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("source-read", _fill)
    return {"parallel_read_safe": True}


def _fill(app: Sphinx, name: str, source: list[str]) -> None:
    makers = (claims, benchmark, cbow_benchmark, cbow_scaling, presets, fit, lottery, commands)
    tables = {maker.__name__: maker for maker in (*makers, verdicts, workbench_benchmark)}
    source[0] = re.sub(r"<!-- table: (\w+) -->", lambda mark: tables[mark[1]](), source[0])


def _table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def _claim(row: dict[str, Any]) -> list[object]:
    def shown(value: float | None) -> str:
        value = 0 if value and abs(value) < _ROUNDING else value
        return format_value(value, row["unit"]).replace("-", "−")

    low, high = map(shown, row["band"])
    band = f"{low} to {high}" if low and high else f"≥ {low}" if low else f"≤ {high}"
    ours = shown(row["ours"]) or row["data"]
    if row["seeds"]:
        low, high = map(shown, row["interval"])
        ours += f"<br><small>{low} to {high}<br>{row['seeds']} seeds</small>"
    statement = row["statement"]
    if place := evidence(row["id"]):
        statement = f'<a href="../{place}">{statement}</a>'
    claim = f"{statement}<br><small>{row['quantity']}</small>"
    verdict = '<span class="verdict {verdict}">{verdict}</span>'.format(**row)
    return [claim, verdict, ours, band, shown(row["paper"])]


def _scales(rows: Iterable[dict[str, Any]]) -> str:
    """The rows' data and sizes, with whatever they all begin with said once."""
    scales = [scale.split(", ") for scale in dict.fromkeys(row["data"] for row in rows)]
    columns = zip(*scales, strict=False)
    shared = len(list(takewhile(lambda parts: len(set(parts)) == 1, columns)))
    first, *others = scales
    return "; or ".join(map(", ".join, [first, *(scale[shared:] for scale in others)]))


_ledger = cache(ledger)


def verdicts() -> str:
    counts = Counter((row["group"], row["verdict"]) for row in _ledger())
    kinds, groups = ("holds", "differs", "unclear"), dict.fromkeys(group for group, _ in counts)
    rows = ([group, *(counts[group, kind] for kind in kinds)] for group in groups)
    return _table(["Claims about", "Hold", "Differ", "Unclear"], rows)


def claims() -> str:
    rows, header = _ledger(), ["Claim", "Verdict", "Ours", "Band", "Paper"]
    counts = Counter(row["verdict"] for row in rows)
    parts = [
        f"Of {len(rows)} claims, **{counts['holds']} hold, {counts['differs']} differ and "
        f"{counts['unclear']} are unclear**."
    ]
    for group in dict.fromkeys(row["group"] for row in rows):
        members = [row for row in rows if row["group"] == group]
        table = _table(header, map(_claim, members))
        parts.append(f"## {group}\n\nOurs: {_scales(members)}.\n\n{table}")
    return "\n\n".join(parts)


def _libraries(result: dict[str, Any]) -> str:
    return ", ".join(f"{name} {version}" for name, version in result["versions"].items())


def benchmark() -> str:
    result = json.loads((BENCHMARKS / "scan.json").read_bytes())
    header = ["Size", "Code", "Seed-steps a second", "Commands a second", "Share of product rate"]
    cells = "{preset}|{name}|{seed_steps_per_second:,.1f}|"
    cells += "{commands_per_second:,.0f}|{share_of_product_rate:.0%}"
    table = _table(header, (cells.format(**row).split("|") for row in result["rows"]))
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


def workbench_benchmark() -> str:
    result = json.loads((BENCHMARKS / "workbench.json").read_bytes())
    sizes, cell = result["sizes"], "{seconds:.1f} s, {megabytes:,.0f} MB"
    header = ["Command", *("{train:,} training, {test:,} test".format(**size) for size in sizes)]
    rows = (
        [f"`{name}`", *(cell.format(**x["costs"][name]) for x in sizes)]
        for name in sizes[0]["costs"]
    )
    return f"{_table(header, rows)}\n\nMeasured on {result['hardware']}."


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
        f"The linear model trains **{result['speedup']:.1f}×** as fast as gensim's, and the broken "
        f"stick takes {result['broken_stick_cost']:.2f}× the linear model's time.\n\n"
        + _table(["Code", "Words a second", "Seconds a seed", "Analogies (each seed)"], rows)
        + "\n\nMeasured on {data}, with D = {config[dimensions]}, {config[passes]} passes and "
        "{threads} thread, on {hardware}, with ".format(**result)
        + f"{_libraries(result)}."
    )


def cbow_scaling() -> str:
    cells = "{model}|{dimensions}|{words:,}|{reading:.0f}|{training:.0f}|{megabytes:,.0f}"
    result = json.loads((BENCHMARKS / "cbow_scaling.json").read_bytes())
    header = ["Model", "D", "Words", "Reading, s", "One pass, s", "Peak memory, MB"]
    return _table(header, (cells.format(**row).split("|") for row in result["rows"]))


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
    configs = [configure("luong", preset) for preset in PRESETS]
    rows = ([f"`{name}`", *(f"{getattr(c, name):,g}" for c in configs)] for name in names.split())
    return _table(["Setting", *(f"`{preset}`" for preset in PRESETS)], rows)


def fit() -> str:
    tasks = [task for task in conditions.TASKS if task != "simplified_length"]
    rows = (
        [f"`{task}`", *(f"{100 * Recorded().fit(task, model).mean():.1f}" for model in MODELS)]
        for task in tasks
    )
    return _table(["Training set", *(f"`{model}`" for model in MODELS)], rows)
