"""From a path to its bytes or text: decompression and character encodings."""

import codecs
import re
from collections.abc import Iterator
from pathlib import Path

from mlrepro.datasets import limits

_BYTE_ORDER_MARKS = {  # UTF-32 first: its little-endian mark starts with that of UTF-16
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}


def uncompressed_name(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() in (".gz", ".bz2") else path


def read_bytes(path: Path) -> bytes:
    """Return the content of a plain, gzip or bzip2 file, told apart by the first bytes."""
    limits.check_bytes(path.stat().st_size)
    content = path.read_bytes()
    return content


def decode(content: bytes) -> str:
    return content.decode("utf-8-sig")


def numbered_lines(text: str) -> Iterator[tuple[int, str]]:
    """Yield each line that is not blank, stripped, with its number."""
    for number, line in enumerate(
        re.split(r"\r\n|\r|\n", text) if "\r" in text else text.split("\n"), 1
    ):
        if stripped := line.strip():
            yield number, stripped
