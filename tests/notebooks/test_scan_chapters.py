"""The sequence models and statistics in the chapters' cells equal the library's."""

import numpy as np
import pytest
import torch

import compgen_utils as cg
from compgen_utils.analysis import ensembles, statistics
from compgen_utils.data.derived import is_short
from compgen_utils.data.grammar import all_examples
from compgen_utils.seq2seq.attention import model as attention
from compgen_utils.seq2seq.engines import FIXED
from compgen_utils.seq2seq.systematic.model import TwoStreams, find_buffers
from compgen_utils.seq2seq.transformer.model import Transformer
from tests.notebooks.cells import chapter, defined, sources
from tools.chapters import code_cells

TWO = (2, "split = ")


@pytest.fixture(autouse=True)
def _seeded():
    with torch.random.fork_rng([]):
        torch.manual_seed(0)
        yield


@pytest.fixture(scope="module")
def sample():
    jump = cg.load_split("addprim_jump")
    return cg.Split("sample", jump.train[::20], jump.test[::200])


@pytest.mark.parametrize("number", [3, 11, 12, 13])
def test_what_a_chapter_repeats_is_chapter_2_s_or_12_s_code(number):
    cells = code_cells(chapter(number))
    repeated = sources(cell for cell in cells if "recap" in cell.metadata.get("tags", ()))
    assert "train" in repeated
    assert (
        repeated.items()
        <= (sources(code_cells(chapter(12))) | sources(code_cells(chapter(2)))).items()
    )


def test_a_word_that_training_never_showed_gets_the_unknown_id():
    names = defined(*TWO)
    ids = names["to_ids"]([["dax", "walk"]], names["WORDS"])
    assert ids.tolist() == [[1, names["WORDS"].index("walk"), 0]]


@pytest.mark.parametrize(
    ("cells", "name", "model"), [(TWO, "Seq2Seq", "luong"), ((3,), "PointerSeq2Seq", "ptr-luong")]
)
def test_a_model_has_the_engine_s_loss_and_answers(cells, name, model, sample):
    names = defined(*cells)
    run = cg.sweep(sample, model, [0], preset="smoke", steps=150, max_actions=50, device="cpu")
    twin = names["load_weights"](names[name](run.config.units), run)
    assert len({answer.actions for answer in run.predictions()}) > 5
    assert names["exact_match"](twin, run.predictions()) == 1
    theirs = run.engine().loss(run.weights(), run.vocabulary.pairs(sample.test))
    ours = names["cross_entropy"](twin, *names["tensors"](sample.test))
    assert ours.item() == pytest.approx(theirs, rel=1e-4)


def test_bahdanau_s_score():
    shown, library = defined(*TWO)["Bahdanau"](8), attention.Bahdanau(8)
    library.load_state_dict(shown.state_dict())
    arguments = torch.randn(3, 8), torch.randn(3, 5, 8)
    torch.testing.assert_close(shown(*arguments), library(*arguments))


def test_the_true_pointer_network_writes_only_words_of_its_command():
    names = defined(3)
    commands = [("dax", "twice", "after", "bap"), ("wif",)]
    source = names["to_ids"](commands, names["TOY"])
    said = names["PointerNetwork"]()(source, torch.zeros(2, 4)).exp()  # (commands, steps, words)
    torch.testing.assert_close(said.sum(dim=-1), torch.ones(2, 4))
    for command, steps in zip(commands, said, strict=True):
        possible = {names["TOY"][word] for word in (steps > 1e-6).nonzero()[:, 1]}
        assert possible == {*command, "END"}


def test_shared_roles_are_the_library_s_and_equivariant(sample):
    names = defined(11, "ROLE_OF_WORD", "action_of", "meant")
    words, actions, config = names["WORDS"], names["ACTIONS"], cg.configure("systematic", "smoke")
    library = TwoStreams(len(words), len(actions), config.units, fertility=True).eval()
    found = find_buffers(names["split"].train, symmetry=True)
    library.load_state_dict(
        {k.removeprefix(FIXED): torch.tensor(v) for k, v in found.items()}, False
    )

    class Run:
        def weights(self):
            return {name: value.numpy() for name, value in library.state_dict().items()}

    shown = names["load_weights"](names["SharedRoles"](config.units), Run())
    source, target = names["tensors"](sample.test)
    ours, real = shown(source, target.roll(1, 1)), names["up_to_first_zero"](target)
    torch.testing.assert_close(ours[real].exp(), library(source, target.roll(1, 1))[real].exp())
    verbs = names["classes"][0]
    other = [
        (names["exchange"](x, "jump", "run"), names["exchange"](y, verbs["jump"], verbs["run"]))
        for x, y in sample.test
    ]
    losses = (names["cross_entropy"](shown, *names["tensors"](x)) for x in (sample.test, other))
    torch.testing.assert_close(*losses)


def test_the_noisy_streams_keep_meanings_from_attention_and_noise_from_tests(sample):
    names = defined(11, "ROLE_OF_WORD", "action_of", "meant")
    model, (source, target) = names["NoisyStreams"](), names["tensors"](sample.test)
    assert not torch.equal(model(source, target), model(source, target))
    before = model.eval()(source, target)
    torch.testing.assert_close(model(source, 0 * target), before)  # its decoder has no input
    with torch.no_grad():
        model.meaning.weight *= 2  # with the same attention, the logits are linear in these
    bias = model.output.bias
    torch.testing.assert_close(model(source, target) - bias, 2 * (before - bias))


@pytest.mark.parametrize(
    ("number", "name", "positions"),
    [(12, "Transformer", "absolute"), (13, "RelativeTransformer", "relative")],
)
def test_the_transformer(number, name, positions, monkeypatch):
    monkeypatch.setattr("compgen_utils.seq2seq.transformer.model.MAX_DISTANCE", 4)  # chapter 13's
    shown = defined(number)[name](9, 5, layers=2)
    library = Transformer(9, 5, units=32, layers=2, heads=4, positions=positions, dropout=0.0)
    shown.load_state_dict(library.state_dict())
    source, previous = torch.tensor([[2, 3, 4, 8], [5, 6, 0, 0]]), torch.randint(5, (2, 7))
    torch.testing.assert_close(shown(source, previous), library(source, previous))


def test_the_statistics():
    names, scores = defined(4), np.random.default_rng(0).beta(2, 8, 13)
    assert names["sem"](scores) == pytest.approx(statistics.sem(scores))
    assert names["t_interval"](scores) == pytest.approx(statistics.mean_interval(scores))
    assert names["bootstrap"](scores) == pytest.approx(statistics.mean_interval(scores, seed=0))
    assert names["expected_best"](scores, 4) == pytest.approx(statistics.expected_best(scores, 4))


def test_what_the_best_seed_has_learned():
    names = defined(4)
    pool, job = names["votes"].sample, names["job_of_jump"]
    assert job("walk after jump left twice") == "repeated, then another clause"
    assert job("jump left after walk twice") == "not repeated, ends the answer"
    jobs, right = np.array([*map(job, pool.commands)]), pool.predictions[:, -1] == pool.truth
    best, mean = (
        {name: row[jobs == name].mean() for name in set(jobs)}
        for row in (right[pool.accuracy[:, -1].argmax()], right.mean(axis=0))
    )
    for seed in (best, mean):
        *_, second, easiest = ranked = sorted(seed, key=seed.get)
        assert ranked[0] == "in both clauses"
        assert second.startswith("not repeated")
        assert easiest.startswith("not repeated")
    assert all((score > 0.5) == job.startswith("not repeated") for job, score in best.items())


def test_the_vote_and_its_ties():
    names = defined(5)
    pool = names["votes"].sample
    ballots = pool.predictions[:4, -1]
    shown = [names["vote"]([tuple(pool.answers[i].split()) for i in ids]) for ids in ballots.T]
    assert [" ".join(answer) for answer in shown] == [
        pool.answers[i] for i in ensembles.vote(ballots)[0]
    ]


ONE_CLAUSE = {" ".join(x.command) for x in all_examples() if is_short(x)}


def test_what_chapter_5_says_of_the_six_pools():
    recorded = cg.Recorded()
    pools = {task: recorded.votes(task) for task in cg.studies.scan.conditions.TASKS}
    gains = {task: x.ensemble[-1] - x.sample.accuracy[:, -1].mean() for task, x in pools.items()}
    ranked = sorted(gains, key=gains.get)
    assert gains[ranked[0]] > 0
    assert ranked[:3] == ["simple_p2", "addprim_turn_left", "length"]
    assert ranked[-2:] == ["simplified_length", "simple_p1"]
    for task, each in pools.items():
        mean = each.sample.accuracy[:, -1].mean()
        by_size = dict(zip(each.sizes, each.by_size.mean(axis=1), strict=True))
        assert (by_size[20] - mean > gains[task] / 2) == (task != "addprim_jump")
        assert (by_size[2] < mean) == task.endswith("length")
    theirs = {task: np.divide(x, 100) for task, x in cg.studies.scan.paper.POOLS.items()}
    for task in ("simple_p1", "simple_p2"):
        accuracy = pools[task].sample.accuracy
        ours = accuracy[:, -1].mean(), pools[task].ensemble[-1], accuracy.max()
        assert (ours > theirs[task]).all()
    mean, vote, _ = theirs["simple_p1"]
    assert round(gains["simple_p1"], 1) == round(vote - mean, 1) == 0.2
    missed = np.array(pools["simple_p2"].commands)[~pools["simple_p2"].right]
    assert np.mean([x in ONE_CLAUSE for x in missed]) > 0.5
    assert len(ONE_CLAUSE - set(pools["simple_p2"].commands)) == 4  # the rest are test commands
    left = pools["addprim_turn_left"]
    assert left.ensemble[-1] == 1
    assert np.mean(left.sample.accuracy[:, -1] > 0.9) > 0.9
    easy, whole = pools["simplified_length"], pools["length"]
    assert easy.ensemble[-1] == 1
    assert whole.ensemble[-1] == pytest.approx(len(easy.commands) / len(whole.commands))
    assert round(whole.ensemble[-1], 3) == 0.198


def test_what_the_appendix_says_of_the_lstm_s_long_training():
    recorded = cg.Recorded()
    published, _ = cg.studies.scan.paper.TABLE_1["addprim_turn_left", "lstm"]
    assert 100 * recorded.of("addprim_turn_left.lstm.long").mean() == pytest.approx(
        published, abs=5
    )
    for task in ("simple_p1", "simple_p2"):
        assert recorded.of(f"{task}.lstm.long").mean() < recorded.free_running(task, "lstm").mean()


ATTENTION = ["bahdanau", "luong", "ptr-bahdanau", "ptr-luong"]


@pytest.mark.parametrize("model", ATTENTION)
def test_what_the_appendix_says_of_long_training(model):
    recorded, paper = cg.Recorded(), cg.studies.scan.paper.TABLE_1
    tag = "pool" if model == "ptr-luong" else "long"

    def brief_long_and_published(task):
        long = recorded.of(f"{task.removeprefix('simplified_')}.{model}.{tag}", task=task)
        return recorded.free_running(task, model).mean(), long.mean(), paper[task, model][0] / 100

    brief, long, published = brief_long_and_published("addprim_turn_left")
    assert brief <= published - 0.1 or model == "ptr-luong"
    assert brief < published < long
    brief, long, published = brief_long_and_published("simplified_length")
    assert (brief < long) == (model != "bahdanau")
    assert (brief + 0.2 < long) == model.startswith("ptr")
    if model == "ptr-luong":
        assert brief <= published - 0.1 < long
    brief, long, _ = brief_long_and_published("addprim_jump")
    assert long < brief
    brief, long, _ = brief_long_and_published("simple_p2")
    assert brief < long
    assert (brief + 0.08 < long) == (model == "ptr-luong")
    brief, long, published = brief_long_and_published("simple_p1")
    if model == "ptr-luong":
        assert brief < long
        assert brief == min(recorded.free_running("simple_p1", each).mean() for each in ATTENTION)
    else:
        assert long < brief < published
        assert long <= published - 0.1
        assert recorded.curves(f"simple_p1.{model}.long")[:, 0].mean() < long
        assert brief > published - 0.1 or model == "ptr-bahdanau"
    assert recorded.of(f"simple_p1.{model}.{tag}", key="train_accuracy").min() >= 0.99
