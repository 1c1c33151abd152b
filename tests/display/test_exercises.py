import pytest

from compgen_utils.display.chapter import check


def unsolved(x):
    raise NotImplementedError


def broken(x):
    return x + "1"


@pytest.mark.parametrize(
    ("answer", "verdict"),
    [
        (lambda x: 2 * x, "Exercise 1 is correct.\n"),
        (lambda x: x, "Exercise 1 is not right yet. Twice 3 is 6.\n"),
        (unsolved, "Exercise 1 is not solved yet."),
        (broken, "It raised TypeError: unsupported operand"),
        (broken, '\n  return x + "1"\n'),
    ],
)
def test_each_outcome_has_its_verdict(capsys, answer, verdict):
    with check("Exercise 1"):
        if answer(3) != 6:
            raise AssertionError("Twice 3 is 6.")
    assert verdict in capsys.readouterr().out


def test_an_interruption_still_stops_the_cell():
    with pytest.raises(KeyboardInterrupt), check("Exercise 1"):
        raise KeyboardInterrupt
