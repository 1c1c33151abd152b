"""Words that the training data treats alike, found without naming any.

A swap is a pair of words with direct evidence. A class joins words through any chain of evidence.
"""

import random
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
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


Blanked = tuple[str | None, ...]  # tokens, with None wherever one word or one action stood
_MANY = 16  # words, from which a set of them is worth keeping as bits


def _blank(tokens: Tokens, token: str) -> Blanked:
    return tuple(None if each == token else each for each in tokens)


class Swaps:
    """The swaps that some pair of training examples shows, and no pair contradicts.

    A class of n words has n² swaps, so they are listed only on request. A word's partners are the
    bits of one number, in which each word of the lexicon has a place.
    """

    def __init__(self, train: Examples) -> None:
        self._known = known = dict(train)
        self._lexicon = lexicon = find_lexicon(known.items())
        self._words = sorted(lexicon)
        self._place = {word: place for place, word in enumerate(self._words)}
        # The words that fill a command's blank, and those that fill it with a given answer.
        self._fillers: dict[object, list[str]] = defaultdict(list)
        self._kept: dict[object, int] = {}
        self._uses: dict[str, list[tuple[Blanked, Blanked]]] = defaultdict(list)
        # For two words of one command: whether exchanging them always exchanged their actions.
        self._together: dict[str, dict[str, bool]] = defaultdict(dict)
        for command, actions in known.items():
            words = self._words_in(command)
            for word in words:
                use = _blank(command, word), _blank(actions, lexicon[word])
                self._uses[word].append(use)
                self._fillers[use[0]].append(word)
                self._fillers[use].append(word)
            for a, b in combinations(words, 2):
                if (other := known.get(exchange(command, a, b))) is not None:
                    holds = other == self._swap(a, b).answer(actions)
                    holds = holds and self._together[a].get(b, True)
                    self._together[a][b] = self._together[b][a] = holds

    def _words_in(self, command: Tokens) -> list[str]:
        return [word for word in dict.fromkeys(command) if word in self._lexicon]

    def _swap(self, a: str, b: str) -> Swap:
        a, b = sorted((a, b))
        return Swap((a, b), (self._lexicon[a], self._lexicon[b]))

    def _bits(self, words: Iterable[str]) -> int:
        return sum(1 << self._place[word] for word in words)

    def _filling(self, key: object) -> int:
        """The words of `_fillers[key]`, as bits."""
        if len(words := self._fillers.get(key, ())) < _MANY:
            return self._bits(words)
        if key not in self._kept:
            self._kept[key] = self._bits(words)
        return self._kept[key]

    def _partners(self, word: str) -> int:
        """The words that `word` may be swapped with, as bits."""
        together = self._together.get(word, {})
        shown = self._bits(other for other, holds in together.items() if holds)
        contradicted = self._bits([word, *(other for other in together if not together[other])])
        for use in self._uses[word]:
            agreeing = self._filling(use)
            shown |= agreeing
            contradicted |= self._filling(use[0]) & ~agreeing
        return shown & ~contradicted

    def of(self, command: Tokens | None = None) -> list[Swap]:
        """Every swap in order, or those that change `command`."""
        found = set()
        for word in self._words if command is None else self._words_in(command):
            bits = f"{self._partners(word):b}"[::-1]
            found |= {self._swap(word, self._words[i]) for i, bit in enumerate(bits) if bit == "1"}
        return sorted(found)

    def _answers(self, command: Tokens, word: str, partners: int) -> Iterator[Tokens]:
        """What swaps of `word` make of the training answers. Two are enough to show a conflict."""
        frame = _blank(command, word)
        left = self._filling(frame) & partners
        for _ in range(2):
            if left:
                other = self._words[left.bit_length() - 1]
                actions = self._known[exchange(command, word, other)]
                yield self._swap(word, other).answer(actions)
                left &= ~self._filling((frame, _blank(actions, self._lexicon[other])))
        for other in self._words_in(command):
            is_partner = partners >> self._place[other] & 1
            if is_partner and (swapped := exchange(command, word, other)) in self._known:
                yield self._swap(word, other).answer(self._known[swapped])

    def labels(self, commands: Iterable[Tokens]) -> dict[Tokens, Tokens]:
        """The answer to a training command that is one swap away, swapped back, if all agree."""
        answers: dict[Tokens, set[Tokens]] = {command: set() for command in commands}
        with_word = defaultdict(list)
        for command in answers:
            for word in self._words_in(command):
                with_word[word].append(command)
        for word, having in with_word.items():
            if partners := self._partners(word):
                for command in having:
                    answers[command].update(self._answers(command, word, partners))
        return {command: found.pop() for command, found in answers.items() if len(found) == 1}


def find_swaps(train: Examples) -> list[Swap]:
    """Every swap that some pair of examples in `train` shows and no pair contradicts.

    >>> cg.find_swaps(cg.hold_out("run", primitive="run").train)[0].words
    ('jump', 'look')
    """
    return Swaps(train).of()


def pseudo_labels(train: Examples, commands: Iterable[Tokens]) -> dict[Tokens, Tokens]:
    """The commands that one swap turns into a training command, with its answer swapped back."""
    return Swaps(train).labels(commands)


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
    best: dict[Tokens, Tokens] = {}
    counts = Counter(examples)  # in the order of first appearance
    for (command, actions), count in counts.items():
        if best.setdefault(command, actions) != actions and count > counts[command, best[command]]:
            best[command] = actions
    return best


def _first_members(groups: Iterable[Collection[str]]) -> dict[str, str]:
    """For each word, the one of its group that comes first in the alphabet."""
    found: dict[str, str] = {}
    for words in groups:
        found |= dict.fromkeys(words, min(words))
    return found


def one_of_each(examples: Examples, classes: Sequence[WordClass]) -> list[tuple[Tokens, Tokens]]:
    """One example for each command that a model can tell apart if a class's members look alike.

    It is one with most different words, since those show best which word made which action. Of
    those, it is one whose answer has the commonest form.
    """
    first = _first_members(classes)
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
    # Each word's class as a list, and its place there.
    places = {x: (words, i) for words in map(list, classes) for i, x in enumerate(words)}
    rng = random.Random(0)

    def option(words: Iterable[str], number: int) -> tuple[str, str]:
        """One of the pairs of a word and another of its class, without listing them all."""
        for word in words:
            others, own = places[word]
            if number < len(others) - 1:
                break
            number -= len(others) - 1
        return word, others[number + (number >= own)]

    for command, actions in known.items():
        members = {word: class_of[word][word] for word in command if word in class_of}
        options = sum(len(class_of[word]) - 1 for word in members)
        for number in rng.sample(range(options), min(options, _MAX_EXCHANGES)):
            a, b = option(members, number)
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
    rules = _rules(_uses(filled, {word: alike[word] for word in lexicon}))
    groups = [part for words in alike.subsets() for part in _split(words, rules, blanks)]
    kind = _first_members(groups)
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


def _rules(groups: _Uses) -> dict[str, dict[int, Frame]]:
    """Each word's answer in those groups, by number, that have two too often for chance."""
    from scipy.special import bdtrc

    followed: dict[str, dict[int, Frame]] = defaultdict(dict)
    for number, uses in enumerate(groups.values()):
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
        if len(set(rule.values())) > 1:
            for word, frame in rule.items():
                followed[word][number] = frame
    return followed


class _Part(NamedTuple):
    members: set[str]
    filled: Counter[object]  # how often its members fill each blank
    rules: dict[int, Frame]  # which all of them follow


def _split(
    words: set[str], rules: dict[str, dict[int, Frame]], blanks: dict[str, Counter[object]]
) -> list[set[str]]:
    """Each word joins the part that follows its rules, and that most often fills its blanks."""
    parts: list[_Part] = []
    for word in sorted(words, key=lambda x: (x not in rules, -blanks[x].total(), x)):
        own = rules.get(word, {})
        allowed = [x for x in parts if all(x.rules.get(n, own[n]) == own[n] for n in own)]
        if not allowed:
            allowed = [_Part(set(), Counter(), {})]
            parts += allowed
        part = max(allowed, key=lambda x: sum(x.filled[blank] for blank in blanks[word]))
        part.members.add(word)
        part.filled.update(blanks[word])
        part.rules.update(own)
    return [part.members for part in parts]
