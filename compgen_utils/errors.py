"""The error that every part of the package raises for bad input."""

import math
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from numbers import Integral, Real


class InputError(ValueError):
    """Something the user supplied cannot be used. The message names the cause.

    >>> cg.sem([])
    Traceback (most recent call last):
    compgen_utils.errors.InputError: scores must hold one number for each seed, not shape (0,)
    """


class InputWarning(UserWarning):
    """Something the user supplied was used, and is probably not what they meant."""


def unknown(kind: str, name: object, valid: Iterable[str]) -> InputError:
    """The error for a name that is not among `valid`."""
    return InputError(f"unknown {kind} {name!r}; choose from: {', '.join(valid)}")


@contextmanager
def as_input_error(what: str) -> Iterator[None]:
    """For a block that runs a reader's code: any failure in it is bad input."""
    try:
        yield
    except Exception as error:
        raise InputError(f"{what} failed with {type(error).__name__}: {error}") from error


def too_new(path: object, found: object) -> InputError:
    """The error for a file whose format is that of a later release."""
    return InputError(f"{path} has format {found}; upgrade compgen to read it")


def check_count(name: str, value: object, low: int, high: int) -> int:
    """`value` as a plain int, if it is a whole number from `low` to `high`."""
    if isinstance(value, bool) or not isinstance(value, Integral) or not low <= int(value) <= high:
        raise InputError(f"{name} must be a whole number from {low} to {high:,}, not {value!r}")
    return int(value)


def check_amount(name: str, value: object, low: float, high: float) -> float:
    """`value` as a plain float, if it is a finite number from `low` to `high`."""
    if not (isinstance(value, Real) and math.isfinite(value) and low <= float(value) <= high):
        raise InputError(f"{name} must be a number from {low} to {high}, not {value!r}")
    return float(value)
