import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from mlrepro.datasets import DatasetUnavailable
from mlrepro.datasets import download as module
from mlrepro.datasets.download import download, find_local

BODY = b"0123456789" * 1000
SHA256 = hashlib.sha256(BODY).hexdigest()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        if self.path == "/silent":
            self.server.finished.wait()
        if self.path in ("/silent", "/hang-up"):
            return
        self.send_response(404 if self.path == "/absent" else 200)
        self.send_header("Content-Length", str(len(BODY)))
        self.end_headers()
        self.wfile.write({"/cut": BODY[:5000], "/other": BODY[::-1]}.get(self.path, BODY))

    def log_message(self, *_):
        pass


@pytest.fixture
def cache(monkeypatch, tmp_path):
    for variable in ("MLREPRO_OFFLINE", "MLREPRO_DATA"):
        monkeypatch.delenv(variable, raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("MLREPRO_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(module, "_unreachable", set())
    return tmp_path / "cache"


@pytest.fixture
def server(cache):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.finished = [], threading.Event()
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.finished.set()
        server.shutdown()


def test_a_download_shows_progress_and_is_then_found_in_the_cache(server, cache, capsys):
    assert find_local("a.arff", SHA256) is None
    assert download("a.arff", SHA256, server.url + "/whole").read_bytes() == BODY
    assert "100%" in capsys.readouterr().err
    assert find_local("a.arff", SHA256) == cache / "a.arff"


@pytest.mark.parametrize(
    ("path", "cause"), [("/cut", "cut off"), ("/other", "wrong SHA-256"), ("/absent", "404")]
)
def test_a_failed_download_leaves_nothing_and_does_not_stop_the_next(server, cache, path, cause):
    with pytest.raises(DatasetUnavailable, match=cause):
        download("a.arff", SHA256, server.url + path)
    assert list(cache.iterdir()) == []
    assert download("a.arff", SHA256, server.url + "/whole").is_file()


@pytest.mark.parametrize("path", ["/hang-up", "/silent"])
def test_one_failed_connection_ends_the_attempts(server, monkeypatch, path):
    monkeypatch.setattr(module, "TIMEOUT_SECONDS", 0.2)
    for url in (server.url + path, server.url + "/whole"):
        with pytest.raises(DatasetUnavailable, match="could not be reached"):
            download("a.arff", SHA256, url)
    assert "/whole" not in server.requests


def test_offline_makes_no_request(server, monkeypatch):
    monkeypatch.setenv("MLREPRO_OFFLINE", "1")
    with pytest.raises(DatasetUnavailable, match="MLREPRO_OFFLINE"):
        download("a.arff", SHA256, server.url + "/whole")
    assert server.requests == []


def test_a_damaged_copy_in_the_cache_is_replaced(server, cache):
    cache.mkdir()
    (cache / "a.arff").write_bytes(b"damaged")
    assert find_local("a.arff", SHA256) is None
    assert download("a.arff", SHA256, server.url + "/whole").read_bytes() == BODY


def test_the_users_folder_is_checked_and_never_changed(cache, monkeypatch, write):
    supplied = write("a.arff", BODY)
    monkeypatch.setenv("MLREPRO_DATA", str(supplied.parent))
    assert find_local("a.arff", SHA256) == supplied
    supplied.write_bytes(b"another version")
    with pytest.raises(DatasetUnavailable, match="SHA-256"):
        find_local("a.arff", SHA256)
    assert supplied.read_bytes() == b"another version"
