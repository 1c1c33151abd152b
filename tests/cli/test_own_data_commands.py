"""`train` on a reader's tables, `score`, `select` and `--html`, called within this process."""

import json
import sys
from pathlib import Path

import pytest

from compgen_utils.cli import main
from compgen_utils.data.splits import load_split
from compgen_utils.runs.run import Run

TRAIN = "train --model luong --preset smoke --jobs 1 --device cpu --out run"


@pytest.fixture
def call(tmp_path, monkeypatch, capsys, no_data):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "test.tsv").write_text("a\tA\na b\tA B\nb é <i>\tB É\nb b\tB B\n", "utf-8")
    (tmp_path / "train.csv").write_text("input,output\na,A\nb,B\nb a,B A\n跳,<b>\n", "utf-8")

    def run(arguments, status=0):
        monkeypatch.setattr(sys, "argv", ["compgen", *arguments.split()])
        with pytest.raises(SystemExit) as stopped:
            main()
        captured = capsys.readouterr()
        assert stopped.value.code == status, captured.err
        return captured

    return run


def test_score_against_a_count_by_hand(call, tmp_path):
    files = ["A\nA B\n\nB\n", "A\nB\nB É\nB\n", "b b\tB B\na\tB\na b\tA B\nb é <i>\tB É\n"]
    for index, text in enumerate(files):
        (tmp_path / f"p{index}").write_text(text, "utf-8")
    report = json.loads(call("score --test test.tsv p0 p1 p2 --json --html page.html").out)
    assert report["accuracy"] == {"0": 0.5, "1": 0.5, "2": 0.75}
    assert [report[key] for key in ("mean", "sem", "ensemble", "best")] == pytest.approx(
        [7 / 12, 1 / 12, 0.75, 0.75]
    )
    assert "train_accuracy" not in report
    assert "75.0%  p2" in call("score --test test.tsv p0 p1 p2").out
    assert "&lt;i&gt;" in (tmp_path / "page.html").read_text("utf-8")


def test_a_split_from_the_grammar_says_which_order_it_assumes(call, tmp_path):
    test = load_split("addprim_turn_left").test
    (tmp_path / "p").write_text("".join(" ".join(example.actions) + "\n" for example in test))
    result = call("score --split addprim_turn_left p --json")
    assert json.loads(result.out)["mean"] == 1
    assert "compgen export addprim_turn_left" in result.err


def test_train_on_tables_then_report_score_and_select(call, tmp_path):
    trained = call(f"{TRAIN} --train train.csv --test test.tsv --seeds 0-1 --steps 60")
    assert "2 test words unseen in training, in 1 of 4 commands" in trained.out
    report = json.loads(call("report run --json --html page.html").out)
    assert (report["unseen_words"], report["unseen_actions"]) == ({"<i>": 1, "é": 1}, {"É": 1})
    assert (tmp_path / "page.html").is_file()
    run = Run("run")
    assert (("跳",), ("<b>",)) in run.split.train
    for seed in run.seeds:
        (tmp_path / f"p{seed}").write_text("\n".join(map(str, run.predictions(seed))), "utf-8")
    scored = json.loads(call("score --test test.tsv p0 p1 --json").out)
    assert all(scored[key] == report[key] for key in ("accuracy", "mean", "sem", "ensemble"))
    choice = json.loads(call("select run --json").out)
    assert choice["seed"] in run.seeds
    assert choice["step"] in run.steps
    assert f"criterion   {choice['criterion']}" in call("select run").out
    (tmp_path / "held.txt").write_text("IN: b a b OUT: <b>\n")
    assert "held-out" in call("select run --criterion validation_loss --validation held.txt").out
    assert "overlaps the test set" in call("select run --validation test.tsv", status=2).err
    assert "checked_agreement" in call("select run --criterion luck", status=2).err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("score train.csv", "either --split or --test"),
        ("score --test test.tsv absent", "absent: No such file"),
        ("score --test test.tsv train.csv", "train.csv, line 3: the command 'b' is not in"),
        ("score --test test.tsv test.tsv --html test.tsv", "would overwrite"),
        ("score --test test.tsv test.tsv --html absent/page.html", str(Path("absent/page.html"))),
        ("score --split simple test.tsv", "--regenerate"),
        ("select run", "no such folder"),
    ],
)
def test_bad_input_gets_one_message(arguments, message, call):
    result = call(arguments, status=2)
    assert message in result.err
    assert (result.out, len(result.err.splitlines())) == ("", 1)
