import numpy as np
import pytest

from compgen_utils.display.word_vector_controls import WordBox
from compgen_utils.word2vec.vectors import Vectors


@pytest.fixture
def box():
    corners = np.array([[1, 1], [1, -1], [-1, 1], [-1, -1], [0, 1]], np.float32)
    return WordBox({"Linear": Vectors(("man", "woman", "king", "queen", "he"), corners)}, "he", "")


def test_words_get_an_answer_or_a_message_and_stay_text(box):
    box.words.value = "Man, Woman  KING"
    assert "queen (1.00)" in box.answer.value
    assert "Man is to Woman as KING is to what?" in box.answer.value
    box.words.value = "<b>kings</b>"
    assert "&lt;b&gt;kings&lt;/b&gt;&#x27; is not among the 5 words" in box.answer.value
    box.words.value = "man woman"
    assert "one word for its neighbours, or three" in box.answer.value


def test_it_trains_on_prose_and_a_bad_file_costs_nothing(box, tmp_path):
    path, before = tmp_path / "my story.txt", box.models
    box.file.value = f'"{path}"'
    for content, message in ((b"Once upon a time.", "too small"), (b"GIF89a\1\0\1", "not a text")):
        path.write_bytes(content)
        box.train.click()
        assert message in box.answer.value
        assert box.models is before
    rng = np.random.default_rng(0)
    topics = (
        "Café thé cup milk sugar pot spoon hot drink brew",
        "Zoë Noël ran hill up road fast far shoe race",
    )
    lines = (" ".join(rng.choice(topics[i // 20 % 2].split(), 8)) + "!\r\n" for i in range(400))
    path.write_text("".join(lines), "utf-8-sig")
    box.train.click()
    assert "my story.txt, 3,200 words" in box.answer.value
    for vectors in box.models.values():
        assert {word for word, _ in vectors.neighbours("CAFÉ")} <= set(topics[0].split())
