import hashlib
import ssl
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import requests

from mlrepro.datasets import DatasetUnavailable, download as module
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
        if self.path.startswith("/busy") and len(self.server.requests) <= self.server.busy_for:
            self.send_response(int(self.path[-3:]))
            if self.path.endswith("429"):
                self.send_header("Retry-After", "3600")
            self.end_headers()
            return
        self.send_response(404 if self.path == "/absent" else 200)
        self.send_header("Content-Length", str(len(BODY)))
        self.end_headers()
        self.wfile.write({"/cut": BODY[:5000], "/other": BODY[::-1]}.get(self.path, BODY))

    def log_message(self, *_):
        pass


@pytest.fixture
def pauses():
    return []


@pytest.fixture
def cache(monkeypatch, tmp_path, pauses):
    for variable in ("MLREPRO_OFFLINE", "MLREPRO_DATA"):
        monkeypatch.delenv(variable, raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("MLREPRO_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(module, "_timed_out", {})
    monkeypatch.setattr(module.time, "sleep", pauses.append)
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
    assert len(server.requests) == 1
    assert download("a.arff", SHA256, server.url + "/whole").is_file()


@pytest.mark.parametrize("path", ["/hang-up", "/silent"])
def test_a_dropped_connection_does_not_stop_the_next(server, monkeypatch, path):
    with monkeypatch.context() as briefly:
        briefly.setattr(module, "TIMEOUT_SECONDS", 0.2)
        with pytest.raises(DatasetUnavailable, match="could not be reached"):
            download("a.arff", SHA256, server.url + path)
    assert download("a.arff", SHA256, server.url + "/whole").is_file()


def test_a_host_that_never_connects_is_left_alone_for_a_minute(server, monkeypatch):
    def time_out(*_, **__):
        raise requests.ConnectTimeout

    with monkeypatch.context() as briefly:
        briefly.setattr(requests.Session, "get", time_out)
        with pytest.raises(DatasetUnavailable, match="could not be reached"):
            download("a.arff", SHA256, server.url + "/whole")
    with pytest.raises(DatasetUnavailable, match="a minute ago"):
        download("a.arff", SHA256, server.url + "/whole")
    module._timed_out[server.url.split("/")[2]] -= 60
    assert download("a.arff", SHA256, server.url + "/whole").is_file()


@pytest.mark.parametrize(("status", "waits"), [(503, [2]), (429, [30, 30])])
def test_a_busy_server_is_tried_again(server, pauses, status, waits):
    server.busy_for = 2
    assert download("a.arff", SHA256, f"{server.url}/busy{status}").read_bytes() == BODY
    assert pauses == waits


def test_a_server_that_stays_busy_is_given_up(server):
    server.busy_for = 99
    with pytest.raises(DatasetUnavailable, match="answered 503"):
        download("a.arff", SHA256, server.url + "/busy503")
    assert len(server.requests) == 4


@pytest.mark.parametrize("variable", ["MLREPRO_CACHE", "MLREPRO_DATA"])
def test_a_folder_may_start_with_a_tilde(server, monkeypatch, tmp_path, variable):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    monkeypatch.setenv("MLREPRO_CACHE", "~/sets")
    download("a.arff", SHA256, server.url + "/whole")
    monkeypatch.setenv("MLREPRO_CACHE", str(tmp_path / "empty"))
    monkeypatch.setenv(variable, "~/sets")
    assert find_local("a.arff", SHA256) == tmp_path / "sets" / "a.arff"


@pytest.mark.parametrize(
    ("error", "cause"),
    [(PermissionError(13, "No"), "Permission denied|No"), (OSError(30, "Read-only"), "Read-only")],
)
def test_a_cache_that_cannot_be_written_is_named(server, monkeypatch, error, cause):
    def refuse(*_, **__):
        raise error

    monkeypatch.setattr(module.os, "makedirs", refuse)
    with pytest.raises(DatasetUnavailable, match=rf"cache cannot be written \(({cause})\).*_CACHE"):
        download("a.arff", SHA256, server.url + "/whole")


def test_a_missing_file_of_certificates_is_not_blamed_on_the_cache(server, monkeypatch):
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", "absent.pem")
    with pytest.raises(DatasetUnavailable, match=r"^Could not find .* absent\.pem"):
        download("a.arff", SHA256, f"https://127.0.0.1:{server.server_port}/whole")


def test_an_untrusted_certificate_is_named(cache):
    trustme = pytest.importorskip("trustme", reason="it needs a compiler on Intel Macs")
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    trustme.CA().issue_cert("127.0.0.1").configure_cert(context)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.handle_request, daemon=True).start()
        with pytest.raises(DatasetUnavailable, match=r"certificate .* REQUESTS_CA_BUNDLE"):
            download("a.arff", SHA256, f"https://127.0.0.1:{server.server_port}/whole")


def test_others_can_read_a_cached_file(server):
    assert download("a.arff", SHA256, server.url + "/whole").stat().st_mode & 0o044 == 0o044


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
