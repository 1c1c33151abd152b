"""What a run's data says about its scores, before anything is trained."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from compgen_utils.data.examples import Example, Split
from compgen_utils.errors import InputError
from compgen_utils.seq2seq import word_classes
from compgen_utils.seq2seq.corpus import Tokens
from compgen_utils.seq2seq.family import classes_of, lexicon_of
from compgen_utils.seq2seq.settings import Settings
from compgen_utils.seq2seq.word_classes import WordClass

_SHOWN = 10  # tokens or classes that a sentence lists
_COMMONER = 5  # a word is new to a model if it is this many times commoner in the test set
_PIECE = re.compile(r"\w+|\W")  # a word, or one mark


class Audit(NamedTuple):
    """A manifest keeps these fields, and they are keys of `compgen report --json`."""

    findings: list[str]  # sentences that warn
    word_classes: dict[str, Any] | None  # `classes`, `left_out` and `rebuilt`, if a model uses any


def audit(split: Split, config: Settings) -> Audit:
    """Everything about `split` that would make a score of this model mislead."""
    findings = [*_overlaps(split), *_conflicts(split), *_out_of_reach(split, config.max_actions)]
    if not config.uses_classes:
        return Audit(findings, None)
    classes = classes_of(split.train, config.word_classes)
    uses = _uses(set(split.train))
    left_out = sorted(uses.keys() - set().union(*classes), key=lambda word: (uses[word], word))
    found = {"classes": list(map(list, classes)), "left_out": left_out, "rebuilt": 0}
    if not classes:
        setting = "augment=True" if config.augment else "symmetry"
        return Audit([*findings, f"{setting} has no effect: no words are interchangeable"], found)
    findings += _missed_words(split, left_out, config.word_classes)
    if config.augment and not vars(config).get("symmetry"):
        if not (added := set(word_classes.exchanged(split.train, classes))):
            findings.append("augment=True has no effect: no exchange of words gives a new example")
        rebuilt = sum(example in added for example in split.test)
    else:
        rebuilt = _count_same_form(split, classes)
    if rebuilt:
        findings.append(
            f"exchanging words in training examples rebuilds {rebuilt:,} of {len(split.test):,} "
            "test examples, so the score on those comes from the word classes"
        )
    return Audit(findings, found | {"rebuilt": rebuilt})


def describe_classes(found: dict[str, Any]) -> str:
    """A sentence for an audit's `word_classes`."""
    classes = "; ".join(f"{{{_listed(members)}}}" for members in found["classes"][:_SHOWN])
    if (more := len(found["classes"]) - _SHOWN) > 0:
        classes += f" and {more:,} more"
    text = f"word classes: {classes or 'none'}. In no class: {_listed(found['left_out']) or 'none'}"
    return text if found["rebuilt"] else f"{text}. Exchanges rebuild no test example"


def check_held_out(held_out: Sequence[Example], test: Sequence[Example], what: str) -> None:
    """Refuse examples to choose by, if any of them is a test command."""
    if shared := _shared(held_out, test):
        raise InputError(
            f"{what} overlaps the test set, in {len(shared):,} of its {len(held_out):,} commands, "
            f"such as {_quoted(shared[0].command)}. A choice made on it would use the test labels; "
            "hold out examples that are not in the test set"
        )


def unlearnable(split: Split, limit: int) -> dict[str, Any]:
    """The test set's tokens that training never shows, and its answers longer than `limit`."""
    found: dict[str, Any] = {}
    for side, (kind, part) in enumerate((("words", "commands"), ("actions", "answers"))):
        known = set().union(*(example[side] for example in split.train))
        unseen = [sorted(set(example[side]) - known) for example in split.test]
        counts = Counter(token for tokens in unseen for token in tokens)
        found[f"unseen_{kind}"] = dict(counts.most_common())
        found[f"{part}_with_unseen"] = sum(map(bool, unseen))
    too_long = sum(len(example.actions) > limit for example in split.test)
    return found | {"decoding_limit": limit, "answers_past_limit": too_long}


def _listed(tokens: Sequence[str]) -> str:
    shown = ", ".join(token[:40] for token in tokens[:_SHOWN])
    return f"{shown} and {len(tokens) - _SHOWN:,} more" if len(tokens) > _SHOWN else shown


def _quoted(tokens: Tokens) -> str:
    return repr(" ".join(tokens)[:80])


def _shared(examples: Sequence[Example], others: Sequence[Example]) -> list[Example]:
    """Those of `examples` whose command is among `others`, with any answer."""
    commands = {example.command for example in others}
    return [example for example in examples if example.command in commands]


def _overlaps(split: Split) -> Iterator[str]:
    known = set(split.train)
    for name, part in (("test", split.test), ("dev", split.dev)):
        shared = _shared(part, split.train)
        if same := [example for example in shared if example in known]:
            yield (
                f"{len(same):,} of {len(part):,} {name} examples are also in the training set, "
                f"such as {_quoted(same[0].command)}; a model can answer those from memory"
            )
        if other := [example for example in shared if example not in known]:
            yield (
                f"{len(other):,} of {len(part):,} {name} commands are also in the training set "
                f"with another answer, such as {_quoted(other[0].command)}"
            )
    if shared := _shared(split.dev, split.test):  # which only a run that has begun may have
        yield (
            f"{len(shared):,} of {len(split.dev):,} dev commands are also in the test set, so a "
            "choice made by dev accuracy uses the test labels"
        )


def _conflicts(split: Split) -> Iterator[str]:
    for name, part in (("training", split.train), ("test", split.test)):
        answers = defaultdict(list)
        for command, actions in dict.fromkeys(part):
            answers[command].append(actions)
        if conflicts := [(command, given) for command, given in answers.items() if len(given) > 1]:
            shown = (
                f"{_quoted(command)} → {_quoted(given[0])} or {_quoted(given[1])}"
                for command, given in conflicts[:3]
            )
            yield (
                f"no model can fit all the {name} examples, as {len(conflicts):,} of their inputs "
                f"{'has' if len(conflicts) == 1 else 'have'} more than one answer: "
                f"{'; '.join(shown)}"
            )


def _out_of_reach(split: Split, limit: int) -> Iterator[str]:
    counts, size = unlearnable(split, limit), len(split.test)
    sides = (
        ("word", "commands", "all are read as one unknown word"),
        ("action", "answers", "no model can write them"),
    )
    for side, (kind, part, consequence) in enumerate(sides):
        if unseen := list(counts[f"unseen_{kind}s"]):
            known = set().union(*(example[side] for example in split.train))
            yield (
                f"{len(unseen):,} test {kind}{'s' if len(unseen) > 1 else ''} unseen in training, "
                f"in {counts[f'{part}_with_unseen']:,} of {size:,} {part} ({consequence}): "
                f"{_listed(unseen)}{_punctuation_hint(unseen, known)}"
            )
    if too_long := counts["answers_past_limit"]:
        yield (
            f"{too_long:,} of {size:,} test answers are longer than the decoding limit of "
            f"{limit:,} actions, and count as wrong; the setting max_actions raises it"
        )


def _punctuation_hint(unseen: Sequence[str], known: Iterable[str]) -> str:
    """Advice, if an `unseen` token has marks in it and training shows some of its pieces."""
    familiar = {piece for token in known for piece in _PIECE.findall(token)}
    for token in unseen:
        if len(pieces := _PIECE.findall(token)) > 1 and not familiar.isdisjoint(pieces):
            return (
                ". Only spaces separate tokens, so split punctuation off in every file: "
                f"{_quoted(tuple(pieces))} for {_quoted((token,))}"
            )
    return ""


def _uses(examples: Iterable[Example]) -> Counter[str]:
    """How many of the commands have each word."""
    return Counter(word for example in examples for word in set(example.command))


def _missed_words(split: Split, left_out: Sequence[str], method: str) -> Iterator[str]:
    """Of the words in no class, the tested ones that mean an action or that training hardly has."""
    train = set(split.train)
    trained, tested = _uses(train), _uses(split.test)
    lexicon = lexicon_of(split.train, method)

    def is_new(word: str) -> bool:
        return tested[word] / len(split.test) > _COMMONER * trained[word] / len(train)

    if missed := [word for word in left_out if tested[word] and (word in lexicon or is_new(word))]:
        words = set(missed)
        count = sum(not words.isdisjoint(example.command) for example in split.test)
        yield (
            f"{count:,} of {len(split.test):,} test commands have a word that was left out of "
            f"every class, and is never exchanged: {_listed(missed)}. A word joins a class if it "
            "has one action, and takes a member's place in an otherwise equal training example"
        )


def _count_same_form(split: Split, classes: Sequence[WordClass]) -> int:
    """How many test examples become a training example by any exchanges within classes."""
    lexicon = {word: action for members in classes for word, action in members.items()}
    kind = {word: number for number, members in enumerate(classes) for word in members}

    def form(example: Example) -> tuple[object, ...]:
        frame, fillers = word_classes.blanked(*example, lexicon)
        return frame, *map(kind.get, fillers)

    train = set(split.train)
    forms = set(map(form, train))
    return sum(example not in train and form(example) in forms for example in split.test)
