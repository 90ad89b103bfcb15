"""Finds a benchmark's files: in ``MLREPRO_DATA``, in the cache, or by a checked download."""

import hashlib
import os
from pathlib import Path

TIMEOUT_SECONDS = 20.0

# Hosts that did not answer. They are not tried again in this process, so that a machine with
# no network waits for one timeout and not for one per file.
_unreachable: set[str] = set()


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
    return cached if cached.is_file() and _sha256(cached) == sha256 else None


def download(file: str, sha256: str, url: str) -> Path:
    """Download into the cache. pooch moves the file into place only once its hash is right."""
    if os.environ.get("MLREPRO_OFFLINE", "0") not in ("", "0"):
        raise DatasetUnavailable("MLREPRO_OFFLINE forbids downloads")
    host = url.split("/")[2]
    if host in _unreachable:
        raise DatasetUnavailable(f"{host} could not be reached")
    import pooch
    import requests

    pooch.get_logger().setLevel("WARNING")
    downloader = pooch.HTTPDownloader(progressbar=True, timeout=TIMEOUT_SECONDS)
    try:
        return Path(pooch.retrieve(url, f"sha256:{sha256}", file, cache_folder(), None, downloader))
    except (requests.ConnectionError, requests.Timeout) as error:
        _unreachable.add(host)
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


def _sha256(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
