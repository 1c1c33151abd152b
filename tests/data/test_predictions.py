import pytest
from hypothesis import given
from hypothesis import strategies as st

from compgen_utils.data.examples import Example
from compgen_utils.data.grammar import interpret
from compgen_utils.data.predictions import Reference, read_answers
from compgen_utils.errors import InputError

TEST = [Example(tuple(c.split()), interpret(c)) for c in ("jump left", "walk", "run twice")]
ANSWERS = (("I_TURN_LEFT", "I_JUMP"), (), ("I_RUN",))
FORMS = {
    "lines.txt": "I_TURN_LEFT I_JUMP\n\nI_RUN\n",
    "surplus.txt": "I_TURN_LEFT I_JUMP\r\n  \r\n I_RUN \r\n\r\n\r\n",
    "short.txt": "LTURN JUMP\n\nRUN",
    "lower.txt": "i_turn_left jump\n\nrun\n",
    "tabs.txt": "lturn\tjump\n\nrun\n",
    "header.txt": "prediction\nLTURN JUMP\n\nRUN\n",
    "own-header.txt": "gpt_small\nLTURN JUMP\n\nRUN\n",
    "column.csv": '0\n"LTURN JUMP"\n""\nRUN\n',
    "index.csv": ",prediction\n0,LTURN JUMP\n1,\n2,RUN\n",
    "scan.txt": "IN: run twice OUT: I_RUN\n\nin: walk out:\nIN: JUMP LEFT OUT: LTURN JUMP\n",
    "repeat.tsv": "walk\t\nrun twice\tRUN\njump left\tLTURN JUMP\nrun twice\tI_RUN\n",
    "trimmed.txt": "jump left\tLTURN JUMP\nwalk\nrun twice\tRUN\n",
    "own-header.tsv": "command\trobot\nwalk\t\nrun twice\tRUN\njump left\tLTURN JUMP\n",
    "with-truth.csv": "input,target,output\nwalk,WALK,\nrun twice,A,RUN\njump left,,LTURN JUMP",
    "objects.jsonl": '{"command": "walk", "actions": "I_WALK", "pred": null}\n'
    '{"command": "jump left", "pred": ["LTURN", "JUMP"]}\n{"command": "run twice", "pred": "RUN"}',
    "pairs.jsonl": '["walk", ""]\n["run twice", "RUN"]\n["jump left", ["LTURN", "JUMP"]]',
    "own-key.jsonl": '{"q": "walk", "pred": ""}\n{"q": "run twice", "pred": "RUN"}\n'
    '{"q": "jump left", "pred": "LTURN JUMP"}',
    "truth-beside.csv": "gold,prediction\nA,LTURN JUMP\nWALK,\nRUN RUN,RUN\n",
    "answers.jsonl": '"LTURN JUMP"\n\n["RUN"]\n',
    "numbered.jsonl": '{"id": 0, "output": "LTURN JUMP"}\n{"output": ""}\n{"output": "RUN"}\n',
}


def tokens(path, test):
    return tuple(tuple(text.split()) for text in read_answers(path, Reference(test)).texts)


@pytest.fixture
def read(tmp_path):
    def answers(text, test=TEST, name="p.txt", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tokens(tmp_path / name, test)

    return answers


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_same_answers(name, encoding, read):
    assert read(FORMS[name], name=name, encoding=encoding) == ANSWERS


def test_other_vocabularies_keep_their_case_and_their_punctuation(read):
    own = [Example(("a",), ("Run", ",", "go")), Example(("A",), ("JUMP",))]
    assert read("run , go\njump\n", own) == (("run", ",", "go"), ("jump",))
    assert read("A\tx\na\ty\n", own) == (("y",), ("x",))


def test_a_reference_in_short_names_takes_the_long_ones(read):
    assert read("I_TURN_LEFT\n", [Example(("turn", "left"), ("lturn",))]) == (("lturn",),)


def test_chatter_is_a_wrong_answer_and_keeps_its_line(read):
    assert read("Sorry\nSure, here it is: WALK\nRUN\n")[::2] == (("Sorry",), ("I_RUN",))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "0 lines of answers for 3"),
        ("JUMP\nWALK\n", "2 lines of answers for 3"),
        ("prediction\nJUMP\nWALK\n", "2 lines of answers for 3"),
        ("JUMP\n\nWALK\nRUN\n\n", "4 lines of answers for 3"),
        ("\nJUMP\nWALK\nRUN\n", "4 lines of answers for 3"),
        ("IN: walk OUT: A\nIN: jump left OUT: A\n", "no answer for the test command 'run twice'"),
        ("IN: walk OUT: A\nIN: walk OUT: B\n", "line 2: .*'walk' has another answer on line 1"),
        ("english\trobot\njump left\tA\n", "line 1: .*If this is a header.*--columns"),
        ("IN: walk OUT: A\nIN: look OUT: B\n", "line 2: the command 'look' is not in the test"),
    ],
    ids=lambda value: value[:20],
)
def test_a_file_that_does_not_fit_the_test_set_is_refused(text, message, read):
    with pytest.raises(InputError, match=rf"p\.txt.*{message}"):
        read(text)


answers = st.lists(st.sampled_from(["I_JUMP", "I_RUN", "oops"]), max_size=3).map(tuple)


@given(st.tuples(answers, answers, answers), st.integers(0, 3), st.sampled_from(["\n", "\r\n"]))
def test_blank_lines_never_shift_an_answer(tmp_path_factory, given_answers, surplus, end):
    path = tmp_path_factory.getbasetemp() / "answers.txt"
    path.write_bytes(("".join(" ".join(a) + end for a in given_answers) + end * surplus).encode())
    assert tokens(path, TEST) == given_answers
