"""Telling a reader whether an exercise is solved, without stopping the notebook."""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def check(name: str) -> Iterator[None]:
    """Run the assertions in a `with` block, and print the verdict on the exercise `name`.

    >>> with cg.check("Exercise 1"):
    ...     assert 1 + 1 == 2
    Exercise 1 is correct.
    """
    try:
        yield
    except NotImplementedError:
        print(f"{name} is not solved yet. Write your code above, and run the cell again.")
    except AssertionError as error:
        print(f"{name} is not right yet. {error}".rstrip())
    except Exception as error:
        line = traceback.extract_tb(error.__traceback__)[-1].line
        print(f"{name} is not right yet. It raised {type(error).__name__}: {error}\n  {line}")
    else:
        print(f"{name} is correct.")
