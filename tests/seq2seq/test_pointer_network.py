import pytest
import torch

from compgen_utils.io.errors import InputError
from compgen_utils.scan import interpret
from compgen_utils.seq2seq.pointer_network import SEEN, UNSEEN, echo_task, train_pointer


def test_the_toy_task_follows_scan_s_rules():
    for command, answer in echo_task(("walk", "jump")):
        assert tuple(f"I_{word.upper()}" for word in answer) == interpret(" ".join(command))


def test_it_copies_verbs_that_it_never_saw_and_leaves_the_global_seed_alone():
    assert not set(SEEN) & set(UNSEEN)
    before = torch.get_rng_state()
    model = train_pointer(steps=300)
    assert torch.equal(before, torch.get_rng_state())
    assert model.accuracy(UNSEEN) > 0.9
    assert train_pointer(steps=0).accuracy(UNSEEN) < 0.1
    with pytest.raises(InputError, match="unknown word 'zzz'"):
        model.translate("zzz twice")
