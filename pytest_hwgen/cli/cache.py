"""hwgen cache"""

import argparse
import contextlib
import json

from pytest_hwgen.core.errors import InputError
from pytest_hwgen.system import cache

# $HWGEN_CACHE may name a folder that holds other things too.
_ENTRIES = f"*/??/{'[0-9a-f]' * 32}*"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--clear", action="store_true", help="empty it; no run's folder needs it")
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(arguments: argparse.Namespace) -> int:
    folder = cache.folder()
    try:
        if arguments.clear:
            for entry in sorted(folder.glob(_ENTRIES)):
                entry.unlink()
                with contextlib.suppress(OSError):  # until it is empty
                    entry.parent.rmdir()
        sizes = [entry.stat().st_blocks * 512 for entry in folder.glob(_ENTRIES)]
    except OSError as error:
        raise InputError(f"{error.filename}: {error.strerror}. Check $HWGEN_CACHE.") from error
    if arguments.json:
        print(json.dumps({"folder": str(folder), "files": len(sizes), "bytes": sum(sizes)}))
    else:
        print(f"{folder}: {sum(sizes) / 1e6:,.1f} MB in {len(sizes):,} files")
    return 0
