"""Replies of language models: read whole, scored exactly, and explained where form is at fault."""

import json
import warnings

import pytest

import compgen_utils as cg

SCAN = {
    "walk twice": "I_WALK I_WALK",
    "jump left": "I_TURN_LEFT I_JUMP",
    "run and look": "I_RUN I_LOOK",
    "look right": "I_TURN_RIGHT I_LOOK",
}
LOGIC = {
    "fox hid a key": "fox ( 7 ) ; hide . agent ( 2 , 7 ) AND hide . theme ( 2 , 9 ) AND key ( 9 )",
    "a key fell": "key ( 4 ) ; fall . theme ( 8 , 4 )",
    "a fox hid": "fox ( 1 ) ; hide . agent ( 5 , 1 )",
}
SPARQL = {
    "who met M0 and M1": "SELECT ?x0 WHERE { ?x0 met M0 . ?x0 met ?x1 . ?x1 is M1 } LIMIT 1",
    "who is M0": "SELECT ?x0 WHERE { ?x0 is M0 } LIMIT 1",
    "who met M1": "SELECT ?x0 WHERE { ?x0 met M1 } LIMIT 1",
}
PROLOG = {
    "lakes in a state": "answer ( A , ( lake ( A ) , loc ( A , B ) , state ( B ) ) )",
    "lakes": "answer ( A , lake ( A ) )",
}
NUMBERS = {"forty two": "4 2", "eleven": "1 1", "twenty two": "2 2"}


def examples(task):
    return [cg.Example(tuple(x.split()), tuple(y.split())) for x, y in task.items()]


@pytest.fixture
def score(tmp_path):
    def scored(task, text, name="reply.txt", **options):
        (tmp_path / name).write_text(text, "utf-8")
        with warnings.catch_warnings(action="ignore"):
            pool = cg.pool_from_files(examples(task), [tmp_path / name], **options)
        return pool.accuracy.item(), " ".join(pool.warnings).replace(str(tmp_path), "")

    return scored


def as_json(answers):
    return "".join(json.dumps({"prediction": answer}) + "\n" for answer in answers)


def reply(form="IN: {} OUT: {}"):
    return [form.format(*pair) for pair in SCAN.items()]


@pytest.mark.parametrize(
    "form", ["IN: {} OUT: {}", "12. IN: {} OUT: {}", "- `IN: {} OUT: {}`", "**IN:** {} **OUT:** {}"]
)
@pytest.mark.parametrize("greetings", [1, 30])
def test_other_lines_of_a_reply_are_skipped_and_counted(form, greetings, score):
    lines = ["Certainly!"] * greetings + ["", "```text", *reply(form), "```", "Any more?"]
    accuracy, said = score(SCAN, "\n".join(lines))
    assert accuracy == 1
    assert f"skipped {greetings + 3} lines" in said


def test_a_prompt_in_a_table_is_no_reply(score):
    rows = "".join(f'"Complete this.\nIN: {x} OUT:",{y}\n' for x, y in SCAN.items())
    with pytest.raises(cg.InputError):
        score(SCAN, f"prompt,prediction\n{rows}", "a.csv")


def test_a_missing_answer_is_wrong_only_on_request(score):
    table = "".join(f"{x}\t{y}\n" for x, y in list(SCAN.items())[1:])
    miscopied = "\n".join(["IN: walk twise OUT: I_WALK I_WALK", *reply()[1:]])
    for text in ("\n".join(reply()[1:]), table, miscopied):
        with pytest.raises(cg.InputError, match="--missing-is-wrong"):
            score(SCAN, text)
        accuracy, said = score(SCAN, text, missing_is_wrong=True)
        assert accuracy == 0.75
        assert "1 of 4 answers are missing" in said


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("IN: fly OUT: I_RUN", "not in the test set"),
        ("I_RUN\nI_RUN", "2 lines of answers for 4"),
        ("IN: walk twice OUT:\nI_WALK I_WALK", "line 2: .*part of the answer above"),
    ],
)
def test_the_request_does_not_cover_a_file_that_would_be_misread(text, cause, score):
    with pytest.raises(cg.InputError, match=cause):
        score(SCAN, text, missing_is_wrong=True)


@pytest.mark.parametrize(
    ("task", "first", "causes"),
    [
        (SCAN, "<think>" + "walk again " * 600 + "</think>\nwalk walk", ["around"]),
        (SCAN, 'The actions are: "WALK WALK".', ["around"]),
        (SCAN, "```\nI_WALK I_WALK\n```", ["around"]),
        (SCAN, "I_WALK, I_WALK", ["','"]),
        (SCAN, "I_WALKI_WALK", ["spacing"]),
        (LOGIC, "fox(7);hide.agent(2,7) AND hide.theme(2,9) AND key(9)", ["spacing"]),
        (LOGIC, next(iter(LOGIC.values())).lower(), ["capitals"]),
        (LOGIC, next(iter(LOGIC.values())).replace("7", "30"), ["numbering"]),
        (
            LOGIC,
            "key ( 9 ) ; hide . theme ( 2 , 9 ) AND fox ( 7 ) AND hide . agent ( 2 , 7 )",
            ["order"],
        ),
        (
            LOGIC,
            "<pad> key(0) ; hide.theme(1, 0) AND fox(2) AND hide.agent(1, 2)</s>",
            ["around", "order", "numbering", "spacing"],
        ),
        (SPARQL, "SELECT ?x0 WHERE { ?x1 is M1 . ?x0 met M0 . ?x0 met ?x1 } LIMIT 1", ["order"]),
        (SPARQL, next(iter(SPARQL.values())).replace("x1", "x5"), ["numbering"]),
        (PROLOG, "answer ( A , ( state ( B ) , lake ( A ) , loc ( A , B ) ) )", ["order"]),
        (PROLOG, "answer ( A , ( lake ( A ) , loc ( A , C ) , state ( C ) ) )", ["numbering"]),
    ],
)
def test_one_near_miss_is_explained_and_stays_wrong(task, first, causes, score):
    accuracy, said = score(task, as_json([first, *list(task.values())[1:]]), "a.jsonl")
    assert accuracy == pytest.approx(1 - 1 / len(task))
    count, _, reasons = said.partition(": line 1 gives")[0].partition("would be right but for")
    assert f"1 of {len(task)} answers" in count
    assert len(reasons.split(" and ")) == len(causes), said
    assert all(cause in reasons for cause in causes), said


@pytest.mark.parametrize(
    ("task", "first"),
    [
        (SCAN, "I_WALK I_WALK I_WALK"),
        (SCAN, "Answer: I_WALK I_WALK I_RUN."),
        (SCAN, "<think>Is it I_WALK I_WALK ? No.</think> I_WALK"),
        (LOGIC, "fox ( 7 ) ; hide . agent ( 2 , 9 ) AND hide . theme ( 2 , 7 ) AND key ( 9 )"),
        (LOGIC, "fox ( 7 ) ; hide . agent ( 2 , 7 ) AND hide . theme ( 2 , 7 ) AND key ( 7 )"),
        (LOGIC, next(iter(LOGIC.values())) + " AND owl ( 3 )"),
        (SPARQL, "SELECT ?x0 WHERE { ?x0 met M1 . ?x0 met ?x1 . ?x1 is M0 } LIMIT 1"),
        (SPARQL, next(iter(SPARQL.values())).replace("LIMIT 1", "LIMIT 2")),
        (PROLOG, "answer ( A , ( lake ( A ) , loc ( B , A ) , state ( B ) ) )"),
        (NUMBERS, "2 4"),
    ],
)
def test_a_real_error_is_no_near_miss(task, first, score):
    _, said = score(task, as_json([first, *list(task.values())[1:]]), "a.jsonl")
    assert "would be right" not in said


@pytest.mark.parametrize(
    ("lost", "written"), [(["{", "}"], ""), (["{", "}"], "<unk>"), (["?"], ""), (["LIMIT"], "")]
)
def test_what_the_model_never_writes_is_named(lost, written, score):
    text = "\n".join(SPARQL.values())
    for token in lost:
        text = text.replace(token, written)
    accuracy, said = score(SPARQL, text)
    assert accuracy == 0
    assert f"3 of 3 answers would be right but for {str(lost)[1:-1]}, which the model never" in said
    assert "--drop" not in said


def test_one_near_miss_is_found_among_many_errors_that_look_like_one(score):
    task = {f"q{n}": f"f ( {n} , {n + 1} ) AND g ( {n} )" for n in range(12_000)}
    answers = [f"f ( {n + 1} , {n} ) AND g ( {n} )" for n in range(12_000)]
    answers[7777] = f"<think>hm</think>{task['q7777']}"
    assert "around them: line 7778" in score(task, "\n".join(answers))[1]


def test_tokens_that_nothing_explains_are_named(score):
    assert "most often 'Sorry' (4)" in score(SCAN, "Sorry 1\nSorry 2\nSorry 3\nSorry 4")[1]
