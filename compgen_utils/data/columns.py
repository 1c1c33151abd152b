"""What a column's name, or a key of a JSON object, says about its contents."""

import re
from collections.abc import Sequence

_COMMAND = {
    *("command", "input", "in", "source", "src", "question", "prompt", "query", "instruction"),
    *("text", "sentence", "utterance", "x"),
}
_ANSWER = {
    *("action", "output", "out", "target", "tgt", "trg", "answer", "completion", "response"),
    *("label", "reference", "gold", "truth", "translation", "sequence", "y"),
}
_PREDICTION = {
    *("prediction", "predicted", "predict", "pred", "hypothesis", "hypothese", "hyp", "hypo"),
    *("generated", "generation", "decoded"),
}
_REFERENCE = {
    *("target", "tgt", "trg", "label", "reference", "ref", "gold", "truth", "true", "expected"),
}
_BOOKKEEPING = {"id", "index", "idx", "length", "len", "score", "correct", "probability", "lang"}
_CATEGORY = {"category", "categorie", "type", "case", "group", "kind", "subset"}
_FILLER = {"model", "system", "ground", "raw"}
_KNOWN = _COMMAND | _ANSWER | _PREDICTION | _REFERENCE | _BOOKKEEPING | _CATEGORY | _FILLER
_EVERYDAY = {"in", "out", "x", "y"}  # likelier in an example than in a name of several words


def _words(name: str) -> set[str]:
    if len(name.split()) > 3:
        return set()
    found = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())
    words = {word if word in _KNOWN else word.removesuffix("s") for word in found}
    return words - _EVERYDAY if len(name.split()) > 1 and words - _KNOWN else words


def is_plain(name: str) -> bool:
    """Whether all its words are such as name columns."""
    return bool(words := _words(name)) and words <= _KNOWN


def is_bookkeeping(name: str) -> bool:
    words = _words(name)
    if "correct" in words and words & _ANSWER:
        return False
    return not name.strip() or words == {"unnamed", "0"} or bool(words & _BOOKKEEPING)  # pandas


def is_unfamiliar(name: str) -> bool:
    """Whether a column's name says nothing about it, so that it may hold the commands."""
    words = _words(name) - {"0"}
    answer = words & (_ANSWER | _PREDICTION | _REFERENCE)
    return bool(words) and not answer and not is_bookkeeping(name)


def is_category(name: str) -> bool:
    return bool(_words(name) & _CATEGORY) and not is_bookkeeping(name)


def is_reference(name: str) -> bool:
    words = _words(name)
    return bool(words & (_REFERENCE | {"correct"})) and not words & (_PREDICTION - {"decoded"})


def is_prediction(name: str) -> bool:
    words = _words(name)
    models = words & {"model", "system"} and words & _ANSWER
    return bool(words & _PREDICTION or models) and not (is_bookkeeping(name) or is_reference(name))


def named_columns(names: Sequence[str]) -> tuple[list[int], list[int]]:
    """The places that may hold commands, and those that may hold answers, going by their names."""
    words = {}
    for at, name in enumerate(names):
        last = _words(name.rpartition(".")[2])  # "translation.src" is a source
        if not _words(name) & _BOOKKEEPING:
            words[at] = last if last & _COMMAND and not is_prediction(name) else _words(name)
    answers = [at for at, each in words.items() if each & (_ANSWER | _PREDICTION)]
    commands = [at for at, each in words.items() if each & _COMMAND and at not in answers]
    if not commands:  # such as "input sequence"
        commands = [at for at in answers if words[at] & (_COMMAND - {"text", "sentence"})]
        answers = [at for at in answers if at not in commands]
    return commands, answers


def find_columns(names: Sequence[str], predicted: bool) -> tuple[int | None, int | None]:
    """The places of the command and of the answer, or None where the names do not settle it."""
    commands, answers = named_columns(names)
    if len(answers) > 1 and predicted:
        named = [at for at in answers if is_prediction(names[at])]
        answers = named or [at for at in answers if not is_reference(names[at])]
    elif len(answers) > 1:
        answers = [at for at in answers if not is_prediction(names[at])]

    def only(places: list[int]) -> int | None:
        outermost = min((names[at].count(".") for at in places), default=0)
        places = [at for at in places if names[at].count(".") == outermost]
        return places[0] if len(places) == 1 else None

    return only(commands), only(answers)
