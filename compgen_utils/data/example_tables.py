"""Where a table of examples has its header, its commands, its answers and its categories."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import partial

from compgen_utils.data import columns as names
from compgen_utils.data import layouts, tables
from compgen_utils.data.layouts import Lines, Table
from compgen_utils.data.tables import Column, Header, LineError
from compgen_utils.data.tokens import MARKER

_LABEL = re.compile(r"\s*([\w.+/>:=-]++\s*+){0,3}")  # and not the end of an answer cut at a comma


def find_table(file: Lines, wanted: Sequence[Column] = ()) -> Table | None:
    """The file as a table, or None if it is in SCAN's format."""
    if layout := layouts.marked_layout(file):
        return layouts.json_table(file) if layout == "jsonl" else None
    file, stated = layouts.without_separator_line(file)
    head = file.head()
    if not head or (MARKER.match(head[0].lstrip()) and not {"csv", "tsv"} & {*file.suffixes}):
        return None  # a damaged first line, which that reader explains best
    everywhere = [each for each in "\t,;" if all(each in line.strip(" ") for line in head)]
    # Between spaces, as in a logical form, a comma or a semicolon is likelier a token.
    everywhere.sort(key=lambda x: x != "\t" and all(x not in y.replace(f" {x} ", "") for y in head))
    certain = stated or ("\t" if "\t" in everywhere else "")
    is_header = partial(_is_header, file)
    if table := layouts.headed_table(file, certain or tables.DELIMITERS, wanted, is_header):
        return table
    suffix = [layouts.DELIMITERS[each] for each in file.suffixes if each in ("tsv", "csv")]
    guesses = [*certain, *everywhere, *suffix[-1:], *(x for x in "\t," if x in head[0])]
    return layouts.delimited_table(file, guesses[0]) if guesses else None


def _is_header(file: Lines, header: Header) -> bool:
    """Whether a line names the columns. An example, "go in" to "MOVE OUT", may look as if so."""
    commands, answers = names.named_columns(header.names)
    plain = [at for at, name in enumerate(header.names) if names.is_plain(name)]
    telling = [at for at in plain if len(header.names[at]) > 3 or len(plain) > 1]
    if not (commands and answers) and not {*commands, *answers} & {*telling}:
        return False
    above = list(tables.filled(enumerate(file.lines[: header.line - 1], start=1)))
    try:
        table = layouts.delimited_table(file, header.delimiter, header)
    except LineError:
        return bool(commands and answers)
    known = [set(" ".join(table.column(at)).split()) for at in range(len(header.names))]
    wide = [
        cells for cells in (line.split(header.delimiter)[1:] for _, line in above) if any(cells)
    ]
    if wide and (len(plain) < 2 or not table.rows or len(wide) > 2):
        return False
    for cells in wide:  # a title has no cell that is like those in its column
        if any(seen.intersection(x.split()) for x, seen in zip(cells, known[1:], strict=False)):
            return False
    if not (commands and answers):  # one familiar name, so the rest must be like names too
        others = [at for at in range(table.width) if at not in telling]
        tokens = [(header.names[at].split(), known[at]) for at in others]
        unlike = all(len(words) <= 3 and seen.isdisjoint(words) for words, seen in tokens)
        return unlike and (len(plain) > 1 or len(table.rows) > 1) and not _like_cells(table, others)
    pair = [(at, header.names[at].split()) for at in (commands[0], answers[0])]
    if any(word in known[at] and not names.is_plain(word) for at, name in pair for word in name):
        return False
    return not all({*name} <= known[at] for at, name in pair)


def _like_cells(table: Table, places: Sequence[int]) -> bool:
    """Whether the columns hold single words, as in a dictionary, so that a name could be one."""
    return bool(places) and all(len(x.split()) <= 1 for at in places for x in table.column(at))


def choose_columns(table: Table, wanted: Sequence[Column], option: str) -> list[int]:
    """The places of the command, the answer, and the category if there is one."""
    option += " COMMAND,ANSWER[,CATEGORY]"
    places = table.places(wanted, option) or _named(table) or _unnamed(table)
    constant = places and len({*table.column(places[0])}) == 1 < len({*table.column(places[1])})
    if not places or (constant and table.width > 2 and not wanted):
        raise table.refusal("cannot tell which COLUMNS hold the commands and the answers", option)
    spare = [at for at in range(table.width) if at not in places]
    if table.names:
        spare = [at for at in spare if names.is_unfamiliar(table.names[at])]
        if named := [at for at in spare if names.is_category(table.names[at])]:
            return [*places, *named][:3]
    third = table.width == 3 and len(spare) == 1 and _like_categories(table.column(spare[0]))
    return places + spare if third else places


def _named(table: Table) -> list[int]:
    command, answer = names.find_columns(table.names, predicted=False)
    if command is not None and answer is not None:
        return [command, answer]
    left = table.first_columns() if table.names else []
    for is_other in (names.is_bookkeeping, names.is_category):
        if len(left) > 2:
            left = [at for at in left if not is_other(table.names[at])]
    if len(left) != 2:
        return []
    return left[::-1] if command == left[1] or answer == left[0] else left


def _unnamed(table: Table) -> list[int]:
    if table.names or table.width > 3:
        return []
    if table.width == 3:  # a command, its answer and a category, unless the first is an id
        ids = all(re.fullmatch(r"\S*\d\S*", cell.strip()) for cell in table.column(0))
        if ids or not _like_categories(table.column(2)) or _repeats_more(table):
            return []
    return [0, 1]


def _like_categories(cells: Sequence[str]) -> bool:
    few = len({*cells}) <= max(25, len(cells) // 4)
    return few and all(map(_LABEL.fullmatch, cells)) and any(cells)


def _repeats_more(table: Table) -> bool:
    """Whether the first column is more like a category than the last."""
    return len({*table.column(0)}) < len({*table.column(2)})


def doubts(table: Table, places: Sequence[int]) -> str | None:
    """What may be wrong with a choice of columns that the user did not make."""
    if table.names:
        spare = [name for at, name in enumerate(table.names) if at not in places[:2]]
        if spare := [x for x in spare if names.is_unfamiliar(x) and not names.is_category(x)]:
            command, answer = (table.name(at) for at in places[:2])
            chosen = f"{command!r} is read as the commands and {answer!r} as the answers"
            return f"{chosen}, not {tables.listed(spare)}"
    elif not table.is_json and (all(names.named_columns(table.rows[0][1])) or _stands_apart(table)):
        return f"line {table.line} is read as an example, though it may be a header"
    return None


def _stands_apart(table: Table) -> bool:
    """Whether the first row is short and has words of its own, where no other near it does."""
    words = [" ".join(row[:2]).split() for _, row in table.rows]
    counts = Counter(word for row in words for word in {*row})
    alone = [all(counts[word] == 1 for word in row) for row in words[:100]]
    return len(alone) > 4 and alone[0] and sum(alone) == 1 and len(words[0]) <= 4
