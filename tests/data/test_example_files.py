import gzip
import lzma
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from compgen_utils.data.example_files import as_text, parse_stored, read_examples, write_examples
from compgen_utils.data.examples import Example
from compgen_utils.errors import InputError

TEXT = "IN: saute deux OUT: É É\nIN: Run OUT: R\nIN: Run OUT: R\n"
EXAMPLES = (Example(("saute", "deux"), ("É", "É")), *[Example(("Run",), ("R",))] * 2)
FORMS = {
    "plain": TEXT.encode(),
    "byte order mark": TEXT.encode("utf-8-sig"),
    "joined files": b"".join(line.encode("utf-8-sig") for line in TEXT.splitlines(True)),
    "crlf": TEXT.replace("\n", "\r\n").encode(),
    "cr": TEXT.replace("\n", "\r").encode(),
    "utf-16": TEXT.encode("utf-16"),
    "utf-16-le": TEXT.encode("utf-16-le"),
    "utf-16-be": TEXT.encode("utf-16-be"),
    "no last newline": TEXT.strip().encode(),
    "blank lines": TEXT.replace("\n", " \n\n \t\n ").encode(),
    "tabs": TEXT.replace(" ", "\t").encode(),
    "odd spaces": TEXT.replace(" ", "\u200b\u00a0 ").encode(),
    "tight markers": TEXT.replace(": ", ":").encode(),
    "lower-case markers": TEXT.replace("IN:", "in:").replace("OUT:", "Out:").encode(),
    "decomposed accents": TEXT.replace("É", "E\u0301").encode(),
    "gzip": gzip.compress(TEXT.encode()),
    "xz": lzma.compress(TEXT.encode()),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_file_reads_the_same_however_it_was_saved(form, tmp_path):
    path = tmp_path / "train.txt"
    path.write_bytes(FORMS[form])
    assert read_examples(path) == EXAMPLES


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b"jump\tI_JUMP", "no 'IN:'"),
        (b"IN: jump I_JUMP", "no 'OUT:'"),
        (b"IN: a OUT: A IN: b OUT: B", "more than one 'IN:'"),
        (b"OUT: A IN: a", "text before 'IN:'"),
        (b"3 IN: a OUT: A", "text before 'IN:'"),
        (b"IN: OUT: A", "no tokens in the command"),
        (b"IN: a OUT: ", "no tokens in the answer"),
        (b"IN: a OUT:" + b" A" * 501, "limit of 500 tokens"),
        (b"IN: a OUT: A\0\0", "control character"),
        (b"IN: caf\xe9 OUT: A", "not UTF-8"),
    ],
)
def test_a_malformed_line_gets_its_file_and_number(line, cause, tmp_path):
    path = tmp_path / "train.txt"
    path.write_bytes(b"IN: a OUT: A\r\n\r\n" + line + b"\r\n")
    with pytest.raises(InputError, match=rf"^{re.escape(str(path))}, line 3: .*{cause}") as caught:
        read_examples(path)
    assert len(str(caught.value)) < len(str(path)) + 200


def test_an_empty_file_is_refused(tmp_path):
    (tmp_path / "train.txt").write_text("\n\n")
    with pytest.raises(InputError, match="no examples"):
        read_examples(tmp_path / "train.txt")


tokens = st.lists(st.text("abIN_<&é跳|#\"'", min_size=1), min_size=1, max_size=5).map(tuple)


@given(st.lists(st.builds(Example, tokens, tokens), min_size=1, max_size=5))
def test_what_is_written_is_read_back(tmp_path_factory, examples):
    path = tmp_path_factory.getbasetemp() / "round-trip.txt"
    write_examples(path, examples)
    assert list(read_examples(path)) == examples
    assert list(parse_stored(as_text(examples).decode())) == examples


def test_a_stored_file_may_change_its_line_ends_and_nothing_else():
    assert parse_stored("\ufeff" + TEXT.replace("\n", "\r\n")) == EXAMPLES
    for line in ("IN: a", "IN: a OUT: ", "IN: OUT: A", "a b OUT: A"):
        with pytest.raises(InputError, match="line 4"):
            parse_stored(TEXT + line)
