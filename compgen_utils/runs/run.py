"""A stored run: one model on one split, over any number of seeds."""

import math
import re
import warnings
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from compgen_utils.analysis.pool import Pool, category_rows, in_vote_order
from compgen_utils.data.example_files import normalised, tokenise
from compgen_utils.data.examples import Example, Split
from compgen_utils.data.splits import provenance
from compgen_utils.data.tables import listed
from compgen_utils.errors import InputError, InputWarning, unknown
from compgen_utils.progress import with_progress
from compgen_utils.runs import identity, store
from compgen_utils.runs.audit import Audit, audit
from compgen_utils.seq2seq.backends import choose
from compgen_utils.seq2seq.corpus import Vocabulary
from compgen_utils.seq2seq.custom import load_class
from compgen_utils.seq2seq.engines import Floats, Learner, Variant, Weights, decode_all
from compgen_utils.seq2seq.families import family_of, restore
from compgen_utils.seq2seq.recursive import grammar_of
from compgen_utils.seq2seq.recursive.induction import Grammar

FITTED = 0.9  # the least final training accuracy of a seed that has fitted its training set


class Translation(NamedTuple):
    """A model's answer to one command, and where it looked."""

    command: tuple[str, ...]
    actions: tuple[str, ...]
    attention: Floats  # (steps, words): a row for each action, and one for the choice to stop


class Prediction(NamedTuple):
    """The fields are keys of `compgen predict --json`."""

    command: str
    answers: dict[int, str]  # by seed
    vote: str
    votes: int


class Run:
    """Opens the run in `folder`. Files are read, and checked, when they are needed.

    A run that was trained with your own `score`, `values` or `module` needs that code again for
    whatever runs the model, such as `predict`. `module` may be given as "FILE.py:Class".

    >>> again = cg.Run(run.folder)
    >>> again.seeds, again.steps, again.accuracy.shape
    ((0, 1), (5, 10), (2, 2))
    """

    def __init__(
        self,
        folder: str | Path,
        *,
        score: Callable[..., Any] | None = None,
        values: Callable[..., Any] | None = None,
        module: str | Callable[..., Any] | None = None,
    ) -> None:
        self.folder = Path(folder)
        self._manifest = store.read_manifest(self.folder)
        if isinstance(module, str):
            spec, module = module, load_class(module)
            then = self._manifest["variant"].get("module")
            if then and identity.fingerprints(Variant(module=module))["module"] != then:
                message = f"{spec} is not the code that {self.folder} was trained with"
                warnings.warn(f"{message}, so its answers may differ", InputWarning, stacklevel=2)
        # A module's arguments are in the manifest.
        self._variant = Variant(
            score, values, module.func if isinstance(module, partial) else module
        )
        self.config = restore(self._manifest["config"])

    def __repr__(self) -> str:
        return f"Run({self.label})"

    @cached_property
    def split(self) -> Split:
        """The run's own copy of its data, in alphabetical order."""
        return store.read_split(self.folder, self._manifest["data"])

    @cached_property
    def vocabulary(self) -> Vocabulary:
        """How the model numbers its words and actions."""
        return Vocabulary.of(self.split.train)

    @property
    def seeds(self) -> tuple[int, ...]:
        """The finished seeds."""
        names = (path.parent.name for path in self.folder.glob("seed-*/result.safetensors"))
        return tuple(sorted(int(name[5:]) for name in names if re.fullmatch(r"seed-\d+", name)))

    @property
    def unfinished(self) -> tuple[int, ...]:
        """The seeds that were asked for and are not there, or not whole."""
        return tuple(sorted(store.asked_seeds(self.folder) - set(self.seeds)))

    @cached_property
    def _audit(self) -> Audit:
        """What was found in the data before training, or now if the run did not record that."""
        return store.stored_audit(self._manifest) or audit(self.split, self.config)

    @property
    def findings(self) -> tuple[str, ...]:
        """A sentence for each thing in the data that makes the scores mislead, such as a leak."""
        return tuple(self._audit.findings)

    @property
    def word_classes(self) -> dict[str, Any] | None:
        """With `augment` or symmetry: the `classes`, words `left_out` and test rows `rebuilt`."""
        return self._audit.word_classes

    @property
    def has_dev(self) -> bool:
        """Whether a dev set was scored at each checkpoint."""
        return "dev" in self._manifest["data"]

    @property
    def own_code(self) -> tuple[str, ...]:
        """Which of `score`, `values` and `module` it was trained with."""
        return tuple(self._manifest["variant"])

    @property
    def preset(self) -> str | None:
        """The preset's name, if the run recorded it."""
        return self._manifest.get("preset")

    @property
    def changes(self) -> dict[str, Any]:
        """The settings that differ from the preset's, and the arguments of your own module."""
        return dict(self._manifest.get("changes", {}))

    @property
    def steps(self) -> tuple[int, ...]:
        """The step of each checkpoint."""
        return self.config.checkpoint_steps

    @property
    def label(self) -> str:
        """The data, model, size, changed settings and number of seeds, for a caption."""
        data, config, seeds = self._manifest["data"], self.config, len(self.seeds)
        own = self._manifest["variant"]
        model = config.model + "".join(f" with your {role}" for role in own)
        parts = [
            f"{data['name']} ({provenance(data['name'], data['source'], data['checksum'])})",
            f"your {own['module'].split()[0]}" if "module" in own else model,
            *family_of(config.model).size(config)[:1],
            f"{config.steps:,} steps",
        ]
        shown = ("steps",) if "module" in own else ("steps", "units")
        parts += [f"{name}={value}" for name, value in self.changes.items() if name not in shown]
        return ", ".join([*parts, "1 seed" if seeds == 1 else f"{seeds} seeds"])

    def _results(self) -> list[tuple[store.Arrays, dict[str, Any]]]:
        return [
            store.read_arrays(store.result_file(self.folder, seed))
            for seed in self._finished_seeds()
        ]

    def _finished_seeds(self) -> tuple[int, ...]:
        if not (seeds := self.seeds):
            raise InputError(f"{self.folder} has no finished seed yet")
        return seeds

    @property
    def accuracy(self) -> NDArray[np.float64]:
        """(seeds, checkpoints): the share of test commands answered exactly."""
        return self.curve("accuracy")

    @property
    def train_accuracy(self) -> NDArray[np.float64]:
        """(seeds, checkpoints), on distinct training commands: all at the end, 500 before it."""
        return self.curve("train_accuracy")

    def curve(self, name: str) -> NDArray[np.float64]:
        """(seeds, checkpoints) of the quantity `name`, such as "dev_accuracy", kept in training."""
        results = [arrays for arrays, _ in self._results()]
        if name not in results[0]:
            raise unknown("curve", name, results[0])
        return np.stack([arrays[name] for arrays in results])

    @property
    def losses(self) -> Floats:
        """(seeds, steps): the loss of each training batch."""
        return np.stack([arrays["losses"] for arrays, _ in self._results()])

    @property
    def diverged(self) -> dict[int, int]:
        """The step at which each failed seed stopped being finite. It scores 0 from there on."""
        found = {notes["seed"]: notes["diverged"] for _, notes in self._results()}
        return {seed: step for seed, step in found.items() if step is not None}

    @property
    def unfitted(self) -> tuple[int, ...]:
        """The seeds whose last training accuracy is under 90%, which includes any that diverged."""
        results = self._results()
        return tuple(notes["seed"] for x, notes in results if x["train_accuracy"][-1] < FITTED)

    @property
    def backends(self) -> tuple[str, ...]:
        """What the seeds ran on, such as "fused engine on cpu"."""
        return tuple(sorted({notes["backend"] for _, notes in self._results()}))

    def _read(self, kind: str, seed: int | None, step: int | None) -> store.Arrays:
        seeds = self._finished_seeds()
        seed, step = seeds[0] if seed is None else seed, self.steps[-1] if step is None else step
        for name, value, valid in (("seed", seed, seeds), ("checkpoint step", step, self.steps)):
            if value not in valid:
                raise unknown(name, value, map(str, valid))
        return store.read_arrays(store.checkpoint_file(self.folder, seed, step, kind))[0]

    def weights(self, seed: int | None = None, step: int | None = None) -> Weights:
        """The weights by name. Here and below, the default is the first seed's last step."""
        return self._read("weights", seed, step)

    def _answers(self, seed: int | None, step: int | None) -> list[bytes]:
        """Each test command's predicted action ids, as bytes, which are quick to compare."""
        arrays = self._read("predictions", seed, step)
        data = arrays["actions"].tobytes()
        ends = (arrays["actions"].itemsize * np.cumsum(arrays["lengths"], dtype=np.int64)).tolist()
        return [data[start:end] for start, end in zip([0, *ends], ends, strict=False)]

    def _actions(self, answer: bytes) -> tuple[str, ...]:
        return self.vocabulary.answer(memoryview(answer).cast("H"))

    def predictions(self, seed: int | None = None, step: int | None = None) -> tuple[Example, ...]:
        """Each command of `split.test` with the predicted actions."""
        answers = zip(self.split.test, self._answers(seed, step), strict=True)
        return tuple(Example(test.command, self._actions(answer)) for test, answer in answers)

    @cached_property
    def _known(self) -> set[str]:
        held_out = (*self.split.test, *self.split.dev)
        return {*self.vocabulary.words, *(word for each in held_out for word in each.command)}

    def _words(self, command: str | Sequence[str]) -> tuple[str, ...]:
        known = self._known
        given = (
            tokenise(normalised(command), "in a command") if isinstance(command, str) else command
        )
        words = tuple(word if word in known else word.lower() for word in given)
        for word in words:
            if word not in known:
                raise unknown("word", word, sorted(known)[:50])
        return words

    def engine(self, device: str = "cpu", engine: str = "auto") -> Learner:
        """An engine whose `loss` and `decode` run any `weights` of this run.

        It takes ids as `vocabulary` gives them.
        """
        given = {role for role, code in vars(self._variant).items() if code is not None}
        if given != self._manifest["variant"].keys():
            needed = " and ".join(self._manifest["variant"]) or "no code of your own"
            example = "".join(f", {role}=..." for role in self._manifest["variant"])
            flag = "pass --model FILE.py:Class, or " if "module" in self.own_code else ""
            raise InputError(
                f"this run was trained with {needed}; {flag}in Python, open it as "
                f"Run(folder{example})"
            )
        backend = choose(engine, device, self._variant, model=self.config.model)
        return backend.start(self.config, self.vocabulary.sizes, self._variant)

    def translate(
        self, command: str | Sequence[str], seed: int | None = None, step: int | None = None
    ) -> Translation:
        """Run the model on any command made of words from the data.

        The attention is all zeros for a model that has none to show.
        """
        engine, words = self.engine(engine="torch"), self._words(command)
        weights, source = self.weights(seed, step), self.vocabulary.source([words])
        answer = self.vocabulary.answer(engine.decode(weights, source).actions[0].tolist())
        steps = min(len(answer) + 1, self.config.max_actions)
        if hasattr(engine, "attention"):
            return Translation(words, answer, engine.attention(weights, source)[:steps])
        return Translation(words, answer, np.zeros((steps, len(words)), np.float32))

    def predict(self, commands: str | Sequence[str], step: int | None = None) -> list[Prediction]:
        """Every seed's answer to each of `commands` at checkpoint `step`, and the seeds' vote.

        A seed that has diverged gives none. A tied vote goes to the answer with the fewest actions.
        """
        words = list(map(self._words, [commands] if isinstance(commands, str) else commands))
        step, failed = self.steps[-1] if step is None else step, self.diverged
        seeds = [seed for seed in self._finished_seeds() if failed.get(seed, math.inf) > step]
        if not words or not seeds:
            raise InputError(
                "every seed has diverged" if words else "there is no command to answer"
            )
        if unseen := sorted({word for each in words for word in each} - {*self.vocabulary.words}):
            message = f"training never showed {listed(unseen)}; all are read as one unknown word"
            warnings.warn(message, InputWarning, stacklevel=2)
        engine, source, answers = self.engine(), self.vocabulary.source(words), {}
        for seed in with_progress(seeds, "seeds"):
            rows = decode_all(engine, self.weights(seed, step), source).actions.tolist()
            answers[seed] = [" ".join(self.vocabulary.answer(row)) for row in rows]
        found = []
        for row, command in enumerate(words):
            by_seed = {seed: answers[seed][row] for seed in seeds}
            votes = Counter(by_seed.values())
            winner = max(in_vote_order(votes), key=votes.__getitem__)
            found.append(Prediction(" ".join(command), by_seed, winner, votes[winner]))
        return found

    def grammar(self, seed: int | None = None, step: int | None = None) -> Grammar:
        """The lexicon and the rules that a seed of `recursive` induced."""
        return grammar_of(self.weights(seed, step), self.vocabulary)

    def pool(self, steps: Sequence[int] | None = None) -> Pool:
        """Every seed's answers at these checkpoints (default: all), for votes and explorers."""
        seeds, steps, test = self._finished_seeds(), tuple(steps or self.steps), self.split.test
        ids: dict[bytes, int] = {}
        found = np.empty((len(seeds), len(steps), len(test)), np.int32)
        for row, column in with_progress(list(np.ndindex(found.shape[:2])), "checkpoints read"):
            answers = self._answers(seeds[row], steps[column])
            found[row, column] = [ids.setdefault(answer, len(ids)) for answer in answers]
        given = [" ".join(self._actions(answer)) for answer in ids]
        truth = [" ".join(example.actions) for example in test]
        ordered = in_vote_order([*given, *truth])
        rank = {text: index for index, text in enumerate(ordered)}
        columns = [self.steps.index(step) for step in steps]
        return Pool(
            label=f"live: {self.label}",
            model=self.config.model,
            seeds=seeds,
            steps=steps,
            test_size=len(test),
            accuracy=self.accuracy[:, columns],
            train_accuracy=self.train_accuracy[:, columns],
            commands=tuple(" ".join(example.command) for example in test),
            answers=ordered,
            truth=np.array([rank[text] for text in truth], np.int32),
            predictions=np.array([rank[text] for text in given], np.int32)[found],
            categories=category_rows(self.split.categories, test),
        )


def check_runs(*runs: object) -> None:
    """Refuse anything but a `Run`, where weights, losses or training data are needed."""
    for run in runs:
        if isinstance(run, Pool):
            raise InputError(
                "this needs a Run, as `sweep` returns it: a Pool has only answers and scores, and "
                "no weights, losses or training data"
            )
        if not isinstance(run, Run):
            raise InputError(
                f"expected a Run, as `sweep` or `Run(folder)` gives, not {type(run).__name__}"
            )


def name_seeds(seeds: Sequence[int]) -> str:
    """Such as "seed 3" or "seeds 0, 1"."""
    shown = ", ".join(map(str, seeds[:20]))
    if len(seeds) > 20:
        shown += f" and {len(seeds) - 20:,} more"
    return f"{'seeds' if len(seeds) > 1 else 'seed'} {shown}"


def unfinished_note(seeds: Sequence[int]) -> str:
    return (
        f"{name_seeds(seeds).capitalize()}: unfinished or missing, and in none of "
        "these figures. Repeat the command that made the run to finish it"
    )
