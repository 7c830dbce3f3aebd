"""bubblewrap's options for an agent: the user's machine and network, less what is hidden."""

import os
import re
import sys
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]


def options(hidden: Iterable[Path], command: str, named_files: Sequence[Path]) -> list[str]:
    """A script that the command names stays in sight, as do Python and the home folder."""
    installed = [_PACKAGE, Path(sys.prefix).resolve()]
    needed = [*installed, Path.cwd(), Path("~").expanduser().resolve(), *named_files]
    # Through /proc, the run's own processes would lead to the hidden files. And root could unmount.
    words = ["--dev-bind", "/", "/", "--unshare-pid", "--proc", "/proc", "--cap-drop", "ALL"]

    # Other samples' folders are in the temporary folder, and so are references while they are
    # simulated. They come and go, so only what the agent may need is let through.
    temporary = Path(tempfile.gettempdir()).resolve()
    mentions = "\0".join([command, *os.environ.values()])
    names = set(re.findall(re.escape(f"{temporary}/") + r"([\w.+-]+)", mentions)) - {".", ".."}
    names |= {path.relative_to(temporary).parts[0] for path in needed if temporary in path.parents}
    words += ["--tmpfs", str(temporary)]
    for name in sorted(names):
        words += ["--bind-try", str(temporary / name), str(temporary / name)]
    for path in installed:  # the judge's own code
        words += ["--ro-bind", str(path), str(path)]

    kept = [path for path in needed if path.suffix not in (".v", ".sv")]
    covers = {cover for path in hidden if path.exists() for cover in _around(path.resolve(), kept)}
    for path in sorted(covers):
        if covers.isdisjoint(path.parents):
            words += (
                ["--tmpfs", str(path)] if path.is_dir() else ["--ro-bind", os.devnull, str(path)]
            )
    return words


def _around(path: Path, kept: Sequence[Path]) -> Iterator[Path]:
    """The path or, if something in it must be kept, the rest of what it holds."""
    if not any(other.is_relative_to(path) for other in kept):
        yield path
    elif path.is_dir() and path not in (_PACKAGE, Path(sys.prefix).resolve()):
        for entry in path.iterdir():
            # A hidden file may hold the agent's credentials.
            if not entry.name.startswith(".") and not entry.is_symlink():
                yield from _around(entry, kept)
