import pytest
from hypothesis import given
from hypothesis import strategies as st

from compgen_utils.data.example_files import read_examples
from compgen_utils.data.examples import Split
from compgen_utils.data.grammar import WORDS, GrammarError, all_examples, interpret, parse

# Split.checksum of the official tasks.txt, taken as a training set.
OFFICIAL_LANGUAGE = "3f6b104f65b25ac88c063e9be6d7165d4b8c4bdc323ff23561fab6a7d89f05aa"
COMMANDS = {example.command for example in all_examples()}
PREFIXES = {command[:size] for command in COMMANDS for size in range(len(command) + 1)}


def test_the_grammar_generates_the_official_language():
    assert len(all_examples()) == 20_910
    assert Split("all", all_examples(), ()).checksum == OFFICIAL_LANGUAGE


def test_the_pinned_checksum_is_the_official_file_s(official_data):
    path = next((official_data / "scan").glob("tasks.txt*"))
    assert Split("all", read_examples(path), ()).checksum == OFFICIAL_LANGUAGE


def test_the_parser_reads_every_command():
    for command, actions in all_examples():
        phrase = parse(" ".join(command))
        assert (phrase.words, phrase.actions) == (command, actions)


def test_a_repeat_binds_tighter_than_a_conjunction():
    tree = parse("turn left after walk twice")
    assert [tree.rule, *(part.rule for part in tree.parts)] == ["x after y", "x left", "x twice"]
    assert tree.actions == ("I_WALK", "I_WALK", "I_TURN_LEFT")


def test_case_and_spacing_do_not_matter():
    assert interpret("  Jump\tTWICE\n") == ("I_JUMP", "I_JUMP")


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("", "word 1 is missing; what fits there: walk, look, run, jump, turn"),
        ("jump around twice", "word 3 cannot be 'twice'; what fits there: left, right"),
        ("turn", "word 2 is missing; what fits there: left, right, opposite, around"),
        (
            "run and run twice and",
            "word 5 cannot be 'and'; what fits there: the end of the command",
        ),
    ],
)
def test_an_error_gives_the_position_and_what_fits(command, message):
    with pytest.raises(GrammarError) as caught:
        parse(command)
    assert str(caught.value) == message


@given(st.sampled_from(sorted(PREFIXES)), st.lists(st.sampled_from([*WORDS, "dax"]), max_size=2))
def test_an_error_offers_exactly_the_words_that_continue_a_command(prefix, more):
    words = (*prefix, *more)
    if words in COMMANDS:
        return
    good = max(
        (words[:size] for size in range(len(words) + 1)), key=lambda p: p in PREFIXES and len(p)
    )
    fits = [word for word in WORDS if (*good, word) in PREFIXES]
    fits += ["the end of the command"] * (good in COMMANDS)
    with pytest.raises(GrammarError, match=rf"^word {len(good) + 1} .*: {', '.join(fits)}$"):
        parse(" ".join(words))
