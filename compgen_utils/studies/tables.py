"""Reading the tables of conditions and of claims, which are TOML files.

One entry of a table can stand for many rows:

- `each` lists variations. A row is made of each, on top of the entry. `and_each` is a second such
  list, and then a row is made of every pair. `settings` add up, and other values are replaced.
- A value that is a list makes a row of each of its items.
- In text, `{name}` stands for the row's value of `name`.
"""

import tomllib
from collections.abc import Container, Iterator
from itertools import product
from pathlib import Path
from typing import Any

Row = dict[str, Any]


def read_table(path: Path, whole: Container[str] = ()) -> dict[str, list[Row]]:
    """The rows under each heading. A list in a column of `whole` is one value, and not several."""
    entries = tomllib.loads(path.read_text("utf-8"))
    return {
        heading: [row for entry in listed for row in _rows(entry, whole)]
        for heading, listed in entries.items()
    }


def _rows(entry: Row, whole: Container[str]) -> Iterator[Row]:
    variations = product(entry.pop("each", [{}]), entry.pop("and_each", [{}]))
    for parts in variations:
        varied = entry | parts[0] | parts[1]
        if "settings" in varied:
            added = [part.get("settings", {}) for part in (entry, *parts)]
            varied["settings"] = added[0] | added[1] | added[2]
        lists = {k: x for k, x in varied.items() if isinstance(x, list) and k not in whole}
        for items in product(*lists.values()):
            row = varied | dict(zip(lists, items, strict=True))
            yield _filled(row, row)


def _filled(value: Any, row: Row) -> Any:
    """`value` with each `{name}` filled in. One that stands alone keeps its type."""
    if isinstance(value, dict):
        return {key: _filled(item, row) for key, item in value.items()}
    if isinstance(value, list):
        return [_filled(item, row) for item in value]
    if not isinstance(value, str) or "{" not in value:
        return value
    if value[0] + value[-1] == "{}" and value[1:-1] in row:
        return _filled(row[value[1:-1]], row)
    return _filled(value.format_map(row), row)
