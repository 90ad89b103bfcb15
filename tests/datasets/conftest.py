import os
from pathlib import Path

import pytest


def _folder(variable):
    folder = os.environ.get(variable)
    if not folder or not Path(folder).is_dir():
        pytest.skip(f"{variable} does not name a folder of other people's files")
    return Path(folder)


@pytest.fixture
def data_folder():
    return _folder("MLREPRO_DATA")


@pytest.fixture
def formats_folder():
    return _folder("MLREPRO_FORMATS")


@pytest.fixture
def write(tmp_path):
    """Write text or bytes to a temporary file, exactly as given, and return its path."""

    def write(name, content):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write
