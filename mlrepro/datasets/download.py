"""Finds a benchmark's files: in ``MLREPRO_DATA``, in the cache, or by a checked download."""

import hashlib
import math
import os
import time
from contextlib import suppress
from pathlib import Path

import pooch
import requests
from requests.adapters import HTTPAdapter
from tqdm import tqdm
from urllib3 import Retry

TIMEOUT_SECONDS = 20.0
#: Only a busy server is tried again, after the pause that it asks for.
RETRY = Retry(
    total=3,
    connect=0,
    read=False,
    other=0,
    status_forcelist=(429, 500, 502, 503, 504),
    backoff_factor=1,
    retry_after_max=30,
    raise_on_status=False,
)

_BLOCK_BYTES = 2**16
_READABLE_BY_ALL = 0o644
# A host that timed out is not tried for this long, so that a machine behind a firewall waits for
# one timeout and not for one per file.
_REST_SECONDS = 60
# When a connection to each host last timed out.
_timed_out: dict[str, float] = {}


class DatasetUnavailable(OSError):
    """A benchmark is not on this machine and cannot be downloaded."""


def cache_folder() -> Path:
    """Where downloads are kept: in ``MLREPRO_CACHE``, or in the system's folder for caches."""
    return Path(os.environ.get("MLREPRO_CACHE") or pooch.os_cache("mlrepro")).expanduser()


def find_local(file: str, sha256: str) -> Path | None:
    """Return the file if it is on this machine. A damaged copy in the cache counts as absent."""
    folder = os.environ.get("MLREPRO_DATA")
    supplied = Path(folder or "", file).expanduser()
    if folder and supplied.is_file():
        if _sha256(supplied) != sha256:
            raise DatasetUnavailable(f"{file} in MLREPRO_DATA does not have the expected SHA-256")
        return supplied
    cached = cache_folder() / file
    if not os.path.isfile(cached):  # noqa: PTH113 - Path's raises in a folder that is closed to us
        return None
    if not os.access(cached, os.R_OK):
        raise DatasetUnavailable(f"{cached} cannot be read; its owner can run `chmod a+r` on it")
    return cached if _sha256(cached) == sha256 else None


def download(file: str, sha256: str, url: str) -> Path:
    """Download into the cache. pooch moves the file into place only once its hash is right."""
    if os.environ.get("MLREPRO_OFFLINE", "0") not in ("", "0"):
        raise DatasetUnavailable("MLREPRO_OFFLINE forbids downloads")
    host = url.split("/")[2]
    if time.monotonic() < _timed_out.get(host, -math.inf) + _REST_SECONDS:
        raise DatasetUnavailable(f"{host} could not be reached less than a minute ago")
    pooch.get_logger().setLevel("WARNING")
    try:
        saved = pooch.retrieve(
            url, known_hash=f"sha256:{sha256}", fname=file, path=cache_folder(), downloader=_fetch
        )
        path = Path(saved)
        with suppress(PermissionError):  # pooch leaves it to its owner, but a class may share it
            path.chmod(_READABLE_BY_ALL)
        return path
    except (OSError, ValueError) as error:
        if isinstance(error, requests.ConnectTimeout):
            _timed_out[host] = time.monotonic()
        raise DatasetUnavailable(_cause(error, host, file)) from error


def _cause(error: OSError | ValueError, host: str, file: str) -> str:
    """Why a download failed. The errors of requests are kinds of `OSError`, and so come first."""
    if isinstance(error, requests.exceptions.SSLError):
        remedy = "behind a proxy, set REQUESTS_CA_BUNDLE to the file of its certificate"
        return f"the certificate of {host} could not be verified ({remedy})"
    if isinstance(error, requests.ConnectionError | requests.Timeout):
        return f"{host} could not be reached"
    if isinstance(error, requests.HTTPError):
        return f"{host} answered {str(error).partition(' for url')[0]}"
    if isinstance(error, requests.RequestException):
        return f"the download of {file} was cut off"
    if isinstance(error, ValueError):
        return f"the downloaded {file} has the wrong SHA-256"
    if error.errno is None and not isinstance(error, PermissionError):
        return str(error)  # such as a missing file of certificates
    cannot = f"cannot be written ({error.strerror or 'Permission denied'})"
    return f"the cache {cache_folder()} {cannot}; MLREPRO_CACHE can name another folder"


def _fetch(url: str, draft: str, _: object) -> None:
    """pooch's own retries would repeat a 404 too, and would not heed Retry-After."""
    with requests.Session() as session, Path(draft).open("wb") as file:
        for scheme in ("http://", "https://"):
            session.mount(scheme, HTTPAdapter(max_retries=RETRY))
        response = session.get(url, stream=True, timeout=TIMEOUT_SECONDS)
        response.raise_for_status()
        size = int(response.headers.get("Content-Length", 0)) or None
        name = url.rpartition("/")[2]
        with tqdm.wrapattr(file, "write", total=size, desc=name) as watched:
            for chunk in response.iter_content(_BLOCK_BYTES):
                watched.write(chunk)


def _sha256(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
