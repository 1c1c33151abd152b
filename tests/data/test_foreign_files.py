"""Files as other programs write them: read rightly, or with a refusal or a warning."""

import csv
import itertools
import json
import random
import warnings

import pytest

import compgen_utils as cg
from compgen_utils.data.example_files import read_categorised, read_commands
from compgen_utils.data.predictions import Reference, take_answers
from compgen_utils.data.wrong_answers import WrongAnswers
from compgen_utils.errors import InputWarning

TEST = cg.all_examples()[::1000][:20]
COMMANDS, RIGHT = ([" ".join(example[side]) for example in TEST] for side in (0, 1))
MODEL = [answer + " I_RUN" * (row % 4 == 0) for row, answer in enumerate(RIGHT)]  # 75%


def save(path, columns, header=True, above=""):
    rows = list(zip(*columns.values(), strict=True))
    objects = [dict(zip(columns, row, strict=True)) for row in rows]
    with path.open("w", newline="", encoding="utf-8") as file:
        file.write(above)
        if path.suffix == ".jsonl":
            file.writelines(json.dumps(each) + "\n" for each in objects)
        elif path.suffix == ".json":
            json.dump(objects, file, indent=2 if header else None)
        else:
            dialect = "excel" if path.suffix == ".csv" else "excel-tab"
            csv.writer(file, dialect).writerows([list(columns)] * header + rows)
    return path


def score(path, **options):
    with warnings.catch_warnings(action="error"):
        return cg.pool_from_files(TEST, [path], **options).accuracy.item()


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".jsonl", ".json"])
@pytest.mark.parametrize("answers", [MODEL, [""] * 20, ["<unk>", "?"] * 10, ["7", "8"] * 10])
def test_the_reference_is_never_scored(suffix, answers, tmp_path):
    right = ["label", "output", "actions", "target", "gold", "answer", "correct_answer", "y"]
    models = ["predict", "lstm", "model_output", "t5-small", "response", "model", "type", "out"]
    expected, read = 0.75 * (answers is MODEL), 0
    for gold, own, named, step in itertools.product(right, models, (0, 1), (1, -1)):
        columns = [("input", COMMANDS)] * named + [(gold, RIGHT), (own, answers)][::step]
        path = save(tmp_path / f"out{suffix}", dict(columns))
        with warnings.catch_warnings(action="ignore"):
            assert cg.pool_from_files(TEST, [path], columns=own).accuracy.item() == expected
            try:
                pool = cg.pool_from_files(TEST, [path])
            except cg.InputError as error:
                assert all(x in str(error) for x in (repr(gold), repr(own), "--columns"))
                continue
        assert (pool.accuracy.item(), pool.columns) == (expected, (own,)), columns
        read += 1
    assert read >= 64 or answers[0] == "7"  # `predict` and `model_output`, unless they are numbers


def test_a_reference_alone_is_refused_and_a_perfect_prediction_is_not(tmp_path):
    with pytest.raises(cg.InputError, match="--columns"):
        score(save(tmp_path / "a.csv", {"prompt": COMMANDS, "label": RIGHT}))
    assert score(save(tmp_path / "a.csv", {"source": COMMANDS, "target": MODEL})) == 0.75
    assert score(save(tmp_path / "a.csv", {"in": COMMANDS, "gold": RIGHT, "pred": RIGHT})) == 1


@pytest.mark.parametrize("above", ["sep=,\n", "Run 3\n\n", "Answers, second try\n", "# a\n# b,,\n"])
def test_what_stands_above_a_header_is_skipped(above, tmp_path):
    path = save(tmp_path / "a.csv", {"command": COMMANDS, "output": MODEL}, above=above)
    assert score(path) == 0.75
    assert [" ".join(example.actions) for example in cg.read_examples(path)] == MODEL
    assert score(save(tmp_path / "a.csv", {"prediction": MODEL}, above=above)) == 0.75


def test_arrays_nested_keys_and_positions(tmp_path):
    nested = {
        "id": range(20),
        "translation": [{"en": a, "de": b} for a, b in zip(COMMANDS, RIGHT, strict=True)],
    }
    for name, indented in (("a.jsonl", True), ("a.json", True), ("a.json", False)):
        path = save(tmp_path / name, nested, indented)
        assert cg.read_examples(path, "translation.en,translation.de") == TEST
        assert cg.read_examples(path, "translation.de,translation.en")[0] == TEST[0][::-1]
    for indent in (None, 1):
        (path := tmp_path / "b.json").write_text(json.dumps(MODEL, indent=indent))
        assert score(path) == 0.75
    path = save(tmp_path / "a.tsv", {"n": range(20), "a": COMMANDS, "b": RIGHT}, header=False)
    with pytest.raises(cg.InputError, match=r"'1: 0', '2: jump.*--columns"):
        cg.read_examples(path)
    assert cg.read_examples(path, (2, 3)) == TEST


@pytest.mark.parametrize("names", [None, "sentence target category", "input output tag"])
def test_a_third_column_gives_categories(names, tmp_path):
    cells = (COMMANDS, RIGHT, ["odd", "even"] * 10)
    columns = dict(zip((names or "a b c").split(), cells, strict=True))
    found = read_categorised(save(tmp_path / "a.tsv", columns, header=bool(names)))
    assert found == (TEST, {"odd": TEST[::2], "even": TEST[1::2]})


@pytest.mark.parametrize(
    "text",
    [
        "go in\tMOVE OUT\ngo up\tMOVE UP\n",
        "read text\tSAY ANSWER\nread book\tSAY BOOK\n",
        "query\tQUERY\nquery twice\tQUERY QUERY\n",
        "the question\tthe answer\nthe cat\tdie katze\n",
    ],
)
def test_an_example_that_looks_like_a_header_is_kept(text, tmp_path):
    (tmp_path / "a.tsv").write_text(text)
    assert len(cg.read_examples(tmp_path / "a.tsv")) == text.count("\n")


def test_a_header_in_other_words_gets_a_warning_until_it_is_named(tmp_path):
    path = save(tmp_path / "a.tsv", {"english": COMMANDS, "robot": RIGHT})
    with pytest.warns(InputWarning, match="line 1 is read as an example"):
        cg.read_examples(path)
    assert cg.read_examples(path, "english,robot") == TEST


@pytest.mark.parametrize(
    ("spoil", "said", "remedy"),
    [
        (lambda row, x: f"<pad> {x}</s>", "around them.*'<pad> ", {"drop": ["<pad>", "</s>"]}),
        (lambda row, x: x.replace("I_", "I_@@ "), "'I_@@'", {"drop": ["@@ "]}),
        (lambda row, x: f"{x} EOS", "around them.* EOS'", {"drop": ["EOS"]}),
        (lambda row, x: f"{x}\t-0.5", "around them.*-0.5'", {"columns": "1"}),
        (lambda row, x: f"H-{row}\t-0.5\t{x}", "line 2 gives 'H-1", {"columns": "3"}),
        (
            lambda row, x: f"{RIGHT[row]}\t{x}",
            "20 of 20 .* around them.*--columns",
            {"columns": [2]},
        ),
    ],
)
def test_stray_tokens_are_named_and_can_be_removed(spoil, said, remedy, tmp_path):
    (path := tmp_path / "out.txt").write_text("\n".join(itertools.starmap(spoil, enumerate(MODEL))))
    with pytest.warns(InputWarning, match=said):
        assert cg.pool_from_files(TEST, [path]).accuracy.item() == 0
    assert score(path, **remedy) == 0.75


def test_a_runaway_answer_is_only_wrong(tmp_path):
    answers = ["I_RUN " * 50_000, *MODEL[1:]]
    for name in ("a.csv", "a.jsonl", "a.tsv"):
        assert score(save(tmp_path / name, {"input": COMMANDS, "prediction": answers})) == 0.75


@pytest.mark.parametrize("task", ["addprim_jump", "addprim_turn_left", "length", "simple_p1"])
def test_real_models_get_a_warning_when_shuffled_and_only_then(task):
    pool, rng = cg.Recorded().votes(task).sample, random.Random(0)
    pairs = zip(pool.commands, pool.truth, strict=True)
    test = [cg.Example(tuple(x.split()), tuple(pool.answers[y].split())) for x, y in pairs]
    reference = Reference(test)

    def signs(answers):
        return WrongAnswers(reference).warnings(take_answers("a seed", answers, reference))

    for row, ids in enumerate(pool.predictions[:30, -1]):
        answers = [pool.answers[each] for each in ids]
        assert set(signs(answers)) <= {"unwritten"}
        if pool.accuracy[row, -1] > 0.12:
            assert "order" in signs(rng.sample(answers, len(answers)))


def test_a_comma_between_spaces_is_a_token_and_a_control_character_is_only_wrong(tmp_path):
    (path := tmp_path / "a.csv").write_text("a b;f ( x , y )\nc;g ( y , x )\n")
    assert cg.read_examples(path)[1] == (("c",), ("g", "(", "y", ",", "x", ")"))
    assert score(save(path, {"input": COMMANDS, "output": ["\x1b[32m", *MODEL[1:]]})) == 0.75


def test_an_imperfect_copy_of_the_reference_is_refused_or_warned_of(tmp_path):
    columns = {"input": COMMANDS, "output": ["I_RUN", *RIGHT[1:]], "gpt": ["Sorry"] * 20}
    with pytest.raises(cg.InputError, match="--columns"):
        score(save(tmp_path / "a.csv", columns))
    with pytest.raises(InputWarning, match=r"'output' was scored.*'gpt'"):
        score(save(tmp_path / "a.csv", columns | {"output": MODEL}))
    assert score(save(tmp_path / "a.csv", {"output": RIGHT, "id": range(20)})) == 1
    assert (
        score(save(tmp_path / "a.csv", {"decoded_labels": RIGHT, "decoded_preds": MODEL})) == 0.75
    )


def test_positions_are_refused_beside_a_header_that_counts_from_0(tmp_path):
    with pytest.raises(cg.InputError, match="positions count from 1"):
        score(save(tmp_path / "a.csv", {"0": COMMANDS, "1": RIGHT, "2": MODEL}), columns="2")


def test_a_file_of_references_is_no_seed(tmp_path):
    (folder := tmp_path / "model").mkdir()
    for name, answers in (("1.txt", MODEL), ("references.txt", RIGHT)):
        (folder / name).write_text("\n".join(answers))
    cg.write_examples(tmp_path / "test.txt", TEST)
    with pytest.warns(InputWarning), pytest.raises(cg.InputError, match=r"references\.txt holds"):
        cg.compare([folder, folder], test=tmp_path / "test.txt")


def test_cells_of_several_lines_and_lists_of_one(tmp_path):
    assert score(save(tmp_path / "a.csv", {"prediction": ["I_RUN\nI_RUN", *MODEL[1:]]})) == 0.75
    for wrap in (lambda x: [{"generated_text": x}], lambda x: {"resps": [[x]]}):
        (path := tmp_path / "a.jsonl").write_text("\n".join(json.dumps(wrap(x)) for x in MODEL))
        assert score(path) == 0.75


def test_a_doubtful_choice_of_training_columns_is_said(tmp_path):
    columns = {"text": COMMANDS, "parse": RIGHT, "label": ["easy", "hard"] * 10}
    with pytest.warns(InputWarning, match="'text' and 'label', not from 'parse'"):
        cg.read_examples(save(tmp_path / "a.csv", columns))
    columns = {"src_lang": ["en"] * 20, "tgt_lang": ["de"] * 20, "en": COMMANDS, "de": RIGHT}
    assert cg.read_examples(save(tmp_path / "a.jsonl", columns), "en,de") == TEST
    (tmp_path / "a.csv").write_text("jump,f ( x , a )\nwalk,f ( x , b )\n")
    with pytest.raises(cg.InputError, match="cannot tell"):
        cg.read_examples(tmp_path / "a.csv")


@pytest.mark.parametrize("name", ["a.txt", "a.csv", "a.jsonl", "a.json"])
@pytest.mark.parametrize("answers", [{}, {"output": RIGHT}])
def test_commands_are_read_with_or_without_answers(name, answers, tmp_path):
    path = save(tmp_path / name, {"input": COMMANDS, **answers})
    assert read_commands(path) == read_commands(path, "input") == COMMANDS


def test_commands_are_found_by_their_name_among_other_columns(tmp_path):
    columns = {"number": range(20), "id": range(20), "Query": COMMANDS, "note": ["ok"] * 20}
    assert read_commands(save(tmp_path / "a.csv", columns)) == COMMANDS


def test_a_constant_column_is_not_scored(tmp_path):
    replies = [{"engine": "t5", "choices": [{"message": {"content": x}}]} for x in MODEL]
    assert score(save(tmp_path / "a.jsonl", {"id": range(20), "response": replies})) == 0.75
    with pytest.raises(cg.InputError, match="'output' is the same in every row"):
        score(save(tmp_path / "a.csv", {"input": COMMANDS, "output": ["t5"] * 20}))
    assert score(save(tmp_path / "a.csv", {"input": COMMANDS, "output": ["I_RUN"] * 20})) == 0


def test_a_pool_knows_its_files(tmp_path):
    path = save(tmp_path / "a.csv", {"input": COMMANDS, "output": MODEL})
    summary = cg.summarise(cg.pool_from_files(TEST, [path]).shortest())
    assert (summary["files"], summary["columns"]) == ({0: str(path)}, {0: "output"})
    assert "train_accuracy" not in summary
