import csv
import gzip
import io
import json
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from compgen_utils.errors import InputError
from compgen_utils.nli import files
from compgen_utils.nli.files import read_pairs, read_vectors
from compgen_utils.nli.pairs import LABELS, Pair, tokenise

PAIRS = (
    Pair('A sign, in red, says "stop".', "N/A", "neutral"),
    Pair("A café; it is shut.", "null", "contradiction"),
)
HEADER = ("premise", "hypothesis", "label")
ROWS = (HEADER, PAIRS[0], ("One.", "Two.", "-"), PAIRS[1], ("Three.", "Four.", ""))


def table(rows=ROWS, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def jsonl(keys):
    return "".join(json.dumps(dict(zip(keys, row, strict=True))) + "\n" for row in ROWS[1:])


@pytest.fixture
def saved(tmp_path):
    def save(contents):
        path = tmp_path / "pairs.txt"
        path.write_bytes(contents if isinstance(contents, bytes) else contents.encode())
        return path

    return save


FORMS = {
    "csv": table(),
    "semicolons": table(delimiter=";"),
    "a spreadsheet's tabs": table(delimiter="\t"),
    "all quoted": table(quoting=csv.QUOTE_ALL),
    "byte order mark": table().encode("utf-8-sig"),
    "utf-16": table(delimiter="\t").encode("utf-16"),
    "old Mac line ends": table(lineterminator="\r"),
    "gzip": gzip.compress(table().encode()),
    "title and blank rows": "My pairs, 2024\n\n" + table(lineterminator="\n,,\n\n"),
    "letter case": table([(a, b, f" {c.upper()}") for a, b, c in ROWS]).replace("prem", "Prem"),
    "other columns and order": table([(c, 7, b, a, "") for a, b, c in ROWS]),
    "joined end to end": table(ROWS[:3]) + "\ufeff" + table([HEADER, *ROWS[3:]]),
    "snli's jsonl": jsonl(("sentence1", "sentence2", "gold_label")),
    "other jsonl": "\ufeff\n" + jsonl(HEADER).replace('""}', "null}").replace("\n", "\r\n\r\n"),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_reads_alike(form, saved):
    assert read_pairs(saved(FORMS[form])) == (PAIRS, 2)


def test_snli_s_tsv_has_no_quoting(saved):
    text = (
        "gold_label\tsentence1_parse\tsentence1\tsentence2\tlabel1\tlabel2\n"
        'neutral\t(ROOT)\t"Open is on a sign.\t"Open"\tentailment\t\n'
        "-\t(ROOT)\tA.\tB.\tneutral\tentailment\n"
    )
    assert read_pairs(saved(text)) == ((Pair('"Open is on a sign.', '"Open"', "neutral"),), 1)


words = st.text('ab é,;|"', min_size=1, max_size=8).map(str.strip).filter(bool)


@settings(max_examples=50)
@given(
    st.lists(st.builds(Pair, words, words, st.sampled_from(LABELS)), min_size=1, max_size=4),
    st.sampled_from(",;\t|"),
)
def test_it_reads_what_python_s_csv_writes(tmp_path_factory, pairs, separator):
    path = tmp_path_factory.getbasetemp() / "written.csv"
    path.write_bytes(table([HEADER, *pairs], delimiter=separator).encode())
    assert read_pairs(path) == (tuple(pairs), 0)


TOP = "premise,hypothesis,label\n"


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        (TOP + '"a\nb",c,neutral\n\na,b,maybe', "line 5: unknown label 'maybe'.*entailment"),
        (TOP + "a,b,0", "line 2: unknown label '0'.*number them"),
        (
            "title\npremise;label\na;neutral",
            "line 2: no column is named 'hypothesis' or 'sentence2'",
        ),
        ("a,b,neutral", "line 1: no column is named 'premise'"),
        ("premise,hypothesis,label,Label\n", "line 1: more than one column is named 'label'"),
        (TOP + "a, ,neutral", "no labelled pairs.*empty or over 200 words: 1"),
        (TOP + "a, then b,c,neutral", "line 2: expected 3 columns but found 4; quote"),
        (TOP + "a", "line 2: expected 3 columns but found 1"),
        (TOP + '"a,b,neutral\nc,d,neutral', "line 2: a quotation mark is unclosed"),
        ((TOP + "café,b,neutral").encode("cp1252"), "line 2: not UTF-8"),
        ('{"premise": "a", "label": "neutral"}', "line 1: no column is named 'hypothesis'"),
        ('{"premise": "a", "hypothesis": [true, null], "label": "neutral"}', "'hypothesis'.*text"),
        (jsonl(HEADER)[:-9], "line 4: expected one JSON object a line"),
        (TOP + "a,b,-", r"no labelled pairs \(rows without a label: 1"),
        ("", "no labelled pairs"),
        (gzip.compress(table().encode())[:-12], "damaged or cut short"),
    ],
)
def test_a_bad_file_is_named_with_its_line_and_cause(contents, cause, saved):
    with pytest.raises(InputError, match=rf"pairs\.txt.*{cause}"):
        read_pairs(saved(contents))


def test_the_limits(saved, monkeypatch):
    with pytest.raises(InputError, match="line 2: longer than the limit"):
        read_pairs(saved(TOP + "a" * 2**21))
    monkeypatch.setattr(files, "MAX_PAIRS", 1)
    with pytest.raises(InputError, match="line 4: more than the limit of 1 pairs"):
        read_pairs(saved(table()))


def test_vectors_prefer_the_lower_case_form_and_skip_tokens_with_spaces(saved):
    text = "6 2\r\nThe 1 1\r\nat noon 9 9\r\nthe 2 2\r\n\r\nParis 3 3\r\nPARIS 4 4\r\nat 5 5 \r\n"
    found = read_vectors(saved(text), {"the", "paris", "at", "absent"})
    assert {word: vector.tolist() for word, vector in found.items()} == {
        "the": [2, 2],
        "paris": [3, 3],
        "at": [5, 5],
    }
    assert list(read_vectors(saved("a 1\nb 2\n"), {"a", "b"}, lines=1)) == ["a"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        *((line, "line 2: expected a word and 2 numbers") for line in ("b 1", "b 1 x", "b 1 nan")),
        ("c 1 2", "no line has a vector"),
    ],
)
def test_bad_vectors_are_named(line, cause, saved):
    with pytest.raises(InputError, match=cause):
        read_vectors(saved(f"a 1 2\n{line}\n"), {"b"})


def test_labels_and_columns_are_named_by_the_refusal_and_then_read(saved):
    rows = [
        {"a": {"p": x, "h": y}, "y": n}
        for (x, y, _), n in zip(PAIRS * 2, (1, 2.0, -1, -1), strict=True)
    ]
    path, columns = saved(json.dumps(rows, indent=1)), ("a.p", "a.h", "y")
    with pytest.raises(InputError, match=r"keys are 'a\.p', 'a\.h', 'y'.*columns="):
        read_pairs(path)
    with pytest.raises(InputError, match="labels="):
        read_pairs(path, columns=columns)
    for labels in (
        ["entailment", "neutral", "contradiction"],
        {1: "neutral", 2: "contradiction", -1: None},
    ):
        assert read_pairs(path, columns=columns, labels=labels) == (PAIRS, 2)
    for rows in (ROWS, ROWS[1:]):
        assert read_pairs(saved(table(rows)), columns=(1, 2, 3)) == (PAIRS, 2)


def test_a_short_row_gives_its_gold_label_and_never_a_rater_s(saved):
    text = "premise,hypothesis,label1,label2,label3,gold_label\na,b,neutral,entailment\n"
    text += "c,d,neutral,entailment,contradiction\ne,f,neutral\n"
    assert read_pairs(saved(text)) == ((Pair("a", "b", "entailment"),), 2)


def test_empty_and_over_long_sentences_are_dropped_and_counted(saved):
    rows = [HEADER, ("a", " ", "neutral"), *PAIRS, ("word " * 201, "b", "neutral")]
    with pytest.warns(UserWarning, match="words: 2, the first on line 2"):
        assert read_pairs(saved(table(rows))) == (PAIRS, 2)


@pytest.mark.parametrize(
    "text", ["किताब पढ़ती है", "தமிழ் மொழி", "كَتَبَ الدَّرْسَ", "می\u200cروم", "ọ̀rọ̀ yìí"]
)
def test_words_of_any_script_stay_whole(text):
    assert tokenise(f"{text}.") == unicodedata.normalize("NFKC", text).split()
