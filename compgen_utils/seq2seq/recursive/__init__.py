"""The `recursive` family: a grammar induced from the training examples, with no gradients."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import ClassVar, cast

import numpy as np

from compgen_utils.errors import InputError
from compgen_utils.seq2seq.corpus import (
    ABSENT,
    Decoded,
    Ids,
    Pairs,
    Tokens,
    Vocabulary,
    matches,
    padded,
)
from compgen_utils.seq2seq.engines import FIXED, Floats, Learner, State, Weights
from compgen_utils.seq2seq.family import Family, Look, Setup
from compgen_utils.seq2seq.recursive.induction import (
    Grammar,
    Inducer,
    Phrase,
    Rule,
    Symbols,
    starting_lexicon,
)
from compgen_utils.seq2seq.settings import Settings

_BATCHES = {"batch": 64, "buckets": 1}
_SAMPLE = 200  # examples that are kept as they come; as many again are kept for being mistakes
_PATTERNS, _TEMPLATES, _STUDIED = (FIXED + name for name in ("patterns", "templates", "studied"))


def _symbols(row: Sequence[int], names: Sequence[str] | None = None, first: int = 0) -> Symbols:
    """A stored row has ids above 0, and variables below. Without `names`, an id names itself."""
    return tuple(~x if x < 0 else names[x - first] if names else str(x) for x in row if x)


def _tokens(ids: Ids) -> list[Tokens]:
    return [tuple(str(x) for x in row if x) for row in ids.tolist()]


def _phrases(pairs: Pairs) -> list[Phrase]:
    return list(zip(_tokens(pairs.source), _tokens(pairs.target), strict=True))


def grammar_of(weights: Weights, vocabulary: Vocabulary | None = None) -> Grammar:
    """The grammar in a checkpoint of `recursive`, in the words of `vocabulary` or else in ids."""
    if _PATTERNS not in weights:
        raise InputError("these weights hold no grammar; only `recursive` has one")
    words, actions = (vocabulary.words, vocabulary.actions) if vocabulary else (None, None)
    rows = zip(weights[_PATTERNS].tolist(), weights[_TEMPLATES].tolist(), strict=True)
    rules = [Rule(_symbols(left, words, 2), _symbols(right, actions, 1)) for left, right in rows]
    lexicon = {str(left[0]): cast(Tokens, right) for left, right in rules if len(left) == 1}
    return Grammar(lexicon, tuple(rule for rule in rules if len(rule.pattern) > 1))


def _stored(grammar: Grammar, studied: Sequence[int]) -> Weights:
    rules = [*(Rule((word,), x) for word, x in grammar.lexicon.items()), *grammar.rules]
    patterns, templates = (
        padded([[~x if isinstance(x, int) else int(x) for x in rule[side]] for rule in rules])
        for side in (0, 1)
    )
    arrays = {_PATTERNS: patterns, _TEMPLATES: templates, _STUDIED: np.array(studied, np.int32)}
    return cast(Weights, arrays)


class RulesEngine:
    """A step answers a batch, and induces the grammar again if it has added to its sample.

    A seed decides the order of the examples, and so which of them are in the sample.
    A loss is the share of examples answered wrongly. `train` is needed to start a seed.
    """

    def __init__(self, config: Settings, train: Sequence[Phrase] = ()) -> None:
        self._limit, self._train = config.max_actions, train

    @cached_property
    def _inducer(self) -> Inducer:
        distinct = sorted(set(self._train))
        return Inducer(starting_lexicon(_phrases(Vocabulary.of(distinct).pairs(distinct))))

    def initial(self, seed: int) -> Weights:
        return _stored(Grammar(self._inducer.lexicon, ()), [])

    def load(self, states: dict[int, State]) -> None:
        (state,) = states.values()
        self._grammar = grammar_of(state.weights)
        self._studied: list[int] = state.weights[_STUDIED].tolist()

    def state(self, seed: int) -> State:
        return State.fresh(_stored(self._grammar, self._studied))

    def train(self, pairs: Pairs, batches: Ids, first: int) -> Floats:
        losses = [self._step(pairs, rows[rows != ABSENT]) for rows in batches[0]]
        return np.array([losses], np.float32)

    def _step(self, pairs: Pairs, rows: Ids) -> float:
        known: dict[Tokens, Tokens | None] = {}
        examples, mistakes, before = _phrases(pairs.take(rows)), 0, len(self._studied)
        for row, example in zip(rows.tolist(), examples, strict=True):
            wrong = self._grammar.answer(example[0], self._limit, known) != example[1]
            mistakes += wrong
            room = len(self._studied) < (2 * _SAMPLE if wrong else _SAMPLE)
            if room and row not in self._studied and self._inducer.can_study(example):
                self._studied.append(row)
        # While the sample fills, a grammar that is right so far may still be made simpler.
        if len(self._studied) > before:
            self._grammar = self._inducer.induce(_phrases(pairs.take(np.array(self._studied))))
        return mistakes / len(rows)

    def loss(self, weights: Weights, pairs: Pairs) -> float:
        return 1 - float(matches(self.decode(weights, pairs.source).actions, pairs.target).mean())

    def decode(self, weights: Weights, source: Ids) -> Decoded:
        """A command that is parsed has probability 1. Any other gets no actions, and 0.5."""
        grammar, out = grammar_of(weights), Decoded.blank(len(source), self._limit)
        known: dict[Tokens, Tokens | None] = {}
        for row, words in enumerate(_tokens(source)):
            if (actions := grammar.answer(words, self._limit, known)) is None:
                out.log_probability[row] = math.log(0.5)
            else:
                out.actions[row, : len(actions)] = list(map(int, actions))
        return out


class Recursive(Family[Settings]):
    # From Tol's palette, as the rest of Okabe and Ito's is too pale or taken.
    models: ClassVar = {"recursive": Look("Recursive", "#332288")}
    settings = Settings
    presets: ClassVar = {
        "smoke": _BATCHES | {"batch": 8, "steps": 10, "checkpoints": 2},
        "quick": _BATCHES | {"steps": 100, "checkpoints": 2},
        "book": _BATCHES | {"steps": 400, "checkpoints": 4},
        "paper": _BATCHES | {"steps": 2000},
    }
    engines = ("grammar",)
    architecture = "recursive"

    def start(self, config: Settings, setup: Setup) -> Learner:

        return RulesEngine(config, setup.train)
