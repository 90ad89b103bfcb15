"""From a path to its bytes or text: decompression and character encodings."""

import bz2
import codecs
import gzip
import io
import re
import zlib
from collections.abc import Iterator
from pathlib import Path

from mlrepro.datasets import limits

_BYTE_ORDER_MARKS = {  # UTF-32 first: its little-endian mark starts with that of UTF-16
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8",
}
_NON_LATIN_ENCODINGS = ["gb18030", "big5", "cp932", "cp949", "cp1251"]


def uncompressed_name(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() in (".gz", ".bz2") else path


def read_bytes(path: Path) -> bytes:
    """Return the content of a plain, gzip or bzip2 file, told apart by their first bytes."""
    limits.check_bytes(path.stat().st_size)
    content = path.read_bytes()
    if not re.match(rb"\x1f\x8b|BZh\d", content):
        return content
    try:
        with (bz2.open if content[:1] == b"B" else gzip.open)(io.BytesIO(content)) as stream:
            # Measure first and keep nothing, so that a file past the limit costs no memory.
            while stream.read(2**20):
                limits.check_bytes(stream.tell())
            stream.seek(0)
            return stream.read()
    except (EOFError, OSError, zlib.error) as error:
        raise ValueError("its compressed data is cut off or damaged") from error


def decode(content: bytes, encoding: str | None = None) -> tuple[str, list[str]]:
    """Return the text, with "\\n" for every kind of line end, and a note on any guess."""
    certain = encoding or _evident_encoding(content)
    encoding = certain or _guess_encoding(content)
    try:
        text = content.decode(encoding)
    except (LookupError, UnicodeError):
        raise ValueError(f"it is not {encoding} text; name its encoding with --encoding") from None
    if len(re.findall(r"[\x00-\x08]", text[:1000])) > 1 + len(text[:1000]) / 50:
        raise ValueError("it is neither text nor a MATLAB or xlsx file")
    text = text.strip("\ufeff\x1a").replace("\x00", "").replace("\r\n", "\n").replace("\r", "\n")
    limits.check_shape(rows=text.count("\n") - 1)
    guess = f"It is not UTF-8 and was read as {encoding}; if names look wrong, use --encoding."
    return text, [] if certain else [guess]


def lines_of(text: str) -> Iterator[str]:
    """Like ``splitlines(keepends=True)``, but lazy, and only "\\n" ends a line."""
    return (match[0] for match in re.finditer(r".+\n?|\n", text))


def numbered_lines(text: str) -> Iterator[tuple[int, str]]:
    """Yield each line that is not blank, stripped, with its number."""
    for number, line in enumerate(lines_of(text), 1):
        if stripped := line.strip():
            yield number, stripped


def _evident_encoding(content: bytes) -> str | None:
    for mark, encoding in _BYTE_ORDER_MARKS.items():
        if content.startswith(mark):
            return encoding
    even, odd = content[0:2000:2].count(0), content[1:2000:2].count(0)
    if abs(even - odd) > len(content[:2000]) / 4:
        return "utf-16-be" if even > odd else "utf-16-le"
    try:
        content.decode("utf-8")
    except UnicodeDecodeError:
        return None
    return "utf-8"


def _guess_encoding(content: bytes) -> str:
    """Accents stand alone among plain letters; other scripts come in runs of high bytes."""
    from charset_normalizer import from_bytes

    # The digits that fill a data file would drown the evidence, so only such words are weighed.
    start = next(re.finditer(rb"[\x80-\xff]", content)).start()
    words = re.findall(rb"[\x40-\xff]+", content[max(0, start - 50) : start + 2**20])[:-1]
    sample = b" ".join(dict.fromkeys(word for word in words if not word.isascii()))
    in_runs = re.search(rb"[\x80-\xff]{3}|(?<![^ ])[\x80-\xff]{2}(?![^ ])", sample)
    for match in from_bytes(sample, cp_isolation=_NON_LATIN_ENCODINGS) if in_runs else []:
        # Chinese bytes are valid Korean too, but then Hangul comes out strewn with ideographs.
        if match.encoding != "cp949" or not re.search("[\u4e00-\u9fff]", str(match)):
            return match.encoding
    return "latin-1" if re.search(rb"[\x81\x8d\x8f\x90\x9d]", content) else "cp1252"
