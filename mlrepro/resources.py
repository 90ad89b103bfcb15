"""Where the project's own source, data and notebooks are, in a checkout or an installed package."""

import hashlib
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
IS_CHECKOUT = not (_PACKAGE / "bundled").is_dir()
ROOT = _PACKAGE.parent if IS_CHECKOUT else _PACKAGE / "bundled"
DATA = ROOT / "data"
NOTEBOOKS = ROOT / "notebooks"
MANUAL = ROOT / "docs"


def source_digest() -> str:
    """A hash of the package's source, as it is on disk now."""
    names = sorted(path.relative_to(_PACKAGE).as_posix() for path in _PACKAGE.rglob("[!.]*.py"))
    texts = [(_PACKAGE / name).read_text("utf-8") for name in names if "bundled/" not in name]
    return hashlib.sha256("\0".join(texts).encode()).hexdigest()


LOADED_SOURCE = source_digest()
