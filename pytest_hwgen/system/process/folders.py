"""The private folders that tools work in."""

import contextlib
import errno
import logging
import os
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from pytest_hwgen.system.process import machine
from pytest_hwgen.system.process.pool import pool

KEEP_VARIABLE = "HWGEN_KEEP_FAILED"

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_log = logging.getLogger(__name__)


@contextlib.contextmanager
def scratch() -> Iterator[Path]:
    """A private folder that children can write to, removed afterwards."""
    # A TemporaryDirectory would also be removed when a forked copy of this process exits.
    owner = os.getpid()
    try:
        folder = Path(tempfile.mkdtemp(dir=pool.root()))
    except OSError as error:
        raise machine.unwritable(error.strerror) from error
    try:
        yield folder
    except Exception as error:
        keep(folder)
        if isinstance(error, OSError) and error.errno in _NO_ROOM:
            raise machine.unwritable(error.strerror) from error
        raise
    finally:
        if os.getpid() == owner:
            shutil.rmtree(folder, ignore_errors=True)


def keep(folder: Path, command: str = "") -> None:
    """Copies the folder of a failed tool to where the user asked, if they did."""
    if not (chosen := os.environ.get(KEEP_VARIABLE)):
        return
    copy = Path(chosen).absolute() / folder.name
    try:
        if not copy.exists():
            _log.warning("A tool failed. Its folder is kept in %s", copy)
        shutil.copytree(folder, copy, dirs_exist_ok=True)
        if command:
            (copy / ".command").write_text(f"{command}\n", encoding="utf-8")
    except OSError as error:
        _log.warning("The folder could not be kept in %s: %s", copy, error)
