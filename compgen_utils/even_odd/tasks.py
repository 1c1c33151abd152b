"""Binary numbers to copy or multiply, and which of them training withholds."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from compgen_utils.errors import InputError, check_count

MAX_WIDTH = 40  # well inside the 53 binary digits that a float holds exactly
MAX_LISTED_WIDTH = 10  # of a task that lists every number, all of which make one batch


def digits(numbers: Iterable[int], width: int = 5) -> Tensor:
    """`numbers` as (numbers, `width`) binary digits, with the units digit last.

    >>> cg.even_odd.digits([6], width=3).tolist()
    [[1.0, 1.0, 0.0]]
    """
    top = 2 ** check_count("the width", width, 1, MAX_WIDTH) - 1
    values = [check_count(f"a number of {width} digits", value, 0, top) for value in numbers]
    column = torch.tensor(values, dtype=torch.int64)[:, None]
    return ((column >> torch.arange(width).flip(0)) & 1).double()


def number(bits: Tensor) -> Tensor:
    """The number that each row of `bits` spells.

    >>> cg.even_odd.number(cg.even_odd.digits([6])).tolist()
    [6.0]
    """
    return bits.double() @ 2.0 ** torch.arange(bits.shape[-1], dtype=torch.float64).flip(0)


@dataclass(frozen=True)
class Task:
    """Read a number in `width` binary digits, and write `factor` times it in as many.

    `train` and `test` are the numbers to read.

    >>> cg.even_odd.Task(width=2, train=(0, 2), test=(1, 3)).factor
    1
    """

    width: int
    train: tuple[int, ...]
    test: tuple[int, ...]
    factor: int = 1

    def __post_init__(self) -> None:
        top = 2 ** check_count("the width", self.width, 1, MAX_WIDTH) - 1
        largest = top // check_count("the factor", self.factor, 1, top)
        for part, numbers in (("training", self.train), ("test", self.test)):
            check_count(f"the count of {part} numbers", len(numbers), 1, 2**MAX_LISTED_WIDTH)
            for value in numbers:
                check_count(
                    f"a {part} number whose answer has {self.width} digits", value, 0, largest
                )


def withhold(places: Iterable[int] = (0,), width: int = 5, factor: int = 1) -> Task:
    """Train on the numbers of `width` digits that have 0 at all of `places`; test on the rest.

    Place 0 is the units digit, so the defaults give Marcus's task. With a `factor`, inputs
    gain as many leading zeros as the answers need. `width` is at most 10.

    >>> len(cg.even_odd.withhold(places=(0, 1)).train)
    8
    """
    numbers = range(2 ** check_count("the width", width, 2, MAX_LISTED_WIDTH))
    fixed = {check_count("a fixed digit's place", place, 0, width - 1) for place in places}
    if not 0 < len(fixed) < width:
        raise InputError(f"fix at least one of the {width} digits, and leave at least one free")
    mask = sum(1 << place for place in fixed)
    return Task(
        (numbers[-1] * check_count("the factor", factor, 1, 1024)).bit_length(),
        tuple(value for value in numbers if not value & mask),
        tuple(value for value in numbers if value & mask),
        factor,
    )


def sample(width: int) -> list[int]:
    """The same 200 random numbers each time, all of exactly `width` digits."""
    low = 2 ** (check_count("the width", width, 1, MAX_WIDTH) - 1)
    return [int(value) for value in np.random.default_rng(width).integers(low, 2 * low, 200)]


CHALLENGES = {
    "odd numbers": withhold(),
    "two fixed digits": withhold([0, 1]),
    "larger numbers": Task(10, withhold().train, tuple(range(32, 1024))),
    **{f"times {factor}": withhold(factor=factor) for factor in (2, 4, 8, 3)},
}
