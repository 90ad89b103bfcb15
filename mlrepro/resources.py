"""Where the project's own data and notebooks are, in a checkout or an installed package."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
IS_CHECKOUT = not (_PACKAGE / "bundled").is_dir()
ROOT = _PACKAGE.parent if IS_CHECKOUT else _PACKAGE / "bundled"
DATA = ROOT / "data"
NOTEBOOKS = ROOT / "notebooks"
MANUAL = ROOT / "docs"
