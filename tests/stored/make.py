"""How `format_2.*` were written, by the code of commit 7533335. Later code cannot run this.

PYTHONPATH=CHECKOUT_OF_7533335:tests python -P -m stored.make

`format_1.*` were written in the same way by commit f619510.
"""

import json
import lzma
import shutil
import tempfile
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from unittest import mock

import compgen_utils as cg
from compgen_utils.runs import training
from compgen_utils.studies import catalogue, study
from compgen_utils.studies.scan import conditions
from compgen_utils.studies.scan.training import experiments

from . import programs


def interrupted(folder):
    """A run that was killed after its first saved copy."""
    save = training.Trainer._save

    def save_and_stop(*arguments):
        save(*arguments)
        raise KeyboardInterrupt

    stopping = mock.patch.object(training.Trainer, "_save", save_and_stop)
    with stopping, mock.patch.object(training, "SAVE_EVERY", 0), suppress(KeyboardInterrupt):
        programs.train("bahdanau", folder)


def studies(folder):
    pools = conditions.constant_pool("simplified_length"), conditions.pool("simple_p1")
    chosen = [conditions.diagnosed("systematic"), conditions.towards_paper("length", "wider")]
    chosen += [replace(pools[0], seeds=range(2)), replace(pools[1], seeds=range(10))]
    request = study.Request.into("gaps", "smoke", folder, device="cpu", jobs=1, regenerate=True)
    study.record(experiments(request, chosen), request)
    for name in ("local-global", "snli", "table3", "noisy-streams"):
        catalogue.reproduce(study.Request.into(name, "smoke", folder, device="cpu", jobs=1))
    unneeded = ("cbow/*.npz", "length.constant.votes.*", "simple_p1.votes.*", "**/.lock")
    for pattern in unneeded:
        for path in (folder / "results").glob(pattern):
            path.unlink()
    shutil.rmtree(folder / "runs")


def main(folder):
    contents = {}
    for name in programs.RUNS:
        programs.train(name, folder / name)
        contents[name] = programs.describe(name, folder / name)
    interrupted(folder / "interrupted")
    settings = cg.nli.configure("smoke", "s-dam", units=4, embedding=4)
    classifier = cg.nli.train(programs.synthetic_corpus(40), settings, device="cpu")
    classifier.save(folder / "classifier.safetensors", {"by": "a reader"})
    contents["classifier"] = programs.describe_classifier(folder / "classifier.safetensors")
    studies(folder)
    contents["results"] = programs.describe_results(folder / "results")
    contents["votes"] = programs.describe_votes(folder / "results", "simplified_length.constant")
    shutil.make_archive(programs.STORED / "format_2", "xztar", folder, owner="root", group="root")
    (programs.STORED / "format_2.json.xz").write_bytes(lzma.compress(json.dumps(contents).encode()))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
