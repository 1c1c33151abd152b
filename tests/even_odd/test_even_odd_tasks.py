"""Numbers, their digits, and what a task withholds."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from compgen_utils.errors import InputError
from compgen_utils.even_odd import CHALLENGES, Task, digits, number, withhold
from compgen_utils.even_odd.tasks import sample


@given(st.integers(1, 40), st.data())
def test_digits_are_python_s_binary_notation(width, data):
    value = data.draw(st.integers(0, 2**width - 1))
    row = digits([value], width)
    assert "".join(str(int(digit)) for digit in row[0]) == format(value, f"0{width}b")
    assert number(row).item() == value


def test_the_default_is_marcus_s_task():
    assert withhold() == Task(5, tuple(range(0, 32, 2)), tuple(range(1, 32, 2)))


@given(st.integers(2, 7), st.integers(1, 9), st.data())
def test_training_fixes_the_chosen_digits_and_no_others(width, factor, data):
    places = data.draw(st.sets(st.integers(0, width - 1), min_size=1, max_size=width - 1))
    task = withhold(places, width, factor)
    assert sorted(task.train + task.test) == list(range(2**width))
    assert {p for p in range(width) if not any(n >> p & 1 for n in task.train)} == places
    assert len(task.train) == 2 ** (width - len(places))
    assert task.width == len(format(factor * (2**width - 1), "b"))


def test_no_challenge_tests_on_a_training_number():
    assert not any(set(task.train) & set(task.test) for task in CHALLENGES.values())


@pytest.mark.parametrize("width", [1, 6, 40])
def test_a_sample_uses_its_whole_width(width):
    assert {value.bit_length() for value in sample(width)} == {width}


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: digits([32]), "5 digits must be a whole number from 0 to 31, not 32"),
        (lambda: digits([1.5]), "not 1.5"),
        (lambda: digits([1], 41), "width must be a whole number from 1 to 40"),
        (lambda: withhold([]), "fix at least one"),
        (lambda: withhold([0, 1], 2), "leave at least one free"),
        (lambda: withhold([5]), "place must be a whole number from 0 to 4"),
        (lambda: withhold(width=11), "from 2 to 10"),
        (lambda: withhold(factor=0), "factor"),
        (lambda: Task(5, (), (1,)), "count of training numbers"),
        (lambda: Task(5, (2,), (16,), factor=2), "test number whose answer has 5 digits"),
    ],
)
def test_bad_input_is_named(call, cause):
    with pytest.raises(InputError, match=cause):
        call()
