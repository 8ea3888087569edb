"""Output folders.

A folder holds all of a set of files, or all that it held before. Under a lock on the folder,

1. the new files are written to ``.saving/new``,
2. the earlier ones move to ``.saving/leaving``, which is then renamed ``left``, and
3. the new ones move in.

`_settle` undoes a save that stopped before ``left`` existed, and finishes one that stopped later.
It runs when a save ends for any reason, and on the next visit if the process was killed.
"""

import errno
import os
import shutil
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from pcalg_bridge import InputError
from pcalg_bridge.common import PathLike, listing

_SAVING = ".saving"


def check_folder(folder: PathLike, names: Iterable[str], overwrite: bool) -> None:
    """Refuse, before any work is done, a folder that cannot take the files."""
    folder, names = Path(folder), list(names)
    existing = next(path for path in (folder, *folder.absolute().parents) if os.path.lexists(path))
    parts = [*folder.absolute().parts[len(existing.absolute().parts) :], *names]
    longest = max(names, key=len, default="")
    deepest = folder / _SAVING / "leaving" / longest
    if not all(map(_can_be_named, [deepest, *(existing / part for part in parts)])):
        raise InputError(
            f"cannot write {str(folder / longest)[:60]!r}: the path is too long, or no file name",
            "Choose a shorter one.",
        )
    if not existing.is_dir() or not os.access(existing, os.W_OK | os.X_OK):
        raise InputError(f"cannot write to {folder}: {existing} is not a writable folder")
    recover(folder)
    _check_free(folder, names, overwrite)


def write_files(
    folder: PathLike,
    files: Mapping[str, str | bytes],
    *,
    replacing: Collection[str] = (),
    overwrite: bool = True,
) -> None:
    """Write all of `files` or none. Those of `replacing` are of the same set, and do not stay."""
    folder, names = Path(folder), list(dict.fromkeys([*files, *replacing]))
    new, leaving = folder / _SAVING / "new", folder / _SAVING / "leaving"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with _locked(folder):
            _settle(folder)
            _check_free(folder, names, overwrite)  # Another run may have saved since the check.
            try:
                new.mkdir(parents=True)
                for name, content in files.items():
                    _write(new / name, content)
                leaving.mkdir()
                for name in names:
                    if os.path.lexists(folder / name):
                        (folder / name).replace(leaving / name)
                leaving.replace(leaving.with_name("left"))
                _move_all(new, folder)
            finally:
                _settle(folder)
    except OSError as error:
        raise InputError(f"cannot write to {folder}: {error.strerror}") from error


def recover(folder: Path) -> None:
    """Make whole a folder in which a save was killed."""
    if os.path.lexists(folder / _SAVING):
        with suppress(OSError), _locked(folder):
            _settle(folder)


def _can_be_named(path: Path) -> bool:
    try:
        path.lstat()
    except OSError as error:
        return error.errno != errno.ENAMETOOLONG
    except ValueError:  # A null character.
        return False
    return True


def _check_free(folder: Path, names: Iterable[str], overwrite: bool) -> None:
    earlier = [name for name in names if os.path.lexists(folder / name)]
    folders = [name for name in earlier if (folder / name).is_dir()]
    if folders:
        raise InputError(f"cannot write to {folder}: {listing(folders)} is a folder, not a file")
    if earlier and not overwrite:
        raise InputError(
            f"{folder} already holds {listing(earlier)}",
            "Choose another place, or replace what is there with --overwrite (overwrite=True in "
            "Python).",
        )


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """The system frees the lock if the process dies. Windows and some network drives have none."""
    with ExitStack() as stack:
        with suppress(ImportError, OSError):
            import fcntl

            handle = os.open(folder, os.O_RDONLY)
            stack.callback(os.close, handle)
            fcntl.flock(handle, fcntl.LOCK_EX)
        yield


def _write(path: Path, content: str | bytes) -> None:
    with path.open("wb") as file:
        file.write(
            content.encode(errors="backslashreplace") if isinstance(content, str) else content
        )
        file.flush()
        os.fsync(file.fileno())


def _settle(folder: Path) -> None:
    saving = folder / _SAVING
    if saving.is_dir() and not saving.is_symlink():
        _move_all(saving / ("new" if (saving / "left").exists() else "leaving"), folder)
        shutil.rmtree(saving)


def _move_all(source: Path, folder: Path) -> None:
    if source.is_dir() and not source.is_symlink():
        for path in sorted(source.iterdir()):
            path.replace(folder / path.name)
