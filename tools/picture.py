"""The book's argument in one picture, for the front page and the README."""

import hashlib
import json

from compgen_utils.display.style import COLOURS, use_style
from compgen_utils.studies.scan import conditions
from compgen_utils.studies.scan.results import Recorded
from tools.chapters import ROOT

PATH = ROOT / "book" / "_static" / "argument.png"


def panels() -> dict[str, list[tuple[str, list[float], str]]]:
    """Under each title, the rows' names, their seeds' accuracies and their colours."""
    recorded, found = Recorded(), {}
    for title, task, cured, structure in (
        ("A new verb", "addprim_jump", conditions.systematic("addprim_jump"), "a symmetry"),
        ("A longer answer", "length", conditions.recursive("length"), "recursion"),
    ):
        plain = conditions.pool(task)
        fit, test = (recorded.of(plain, key=key).tolist() for key in ("train_accuracy", "accuracy"))
        found[title] = [
            ("a network, on its\ntraining data", fit, COLOURS["lstm"]),
            ("the same network,\nbeyond it", test, COLOURS["ptr-luong"]),
            (
                f"a model given\n{structure}, beyond it",
                recorded.of(cured).tolist(),
                COLOURS[cured.model],
            ),
        ]
    return found


def digest() -> str:
    """Stored in the image, so that a test can tell when the results have moved on."""
    return hashlib.sha256(json.dumps(panels()).encode()).hexdigest()


def draw() -> None:
    from matplotlib import pyplot as plt
    from matplotlib.ticker import PercentFormatter

    from compgen_utils.display.strips import draw_strips

    use_style()
    figure, stack = plt.subplots(2, figsize=(5.2, 3.9), sharex=True)
    for axes, (title, rows) in zip(stack, panels().items(), strict=True):
        draw_strips(axes, rows)
        axes.set_title(title, loc="left", fontweight="bold")
        axes.set_xlim(-0.02, 1.03)
    stack[-1].xaxis.set_major_formatter(PercentFormatter(1))
    stack[-1].set_xlabel("commands right; a point for each seed")
    figure.savefig(PATH, dpi=210, metadata={"Software": None, "Comment": digest()})
