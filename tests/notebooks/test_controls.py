"""A network that the book sets beside a control knows what it was taught, and guided steps work.

These read the chapters' stored outputs, which are what the book and its front page show.
"""

import re
from functools import cache

import pytest

import compgen_utils as cg
from compgen_utils.data.derived import is_short
from compgen_utils.seq2seq.corpus import Vocabulary
from tests.notebooks.cells import chapter
from tools.chapters import code_cells
from tools.shipped import decoder, unpack

EXPLORERS = {2: "decoder", 3: "decoder", 4: "paths", 11: "verbs"}  # the front page has chapter 4's
TRAINING = sorted(set(cg.hold_out("jump", primitive="jump").train))
SHORT = [example for example in TRAINING if is_short(example)]


def outputs(number, kind):
    found = (output for cell in code_cells(chapter(number)) for output in cell.outputs)
    return "\n".join(x.get("data", x).get(kind, "") for x in found)


@cache
def shipped(number):
    return unpack(outputs(number, "text/html"), EXPLORERS[number])


def right(number, index, commands):
    """Whether a network of the chapter's explorer answers each of `commands` rightly."""
    data = shipped(number)
    answers = decoder(data, index)([tuple(command.split()) for command in commands]).actions
    spelled = map(Vocabulary(**data["vocabulary"]).answer, answers.tolist())
    return [answer == cg.interpret(x) for answer, x in zip(spelled, commands, strict=True)]


@pytest.mark.parametrize("number", EXPLORERS)
def test_every_shipped_network_knows_its_training_commands(number):
    for index, network in enumerate(shipped(number)["networks"]):
        assert all(right(number, index, [" ".join(x.command) for x in SHORT])), network["name"]
        # The page's figure is of its own rounded weights, on all the training commands.
        others = (network["train"] * len(TRAINING) - len(SHORT)) / (len(TRAINING) - len(SHORT))
        assert others >= 0.99, network["name"]


def test_so_do_the_model_that_chapter_2_builds_and_the_seeds_of_its_table():
    short, others = re.findall(r"train, \w[\w ]*? +([\d.]+)%", outputs(2, "text"))
    assert float(short) == 100
    assert float(others) >= 99
    pattern = r"get (\d+) of the (\d+) training commands of one clause right, and ([\d.]+)%"
    ((fewest, total, others),) = re.findall(pattern, outputs(2, "text/markdown"))
    assert int(fewest) == int(total) == len(SHORT)
    assert float(others) >= 99


def test_most_of_the_front_page_s_networks_fail_on_jump_twice():
    data = shipped(4)
    assert {"walk twice", "jump twice"} <= set(data["examples"])
    verdicts = [right(4, index, ["jump twice"])[0] for index in range(len(data["networks"]))]
    assert sum(verdicts) < len(verdicts) / 2


def test_chapter_2_s_luong_has_a_wrong_step_to_find_in_jump_twice():
    assert right(2, 0, ["walk twice", "jump twice"]) == [True, False]


def test_in_each_of_chapter_11_s_examples_ptr_luong_fails_with_jump_alone():
    data = shipped(11)
    assert [each["name"] for each in data["networks"]] == ["Systematic", "Ptr-Luong"]
    for example in data["examples"]:
        commands = [example.replace("jump", verb) for verb in ("walk", "run", "look", "jump")]
        assert right(11, 0, commands) == [True, True, True, True]
        assert right(11, 1, commands) == [True, True, True, False]
