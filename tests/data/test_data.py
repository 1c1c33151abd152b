"""Finding and downloading data, against a server on this machine."""

import gzip
import hashlib
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import IPython
import pytest

from compgen_utils.data import fetching, files, published
from compgen_utils.data.fetching import (
    DataFile,
    DataUnavailableError,
    cache_folder,
    fetch,
    find,
)
from compgen_utils.data.splits import load_split
from compgen_utils.errors import InputError
from compgen_utils.studies.ledger import ledger

CONTENTS = b"IN: jump OUT: I_JUMP\n" * 200


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        if self.path == "/silent":
            self.server.closing.wait(10)
            return
        if self.path == "/flaky":
            self.path = "/good" if len(self.server.requests) > 2 else "/short"
        bodies = {"/good": CONTENTS, "/short": CONTENTS[:100], "/wrong": CONTENTS.lower()}
        if self.path not in bodies:
            self.send_error(404)
            return
        self.send_response(200)
        self.send_header("Content-Length", str(len(CONTENTS)))
        self.end_headers()
        self.wfile.write(bodies[self.path])

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(no_data, monkeypatch):
    monkeypatch.delenv("COMPGEN_OFFLINE")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(fetching, "_failures", {})
    monkeypatch.setattr("pooch.core.time", SimpleNamespace(sleep=lambda seconds: None))
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as running:
        running.requests, running.closing = [], threading.Event()
        running.url = f"http://127.0.0.1:{running.server_port}/"
        threading.Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
        yield running
        running.closing.set()
        running.shutdown()


def file_at(server, path):
    return DataFile("set/file.txt", server.url + path, hashlib.sha256(CONTENTS).hexdigest())


def test_a_download_is_kept_in_the_cache(server):
    file = file_at(server, "good")
    assert find(file) is None
    assert fetch(file).read_bytes() == CONTENTS
    assert fetch(file) == cache_folder() / file.name
    assert server.requests == ["/good"]


@pytest.mark.parametrize(
    ("path", "cause"),
    [("absent", "404"), ("short", "cut short"), ("wrong", "checksum"), ("silent", "not answer")],
)
def test_a_failed_download_leaves_nothing_and_says_what_to_do(server, path, cause, monkeypatch):
    if path == "silent":
        monkeypatch.setattr(fetching, "TIMEOUT_SECONDS", 0.2)
    advice = rf"{cause}.*save {server.url}{path} as DIR/set/file\.txt and set COMPGEN_DATA=DIR"
    with pytest.raises(DataUnavailableError, match=advice):
        fetch(file_at(server, path))
    assert not [path for path in cache_folder().rglob("*") if path.is_file()]


def test_a_failing_host_is_asked_for_one_file_and_splits_fall_back(server, monkeypatch):
    monkeypatch.setattr(published, "SCAN_URL", server.url)
    sources = [load_split(name).source for name in ("length", "addprim_jump", "simple")]
    assert sources == ["grammar", "grammar", "regenerated"]
    assert len(set(server.requests)) == 1


def test_a_download_that_breaks_off_is_tried_again(server):
    assert fetch(file_at(server, "flaky")).read_bytes() == CONTENTS
    assert len(server.requests) == 3


@pytest.mark.parametrize("later", ["a cell", "a minute"])
def test_a_failed_host_is_asked_again_later(server, monkeypatch, later):
    shell = SimpleNamespace(execution_count=1)
    monkeypatch.setattr(IPython, "get_ipython", lambda: shell)
    for path, cause in (("absent", "404"), ("good", "an earlier download failed")):
        with pytest.raises(DataUnavailableError, match=cause):
            fetch(file_at(server, path))
    if later == "a cell":
        shell.execution_count += 1
    else:
        monkeypatch.setattr(fetching, "_PAUSE_SECONDS", 0)
    assert fetch(file_at(server, "good")).read_bytes() == CONTENTS


def test_the_ledger_downloads_nothing(server, monkeypatch):
    monkeypatch.setattr(published, "SCAN_URL", server.url)
    (claim,) = [each for each in ledger() if each["id"] == "length/pattern"]
    assert claim["ours"] == pytest.approx(3144 / 3920)
    assert not server.requests


def test_offline_means_no_request(server, monkeypatch):
    monkeypatch.setenv("COMPGEN_OFFLINE", "1")
    with pytest.raises(DataUnavailableError, match="COMPGEN_OFFLINE"):
        fetch(file_at(server, "good"))
    assert not server.requests


def test_a_damaged_copy_in_the_cache_is_replaced(server):
    file = file_at(server, "good")
    fetch(file).write_bytes(CONTENTS[:10])
    assert fetch(file).read_bytes() == CONTENTS


@pytest.mark.parametrize(
    ("suffix", "contents"),
    [("", CONTENTS.replace(b"\n", b"\r\n")), (".gz", gzip.compress(CONTENTS))],
    ids=["checked out on Windows", "compressed"],
)
def test_the_data_folder_comes_before_the_cache(server, suffix, contents, tmp_path, monkeypatch):
    file = file_at(server, "good")
    fetch(file)
    supplied = tmp_path / "supplied" / (file.name + suffix)
    supplied.parent.mkdir(parents=True)
    supplied.write_bytes(contents)
    monkeypatch.setenv("COMPGEN_DATA", str(tmp_path / "supplied"))
    assert fetch(file) == supplied


def test_a_mistyped_data_folder_is_reported(server, tmp_path, monkeypatch):
    monkeypatch.setenv("COMPGEN_DATA", str(tmp_path / "typo"))
    with pytest.raises(InputError, match="typo, which is not a folder"):
        fetch(file_at(server, "good"))


def test_an_archive_is_checked_whole_whatever_its_size(server, monkeypatch):
    monkeypatch.setattr(files, "MAX_BYTES", 10)
    file = replace(file_at(server, "good"), name="set/archive.zip")
    assert fetch(file) == find(file) == cache_folder() / file.name
    find(file).write_bytes(CONTENTS[:-1])
    assert find(file) is None
