"""Writing a file whole or not at all."""

import uuid
from pathlib import Path


def write_atomically(path: Path, content: bytes | str) -> None:
    """Write bytes, or text as UTF-8. An interruption leaves the earlier file as it was."""
    if isinstance(content, str):
        content = content.encode(errors="replace")
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex}.draft")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
