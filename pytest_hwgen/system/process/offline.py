"""Keeps a public suite's Python from using the network or starting an installer.

It holds where bubblewrap does not work. It is no defence against code that is written to evade it.
"""

import os
import re
import shlex
import sys
from collections.abc import Callable
from typing import Any

_NETWORK = re.compile(r"socket\.(?:connect|bind|send\w+|getaddrinfo|getnameinfo|gethostby\w+)")
_STARTS = {"subprocess.Popen": 1, "os.posix_spawn": 1, "os.exec": 1, "os.spawn": 2, "os.system": 0}
"""The place of the command among each event's arguments."""
_SEVERAL_PROGRAMS = re.compile(r"[;|`\n]|(?<!>)&|[$<>]\(")


def confine(may_start: Callable[[list[str]], bool] = lambda words: False) -> None:
    """For the rest of this process's life. What is refused raises `PermissionError`."""

    def audit(event: str, arguments: tuple[Any, ...]) -> None:
        if event in _STARTS:
            words = _words(arguments[_STARTS[event]])
            if not may_start(words):
                raise PermissionError(f"it may not start {words[0]}")
        elif event.startswith("socket.") and _NETWORK.fullmatch(event):
            raise PermissionError("it may not use the network")

    sys.addaudithook(audit)


def _words(command: Any) -> list[str]:
    """A shell that runs just one program counts as that program."""
    given = ["sh", "-c", command] if isinstance(command, str | bytes) else command
    words = [os.fsdecode(word) for word in given] or [""]
    if words[0].endswith("sh") and words[1:2] == ["-c"] and len(words) == 3:
        return words if _SEVERAL_PROGRAMS.search(words[2]) else shlex.split(words[2]) or words
    return words
