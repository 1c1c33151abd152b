"""Examples in TSV, CSV and JSON Lines, written by the standard library and by hand."""

import csv
import json
import re
import warnings

import pytest
from hypothesis import given
from hypothesis import strategies as st

from compgen_utils.data.example_files import read_examples, write_examples
from compgen_utils.data.examples import Example
from compgen_utils.errors import InputError

EXAMPLES = (Example(("saute", "deux"), ("É", "É")), Example(("Run",), ("R",)))
FORMS = {
    "a.tsv": "saute deux\tÉ É\nRun\tR\n",
    "no-suffix": "saute deux\tÉ É\nRun\tR",
    "header.tsv": "Source text\tTarget text\n\n saute  deux \t É É \t\n\t\nRun\tR\n",
    "quoted.tsv": '"input"\t"output"\n"saute deux"\t"É É"\n"Run"\t"R"\n',
    "stray-spaces.csv": '"saute deux" , "É É" \n Run , R\n',
    "titled.csv": "Questions, answers\n\nID,Input,Output\n1,saute deux,É É\n2,Run,R\n",
    "a.csv": 'saute deux, "É É"\r\nRun,R\r\n,\r\n',
    "semicolons.csv": "commands;actions\nsaute deux;É É\nRun;R\n",
    "reordered.csv": ",target,id,source\n0,É É,7,saute deux\n1,R,8,Run\n",
    "joined.csv": "input,output\nsaute deux,É É\ninput,output\nRun,R\n",
    "broken-cell.csv": '"saute\ndeux",É É\nRun,R',
    "header.txt": "command actions\nIN: saute deux OUT: É É\nIN: Run OUT: R\n",
    "a.jsonl": '{"tgt": "É É", "src": "saute deux", "id": 1}\n\n{"src": "Run", "tgt": "R"}\n',
    "tokens.jsonl": '{"x": ["saute", "deux"], "y": ["É", "É"]}\n{"y": "R", "x": "Run"}',
    "pairs.txt": '["saute deux", "\\u00c9 E\\u0301"]\n[["Run"], ["R"]]\n',
}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("name", FORMS)
def test_every_layout_gives_the_same_examples(name, encoding, tmp_path):
    (tmp_path / name).write_bytes(FORMS[name].encode(encoding))
    assert read_examples(tmp_path / name) == EXAMPLES


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("jump\tI_JUMP\nwalk\tI_WALK\n", "IN: jump OUT: I_JUMP"),
        ("x\ty\nx x\ty y\n", "IN: x OUT: y"),
        ('"a\tb"\nc\td\n', 'IN: "a OUT: b"'),
        ("a , b\tc ; d\n", "IN: a , b OUT: c ; d"),
        ('{"input": [1, 2.50], "output": 3}', "IN: 1 2.50 OUT: 3"),
        ("[ a ]\t[IN:ASK a ]\n", "IN: [ a ] OUT: [IN:ASK a ]"),
        (
            "the answer is in the text\tthe output\n",
            "IN: the answer is in the text OUT: the output",
        ),
    ],
)
def test_a_first_example_is_not_mistaken_for_something_else(text, first, tmp_path):
    (tmp_path / "data").write_text(text)
    assert str(read_examples(tmp_path / "data")[0]) == first


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.tsv", "a\tA\nb\n", "2 columns but found 1"),
        ("a.tsv", "a\tA\nb\tB\tC\n", "2 columns but found 3"),
        ("a.tsv", "a\tA\nb\t\n", "no tokens in the answer"),
        ("a.tsv", "a\tA\nlook out: b\tB\n", "the token 'out:'"),
        ("a.tsv", "a\tA\nb\t" + "B " * 501, "limit of 500"),
        ("a.csv", 'a,A\nb,"B\nc,C\n', "never closed"),
        ("a.csv", "a,A\nb,B\0\n", "control character"),
        ("a.jsonl", '["a", "A"]\n{"input": "b"', "JSON"),
        ("a.jsonl", '["a", "A"]\n' + "[" * 100_000, "JSON"),
        ("a.jsonl", '["a", "A"]\n["b", "\\ud800"]', "control character"),
        ("a.jsonl", '["a", "A"]\n["b", {"c": 1}]', "text or a list"),
        ("a.jsonl", '{"in": "a", "out": "A"}\n{"in": "b"}', "'out' is missing"),
        ("a.jsonl", '\n{"p": "a", "q": "A", "r": "b"}', "the keys are 'p', 'q', 'r'"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_row_gets_its_file_line_and_cause(name, text, cause, tmp_path):
    (path := tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=rf"^{re.escape(str(path))}, line 2: .*{cause}"):
        read_examples(path)


@pytest.mark.parametrize(
    "text",
    [
        "question\tFrage\nhouse\tHaus\ntree\tBaum\n",
        "output\tOUTPUT\ncopy\tCOPY\n",
        "read text\tSAY ANSWER\njump\tJUMP\n",
        "a\tA\nb\tB\nin\tout\nc\tC\n",
    ],
)
def test_a_row_that_may_be_a_header_is_refused_until_positions_are_given(text, tmp_path):
    (path := tmp_path / "a.tsv").write_text(text)
    with pytest.raises(InputError, match="--columns"):
        read_examples(path)
    with warnings.catch_warnings(action="ignore"):
        assert len(read_examples(path, "1,2")) == text.count("\n")


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.jsonl", '{"form": "f ( a )", "english": "the a"}', "keys are 'form', 'english'"),
        ("a.json", '{"input": ["a b", "c"], "output": ["A B", "C"]}', "not text or a list"),
        ("a.csv", "a;f(x,y)\nb;g(x,y)\n", "commas or semicolons"),
    ],
)
def test_nothing_is_guessed_from_order_alone(name, text, cause, tmp_path):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=cause):
        read_examples(tmp_path / name)


@pytest.mark.parametrize("token", ["OUT:", "in:x", "a b", "", "E\u0301", "a\u200b"])
def test_a_token_that_would_not_be_read_back_is_not_written(token, tmp_path):
    with pytest.raises(InputError, match="the token"):
        write_examples(tmp_path / "train.txt", [Example(("a",), (token,))])
    assert not list(tmp_path.iterdir())


tokens = st.lists(st.text("ab,\"'<&é跳[{\\", min_size=1), min_size=1, max_size=4).map(tuple)


@given(st.lists(st.builds(Example, tokens, tokens), min_size=1, max_size=7), st.booleans())
def test_what_the_standard_library_writes_is_read_back(tmp_path_factory, examples, header):
    folder = tmp_path_factory.getbasetemp()
    table = [[" ".join(part) for part in example] for example in examples]
    lines = (json.dumps({"input": command, "output": answer}) for command, answer in table)
    (folder / "data.jsonl").write_text("\n".join(lines))
    for name, dialect in (("data.csv", "excel"), ("data.tsv", "excel-tab")):
        with (folder / name).open("w", encoding="utf-8", newline="") as file:
            csv.writer(file, dialect).writerows([["input", "output"]] * header + table)
    for name in ("data.jsonl", "data.csv", "data.tsv"):
        assert list(read_examples(folder / name)) == examples
