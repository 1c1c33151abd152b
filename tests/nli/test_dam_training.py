import random
from dataclasses import replace

import numpy as np
import pytest
import torch

from compgen_utils.errors import InputError
from compgen_utils.nli.classifier import Classifier, loss, train
from compgen_utils.nli.config import configure
from compgen_utils.nli.measures import Answers
from compgen_utils.nli.model import SymmetricHead
from compgen_utils.nli.pairs import Corpus, Pair, label_numbers
from compgen_utils.nli.synthetic import synthetic_corpus
from compgen_utils.nli.vocabulary import Encoded, Vocabulary, initial_embeddings

SMALL, SMOKE = synthetic_corpus(200), configure("smoke")


def answers(corpus=SMALL, config=SMOKE, **options):
    return train(corpus, config, **{"device": "cpu"} | options).predict(SMALL.test)


def test_both_learn_and_only_s_dam_carries_it_to_reversed_pairs(trained, corpus):
    dam, s_dam = (Answers.of(model, corpus.test).scores("two-stage") for model in trained.values())
    assert min(dam["whole"], s_dam["whole"]) > 0.85
    assert dam["flips"] > 0.05
    assert s_dam["flips"] == 0


def test_a_seed_repeats_and_leaves_global_state_alone():
    def state():
        flushed = (torch.tensor(1e-40) * 1).item()
        numpy = np.random.get_state()[1].tolist()  # noqa: NPY002
        return (
            torch.get_rng_state().tolist(),
            numpy,
            random.getstate(),
            torch.get_num_threads(),
            flushed,
        )

    before, first = state(), answers(seed=3)
    assert state() == before
    with torch.random.fork_rng([]):
        torch.manual_seed(99)
        np.testing.assert_array_equal(answers(seed=3), first)
    assert not np.allclose(answers(seed=4), first)


def test_the_test_set_has_no_say():
    np.testing.assert_array_equal(answers(replace(SMALL, test=[Pair("x", "y")])), answers())


def test_it_keeps_the_best_epoch_on_dev(corpus):
    # The better the model learns, the worse it does on a dev set whose labels are wrong.
    wrong = {"contradiction": "entailment", "entailment": "neutral", "neutral": "contradiction"}
    dev = [pair._replace(label=wrong[pair.label]) for pair in corpus.dev]
    model = train(replace(corpus, dev=dev), replace(SMOKE, epochs=4), device="cpu")
    assert max(model.dev_accuracy) > model.dev_accuracy[-1]
    assert Answers.of(model, dev).scores()["whole"] == max(model.dev_accuracy)


def test_a_head_that_is_handed_in_is_used():
    expected = answers(config=configure("smoke", "s-dam"))
    np.testing.assert_array_equal(answers(head=SymmetricHead), expected)


@pytest.mark.parametrize("name", ["dam", "dam-reversed", "dam-both-ways"])
def test_the_loss_is_that_of_really_adding_the_reversed_pairs(trained, name):
    model, batch = trained["dam"], SMALL.train[:20]
    likelihoods = list(model.predict(batch)[range(20), label_numbers(batch)])
    for pair in batch:
        c, e, n = model.predict([Pair(pair.hypothesis, pair.premise)])[0]
        if pair.label == "contradiction" and name != "dam":
            likelihoods.append(c)
        elif name == "dam-both-ways":
            likelihoods.append(e + n)
    vectors = model.model.encode(*Encoded(batch, model.vocabulary).batch(np.arange(20)))
    found = loss(model.model, *vectors, torch.from_numpy(label_numbers(batch)), name)
    assert found.item() == pytest.approx(-np.log(likelihoods).mean(), rel=1e-4)


def test_words_that_begin_alike_start_alike():
    pairs = [Pair("skate skateboard walks", "walking runs", "neutral")] * 2
    given = {"skate": np.float32([1, 0]), "runs": np.float32([-1, 0])}
    corpus = Corpus(pairs, pairs, pairs, vectors=given)
    for stems in (True, False):
        config = replace(SMOKE, stems=stems)
        vocabulary = Vocabulary.of(corpus, config)
        table = initial_embeddings(corpus, vocabulary, config)
        vector = {word: table[row] for word, row in vocabulary.numbers.items()}
        assert torch.equal(vector["walks"], vector["walking"]) == stems
        assert torch.equal(vector["skate"], vector["skateboard"]) == stems
        assert vector["skate"][0] > 0 > vector["runs"][0]
        assert vector["skate"][1] == 0
        np.testing.assert_allclose(table.norm(dim=1), config.embedding_norm, rtol=1e-5)


def test_the_paper_s_vectors_are_frozen_at_unit_length():
    corpus = replace(SMALL, vectors={"man": np.float32([3, 0, 4]), "dog": np.float32([0, 2, 0])})
    model = train(corpus, configure("paper", units=8, embedding=3, epochs=1), device="cpu")
    found = model.model.embed.weight[model.vocabulary.number("man")]
    np.testing.assert_allclose(found, [0.6, 0, 0.8], atol=1e-6)


def test_a_saved_model_answers_as_before(trained, tmp_path):
    path, pairs = tmp_path / "model.safetensors", [*SMALL.test, Pair("zorp", "a blicket")]
    trained["s-dam"].save(path, {"why": 1})
    loaded, notes = Classifier.load(path)
    np.testing.assert_array_equal(loaded.predict(pairs), trained["s-dam"].predict(pairs))
    assert notes == {"why": 1}
    whole = path.read_bytes()
    path.write_bytes(bytes(len(whole)))  # the loaded model has let go of its file
    np.testing.assert_array_equal(loaded.predict(pairs), trained["s-dam"].predict(pairs))
    path.write_bytes(whole[:-9])
    with pytest.raises(InputError, match=r"model\.safetensors: cannot load"):
        Classifier.load(path)


@pytest.mark.parametrize(
    ("attempt", "cause"),
    [
        (lambda: configure("huge"), "unknown preset 'huge'"),
        (lambda: configure("smoke", "sdam"), "unknown model 'sdam'.*s-dam"),
        (lambda: configure("smoke", unit=3), "unknown setting 'unit'"),
        (lambda: configure("smoke", epochs=0), "epochs must be a whole number .* not 0"),
        (lambda: configure("smoke", embedding_rate=-1), "embedding_rate must be"),
        (lambda: configure("smoke", learning_rate=0), "must be above 0"),
        (lambda: configure("smoke", dropout=1), "dropout is 1"),
        (lambda: answers(seed=-1), "the seed must be .* not -1"),
        (lambda: answers(device="abacus"), "'abacus' is not available; torch finds: cpu"),
        (lambda: answers(config=replace(SMOKE, learning_rate=1e12)), "diverged"),
        (lambda: answers(replace(SMALL, dev=[])), "dev set has no labelled pairs"),
        (lambda: answers(replace(SMALL, dev=[Pair("a", "b", "maybe")])), "label 'maybe'"),
        (lambda: answers(replace(SMALL, vectors={"man": np.ones(17)})), "17 dimensions"),
    ],
)
def test_bad_settings_are_named(attempt, cause):
    with pytest.raises(InputError, match=cause):
        attempt()
