"""What each study trains. Studies that need the same runs name the same condition."""

from dataclasses import dataclass, replace
from typing import Any

from compgen_utils.errors import unknown
from compgen_utils.seq2seq.attention.settings import MODELS
from compgen_utils.seq2seq.families import configure
from compgen_utils.seq2seq.settings import Settings

TASKS = (
    "addprim_turn_left",
    "addprim_jump",
    "length",
    "simplified_length",
    "simple_p1",
    "simple_p2",
)
REHEARSAL = "withheld_run"  # the task on which criteria for selection are compared
CONSTANT = ".constant"  # after a task's name, for its pool at a constant rate
PERCENTS = (1, 2, 4, 8, 16, 32, 64)
COMPOSITES = (1, 2, 4, 8, 16, 32)
FIGURE_MODELS = ("lstm", "luong", "ptr-luong")
SOURCES = ("init", "order", "dropout")
ADDITIONS = ("nothing", "votes", "truth")
VALIDATION_SHARE = 0.02
CONFIDENT_SHARE = 0.1  # of the test commands, for self-training
_ANCHORS, _SEEDS_PER_ANCHOR = 4, 5

# Appendix B's remarks: the model, and the one setting that is changed.
SWITCHES: dict[str, tuple[str, dict[str, Any]]] = {
    "pass_hidden_state": ("ptr-luong", {"pass_hidden_state": True}),
    "one_way_encoder": ("ptr-luong", {"encoder": "uni"}),
    "bottom_layer_attends": ("ptr-luong", {"attending_layer": "bottom"}),
    "no_teacher_forcing": ("ptr-luong", {"teacher_forcing": False}),
    "plain_luong": ("luong", {"scaled": False}),
    "normed_bahdanau": ("bahdanau", {"normed": True}),
}

# Two steps from the `book` preset towards the paper's, for the tasks where we fall short of it.
GAP_TASKS = ("addprim_turn_left", "simplified_length", "simple_p1")
TOWARDS_PAPER: dict[str, dict[str, Any]] = {
    "more_dropout": {"dropout": 0.3},
    "wider": {"units": 128, "init_scale": 0.245, "learning_rate": 1e-2},
}

# From `book` without teacher forcing, each other departure from the paper's recipe undone alone.
DEPARTURE_TASKS = ("addprim_turn_left", "simplified_length")
DEPARTURES: dict[str, dict[str, Any]] = {
    "paper_rate": {"learning_rate": 1e-3, "embedding_rate": 1e-3},
    "constant_rate": {"final_rate": 1.0},
    "paper_dropout": {"dropout": 0.5},
    "paper_buckets": {"buckets": 5, "partial_batches": True},
}

BASELINE_TASKS = ("addprim_turn_left", "simple_p2")  # where `lstm` is furthest from the paper

# The rate halves as the width doubles, and the initial scale follows the width.
WIDTHS: dict[str, dict[str, Any]] = {
    "128_units": {"units": 128, "learning_rate": 1e-2},
    "256_units": {"units": 256, "learning_rate": 5e-3},
}
# The paper never lowers its learning rate, which may be why its accuracy declines.
_CONSTANT = (("final_rate", 1.0), ("learning_rate", 5e-3), ("embedding_rate", 1e-3))

# Chapter 11's rungs: one change to Ptr-Luong, or `systematic` with some of its parts taken away.
_STREAMS = {"symmetry": False, "fertility": False}
LADDER: dict[str, tuple[str, dict[str, Any]]] = {
    "weight_decay": ("ptr-luong", {"weight_decay": 0.05}),
    "more_dropout": ("ptr-luong", {"dropout": 0.3}),
    "averaging": ("ptr-luong", {"averaging": 0.5}),
    "augmented": ("ptr-luong", {"augment": True}),
    "two_streams": ("systematic", _STREAMS),
    "noisy_roles": ("systematic", _STREAMS | {"noise": 0.6, "role_cost": 0.02}),
    "shared_roles": ("systematic", {"fertility": False}),
}
# Splits that test on every command of the language that has these words in a row.
WITHHELD = {
    "without_opposite_left": "opposite left",
    "without_turn_around": "turn around",
}
SYSTEMATIC_SEEDS = {
    "addprim_jump": 20,
    "addprim_turn_left": 20,
    "simple": 20,
    "without_opposite_left": 5,
    "without_turn_around": 3,
}


# Chapter 13. The Transformer's size is the first that we tried, and it fits its training set.
LIMITS = {22: "length", 26: "length_26"}  # the splits, by the most actions in a training answer
POSITIONS = ("absolute", "relative", "none")
_SMALL_TRANSFORMER: dict[str, Any] = {"units": 48, "steps": 2500, "dropout": 0.0, "buckets": 1}

# Chapter 14. Each rate is tried on MCD1, and the one with the best mean on its dev set is chosen.
MCD = ("mcd1", "mcd2", "mcd3")
MCD_MODELS = ("luong", "transformer", "systematic", "recursive")
MCD_RATES = {"luong": (0.02, 0.005, 0.002), "transformer": (0.003, 0.001)}
CHOSEN_RATES = {"luong": 0.002, "transformer": 0.001}
_HARDER: dict[str, dict[str, Any]] = {"transformer": _SMALL_TRANSFORMER | {"steps": 1500}}
_COGS: dict[str, dict[str, Any]] = {
    "luong": {"steps": 6000, "learning_rate": 0.01},
    "transformer": {"units": 64, "steps": 4000},
}
# COGS's own dev set is too easy to choose by, so Luong's recipes are compared on `RARE_WORDS`.
RARE_WORDS = "cogs_rare_words"
COGS_RECIPES: dict[str, dict[str, Any]] = {
    "short": {},
    "faster_embeddings": {"embedding_rate": 0.03},
    "longer": {"steps": 18_000, "embedding_rate": 0.03, "dropout": 0.2},
    "wider": {"units": 128, "steps": 9000, "learning_rate": 0.005}
    | {"embedding_rate": 0.03, "dropout": 0.3},
}
COGS_RECIPES |= {
    name: COGS_RECIPES["wider"] | {"layers": 1, "weight_decay": decay}
    for name, decay in (("one_layer", 0.0), ("weight_decay", 0.1), ("more_decay", 0.3))
}
NOISY, NOISE = "noisy_jump", 0.02  # `addprim_jump` with this share of its training answers wrong


@dataclass(frozen=True)
class Condition:
    """One model on one split, with the seeds that a study needs."""

    split: str
    model: str
    seeds: range
    tag: str = ""  # names whatever sets it apart
    changes: tuple[tuple[str, Any], ...] = ()
    pooled: bool = False  # with ten checkpoints, selection criteria and votes
    long: bool = False  # with ten checkpoints over three times the steps
    addition: str | None = None  # what self-training adds to the training set
    diagnosed: bool = False  # also scored when told each answer's length
    by_length: bool = False  # also scored on the answers of each length
    full_size: bool = False  # `paper` stands in for `book`, with ten checkpoints

    @property
    def name(self) -> str:
        return ".".join(filter(None, (self.split, self.model, self.tag)))

    @property
    def votes(self) -> tuple[str, ...]:
        """The names under which its votes are kept, one for each test set."""
        if not self.pooled:
            return (self.tag,) if self.long else ()
        tasks = (self.split, "simplified_length") if self.split == "length" else (self.split,)
        return tuple(task + self.tag.removeprefix("pool") for task in tasks)

    def config(self, preset: str) -> Settings:
        changes = dict(self.changes)
        if preset != "book":  # the other presets' lengths are their own
            changes.pop("steps", None)
        elif self.full_size:
            preset = "paper"
        config: Any = configure(self.model, preset, **changes)
        if self.long and preset != "paper":  # whose runs are long already
            # The same schedule, then twice as long again at its final rate.
            config = replace(config, steps=3 * config.steps, anneal=config.anneal / 3)
        curve = self.pooled or self.long or self.full_size
        tested: Settings = replace(config, checkpoints=10 if curve else 1)
        return tested


def _trained_on(task: str) -> str:
    return "length" if task == "simplified_length" else task  # they differ in their tests alone


def pool(task: str) -> Condition:
    seeds = range(100 if task == "addprim_jump" else 30)
    return Condition(
        _trained_on(task), "ptr-luong", seeds, "pool", pooled=True, long=task == "addprim_jump"
    )


def constant_pool(task: str) -> Condition:
    """As in the paper, with a constant rate and no teacher forcing."""
    falling = pool(task)
    steps = () if falling.long else (("steps", 2400),)  # at 1,600, training is not yet fitted
    changes = (*_CONSTANT, ("teacher_forcing", False), *steps)
    return replace(falling, tag=falling.tag + CONSTANT, changes=changes)


def plain(task: str, model: str, seeds: int = 10) -> Condition:
    """That many `seeds` of `model` on `task`, with no setting changed."""
    if model == "ptr-luong" and task in ("simple_p1", "simple_p2"):  # pools that hold nothing out
        return replace(pool(task), seeds=range(seeds))
    return Condition(_trained_on(task), model, range(seeds))


def with_composites(count: int, model: str) -> list[Condition]:
    """Five runs: one seed on each of SCAN's five draws of `count` composite commands."""
    split = f"addprim_complex_jump_num{count}_rep"
    return [Condition(f"{split}{seed + 1}", model, range(seed, seed + 1)) for seed in range(5)]


def switched(name: str) -> Condition:
    model, changes = SWITCHES[name]
    return Condition("addprim_jump", model, range(10), name, tuple(changes.items()))


def varying(source: str) -> list[Condition]:
    """Groups of runs that differ in one source of chance, with the other two pinned."""
    return [
        Condition(
            "addprim_jump",
            "ptr-luong",
            range(anchor * _SEEDS_PER_ANCHOR, (anchor + 1) * _SEEDS_PER_ANCHOR),
            f"{source}_varies_{anchor}",
            tuple(
                (f"{other}_seed", anchor * _SEEDS_PER_ANCHOR)
                for other in SOURCES
                if other != source
            ),
        )
        for anchor in range(_ANCHORS)
    ]


def towards_paper(task: str, name: str) -> Condition:
    return Condition(_trained_on(task), "luong", range(5), name, tuple(TOWARDS_PAPER[name].items()))


def free_running(task: str, model: str, departure: str | None = None) -> Condition:
    """`model` on `task` without teacher forcing; a `departure` of `DEPARTURES` is undone too."""
    changes = {"teacher_forcing": False} | (DEPARTURES[departure] if departure else {})
    tag = "no_teacher_forcing" + (f"_{departure}" if departure else "")
    return Condition(_trained_on(task), model, range(10), tag, tuple(changes.items()))


def as_published(task: str, model: str) -> Condition:
    """Lake and Baroni's network had some teacher forcing, and Kliegl and Xu's had none."""
    return plain(task, model) if model == "lstm" else free_running(task, model)


def widened(task: str, width: str) -> Condition:
    """Luong on `task` without teacher forcing, at a `width` of `WIDTHS`."""
    changes = {"teacher_forcing": False} | WIDTHS[width]
    tag = f"no_teacher_forcing_{width}"
    return Condition(_trained_on(task), "luong", range(5), tag, tuple(changes.items()))


def wide(task: str, model: str) -> Condition:
    """Table 1's cell for `task` and `model`, at the widest of `WIDTHS`."""
    return replace(widened(task, "256_units"), model=model, seeds=range(10))


def full_size_lstm(task: str) -> Condition:
    """Lake and Baroni's network on `task`, at their own size."""
    return Condition(task, "lstm", range(3), "full_size", full_size=True)


def positioned(limit: int, positions: str) -> Condition:
    """A Transformer with these `positions`, trained on answers of up to `limit` actions."""
    changes = tuple((_SMALL_TRANSFORMER | {"positions": positions}).items())
    return Condition(LIMITS[limit], "transformer", range(5), positions, changes, by_length=True)


def harder(split: str, model: str, rate: float | None = None) -> Condition:
    """`model` on a `split` of MCD (5 seeds) or COGS (3). Another `rate` than ours gets 2."""
    changes = dict(_HARDER.get(model, {}))
    if split == "cogs":
        changes |= _COGS.get(model, {}) | {"max_actions": 320}
        return Condition(split, model, range(3), changes=tuple(changes.items()))
    if model not in MCD_RATES:
        return Condition(split, model, range(5))
    changes["learning_rate"] = rate or CHOSEN_RATES[model]
    tag = f"rate_{changes['learning_rate']:g}"
    return Condition(split, model, range(2 if rate else 5), tag, tuple(changes.items()))


def cogs_recipe(name: str, split: str = RARE_WORDS) -> Condition:
    """Luong on `split`, with the recipe `name` of `COGS_RECIPES`."""
    changes = dict(_PLAIN_COGS.changes) | COGS_RECIPES[name]
    seeds = range(1 if split == RARE_WORDS else 3)
    return Condition(split, "luong", seeds, name, tuple(changes.items()))


def repaired(model: str, word_classes: str) -> Condition:
    """Chapter 11's cure for `model`, with these `word_classes`, where some answers are wrong."""
    changes = {"word_classes": word_classes} | ({} if model == "systematic" else {"augment": True})
    return Condition(NOISY, model, range(5), word_classes, tuple(changes.items()))


def self_trained(addition: str) -> Condition:
    return Condition(
        "addprim_jump", "ptr-luong", range(10), f"adding_{addition}", addition=addition
    )


def rung(name: str) -> Condition:
    model, changes = LADDER[name]
    return Condition("addprim_jump", model, range(5), name, tuple(changes.items()))


def systematic(split: str) -> Condition:
    """The `systematic` model on `split`."""
    return plain(split, "systematic", SYSTEMATIC_SEEDS[split])


def recursive(split: str) -> Condition:
    """The `recursive` model on `split`."""
    return plain(split, "recursive")


def diagnosed(model: str) -> Condition:
    """`model` on `length`, also scored when told each answer's length."""
    return Condition("length", model, range(5), "diagnosed", diagnosed=True)


ALL_SOURCES = plain("addprim_jump", "ptr-luong", _ANCHORS * _SEEDS_PER_ANCHOR)
LONG_SYSTEMATIC = Condition("simple", "systematic", range(20), "long", (("steps", 4800),))
WITHOUT_FERTILITY = replace(rung("shared_roles"), split="without_opposite_left")
CONSTANT_RATE = Condition(
    "addprim_jump", "ptr-luong", range(10), "constant_rate", _CONSTANT, long=True
)
# Lake and Baroni forced half of their examples, which lies between always and never.
FREE_FULL_SIZE_LSTM = replace(
    full_size_lstm("addprim_turn_left"),
    tag="full_size_no_teacher_forcing",
    changes=(("teacher_forcing", False),),
)
FULL_SIZE_LUONG = Condition(
    "simplified_length", "luong", range(1), "full_size", (("steps", 2000),), full_size=True
)
_PLAIN_COGS = harder("cogs", "luong")
TUNED_COGS = cogs_recipe("weight_decay", "cogs")
FIRST_TUNED_COGS = cogs_recipe("wider", "cogs")  # tested before the recipes with one layer were run
AUGMENTED_COGS = replace(
    _PLAIN_COGS, tag="augmented", changes=(*_PLAIN_COGS.changes, ("augment", True))
)
POOLS = {task: pool(task) for task in TASKS}  # by the name of their votes
POOLS |= {task + CONSTANT: constant_pool(task) for task in TASKS}

STUDIES: dict[str, list[Condition]] = {
    "table1": [plain(task, model) for task in TASKS for model in MODELS],
    "figure1": [plain(f"simple_p{x}", model, 5) for x in PERCENTS for model in FIGURE_MODELS]
    + [run for n in COMPOSITES for model in FIGURE_MODELS for run in with_composites(n, model)],
    "figure2": [pool("addprim_jump")],
    "ensembles": [pool(task) for task in TASKS],
    "constant-rate": [constant_pool(task) for task in TASKS],
    "widths": [widened(task, width) for width in WIDTHS for task in DEPARTURE_TASKS],
    "table1-wide": [wide(task, model) for task in TASKS for model in MODELS[1:]],
    "full-size": [FULL_SIZE_LUONG, *map(full_size_lstm, BASELINE_TASKS), FREE_FULL_SIZE_LSTM],
    "self-training": [pool("addprim_jump"), *map(self_trained, ADDITIONS)],
    "switches": [plain("addprim_jump", model) for model, _ in SWITCHES.values()]
    + [switched(name) for name in SWITCHES],
    "gaps": [plain(task, "luong") for task in GAP_TASKS]
    + [towards_paper(task, name) for name in TOWARDS_PAPER for task in GAP_TASKS]
    + [CONSTANT_RATE],
    "free-running": [free_running(task, model) for task in TASKS for model in MODELS],
    "departures": [
        free_running(task, "luong", name)
        for name in (None, *DEPARTURES)
        for task in DEPARTURE_TASKS
    ],
    "variance": [ALL_SOURCES, *(group for source in SOURCES for group in varying(source))],
    "ladder": [plain("addprim_jump", "ptr-luong"), *map(rung, LADDER), systematic("addprim_jump")],
    "systematic": [*map(systematic, SYSTEMATIC_SEEDS), LONG_SYSTEMATIC, WITHOUT_FERTILITY],
    "stopping": [diagnosed("ptr-luong"), diagnosed("systematic")],
    "recursive": [recursive(split) for split in ("length", *SYSTEMATIC_SEEDS)],
    "positions": [positioned(limit, each) for limit in LIMITS for each in POSITIONS],
    "mcd": [harder(split, model) for split in MCD for model in MCD_MODELS]
    + [harder("mcd1", model, rate) for model, rates in MCD_RATES.items() for rate in rates],
    "cogs": [
        *(harder("cogs", model) for model in MCD_MODELS),
        *map(cogs_recipe, COGS_RECIPES),
        FIRST_TUNED_COGS,
        TUNED_COGS,
        AUGMENTED_COGS,
    ],
    "noise": [
        repaired(x, way) for x in ("ptr-luong", "systematic") for way in ("exact", "estimated")
    ],
}


def conditions(study: str) -> list[Condition]:
    """The study's conditions, once each."""
    if study not in STUDIES:
        raise unknown("study", study, STUDIES)
    return list(dict.fromkeys(STUDIES[study]))
