"""Write `stored` again. Run it from a checkout of commit f619510, never from later code:

PYTHONPATH=.:LATER/tests python -m released.make
"""

import json
import lzma
import shutil
import tempfile
from pathlib import Path

from compgen_utils.recorded import cbow, even_odd, nli, studies
from compgen_utils.recorded.reproduce import Reproduction
from compgen_utils.seeds import training as seeds

from compgen_utils.nli import config, synthetic, training

from . import programs, surface


def interrupted(folder):
    """A run that was killed after its first saved copy."""
    save, seeds.SAVE_EVERY = seeds.Trainer._save, 0

    def save_and_stop(*arguments):
        save(*arguments)
        raise KeyboardInterrupt

    seeds.Trainer._save = save_and_stop
    try:
        programs.train("bahdanau", folder)
    except KeyboardInterrupt:
        seeds.Trainer._save = save


def main(folder):
    contents = {}
    for name in programs.RUNS:
        programs.train(name, folder / name)
        contents[name] = programs.describe(name, folder / name)
    interrupted(folder / "interrupted")
    settings = config.configure("smoke", "s-dam", units=4, embedding=4)
    classifier = training.train(synthetic.synthetic_corpus(40), settings, device="cpu")
    classifier.save(folder / "classifier.safetensors", {"by": "a reader"})
    contents["classifier"] = programs.describe_classifier(folder / "classifier.safetensors")
    contents["cbow"] = programs.cbow(folder / "cbow.npz")
    Reproduction("stopping", "smoke", folder).record(studies.diagnosed("systematic"))
    even_odd.reproduce("local-global", "smoke", folder / "results")
    nli.reproduce("snli", "smoke", folder, device="cpu")
    cbow.reproduce("table3", "smoke", folder)
    for extra in (*folder.glob("results/cbow/*.npz"), *folder.rglob(".lock")):
        extra.unlink()
    shutil.rmtree(folder / "runs")
    contents["results"] = programs.describe_results(folder / "results")
    chapters = {path.stem: json.loads(path.read_bytes()) for path in Path().glob("notebooks/*")}
    code = {
        name: ["".join(cell["source"]) for cell in book["cells"] if cell["cell_type"] == "code"]
        for name, book in sorted(chapters.items())
    }
    shutil.make_archive(programs.STORED / "files", "xztar", folder, owner="root", group="root")
    parts = {"contents": contents, "modules": surface.modules(), "flags": surface.flags()}
    packed = lzma.compress(json.dumps(parts | {"chapters": code}).encode())
    (programs.STORED / "release.json.xz").write_bytes(packed)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
