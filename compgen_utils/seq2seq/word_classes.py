"""Words that the training data treats alike, found without naming any.

A swap is a pair of words with direct evidence. A class joins words through any chain of evidence.
"""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, combinations
from typing import NamedTuple

from compgen_utils.seq2seq.corpus import Tokens

Examples = Iterable[tuple[Tokens, Tokens]]
WordClass = dict[str, str]  # each member, and the action that it means
Frame = tuple[tuple[str | int, ...], tuple[str | int, ...]]  # an example with numbered blanks
_MAX_EXCHANGES = 10  # of one example, so that large classes do not swell the data without bound


def exchange(tokens: Tokens, a: str, b: str) -> Tokens:
    return tuple(b if token == a else a if token == b else token for token in tokens)


def tied_actions(train: Examples) -> dict[str, set[str]]:
    """For each word that has any, the actions that occur in exactly the same `train` examples.

    >>> cg.tied_actions(cg.load_split("colours").train)["dax"]
    {'RED'}
    """
    with_word, with_action = defaultdict(set), defaultdict(set)
    for row, (command, actions) in enumerate(train):
        for word in command:
            with_word[word].add(row)
        for action in actions:
            with_action[action].add(row)
    found_in = defaultdict(set)
    for action, rows in with_action.items():
        found_in[frozenset(rows)].add(action)
    tied = {word: found_in[frozenset(rows)].copy() for word, rows in sorted(with_word.items())}
    return {word: actions for word, actions in tied.items() if actions}


def find_lexicon(examples: Examples) -> dict[str, str]:
    """A word is taken to mean an action that is tied to it: of several, the alphabet's last."""
    return {word: max(actions) for word, actions in tied_actions(examples).items()}


class Swap(NamedTuple):
    """Exchanging two words in a command exchanges two actions in its answer."""

    words: tuple[str, str]
    actions: tuple[str, str]

    def command(self, command: Tokens) -> Tokens:
        return exchange(command, *self.words)

    def answer(self, actions: Tokens) -> Tokens:
        return exchange(actions, *self.actions)


class _Neighbours:
    """Finds the training commands that are one exchange from a command, without trying each."""

    def __init__(self, train: Examples) -> None:
        self.known = dict(train)
        self.lexicon = find_lexicon(self.known.items())
        self._fillers: dict[tuple[str | None, ...], list[str]] = defaultdict(list)
        for command in self.known:
            for word, frame in self._frames(command).items():
                self._fillers[frame].append(word)

    def _frames(self, command: Tokens) -> dict[str, tuple[str | None, ...]]:
        words = (word for word in command if word in self.lexicon)
        return {word: tuple(None if x == word else x for x in command) for word in words}

    def swaps(self, command: Tokens) -> Iterator[Swap]:
        frames = self._frames(command)
        pairs = [(a, b) for a in frames for b in self._fillers.get(frames[a], ()) if a != b]
        pairs += [
            pair for pair in combinations(frames, 2) if exchange(command, *pair) in self.known
        ]
        for a, b in map(sorted, pairs):
            yield Swap((a, b), (self.lexicon[a], self.lexicon[b]))

    def valid(self) -> set[Swap]:
        verdicts: dict[Swap, bool] = {}
        for command, actions in self.known.items():
            for swap in self.swaps(command):
                if verdicts.get(swap, True):
                    verdicts[swap] = self.known[swap.command(command)] == swap.answer(actions)
        return {swap for swap, holds in verdicts.items() if holds}


def find_swaps(train: Examples) -> list[Swap]:
    """Every swap that some pair of examples in `train` shows and no pair contradicts.

    >>> cg.find_swaps(cg.hold_out("run", primitive="run").train)[0].words
    ('jump', 'look')
    """
    return sorted(_Neighbours(train).valid())


def pseudo_label(
    command: Tokens, known: Mapping[Tokens, Tokens], swaps: Iterable[Swap]
) -> Tokens | None:
    """The answer to a `known` command that is one swap away, swapped back, if all such agree."""
    usable = (swap for swap in swaps if swap.words[0] in command or swap.words[1] in command)
    found = {s.answer(known[s.command(command)]) for s in usable if s.command(command) in known}
    return found.pop() if len(found) == 1 else None


def pseudo_labels(train: Examples, commands: Iterable[Tokens]) -> dict[Tokens, Tokens]:
    """The commands that one swap turns into a training command, with its answer swapped back."""
    neighbours = _Neighbours(train)
    valid, known = neighbours.valid(), neighbours.known
    labels = {x: pseudo_label(x, known, valid.intersection(neighbours.swaps(x))) for x in commands}
    return {command: label for command, label in labels.items() if label is not None}


def blanked(command: Tokens, actions: Tokens, lexicon: dict[str, str]) -> tuple[Frame, Tokens]:
    """The example with the lexicon's words and actions numbered as they come, and those words."""
    fillers = tuple(dict.fromkeys(word for word in command if word in lexicon))
    words = {word: blank for blank, word in enumerate(fillers)}
    meant = {lexicon[word]: blank for word, blank in words.items()}
    frame = tuple(words.get(x, x) for x in command), tuple(meant.get(x, x) for x in actions)
    return frame, fillers


def find_classes(examples: Examples) -> list[WordClass]:
    """Classes of words that fill the same blank of one of `examples`, in command and answer.

    A class is dropped if two examples differ only in its members and yet are answered differently.

    >>> cg.find_classes(cg.load_split("colours").train)[0]["dax"]
    'RED'
    """
    from scipy.cluster.hierarchy import DisjointSet

    distinct = sorted(set(examples))
    lexicon = find_lexicon(distinct)
    claims = Counter(lexicon.values())
    lexicon = {word: action for word, action in lexicon.items() if claims[action] == 1}
    filled = [blanked(command, actions, lexicon) for command, actions in distinct]
    alike, first = DisjointSet(lexicon), dict[Frame, Tokens]()
    for frame, fillers in filled:
        for a, b in zip(first.setdefault(frame, fillers), fillers, strict=True):
            alike.merge(a, b)
    answers: dict[object, object] = {}
    refuted: set[str] = set()
    for (command, answer), fillers in filled:
        kinds = tuple(alike[word] for word in fillers)
        if answers.setdefault((command, kinds), answer) != answer:
            refuted.update(kinds)
    classes = sorted(sorted(words) for words in alike.subsets() if len(words) > 1)
    return [
        {word: lexicon[word] for word in words}
        for words in classes
        if alike[words[0]] not in refuted
    ]


def by_majority(examples: Examples) -> dict[Tokens, Tokens]:
    """Each command's commonest answer, or of several the first."""
    answers: dict[Tokens, Counter[Tokens]] = defaultdict(Counter)
    for command, actions in examples:
        answers[command][actions] += 1
    return {command: counts.most_common(1)[0][0] for command, counts in answers.items()}


def one_of_each(examples: Examples, classes: Sequence[WordClass]) -> list[tuple[Tokens, Tokens]]:
    """One example for each command that a model can tell apart if a class's members look alike.

    It is one with most different words, since those show best which word made which action. Of
    those, it is one whose answer has the commonest form.
    """
    first = {word: min(members) for members in classes for word in members}
    lexicon = {word: action for members in classes for word, action in members.items()}
    alike: dict[Tokens, list[tuple[Tokens, Tokens]]] = defaultdict(list)
    for example in sorted(examples, key=lambda example: -len(set(example[0]))):
        group = alike[tuple(first.get(word, word) for word in example[0])]
        if not group or len(set(example[0])) == len(set(group[0][0])):
            group.append(example)
    kept = []
    for group in alike.values():
        frames = [blanked(*example, lexicon)[0] for example in group]
        like_first = Counter(frame for frame in frames if frame[0] == frames[0][0])
        kept.append(group[frames.index(like_first.most_common(1)[0][0])])
    return kept


def exchanged(examples: Examples, classes: Sequence[WordClass]) -> list[tuple[Tokens, Tokens]]:
    """The new examples that come of exchanging two words of a class, and their two actions."""
    known, found = by_majority(examples), []
    class_of = {word: members for members in classes for word in members}
    rng = random.Random(0)
    for command, actions in known.items():
        members = {word: class_of[word][word] for word in command if word in class_of}
        options = [(a, b) for a in members for b in class_of[a] if a != b]
        for a, b in rng.sample(options, min(len(options), _MAX_EXCHANGES)):
            meant = class_of[a][a], class_of[a][b]
            synonym = any(x in meant for word, x in members.items() if word not in (a, b))
            if not synonym and (new := exchange(command, a, b)) not in known:
                found.append((new, exchange(actions, *meant)))
    return sorted(by_majority(found).items())


# The same by counting, so that wrong labels and synonyms do not hide a meaning or a class


_USUAL = 0.8  # the least share of a word's examples that must have its action
_STRAY = 0.1  # the share of other examples that may have it, or of a class's that may disagree
_SYNONYMS = 4  # an action that needs more words than this to explain it is grammar
_NOISE, _CHANCE = 0.05, 1e-5  # wrong labels, and how seldom they should pass for a second rule
_Uses = dict[tuple[object, ...], list[tuple[Frame, Tokens]]]


def estimate_lexicon(examples: Examples) -> dict[str, str]:
    """Each word that seems to stand for an action in `examples`, and that action.

    An action belongs to a few words if it is nearly always there with them, and seldom without.

    >>> cg.estimate_lexicon(cg.load_split("colours").train)["dax"]
    'RED'
    """
    examples = list(examples)
    rows_of: list[dict[str, set[int]]] = [defaultdict(set), defaultdict(set)]
    for row, example in enumerate(examples):
        for side, tokens in zip(rows_of, example, strict=True):
            for token in tokens:
                side[token].add(row)
    (with_word, with_action), candidates = rows_of, defaultdict(list)
    for action, rows in with_action.items():
        beside = Counter(chain.from_iterable(set(examples[row][0]) for row in rows))
        likely = [word for word, n in beside.items() if n >= _USUAL * len(with_word[word])]
        words, explained = [], set[int]()
        for word in sorted(likely, key=lambda word: (-beside[word], word)):
            if len(with_word[word] - explained) > len(with_word[word]) / 2:
                words.append(word)
                explained |= with_word[word]
        stray = len(rows - explained) > _STRAY * (len(examples) - len(explained))
        if len(words) <= _SYNONYMS and not stray:
            for word in words:
                overlap = beside[word] / len(rows | with_word[word])
                candidates[word].append((overlap, action))
    return {word: max(candidates[word])[1] for word in sorted(candidates)}


def estimate_classes(examples: Examples) -> list[WordClass]:
    """Classes of words that fill the same blank of some of `examples`, and mostly behave alike.

    Words that two well-attested rules tell apart go into separate classes.

    >>> sorted(cg.estimate_classes(cg.load_split("colours").train)[0])
    ['dax', 'lug', 'wif', 'zup']
    """
    from scipy.cluster.hierarchy import DisjointSet

    examples = list(examples)
    lexicon = estimate_lexicon(examples)
    filled = [blanked(*example, lexicon) for example in sorted(by_majority(examples).items())]
    blanks: dict[str, Counter[object]] = {word: Counter() for word in lexicon}
    alike, first = DisjointSet(lexicon), dict[object, str]()
    for frame, fillers in filled:
        for place, word in enumerate(fillers):
            alike.merge(first.setdefault((frame, place), word), word)
            blanks[word][frame, place] += 1
    rivals = _rivals(_uses(filled, {word: alike[word] for word in lexicon}))
    groups = [part for words in alike.subsets() for part in _split(words, rivals, blanks)]
    kind = {word: min(words) for words in groups for word in words}
    compared, contradicted = Counter[object](), Counter[object]()
    for (_, *kinds), uses in _uses(filled, kind).items():
        if len(uses) == 1:
            continue
        agreeing = max(Counter(frame for frame, _ in uses).values())
        for each in set(kinds):
            compared[each] += len(uses)
            contradicted[each] += len(uses) - agreeing
    kept = (x for x in groups if len(x) > 1 and contradicted[min(x)] <= _STRAY * compared[min(x)])
    return [{word: lexicon[word] for word in words} for words in sorted(map(sorted, kept))]


def _uses(filled: Iterable[tuple[Frame, Tokens]], kind: dict[str, str]) -> _Uses:
    """The examples in groups whose commands differ only in words of one `kind`."""
    uses: _Uses = defaultdict(list)
    for frame, fillers in filled:
        uses[frame[0], *map(kind.get, fillers)].append((frame, fillers))
    return uses


def _rivals(groups: _Uses) -> dict[str, set[str]]:
    """For each word, those that give one command another answer too often for chance."""
    from scipy.special import bdtrc

    rivals: dict[str, set[str]] = defaultdict(set)
    for uses in groups.values():
        ranked = Counter(frame for frame, _ in uses).most_common()
        rules = {frame for frame, n in ranked if bdtrc(n - 1, len(uses), _NOISE) < _CHANCE}
        if len(rules) < 2:
            continue
        by_blank = []  # for each blank, the answers that go with each word in it
        for place in range(len(uses[0][1])):
            answers: dict[str, Counter[Frame]] = defaultdict(Counter)
            for frame, fillers in (use for use in uses if use[0] in rules):
                answers[fillers[place]][frame] += 1
            by_blank.append(answers)
        deciding = max(by_blank, key=lambda x: sum(max(n.values()) - 1 for n in x.values()))
        rule = {word: counts.most_common(1)[0][0] for word, counts in deciding.items()}
        for word in rule:
            rivals[word] |= {other for other in rule if rule[other] != rule[word]}
    return rivals


def _split(
    words: set[str], rivals: dict[str, set[str]], blanks: dict[str, Counter[object]]
) -> list[set[str]]:
    """Each word joins the part that has no rival of it, and that most often fills its blanks."""
    parts: list[tuple[set[str], Counter[object]]] = []
    for word in sorted(words, key=lambda x: (not rivals.get(x), -blanks[x].total(), x)):
        allowed = [part for part in parts if part[0].isdisjoint(rivals.get(word, ()))]
        if not allowed:
            allowed = [(set(), Counter())]
            parts += allowed
        members, filled = max(allowed, key=lambda x: sum(x[1][blank] for blank in blanks[word]))
        members.add(word)
        filled.update(blanks[word])
    return [members for members, _ in parts]
