"""Each preset's data, from small archives that are laid out like the official ones."""

import hashlib
import json
import zipfile
from dataclasses import replace

import numpy as np
import pytest

from compgen_utils.data import published
from compgen_utils.data.fetching import DataUnavailableError, find
from compgen_utils.errors import InputError
from compgen_utils.nli import config, corpora
from compgen_utils.nli.corpora import corpus_in_reach, load_corpus, read_corpus
from compgen_utils.nli.files import read_pairs
from compgen_utils.nli.measures import NEW_WORDS
from compgen_utils.nli.synthetic import synthetic_corpus
from compgen_utils.studies.nli import SEEDS, NliResults

MADE = synthetic_corpus(80)


def snli_members():
    members = {"snli_1.0/Icon\r": "", "snli_1.0/README.txt": "", "__MACOSX/snli_1.0/._Icon\r": ""}
    for part in ("train", "dev", "test"):
        rows = [*getattr(MADE, part), ("No one.", "Agreed.", "-")]
        members[f"snli_1.0/snli_1.0_{part}.jsonl"] = "".join(
            json.dumps({"annotator_labels": [c], "gold_label": c, "sentence1": a, "sentence2": b})
            + "\n"
            for a, b, c in rows
        )
        members[f"snli_1.0/snli_1.0_{part}.txt"] = (
            "gold_label\tsentence1_parse\tsentence1\tsentence2\tlabel1\n"
            + "".join(f"{c}\t(ROOT)\t{a}\t{b}\tneutral\n" for a, b, c in rows)
        )
    return members


def vectors(width):
    rows = np.random.default_rng(0).normal(size=(5, width)).round(3)
    words = (",", "man", ". . .", "dog", "woman")
    return "".join(f"{w} {' '.join(map(str, row))}\n" for w, row in zip(words, rows, strict=True))


@pytest.fixture
def official(no_data, tmp_path, monkeypatch):
    monkeypatch.setenv("COMPGEN_DATA", str(tmp_path))
    monkeypatch.setattr(corpora, "SUBSET_PAIRS", 50)
    monkeypatch.setattr(corpora, "SUBSET_VECTORS", 4)
    for name, members in {
        "SNLI": snli_members(),
        "GLOVE_6B": {"glove.6B.100d.txt": vectors(100), "glove.6B.50d.txt": vectors(50)},
        "GLOVE_840B": {"glove.840B.300d.txt": vectors(300)},
    }.items():
        path = tmp_path / getattr(published, name).name
        path.parent.mkdir(exist_ok=True)
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            for member, text in members.items():
                archive.writestr(member, text)
        digest = hashlib.sha256(path.read_bytes()).hexdigest()
        monkeypatch.setattr(published, name, replace(getattr(published, name), sha256=digest))
    return tmp_path


def test_paper_reads_all_of_the_archives_in_place(official):
    before, corpus = sorted(official.rglob("*")), load_corpus("paper")
    assert (corpus.train, corpus.dev, corpus.test) == (MADE.train, MADE.dev, MADE.test)
    assert corpus.dropped == {"train": 1, "dev": 1, "test": 1}
    assert {word: len(v) for word, v in corpus.vectors.items()} == dict.fromkeys(
        ("man", "dog", "woman"), 300
    )
    assert str(corpus) == "official SNLI, 80 training pairs, GloVe 840B (300 dimensions)"
    assert sorted(official.rglob("*")) == before


def test_the_study_runs_at_paper(reproduce, official, monkeypatch):
    monkeypatch.setitem(
        config.PRESETS, "paper", replace(config.PRESETS["paper"], epochs=1, units=8)
    )
    monkeypatch.setitem(SEEDS, "paper", 2)
    assert len(reproduce("snli", "paper", official, device="cpu")["s-dam/whole"]) == 2
    assert NliResults(official / "results").describe().startswith("official SNLI, 80 training")


def test_the_archive_s_tsv_reads_like_its_jsonl(official):
    assert read_pairs(find(published.SNLI), "snli_1.0/snli_1.0_dev.txt") == (MADE.dev, 1)
    with pytest.raises(InputError, match=r"the archive holds no dev\.txt"):
        read_pairs(find(published.SNLI), "dev.txt")


def test_the_subset_is_replaced_only_on_request_and_under_another_name(official):
    with pytest.raises(DataUnavailableError, match=r"not published.*--data official"):
        load_corpus("book")
    corpus = load_corpus("book", "official")
    assert corpus.source == "sample of official SNLI"
    assert len(set(corpus.train) & set(MADE.train)) == 50
    assert {word: len(v) for word, v in corpus.vectors.items()} == {"man": 50, "dog": 50}
    assert load_corpus("book", "official").checksum == corpus.checksum


def test_a_chapter_at_quick_takes_official_pairs_and_no_glove(official):
    (official / published.GLOVE_6B.name).unlink()
    corpus = corpus_in_reach("quick")
    assert (corpus.source, corpus.vectors) == ("sample of official SNLI", {})


def test_a_changed_archive_is_refused(official):
    path = find(published.SNLI)
    path.write_bytes(path.read_bytes()[:-1])
    with pytest.raises(InputError, match="not the official file"):
        load_corpus("paper")


def test_with_no_data_only_a_chapter_falls_back(no_data):
    corpus = corpus_in_reach("quick")
    assert str(corpus).startswith("synthetic")
    assert not set(corpus.train) & {*corpus.dev, *corpus.test}
    with pytest.raises(DataUnavailableError, match=r"snli_1\.0\.zip"):
        load_corpus("quick", "official")
    with pytest.raises(InputError, match="unknown data 'ours'"):
        load_corpus("quick", "ours")


def test_three_files_of_your_own_make_a_corpus(tmp_path):
    for part in ("train", "dev", "test"):
        (tmp_path / part).write_text(f"premise,hypothesis,label\n{part},b,neutral\nc,d,\n")
    corpus = read_corpus(tmp_path / "train", tmp_path / "dev", tmp_path / "test")
    assert (corpus.dev[0].premise, corpus.test[0].premise) == ("dev", "test")
    assert corpus.dropped["train"] == 1


def test_the_checksum_notices_a_label_an_order_and_a_vector():
    changes = [
        {},
        {"train": MADE.train[::-1]},
        {"test": (MADE.test[0]._replace(label=None), *MADE.test[1:])},
        {"vectors": {"man": np.float32([1])}},
        {"vectors": {"man": np.float32([2])}},
    ]
    assert len({replace(MADE, **change).checksum for change in changes}) == len(changes)


def test_the_real_subset_has_its_published_counts_and_the_recorded_checksum():
    if not all(map(find, (*published.SNLI_SUBSET, published.GLOVE_SUBSET))):
        pytest.skip("set COMPGEN_DATA to a folder that holds the SNLI and GloVe subsets")
    corpus = load_corpus("book")
    assert (len(corpus.train), len(corpus.dev), len(corpus.test)) == (56_035, 9_842, 9_824)
    assert corpus.dropped == {"train": 0, "dev": 158, "test": 176}
    assert sum(pair.label == "contradiction" for pair in corpus.test) == 3_237
    seen = {word for words in corpus.words.values() for word in words}
    assert not seen & {"socrates", *NEW_WORDS}  # which the chapter calls never met
    assert corpus.checksum == NliResults().record("dam")["data"]["checksum"]
