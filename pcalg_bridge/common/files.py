"""Reading and writing files the same way everywhere."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .errors import FitError, InputError

PathLike = str | os.PathLike[str]
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def read_text(path: PathLike) -> str:
    try:
        return Path(path).read_text("utf-8-sig")
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except UnicodeError as error:
        raise InputError(f"{path} is not UTF-8 text: {error}") from error


@contextmanager
def naming(path: PathLike) -> Iterator[None]:
    """Puts the file's name before the cause of any `InputError` or `FitError` in the block."""
    try:
        yield
    except (InputError, FitError) as error:
        named = type(error)(f"{path}: {error.cause}", error.advice)
        named.problems = error.problems
        raise named from error


def write_atomically(path: PathLike, content: str | bytes) -> None:
    """Afterwards `path` holds all of `content`, or is as it was."""
    path = Path(path)
    partial = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.partial")
    try:
        with partial.open("wb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from error
    finally:
        if partial.exists():
            partial.unlink()


def as_cell(text: str) -> str:
    """`text` with an apostrophe before it if a spreadsheet would run it as a formula."""
    return f"'{text}" if text.lstrip("' ").startswith(_FORMULA_STARTS) else text


def from_cell(cell: str) -> str:
    """The inverse of `as_cell`."""
    return cell[1:] if cell.startswith("'") and as_cell(cell[1:]) == cell else cell
