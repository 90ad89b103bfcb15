"""Finds a benchmark's files: in ``MLREPRO_DATA``, in the cache, or by a checked download."""

import hashlib
import math
import os
import time
from contextlib import suppress
from pathlib import Path

TIMEOUT_SECONDS = 20.0
#: The waits before each new try, if a busy server does not name its own.
PAUSES_SECONDS = (1, 2, 4)
LONGEST_PAUSE_SECONDS = 30
_BUSY = (429, 500, 502, 503, 504)

# When a connection to each host last timed out. It is not tried for a minute, so that a machine
# behind a firewall waits for one timeout and not for one per file.
_timed_out: dict[str, float] = {}


class DatasetUnavailable(Exception):
    """A benchmark is not on this machine and cannot be downloaded.

    Examples
    --------
    >>> from mlrepro.datasets import DatasetUnavailable, load_dataset
    >>> try:
    ...     data = load_dataset("flags")
    ... except DatasetUnavailable:
    ...     data = load_dataset("yeast")  # which is always at hand
    """


def cache_folder() -> Path:
    import pooch

    return Path(os.environ.get("MLREPRO_CACHE") or pooch.os_cache("mlrepro"))


def find_local(file: str, sha256: str) -> Path | None:
    """Return the file if it is on this machine. A damaged copy in the cache counts as absent."""
    folder = os.environ.get("MLREPRO_DATA")
    if folder and (supplied := Path(folder).expanduser() / file).is_file():
        if _sha256(supplied) != sha256:
            raise DatasetUnavailable(f"{file} in MLREPRO_DATA does not have the expected SHA-256")
        return supplied
    cached = cache_folder() / file
    if cached.is_file() and not os.access(cached, os.R_OK):
        raise DatasetUnavailable(f"{cached} cannot be read; its owner can run `chmod a+r` on it")
    return cached if cached.is_file() and _sha256(cached) == sha256 else None


def download(file: str, sha256: str, url: str) -> Path:
    """Download into the cache. pooch moves the file into place only once its hash is right."""
    if os.environ.get("MLREPRO_OFFLINE", "0") not in ("", "0"):
        raise DatasetUnavailable("MLREPRO_OFFLINE forbids downloads")
    host = url.split("/")[2]
    if time.monotonic() < _timed_out.get(host, -math.inf) + 60:
        raise DatasetUnavailable(f"{host} could not be reached less than a minute ago")
    import requests

    try:
        path = _retrieve(file, sha256, url)
        with suppress(PermissionError):  # pooch leaves it to its owner, but a class may share it
            path.chmod(0o644)
        return path
    except requests.exceptions.SSLError as error:
        raise DatasetUnavailable(
            f"the certificate of {host} could not be verified (behind a proxy, set "
            "REQUESTS_CA_BUNDLE to the file of its certificate)"
        ) from error
    except (requests.ConnectionError, requests.Timeout) as error:
        if isinstance(error, requests.ConnectTimeout):
            _timed_out[host] = time.monotonic()
        raise DatasetUnavailable(f"{host} could not be reached") from error
    except requests.HTTPError as error:
        raise DatasetUnavailable(
            f"{host} answered {str(error).partition(' for url')[0]}"
        ) from error
    except requests.RequestException as error:
        raise DatasetUnavailable(f"the download of {file} was cut off") from error
    except ValueError as error:
        raise DatasetUnavailable(f"the downloaded {file} has the wrong SHA-256") from error
    except OSError as error:
        raise DatasetUnavailable(f"the cache cannot be written ({error.strerror})") from error


def _retrieve(file: str, sha256: str, url: str) -> Path:
    """pooch's own retries would repeat a 404 too, and would not heed Retry-After."""
    import pooch
    import requests

    pooch.get_logger().setLevel("WARNING")
    downloader = pooch.HTTPDownloader(progressbar=True, timeout=TIMEOUT_SECONDS)
    pauses = list(PAUSES_SECONDS)
    while True:
        try:
            return Path(
                pooch.retrieve(url, f"sha256:{sha256}", file, cache_folder(), None, downloader)
            )
        except requests.HTTPError as error:
            if not pauses or error.response is None or error.response.status_code not in _BUSY:
                raise
            asked, pause = error.response.headers.get("Retry-After", ""), pauses.pop(0)
            time.sleep(min(int(asked), LONGEST_PAUSE_SECONDS) if asked.isdecimal() else pause)


def _sha256(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
