"""The paper's own figures (Kliegl & Xu 2018), in percent, for comparison with ours."""

from compgen_utils.seq2seq.attention.settings import MODELS
from compgen_utils.studies.scan.conditions import TASKS

# Table 1: the mean and SEM of 10 seeds. The first column, which has no SEM, is Lake & Baroni's
# network; the paper quotes it, gives 5 and 54 as approximate, and reimplemented it for 83.9.
_TABLE_1 = (
    ((90.0, None), (91.7, 2.9), (89.9, 6.5), (91.7, 3.6), (66.0, 5.6)),
    ((0.08, None), (3.7, 0.5), (6.6, 1.4), (3.3, 0.7), (14.0, 2.8)),
    ((13.8, None), (15.7, 1.1), (15.3, 0.7), (13.4, 0.8), (16.8, 0.9)),
    ((83.9, None), (76.7, 1.2), (79.1, 2.7), (69.4, 5.4), (88.7, 3.8)),
    ((5.0, None), (81.3, 1.8), (79.3, 1.0), (84.1, 2.2), (57.5, 1.9)),
    ((54.0, None), (98.6, 0.3), (95.0, 0.6), (96.0, 1.6), (92.0, 0.9)),
)
TABLE_1: dict[tuple[str, str], tuple[float, float | None]] = {
    (task, model): cell
    for task, row in zip(TASKS, _TABLE_1, strict=True)
    for model, cell in zip(MODELS, row, strict=True)
}

# Figure 2, right: the mean, ensemble and best of 100 Ptr-Luong seeds.
_POOLS = (
    (55.5, 87.1, 100.0),
    (16.9, 16.2, 82.3),
    (17.3, 19.8, 40.1),
    (84.6, 86.7, 100.0),
    (55.4, 75.3, 78.1),
    (90.7, 95.6, 97.3),
)
POOLS = dict(zip(TASKS, _POOLS, strict=True))
# Table 1: the best of all Lake and Baroni's networks, some of which have attention.
BEST_BEFORE = {"addprim_turn_left": 90.3, "addprim_jump": 1.2, "length": 20.8}
UNSEEN_SHARE = 80.2  # appendix A: of `length`'s test commands, those with the unseen pattern


def as_printed(task: str, model: str) -> str:
    """A cell of Table 1 as the paper prints it: the mean, with its SEM where it has one."""
    mean, sem = TABLE_1[task, model]
    return f"{mean} ± {sem}" if sem else f"{mean:g}"
