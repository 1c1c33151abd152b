"""The scorer and the vector files, against gensim."""

import numpy as np
import pytest
from gensim.models import KeyedVectors

from compgen_utils.data.fetching import find
from compgen_utils.data.published import QUESTIONS
from compgen_utils.errors import InputError
from compgen_utils.word2vec.vectors import Question, Vectors, evaluate, read_questions


def noisy_grid(seed):
    """Words that are a stem plus a form plus noise, in a random order, and questions on them."""
    rng = np.random.default_rng(seed)
    values = (
        rng.normal(size=(30, 1, 12)) + rng.normal(size=(4, 12)) + rng.normal(0, 0.5, (30, 4, 12))
    )
    words, order = (
        [f"é{stem}x{form}" for stem in range(30) for form in range(4)],
        rng.permutation(120),
    )
    lines = []
    for form in (1, 2, 3):
        lines.append(f": form-{form}")
        for first, second in (rng.permutation(32)[:2] for _ in range(300)):
            lines.append(f"É{first}x0 é{first}x{form} É{second}X0 é{second}x{form}")
    values = values.reshape(120, 12) * rng.uniform(0.1, 9, (120, 1))
    return Vectors(tuple(words[row] for row in order), values[order].astype(np.float32)), lines


def in_gensim(vectors):
    theirs = KeyedVectors(vectors.values.shape[1])
    theirs.add_vectors(list(vectors.words), vectors.values)
    return theirs


@pytest.mark.parametrize(("seed", "cap"), [(0, 30_000), (1, 100), (2, 70)])
def test_every_section_scores_as_in_gensim(tmp_path, seed, cap):
    (vectors, lines), path = noisy_grid(seed), tmp_path / "questions.txt"
    path.write_text("\n".join(lines), "utf-8")
    before, report = vectors.values.copy(), evaluate(vectors, read_questions(path), cap)
    accuracy, (*sections, _) = in_gensim(vectors).evaluate_word_analogies(path, restrict_vocab=cap)
    assert 0.1 < report.accuracy == pytest.approx(accuracy) != 1
    for section in sections:
        row, right = report.table.loc[section["section"]], len(section["correct"])
        assert (row.correct, row.answerable) == (right, right + len(section["incorrect"]))
    assert report.coverage == report.table.answerable.sum() / 900 < 1
    assert f"among the {min(cap, 120)} most frequent" in str(report)
    np.testing.assert_array_equal(vectors.values, before)


def test_single_answers_are_gensim_s():
    vectors, _ = noisy_grid(3)
    theirs, (a, b, c) = in_gensim(vectors), vectors.words[:3]
    for ours, wanted in (
        (vectors.analogy(a.upper(), f" {b}", c), theirs.most_similar([b, c], [a], topn=5)),
        (vectors.neighbours(a), theirs.most_similar(a, topn=5)),
    ):
        assert [word for word, _ in ours] == [word for word, _ in wanted]
        assert dict(ours) == pytest.approx(dict(wanted), abs=1e-5)


def test_parallel_offsets_and_unaided_answers_in_closed_form():
    corners = [[1, 1, 0], [1, -1, 0], [-1, 1, 0], [-1, -1, 0], [-1, 1, 2**0.5]]
    vectors = Vectors(tuple("abcde"), np.array(corners, np.float32))
    square = evaluate(vectors, [Question("s", *"abcd")])
    assert (square.accuracy, square.unaided_accuracy, square.parallel) == pytest.approx((1, 1, 1))
    assert evaluate(vectors, [Question("s", *"abdc")]).parallel == pytest.approx(-1)
    nearest = evaluate(vectors, [Question("s", *"aace")])  # b − a + c is c itself
    assert (nearest.accuracy, nearest.unaided_accuracy) == (1, 0)


@pytest.mark.parametrize("binary", [False, True])
def test_gensim_loads_saved_vectors_to_the_last_bit(tmp_path, binary):
    vectors, _ = noisy_grid(0)
    vectors.save(tmp_path / "vectors", binary)
    loaded = KeyedVectors.load_word2vec_format(tmp_path / "vectors", binary=binary)
    assert tuple(loaded.index_to_key) == vectors.words
    np.testing.assert_array_equal(loaded.vectors, vectors.values)


def test_questions_as_people_save_them(tmp_path):
    path, wanted = tmp_path / "q.txt", (Question("family", "man", "woman", "king", "queen"),)
    for text in (": family\r\n\r\nMan\tWoman  King Queen \r\n", ":Family,,,\nman,woman,king,queen"):
        path.write_text(text, "utf-8-sig", newline="")
        assert read_questions(path) == wanted
    for text, message in ((": s\na b c", "line 2: a question has 4 words, not 3"), ("", "no q")):
        path.write_text(text)
        with pytest.raises(InputError, match=message):
            read_questions(path)


def test_words_outside_the_vocabulary():
    vectors = Vectors(("king", "queen"), np.eye(2, dtype=np.float32))
    with pytest.raises(InputError, match=r"'Kingg' is not among the 2 words.*it has king"):
        vectors.neighbours("Kingg")
    with pytest.raises(InputError, match="no question has all four words"):
        evaluate(vectors, [Question("s", "man", "woman", "king", "queen")])


def test_the_official_questions():
    if not (path := find(QUESTIONS)):
        pytest.skip("set COMPGEN_DATA to a folder that holds analogy/questions-words.txt")
    questions = read_questions(path)
    assert (len(questions), len({each.section for each in questions})) == (19_544, 14)
