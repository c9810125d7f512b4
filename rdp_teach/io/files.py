"""Reading within a limit, and writing that never leaves half a file."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO, TypeAlias

FilePath: TypeAlias = str | os.PathLike
MAX_BYTES = 500_000_000


@contextmanager
def reading(path: FilePath, encoding: str = "utf-8-sig") -> Iterator[TextIO]:
    """Open a text file. A `ValueError` from the block is given the file's name."""
    path = Path(path).expanduser()
    try:
        check_size(path.stat().st_size)
        with path.open(encoding=encoding) as file:
            yield file
    except UnicodeError:
        raise ValueError(f"{path}: not {encoding} text; save it as UTF-8 text") from None
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None


def check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise ValueError(f"{size / 1e6:,.0f} MB is past the limit of {MAX_BYTES / 1e6:,.0f} MB")


def replace_file(path: FilePath, data: bytes) -> None:
    """Write beside the file and then swap, so that a failure leaves the old one whole."""
    check_size(len(data))
    target = Path(path).expanduser().resolve()
    if not target.parent.is_dir():
        raise FileNotFoundError(f"cannot write {path}: there is no folder {target.parent}")
    if target.exists() and not (target.is_file() and os.access(target, os.W_OK)):
        raise PermissionError(f"cannot write {path}: it is read-only, or is not a file")
    draft = target.with_name(f".{secrets.token_hex(8)}.tmp")
    try:
        with draft.open("xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
