"""hwgen cache"""

import argparse
import contextlib
import json

from pytest_hwgen.core.errors import InputError
from pytest_hwgen.system import cache


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--clear", action="store_true", help="empty it; no run's folder needs it")
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(arguments: argparse.Namespace) -> int:
    folder = cache.folder()
    try:
        if arguments.clear:
            cache.shrink(0)
            for emptied in folder.glob("*/[0-9a-f][0-9a-f]"):
                with contextlib.suppress(OSError):
                    emptied.rmdir()
        sizes = [size for _, size, _ in cache.entries()]
    except OSError as error:
        raise InputError(f"{error.filename}: {error.strerror}. Check $HWGEN_CACHE.") from error
    if arguments.json:
        print(json.dumps({"folder": str(folder), "files": len(sizes), "bytes": sum(sizes)}))
    else:
        print(f"{folder}: {sum(sizes) / 1e6:,.1f} MB in {len(sizes):,} files")
    return 0
