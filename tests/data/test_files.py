import gzip
import lzma
import os
import threading
import zipfile

import pytest

from compgen_utils.data import files
from compgen_utils.data.files import read_bytes, write_atomically
from compgen_utils.errors import InputError


@pytest.mark.parametrize("failure", [OSError(28, "No space left on device"), KeyboardInterrupt()])
def test_a_failed_write_leaves_the_old_file_and_nothing_else(failure, tmp_path, monkeypatch):
    def fail(descriptor):
        raise failure

    path = tmp_path / "kept"
    write_atomically(path, b"old")
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(type(failure)):
        write_atomically(path, b"new")
    assert (list(tmp_path.iterdir()), path.read_bytes()) == ([path], b"old")


def test_a_file_that_is_briefly_open_elsewhere_is_replaced(tmp_path):
    path = tmp_path / "record"
    write_atomically(path, b"old")
    with path.open("rb") as reader:
        threading.Timer(0.1, reader.close).start()
        write_atomically(path, b"new")
    assert path.read_bytes() == b"new"


def test_a_written_file_has_the_usual_permissions(tmp_path):
    write_atomically(tmp_path / "ours", b"")
    (tmp_path / "usual").write_bytes(b"")
    assert (tmp_path / "ours").stat().st_mode == (tmp_path / "usual").stat().st_mode


def test_a_write_error_names_the_file_that_was_asked_for(tmp_path):
    with pytest.raises(FileNotFoundError, match="wanted"):
        write_atomically(tmp_path / "absent" / "wanted", b"")


def test_a_zip_archive_must_hold_one_visible_file(tmp_path):
    path = tmp_path / "data.zip"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("folder/", "")
        archive.writestr("folder/data.txt", "contents")
        archive.writestr("__MACOSX/folder/._data.txt", "attributes")
    assert read_bytes(path) == b"contents"
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("more.txt", "")
    with pytest.raises(InputError, match="holds 2 files"):
        read_bytes(path)


@pytest.mark.parametrize("pack", [gzip.compress, lzma.compress, lambda data: b"PK\x03\x04" + data])
def test_a_truncated_archive_is_reported(pack, tmp_path):
    (tmp_path / "data").write_bytes(pack(bytes(range(256)))[:-20])
    with pytest.raises(InputError, match="damaged or cut short"):
        read_bytes(tmp_path / "data")


def test_the_size_limit_applies_after_unpacking(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MAX_BYTES", 2**20)
    (tmp_path / "data.gz").write_bytes(gzip.compress(bytes(2**20 + 1)))
    with pytest.raises(InputError, match="limit of 1 MB"):
        read_bytes(tmp_path / "data.gz")


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"absent\.txt: No such file"):
        read_bytes(tmp_path / "absent.txt")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-16-le"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress, lzma.compress])
def test_streamed_lines_are_the_same_and_have_no_limit(encoding, pack, tmp_path, monkeypatch):
    path = tmp_path / "lines"
    path.write_bytes(pack("a é\r\n\nb\x85c\rd".encode(encoding)))
    whole = files.read_lines(path)
    monkeypatch.setattr(files, "MAX_BYTES", 3)
    assert list(files.stream_lines(path)) == whole == ["a é", "", "b\x85c", "d"]
