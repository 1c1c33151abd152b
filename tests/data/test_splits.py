from collections import Counter

import pytest

from compgen_utils.data.grammar import all_examples, contains, hold_out
from compgen_utils.data.published import official_files
from compgen_utils.data.splits import SPLITS, load_split
from compgen_utils.errors import InputError

# Split.checksum of the official files, which counts repeats and ignores order.
OFFICIAL = {
    "length": "e22bd562e6213f80dbebc32cf6684f2ec18c61fc13e0cde44cd08f9941fb8037",
    "simplified_length": "b029ccff6a68e78c861a618f062353bc6e27c11f6d4369222dc1610badab1175",
    "addprim_jump": "1f1144f1d4745164116e2f216d86a3cf2858bb2258f1a1bad4e8a10394da5373",
    "addprim_turn_left": "eb0b2a6f359ba529b1fe143e3355f6a74a2c2aa87d983c3c7be5573cf3b2c1fa",
}
# Lines in the official training and test files.
SIZES = {
    "simple": (16_728, 4_182),
    "simple_p1": (209, 20_701),
    "simple_p2": (418, 20_492),
    "simple_p4": (836, 20_074),
    "simple_p8": (1_672, 19_238),
    "simple_p16": (3_345, 17_565),
    "simple_p32": (6_691, 14_219),
    "simple_p64": (13_382, 7_528),
    "addprim_complex_jump_num1_rep1": (14_671, 7_705),
    "addprim_complex_jump_num2_rep2": (14_670, 7_704),
    "addprim_complex_jump_num4_rep3": (14_668, 7_702),
    "addprim_complex_jump_num8_rep4": (14_670, 7_698),
    "addprim_complex_jump_num16_rep5": (14_665, 7_690),
    "addprim_complex_jump_num32_rep1": (14_655, 7_674),
}


@pytest.mark.parametrize("name", OFFICIAL)
def test_a_rule_based_split_from_the_grammar_has_the_official_checksum(name, no_data):
    split = load_split(name, regenerate=False)
    assert (split.name, split.source, split.checksum) == (name, "grammar", OFFICIAL[name])


@pytest.mark.parametrize("name", OFFICIAL)
def test_a_rule_based_split_equals_the_official_files(name, official_data, request):
    official = load_split(name)
    request.getfixturevalue("no_data")
    generated = load_split(name)
    assert (official.source, generated.source) == ("official", "grammar")
    assert Counter(official.train) == Counter(generated.train)
    assert Counter(official.test) == Counter(generated.test)


@pytest.mark.parametrize("name", SIZES)
def test_a_random_split_uses_the_official_files(name, official_data):
    split = load_split(name, regenerate=False)
    assert (split.source, len(split.train), len(split.test)) == ("official", *SIZES[name])


@pytest.mark.parametrize("name", SIZES)
def test_a_regenerated_split_divides_the_language_at_the_official_sizes(name, no_data):
    split = load_split(name)
    assert (split.source, len(split.train), len(split.test)) == ("regenerated", *SIZES[name])
    assert sorted([*set(split.train), *split.test]) == list(all_examples())


def test_regenerating_is_repeatable_and_each_repetition_differs(no_data):
    first, again, second = (load_split(f"addprim_complex_jump_num4_rep{r}") for r in (1, 1, 2))
    assert first == again
    assert first.checksum != second.checksum


def test_a_random_split_is_not_substituted_unasked(no_data):
    with pytest.raises(InputError, match=r"tasks_train_simple_p1\.txt.*COMPGEN_DATA.*--regenerate"):
        load_split("simple_p1", regenerate=False)


def test_a_damaged_official_file_is_reported_and_not_worked_around(tmp_path, monkeypatch):
    path = tmp_path / official_files("length")[0].name
    path.parent.mkdir(parents=True)
    path.write_text("IN: jump OUT: I_JUMP\n")
    monkeypatch.setenv("COMPGEN_DATA", str(tmp_path))
    with pytest.raises(InputError, match="not the official file"):
        load_split("length")


def test_every_split_has_files_of_its_own():
    files = {file.sha256 for name in SPLITS for file in official_files(name)}
    assert (len(SPLITS), len(files)) == (42, 82)  # simplified_length shares length's


def test_an_unknown_split_gets_the_valid_names():
    with pytest.raises(InputError, match=r"unknown split 'jump'.*simple_p64.*addprim_jump"):
        load_split("jump")


def test_a_pattern_matches_whole_words_in_a_row():
    test = {" ".join(example.command) for example in hold_out("(walk | run) * left").test}
    assert {"walk around left", "jump and run opposite left twice"} <= test
    assert not {"walk left", "look around left", "walk and turn left"} & test


def test_a_predicate_splits_the_language():
    split = hold_out(lambda example: len(example.command) == 1, name="verbs")
    assert (split.name, split.source, len(split.train), len(split.test)) == (
        "verbs",
        "custom",
        20_906,
        4,
    )


def test_a_primitive_makes_up_a_tenth_of_training():
    split = hold_out("run", primitive="run")
    shown = [example.command for example in filter(contains("run"), split.train)]
    assert shown == [("run",)] * (len(split.train) // 10)


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ("dax twice", "unknown word 'dax'; choose from: walk"),
        (" ", "the pattern is empty"),
        ("twice thrice", "picks no command"),
        ("*", "picks every command"),
    ],
)
def test_a_useless_rule_is_refused(rule, message):
    with pytest.raises(InputError, match=message):
        hold_out(rule)
