"""The recorded studies of chapters 6 and 7, and the claims that rest on them."""

import json
import shutil

import numpy as np
import pytest

from compgen_utils.errors import InputError
from compgen_utils.even_odd import CHALLENGES, MODELS, train
from compgen_utils.even_odd import experiments as numbers
from compgen_utils.extrapolation import experiments as curves
from compgen_utils.studies import even_odd, records
from compgen_utils.studies.ledger import ledger
from compgen_utils.studies.scan.results import Recorded

STUDIES = ("even-odd", "local-global")


def stored(study, results=records.RESULTS):
    return records.read(f"even_odd/{study}", results)


def verdicts(folder=records.RESULTS):
    rows = ledger(Recorded(folder))
    return {row["id"]: row["verdict"] for row in rows if row["id"].startswith(tuple(STUDIES))}


@pytest.fixture(scope="module")
def smoke(tmp_path_factory, reproduce):
    folder = tmp_path_factory.mktemp("results")
    return folder / "results", {study: reproduce(study, "smoke", folder) for study in STUDIES}


@pytest.mark.parametrize("study", STUDIES)
def test_reproducing_makes_the_rows_that_are_recorded(smoke, study):
    folder, returned = smoke
    made, book = stored(study, folder), stored(study)
    assert made["quantities"] == book["quantities"]
    assert returned[study]
    for name, row in returned[study].items():
        at = made["quantities"].index(name)
        assert row == [seed["values"][at] for seed in made["seeds"].values()]
    assert book["command"] == f"compgen reproduce {study} --preset book"
    assert list(map(int, book["seeds"])) == list(even_odd.size(study, "book")[0])
    assert {len(row["values"]) for row in book["seeds"].values()} == {len(book["quantities"])}
    assert {"torch", "scikit-learn"} <= book["machines"][0]["versions"].keys()


def test_the_recorded_configurations_are_the_code_s():
    current = json.loads(json.dumps([numbers.configuration(1000), curves.configuration()]))
    assert [stored(study)["config"] for study in STUDIES] == current


@pytest.mark.parametrize(
    ("challenge", "model"),
    [("odd numbers", "MLP"), ("two fixed digits", "FLIP"), ("times 8", "CONV")],
)
def test_recorded_seeds_are_made_again(challenge, model):
    errors = train(MODELS[model], CHALLENGES[challenge], [3, 41]).test.error
    expected = even_odd.recorded_quantities("even-odd")[challenge, model, "test_error"][[3, 41]]
    np.testing.assert_allclose(errors, expected, rtol=2e-3)


def test_a_recorded_seed_of_chapter_7_is_made_again(smoke):
    made, book = (
        even_odd.recorded_quantities("local-global", smoke[0]),
        even_odd.recorded_quantities("local-global"),
    )
    # Rounding can steer the network to another minimum, and a forest may change with its library.
    for key in (key for key in book.rows if key[1] not in ("sigmoid network", "random forest")):
        assert made[key][0] == pytest.approx(book[key][0], rel=2e-3), key


def test_the_verdicts_are_those_that_the_chapters_report():
    found = verdicts()
    assert {name: word for name, word in found.items() if word != "holds"} == {
        "even-odd/conv/times-8": "differs",
        "local-global/beyond/sigmoid-network": "differs",
    }


def test_verdicts_come_from_the_folder(smoke):
    found = verdicts(smoke[0])
    assert found["even-odd/table1/conv/test"] == "differs"  # five epochs are too few
    assert found["local-global/comet/power-law"] == "unclear"  # and so is one seed


def test_a_missing_study_is_reported(tmp_path):
    with pytest.raises(records.NotRecordedError, match="compgen reproduce even-odd"):
        even_odd.recorded_quantities("even-odd", tmp_path)


@pytest.mark.parametrize(
    ("text", "cause"),
    [("{", "damaged"), ('{"format": 1}', "damaged"), ('{"format": 99}', "upgrade")],
)
def test_an_unreadable_record_is_named(smoke, tmp_path, text, cause):
    shutil.copytree(smoke[0], tmp_path, dirs_exist_ok=True)
    (tmp_path / "even_odd" / "even-odd.json").write_text(text)
    with pytest.raises(InputError, match=f"even-odd.json.*{cause}"):
        even_odd.recorded_quantities("even-odd", tmp_path)


@pytest.mark.parametrize(("study", "preset"), [("odd-even", "smoke"), ("even-odd", "huge")])
def test_an_unknown_name_writes_nothing(study, preset, tmp_path, reproduce):
    with pytest.raises(InputError, match="choose from"):
        reproduce(study, preset, tmp_path)
    assert not list(tmp_path.iterdir())
