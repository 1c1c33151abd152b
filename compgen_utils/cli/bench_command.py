"""The command that times our kernels beside their peers."""

import json
from typing import Annotated, Any

import typer

from compgen_utils.cli.options import AsJson
from compgen_utils.errors import InputError, unknown


def bench(
    name: Annotated[
        str, typer.Argument(metavar="NAME", help="The benchmark: scan, gpu, cbow or workbench.")
    ],
    compiled: Annotated[
        bool, typer.Option("--compile/--no-compile", help="For scan: try torch.compile too.")
    ] = True,
    threads: Annotated[
        int | None, typer.Option(help="For cbow: every contender's threads. [default: one a core]")
    ] = None,
    preset: Annotated[
        str | None, typer.Option(help="For cbow: smoke, quick, book or paper. [default: book]")
    ] = None,
    data: Annotated[
        str | None, typer.Option(metavar="official", help="For cbow: use text8.")
    ] = None,
    as_json: AsJson = False,
    device: Annotated[str, typer.Option(help="For gpu: cuda, cuda:N or mps.")] = "cuda",
) -> None:
    """Time our engines beside PyTorch or a GPU, CBOW beside gensim, or select beside training.

    Each takes minutes.
    """
    if data not in (None, "official"):
        raise unknown("data", data, ["official"])
    if device != "cuda" and name != "gpu":
        raise InputError(f"--device is for the gpu benchmark, not {name}")
    if name == "cbow":
        from compgen_utils.studies.benchmarks import cbow

        result, show = cbow.benchmark(preset or "book", data, threads), _print_cbow
    elif name not in ("scan", "gpu", "workbench"):
        raise unknown("benchmark", name, ["scan", "gpu", "cbow", "workbench"])
    elif (threads, preset, data) != (None, None, None):
        raise InputError(f"--threads, --preset and --data are for the cbow benchmark, not {name}")
    elif name == "workbench":
        from compgen_utils.studies.benchmarks import workbench

        result, show = workbench.benchmark(), _print_workbench
    else:
        from compgen_utils.studies.benchmarks import scan

        if name == "gpu":
            result, show = scan.on_device(device), _print_gpu
        else:
            result, show = scan.benchmark(compiled=compiled, widths=(128, 256, 768)), _print_scan
    if as_json:
        print(json.dumps(result, indent=1))
    else:
        show(result)


def _print_workbench(result: dict[str, Any]) -> None:
    for size in result["sizes"]:
        print(f"{size['train']:,} training and {size['test']:,} test examples of {result['data']}")
        for name, cost in size["costs"].items():
            print(f"  {name:20} {cost['seconds']:7.1f} s {cost['megabytes']:7,.0f} MB")


def _print_gpu(result: dict[str, Any]) -> None:
    print("torch on {device}, and fused on a core of {hardware}".format(**result))
    print("preset engine seeds at once  seed-steps/s")
    for row in result["rows"]:
        print(
            "{preset:6} {engine:6} {seeds:5} {stacked:7} {seed_steps_per_second:13,.1f}".format(
                **row
            )
        )


def _print_cbow(result: dict[str, Any]) -> None:
    print(
        "{data}; D = {config[dimensions]}, passes: {config[passes]}, threads: {threads}\n".format(
            **result
        )
    )
    print(f"{'':20}      words/s  analogies (each seed)")
    for row in result["rows"]:
        seeds = ", ".join(f"{accuracy:.1%}" for accuracy in row["accuracies"])
        print("{name:20} {words_per_second:12,.0f} {accuracy:10.1%}".format(**row), f"({seeds})")
    print(
        "\nours trains {speedup:.1f}× as fast as gensim, and the broken stick takes "
        "{broken_stick_cost:.2f}× as long as the linear model".format(**result)
    )


def _print_scan(result: dict[str, Any]) -> None:
    print(f"{'':38} seed-steps/s  commands/s  share of {result['product_gflops']:.0f} GFLOP/s")
    for row in result["rows"]:
        print(
            "{preset:6} {name:31} {seed_steps_per_second:12,.1f} {commands_per_second:11,.0f} "
            "{share_of_product_rate:9.0%}".format(**row)
        )
    for preset, speedups in result["speedups"].items():
        print(
            f"{preset}: the fused engine trains {speedups['training']:.1f}× and decodes "
            f"{speedups['decoding']:.1f}× as fast as the fastest peer"
        )
    for row in result["widths"]:
        print(
            "{units} units, threads: {threads}: {seed_steps_per_second:,.2f} steps/s, which is "
            "{speedup:.1f}× eager PyTorch and {share_of_product_rate:.0%} of the top rate".format(
                **row
            )
        )
