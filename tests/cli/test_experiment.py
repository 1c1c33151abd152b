"""A whole experiment on the command line, and the files that it must leave alone."""

import csv
import errno
import json
import os
import shlex
import shutil
import sys

import numpy as np
import pytest
from scipy import stats

import compgen_utils as cg
from compgen_utils.cli import main
from compgen_utils.studies.benchmarks import growth, workbench

MODULE = """
from torch import nn

class Bag(nn.Module):
    def __init__(self, words, actions, width=8):
        super().__init__()
        self.word, self.action = nn.Embedding(words, width), nn.Embedding(actions, width)
        self.out = nn.Linear(width, actions)

    def forward(self, source, previous):
        return self.out(self.word(source[:, :1]) + self.action(previous))
"""
TRAIN = "train --train train.txt --test test.tsv --preset smoke --device cpu"


@pytest.fixture
def cli(tmp_path, small, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    cg.write_examples("train.txt", small.train)
    cg.write_examples("dev.txt", small.train[:20])
    rows = (f"{' '.join(x)}\t{' '.join(y)}\t{x[0]}\n" for x, y in small.test)
    (tmp_path / "test.tsv").write_text("".join(rows))

    def run(arguments, code=0):
        monkeypatch.setattr(sys, "argv", ["compgen", *shlex.split(arguments)])
        with pytest.raises(SystemExit) as ended:
            main()
        out, err = capsys.readouterr()
        assert ended.value.code == code, err
        return err if code else json.loads(out) if "--json" in arguments else out + err

    return run


def test_settings_dev_categories_selection_and_prediction(cli, tmp_path):
    command = f"{TRAIN} --model luong --seeds 0-2 --dev dev.txt --out run --json"
    report = cli(f"{command} --set steps=150 --set scaled=false --set checkpoints=5")
    assert report["changes"] == {"steps": 150, "scaled": False, "checkpoints": 5}
    assert "scaled=False" in report["label"]
    run = cg.Run("run")
    right = [
        [a == b for a, b in zip(run.predictions(s), run.split.test, strict=True)] for s in run.seeds
    ]
    verbs = np.array([example.command[0] for example in run.split.test])
    means = {verb: np.mean(np.array(right)[:, verbs == verb]) for verb in verbs}
    assert report["by_category"] == pytest.approx(means)
    assert 0 < report["mean"] < 1
    choice = cli("select run --json")
    assert choice == cli("select run --validation dev.txt --json")
    assert choice["value"] == run.curve("dev_accuracy").max()
    assert choice["test_accuracy"] == run.accuracy[choice["seed"], run.steps.index(choice["step"])]
    asked = cli("predict run 'Jump twice' run/test.txt --json")["predictions"]
    assert [x["answers"]["2"] for x in asked[1:]] == [
        " ".join(x.actions) for x in run.predictions(2)
    ]
    assert all([*x["answers"].values()].count(x["vote"]) == x["votes"] for x in asked)
    assert "unknown word 'fly'" in cli("predict run fly", 2)
    shutil.rmtree("run/seed-1")
    assert "Seed 1: unfinished or missing" in cli("report run --html page.html")
    assert "Errors by category" in (tmp_path / "page.html").read_text("utf-8")
    (tmp_path / "run/seed-0/step-150.weights.safetensors").write_bytes(b"cut")
    for damaged in ("predict run jump", "select run --criterion train_loss"):
        assert "step-150.weights.safetensors is damaged" in cli(damaged, 2)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--model luong --set dropout", "NAME=VALUE"),
        ("--model luong --set droput=0.1", "unknown setting 'droput'"),
        ("--model luong --set dropout=high", "dropout must be a number"),
        ("--model luong --set out=there", "unknown setting 'out'"),
        ("--model luong --steps 5 --set steps=6", "steps is given twice"),
        ("--model transformer --set heads=3", "multiple of heads"),
        ("--model absent.py:Bag", "absent.py: there is no such file"),
    ],
)
def test_a_wrong_option_is_refused_before_anything_is_written(options, cause, cli, tmp_path):
    assert cause in cli(f"{TRAIN} --out run {options}", 2)
    assert not (tmp_path / "run").exists()


def test_a_module_in_a_file(cli, tmp_path):
    (tmp_path / "own.py").write_text(MODULE)
    assert "own.py:Bag" in cli(f"{TRAIN} --model own.py:Bog --out run", 2)
    command = f"{TRAIN} --model own.py:Bag --out run --set width=4 --json"
    assert cli(f"{command} --seeds 0-1 --jobs 2")["changes"] == {"width": 4}
    assert len(cli(f"{command} --seeds 2")["accuracy"]) == 3
    assert "--model FILE.py:Class" in cli("predict run jump", 2)
    assert "not the code" not in cli("predict run jump --model own.py:Bag")
    (tmp_path / "own.py").write_text(MODULE + "\n1 / 0\n")
    assert "own.py, line 13: ZeroDivisionError" in cli(command, 2)


def test_compare(cli, tmp_path, small):
    right, counts = (
        [" ".join(x.actions) for x in small.test],
        {"a": (9, 12, 16), "=b_&": (24, 20, 29, 27)},
    )
    for name, each in counts.items():
        (tmp_path / name).mkdir()
        for count in each:
            lines = right[:count] + [""] * (32 - count)
            (tmp_path / name / f"{count}.txt").write_text("\n".join(lines) + "\n")
    command = "compare a '=b_&' --test test.tsv"
    first, second = cli(f"{command} --json")["runs"]
    a, b = (np.array(each) / 32 for each in counts.values())
    welch = stats.ttest_ind(b, a, equal_var=False)
    assert first["interval"] == pytest.approx(list(stats.ttest_1samp(a, 0).confidence_interval()))
    assert (first["difference"], second["p_value"]) == (None, pytest.approx(welch.pvalue))
    assert second["difference_interval"] == pytest.approx(list(welch.confidence_interval()))
    row = list(csv.DictReader(cli(f"{command} --format csv").splitlines()))[1]
    assert (row["run"], float(row["mean"])) == ("'=b_&", b.mean())
    assert r"=b\_\& & $4$ & $78.1$" in cli(f"{command} --format latex")
    assert "+39.6" in cli(command)
    cli(f"{TRAIN} --model luong --out run --name mine")
    assert "its order matters" in cli("compare run a", 2)
    assert cli("compare run a --test test.tsv --json")["runs"][1]["p_value"] is None  # one seed
    cli("train --split colours --model luong --preset smoke --out other")
    assert "different test sets" in cli("compare run other", 2)
    rows = cli("compare run other --by-split --json")["runs"]
    assert [(row["run"], row["split"]) for row in rows] == [("luong", "mine"), ("luong", "colours")]
    assert (rows[0]["unfitted"], rows[0]["dev_accuracy"], rows[0]["files"]) == ([0], None, [])
    assert "first name, mine" in cli(f"{TRAIN} --model luong --out run --name ours")
    cg.write_examples("few.txt", small.test[:8])
    report = cli("score --test test.tsv few.txt --name mine --missing-is-wrong --json")
    assert (report["label"], report["mean"]) == ("mine, 1 file of predictions", 0.25)


def test_only_files_that_compgen_wrote_are_replaced(cli, tmp_path):
    before = {name: (tmp_path / name).read_bytes() for name in ("train.txt", "dev.txt")}
    assert "train.txt" in cli("export colours .", 2)
    assert not (tmp_path / "test.txt").exists()
    cli(f"{TRAIN} --model luong --out run")
    for name in ("dev.txt", "run/manifest.json", "."):
        assert name in cli(f"report run --html {name}", 2)
    assert before == {name: (tmp_path / name).read_bytes() for name in before}
    for command in ("report run --html a.html", "export colours new", "export length new") * 2:
        cli(command)
    cli("export colours . --force")
    cli("report run --html dev.txt --force")
    assert len(cg.read_examples("train.txt")) == 14
    assert (tmp_path / "dev.txt").read_text("utf-8").startswith("<!doctype")


def test_the_version_and_inputs_with_two_answers(cli, tmp_path):
    assert cli("--version") == f"compgen {cg.__version__}\n"
    with (tmp_path / "train.txt").open("a") as file:
        file.write("IN: fly OUT: I_RUN\nIN: fly OUT: I_JUMP\n")
    assert "'fly' → 'I_JUMP' or 'I_RUN'" in cli(f"{TRAIN} --model luong --out run")


def test_the_benchmark_runs(small):
    result = workbench.benchmark(
        "smoke", cg.Split("small", small.train, small.test, dev=small.train[:20])
    )
    assert [size["train"] for size in result["sizes"]] == [8, 75]
    assert all(cost["megabytes"] > 10 for cost in result["sizes"][1]["costs"].values())


def test_an_export_never_mixes_two_splits_unremarked(cli, tmp_path, monkeypatch):
    assert "dev.txt is no part of this split" in cli("export colours . --force")
    before = {path: path.read_bytes() for path in tmp_path.iterdir() if path.is_file()}
    calls, sync = [], os.fsync

    def fill_the_disk(file):
        calls.append(sync(file))
        if len(calls) == 2:
            raise OSError(errno.ENOSPC, "No space left")

    monkeypatch.setattr(os, "fsync", fill_the_disk)
    assert "test.txt: No space left; nothing was changed" in cli("export length . --force", 2)
    assert before == {path: path.read_bytes() for path in tmp_path.iterdir() if path.is_file()}


def test_the_benchmark_of_growth_runs(monkeypatch):
    monkeypatch.setattr(growth, "_LEAST_SECONDS", 0)
    rows = growth.benchmark(words=10, seeds=1, length=1)["rows"]
    assert [row["sizes"][1]["size"] for row in rows] == [100, 100, 10, 10]
