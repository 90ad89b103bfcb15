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

try:
    from chardetng_py import detect
except ImportError:  # it has no wheel for some of the Pythons and systems that we support
    detect = None  # type: ignore[assignment]

AS_FRAME = "read it with pandas, and pass the DataFrame or save that as CSV"
AS_ARRAYS = "it holds NumPy arrays; load them with numpy.load, and pass Dataset.from_arrays(X, Y)"


def uncompressed_name(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() in (".gz", ".bz2", ".zip") else path


def read_bytes(path: Path) -> bytes:
    """Return the content of a plain, zip, gzip or bzip2 file, told apart by their first bytes."""
    limits.check_bytes(path.stat().st_size)
    content = path.read_bytes()
    if content.startswith(b"PK\x03\x04"):
        content = _only_member(content)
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


def _only_member(content: bytes) -> bytes:
    """The one file in a zip archive. A workbook is an archive too, and stays whole."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            limits.check_bytes(sum(member.file_size for member in archive.infolist()))
            names = [n for n in archive.namelist() if not re.search(r"/$|__MACOSX|\.DS_Store", n)]
            if "[Content_Types].xml" in names:
                return content
            if len(names) == 1:
                return archive.open(names[0]).read(archive.getinfo(names[0]).file_size)
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError) as error:
        raise ValueError("it is a zip archive, but cut off, damaged or encrypted") from error
    if all(name.endswith(".npy") for name in names):
        raise ValueError(AS_ARRAYS)
    remedy = AS_FRAME if "mimetype" in names else "unpack it, and name the one with the table"
    raise ValueError(f"it is a zip archive of several files, {quoted(names)}; {remedy}")


def decode(content: bytes, encoding: str | None = None, legacy: str = "") -> tuple[str, str]:
    """Return the text, with "\\n" for every kind of line end, and its encoding unless it is UTF.

    ``legacy`` is the encoding of the training file, which holds unless this one is UTF.
    """
    unreadable = ValueError(
        f"it is not {encoding or ('readable' if detect else 'Unicode')} text; name its encoding "
        f"with --encoding or, if it has another format, {AS_FRAME}"
    )
    try:
        if encoding:
            text = content.decode(encoding)
        else:
            content = content.removeprefix(codecs.BOM_UTF32_BE)  # browsers do not know this mark
            guess = detect(content.replace(b"\0", b""), allow_utf8=True) if detect else "UTF-8"
            if legacy and guess != "UTF-8":
                guess = webencodings.Encoding("", codecs.lookup(legacy))
            text, used = webencodings.decode(content, guess, errors="strict")
            encoding = used.codec_info.name
    except (LookupError, UnicodeError):
        raise unreadable from None
    text = text.replace("\x00", "").strip("\ufeff\x1a").replace("\r\n", "\n").replace("\r", "\n")
    if len(re.findall(r"[\x01-\x08]", text[:1000])) > 1 + len(text[:1000]) / 50:
        raise unreadable
    limits.check_shape(rows=text.count("\n") - 1)
    return text, "" if encoding.lower().startswith("utf") else encoding


def lines_of(text: str) -> Iterator[str]:
    """Like ``splitlines(keepends=True)``, but lazy, and only "\\n" ends a line."""
    return (match[0] for match in re.finditer(r".+\n?|\n", text))


def numbered_lines(text: str) -> Iterator[tuple[int, str]]:
    """Yield each line that is not blank, stripped, with its number."""
    for number, line in enumerate(lines_of(text), 1):
        if stripped := line.strip():
            yield number, stripped
