"""What a comparison counts, marks and refuses, in each of its formats."""

import csv
import itertools
import warnings
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import compgen_utils as cg
from compgen_utils.analysis.statistics import holm
from compgen_utils.errors import InputWarning

pytestmark = pytest.mark.filterwarnings("ignore::compgen_utils.errors.InputWarning")


@pytest.fixture(scope="module")
def runs(small):
    def sweep(split, model="luong", **settings):
        with warnings.catch_warnings(action="ignore"):
            return cg.sweep(split, model, "0-1", preset="smoke", jobs=1, progress=False, **settings)

    other = replace(small, name="other, smaller", test=small.test[:9])
    return {
        "plain": sweep(replace(small, dev=small.train[:9])),
        "diverged": sweep(small, learning_rate=1e38),
        "other": sweep(other),
        "leaky": sweep(replace(other, train=small.train + small.test[:3]), "lstm"),
        "misnamed": sweep(replace(other, name="small"), "lstm"),
    }


def answers(split, right):
    return [" ".join(x.actions) * (row < right) for row, x in enumerate(split.test)]


@pytest.fixture
def folder(tmp_path, small):
    """Compares a folder of files that get these numbers of the 32 answers right."""

    def compared(counts):
        (tmp_path / "model").mkdir()
        cg.write_examples(tmp_path / "held-out.txt", small.test)
        for name, right in counts.items():
            if right == "copy":
                cg.write_examples(tmp_path / "model" / name, small.test)
            else:
                (tmp_path / "model" / name).write_text("\n".join(answers(small, right)) + "\n")
        return cg.compare([[0.1, 0.2], tmp_path / "model"], test=tmp_path / "held-out.txt")

    return compared


SEEDS = {"seed1.txt": 30, "seed2.txt": 31}


@pytest.mark.parametrize(
    "name",
    [
        *("seed1.txt~", "seed1.txt.bak", "#seed1.txt#", "seed1 (1).txt", "seed1 - Copy.txt"),
        *("old_seed1.txt", "seed1.orig.txt", "backup.txt"),
    ],
)
def test_a_backup_is_left_out_and_the_counted_files_are_listed(name, folder):
    with pytest.warns(InputWarning, match="left out as backups"):
        table = folder(SEEDS | {name: 3})
    assert table["mean"].iloc[1] == 30.5 / 32
    for style in ("text", "csv", "latex"):
        text = cg.format_comparison(table, style)
        assert all(seed in text for seed in SEEDS)
        assert name not in text


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        (SEEDS | {"data.txt": 32}, "data.txt holds the right answers"),
        (SEEDS | {"seed3.txt": "copy"}, "seed3.txt holds the right answers"),
        ({"a.txt": 30, "b.txt": 32}, "b.txt holds the right answers"),
        ({"s1.txt": 32, "s2.txt": 32, "x.txt": 32}, "x.txt holds the right answers"),
        ({"test_set.txt": 32}, "test_set.txt holds the right answers"),
        ({"out.txt": 3, "out (1).txt": 4}, "seeds or backups"),
        (SEEDS | {"best.txt": 31}, "best.txt and seed2.txt seem to be one seed twice"),
        (SEEDS | {"seed1_fixed.txt": 9}, "seed1_fixed.txt and seed1.txt seem to be one"),
        (SEEDS | {"seed1.txt.1": 9, "seed2.txt.1": 8}, "seem to be one seed twice"),
    ],
)
def test_a_file_that_may_be_no_seed_is_refused(files, cause, folder):
    with pytest.raises(cg.InputError, match=cause):
        folder(files)


@pytest.mark.parametrize(
    "files",
    [
        SEEDS | {"seed10.txt": 32, "seed11.txt": 32, "seed3.txt": 31},
        {"first.txt": 3, "second.txt": 4},
        {"copy_net_1.txt": 3, "copy_net_2.txt": 4},
        {"test_1.txt": 32, "test_2.txt": 31},
    ],
)
def test_real_seeds_all_count(files, folder):
    assert folder(files)["seeds"].iloc[1] == len(files)


def test_divergence_and_failure_to_fit_show_everywhere(runs):
    with pytest.warns(InputWarning) as said:
        table = cg.compare({name: runs[name] for name in ("plain", "diverged")})
    said = " ".join(str(each.message) for each in said)
    assert "plain: seeds 0, 1 did not fit" in said
    assert "diverged: seeds 0, 1 diverged" in said
    plain = table.loc["plain"]
    assert plain["train_accuracy"] == runs["plain"].train_accuracy[:, -1].mean()
    assert plain["dev_accuracy"] == runs["plain"].curve("dev_accuracy")[:, -1].mean()
    assert plain["unfitted"] == runs["plain"].unfitted
    for style in ("text", "latex"):
        lines = cg.format_comparison(table, style).splitlines()
        shown = " ".join(line for line in lines if not line.startswith("%"))
        assert all(x in shown for x in ("train", " dev ", "2 did not fit", "2 diverged"))
    rows = list(csv.DictReader(cg.format_comparison(table, "csv").splitlines()))
    assert [row["diverged"] for row in rows] == ["", "0; 1"]


def test_audit_findings_are_shown(runs):
    finding = runs["leaky"].findings[0]
    with pytest.warns(InputWarning) as said:
        table = cg.compare([runs["other"], runs["leaky"]])
    assert any(finding in str(each.message) for each in said)
    assert all(finding in cg.format_comparison(table, x) for x in ("text", "csv", "latex"))


def test_different_test_sets_share_a_table_only_on_request_and_never_a_column(runs):
    plain, other = runs["plain"], runs["other"]
    for sources in ([plain, other], [plain, plain, other.pool()], {"a": plain, "b": other}):
        with pytest.raises(cg.InputError, match="different test sets"):
            cg.compare(sources)
    for sources in ([plain, runs["misnamed"]], {"a": {"x": plain}, "b": {"x": other}}):
        with pytest.raises(cg.InputError, match="different test sets"):
            cg.compare(sources, by_split=True)
    with pytest.raises(cg.InputError, match="luong is given twice on small"):
        cg.compare([plain, plain], by_split=True)
    table = cg.compare([plain, runs["leaky"], runs["diverged"], other], by_split=True)
    assert table.index.tolist() == [
        ("luong", "small"),
        ("luong", "other, smaller"),
        ("lstm", "other, smaller"),
        ("luong, learning_rate=1e+38", "small"),
    ]
    assert table["difference"].isna().tolist() == [True, True, False, False]


def test_predictions_join_a_table_by_their_folders(runs, tmp_path, small):
    (place := tmp_path / "t5" / "small").mkdir(parents=True)
    for seed, count in enumerate((8, 16)):
        cg.write_examples(place / f"{seed}.txt", small.test[:count])
    table = cg.compare([runs["plain"], runs["other"], place], by_split=True, missing_is_wrong=True)
    assert table.loc[("t5", "small"), "mean"] == 12 / 32
    with pytest.raises(cg.InputError, match="MODEL/SPLIT"):
        cg.compare([runs["other"], place], by_split=True)


def test_models_by_splits_with_holm_s_correction():
    scores = {
        "old": {"=a&b": [0.1, 0.2, 0.3], "c": [0.5, 0.6, 0.7]},
        "n_w\n\\x": {"c": [0.6, 0.7, 0.9], "=a&b": [0.7, 0.8, 0.9], "d": [0.1, 0.2]},
    }
    table, (old, new) = cg.compare(scores, by_split=True), scores.values()
    p = [stats.ttest_ind(new[x], old[x], equal_var=False).pvalue for x in ("c", "=a&b")]
    assert table["p_holm"].dropna().tolist() == pytest.approx([p[0], 2 * p[1]])
    assert cg.format_comparison(table).splitlines()[0].split() == ["model", "=a&b", "c", "d"]
    latex = cg.format_comparison(table, "latex")
    assert r"model &  & =a\&b & c & d \\" in latex
    assert r"n\_w \textbackslash{}x & seeds & $3$ & $3$ & $2$ \\" in latex
    assert r"& test (\%) & $80.0$ & $73.3$ & $15.0$ \\" in latex
    assert all(line.startswith("%") for line in latex.partition(r"\begin")[0].splitlines())
    assert "old,'=a&b,3," in cg.format_comparison(table, "csv")


@given(st.lists(st.floats(0, 1) | st.just(np.nan), max_size=6))
def test_holm_is_the_closure_of_bonferroni_s_test(values):
    """A hypothesis's p-value is the largest, over the sets that hold it, of Bonferroni's."""
    tested = [at for at, value in enumerate(values) if not np.isnan(value)]
    expected = [np.nan] * len(values)
    for size in range(1, len(tested) + 1):
        for group in itertools.combinations(tested, size):
            bonferroni = min(1, size * min(values[at] for at in group))
            for at in group:
                expected[at] = np.fmax(expected[at], bonferroni)
    np.testing.assert_allclose(holm(values), expected)


def test_a_reader_s_own_loop_needs_no_files(small, runs):
    texts = answers(small, 8)
    commands = [" ".join(example.command) for example in small.test]
    forms = {
        7: texts,
        3: [text.split() for text in texts],
        5: dict(list(zip(commands, texts, strict=True))[::-1]),
        9: small.test[:8],
    }
    pool = cg.pool_from_answers(small, forms, missing_is_wrong=True)
    assert cg.summarise(pool)["accuracy"] == dict.fromkeys((3, 5, 7, 9), 0.25)
    sources = {"run": runs["plain"], "a": pool, "b": {4: 0.5, 2: 0.7}, "c": np.array([0.1, 0.3])}
    table = cg.compare(sources)
    assert table["mean"].tolist()[1:] == pytest.approx([0.25, 0.6, 0.2])
    assert "not checked" in table.loc["b", "label"]
    for wrong in (
        texts,
        [texts[1:]],
        [[[1, 2]] * 32],
        [small.test[:8]],
        [{"fly": ""}],
        {"a": texts},
    ):
        with pytest.raises(cg.InputError):
            cg.pool_from_answers(small, wrong)


@pytest.mark.parametrize("scores", [[81.0, 79.5], [0.5, np.nan], [], 0.5, [["a"]], {"x": [0.5]}])
def test_plain_scores_are_a_fraction_for_each_seed(scores):
    with pytest.raises(cg.InputError):
        cg.compare({"a": [0.1, 0.2], "b": scores})
