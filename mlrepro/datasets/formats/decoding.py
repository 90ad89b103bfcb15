"""From a path to its bytes or text: decompression and character encodings."""

import bz2
import codecs
import gzip
import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path

import webencodings

from mlrepro.datasets import limits
from mlrepro.datasets.words import quoted
from mlrepro.text import option

try:
    from chardetng_py import detect
except ImportError:  # it has no wheel for some of the Pythons and systems that we support
    detect = None  # type: ignore[assignment]

AS_FRAME = "read it with pandas, and pass the DataFrame or save that as CSV"
AS_ARRAYS = "it holds NumPy arrays; load them with numpy.load, and pass Dataset.from_arrays(X, Y)"
ZIP_START = b"PK\x03\x04"

_GZIP_START = b"\x1f\x8b"
_BZIP2_START = re.compile(rb"BZh\d")
_BLOCK_BYTES = 2**20
_FOLDER_OR_CLUTTER = re.compile(r"/$|__MACOSX|\.DS_Store")
_CONTROL_CHARACTER = re.compile(r"[\x01-\x08]")
_SEARCHED_CHARACTERS = 1000
_MOST_CONTROL_SHARE = 0.02  # binary data has more


def uncompressed_name(path: Path) -> Path:
    if path.suffix.lower() in (".gz", ".bz2", ".zip"):
        return path.with_suffix("")
    return path


def read_bytes(path: Path) -> bytes:
    """Return the content of a plain, zip, gzip or bzip2 file, told apart by their first bytes."""
    limits.check_bytes(path.stat().st_size)
    content = path.read_bytes()
    if content.startswith(ZIP_START):
        content = _only_member(content)
    if content.startswith(_GZIP_START):
        return _decompressed(gzip.GzipFile(fileobj=io.BytesIO(content)))
    if _BZIP2_START.match(content):
        return _decompressed(bz2.BZ2File(io.BytesIO(content)))
    return content


def _decompressed(stream: io.BufferedIOBase) -> bytes:
    try:
        with stream:
            # Measure first and keep nothing, so that a file past the limit costs no memory.
            while stream.read(_BLOCK_BYTES):
                limits.check_bytes(stream.tell())
            stream.seek(0)
            return stream.read()
    except (EOFError, OSError, zlib.error) as error:
        raise ValueError("its compressed data is cut off or damaged") from error


def _only_member(content: bytes) -> bytes:
    """The one file in a zip archive. A workbook is an archive too, and stays whole."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            limits.check_bytes(sum(member.file_size for member in archive.infolist()))
            names = [name for name in archive.namelist() if not _FOLDER_OR_CLUTTER.search(name)]
            if "[Content_Types].xml" in names:
                return content
            if len(names) == 1:
                member = archive.getinfo(names[0])
                return archive.open(member).read(member.file_size)
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError) as error:
        raise ValueError("it is a zip archive, but cut off, damaged or encrypted") from error
    if all(name.endswith(".npy") for name in names):
        raise ValueError(AS_ARRAYS)
    is_open_document = "mimetype" in names
    remedy = AS_FRAME if is_open_document else "unpack it, and name the one with the table"
    raise ValueError(f"it is a zip archive of several files, {quoted(names)}; {remedy}")


def decode(content: bytes, encoding: str | None = None, legacy: str = "") -> tuple[str, str]:
    """Return the text, with "\\n" for every kind of line end, and its encoding unless it is UTF.

    ``legacy`` is the encoding of the training file, which holds unless this one is UTF.
    """
    try:
        if encoding:
            text = content.decode(encoding)
            used = encoding
        else:
            text, used = _decode_by_guess(content, legacy)
    except (LookupError, UnicodeError) as error:
        raise _unreadable(encoding) from error
    text = text.replace("\x00", "")
    text = text.strip("\ufeff\x1a")  # a byte-order mark, and the end of a file under DOS
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if _is_binary(text):
        raise _unreadable(encoding)
    limits.check_shape(rows=text.count("\n") - 1)
    if used.lower().startswith("utf"):
        return text, ""
    return text, used


def _decode_by_guess(content: bytes, legacy: str) -> tuple[str, str]:
    """Decode as a browser does. Return the text and the name of its encoding."""
    content = content.removeprefix(codecs.BOM_UTF32_BE)  # browsers do not know this mark
    guess = "UTF-8"
    if detect:
        guess = detect(content.replace(b"\0", b""), allow_utf8=True)
    if legacy and guess != "UTF-8":
        guess = webencodings.Encoding("", codecs.lookup(legacy))
    text, used = webencodings.decode(content, guess, errors="strict")
    return text, used.codec_info.name


def _is_binary(text: str) -> bool:
    start = text[:_SEARCHED_CHARACTERS]
    return len(_CONTROL_CHARACTER.findall(start)) > 1 + _MOST_CONTROL_SHARE * len(start)


def _unreadable(encoding: str | None) -> ValueError:
    if not encoding:
        encoding = "readable" if detect else "Unicode"
    return ValueError(
        f"it is not {encoding} text; name its encoding, as with {option('encoding', 'cp1252')}, "
        f"or, if it has another format, {AS_FRAME}"
    )


def lines_of(text: str) -> Iterator[str]:
    """Like ``splitlines(keepends=True)``, but lazy, and only "\\n" ends a line."""
    return (match[0] for match in re.finditer(r".+\n?|\n", text))


def numbered_lines(text: str) -> Iterator[tuple[int, str]]:
    """Yield each line that is not blank, stripped, with its number."""
    for number, line in enumerate(lines_of(text), 1):
        stripped = line.strip()
        if stripped:
            yield number, stripped
