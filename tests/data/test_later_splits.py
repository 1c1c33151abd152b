import os
from pathlib import Path

import pytest

import compgen_utils as cg
from compgen_utils.data.fetching import DataUnavailableError
from compgen_utils.data.splits import provenance


def supplied(name):
    if not (path := Path(os.environ.get("COMPGEN_DATA", "absent"), name)).exists():
        pytest.skip(f"set COMPGEN_DATA to a folder that holds {name}")
    return path


@pytest.mark.parametrize("name", ["mcd1", "mcd2", "mcd3"])
def test_mcd_is_three_disjoint_parts_of_scan(name):
    dev = cg.read_examples(supplied(f"scan_mcd/tasks_dev_{name}.txt"))
    split = cg.load_split(name)
    assert sorted(split.dev) == sorted(dev)
    assert len({*split.train, *split.dev, *split.test} & {*cg.all_examples()}) == 8365 + 1046 + 1045
    assert provenance(name, split.source, split.checksum) == "official"


def test_cogs_tests_on_the_generalisation_set():
    supplied("cogs")
    split = cg.load_split("cogs")
    assert (len(split.train), len(split.dev), len(split.test)) == (24_155, 3000, 21_000)
    assert [len(group) for group in split.categories.values()] == [1000] * 21


def test_the_colours_are_the_published_items():
    split = cg.load_split("colours")
    assert split.train == cg.read_examples(supplied("colours/train.tsv"))
    assert split.test == cg.read_examples(supplied("colours/test.tsv"))


@pytest.mark.parametrize("name", ["mcd1", "cogs"])
def test_nothing_stands_in_for_missing_files(name, no_data):
    with pytest.raises(DataUnavailableError, match="COMPGEN_DATA"):
        cg.load_split(name)
