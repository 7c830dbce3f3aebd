"""Splits a user's command into its program, which is shown, and the rest, which never is."""

import contextlib
import os
import re
import shlex
import shutil
from collections.abc import Iterator
from pathlib import Path

from pytest_hwgen.core.digest import digest
from pytest_hwgen.core.errors import InputError

_SHELL_WORDS = re.compile(
    r"\.|\d+|case|cd|command|eval|exec|exit|export|for|if|read|set|trap|ulimit|umask|unset|until"
    r"|while"
)


def program_name(command: str) -> str:
    """The program without its folder, or `sh` if the line doesn't start with a plain program."""
    with contextlib.suppress(ValueError):
        if program := _program(command):
            # A name with spaces that is no file is a whole command, quoted once too often.
            return Path(program if Path(program).is_file() else program.split()[0]).name
    return "sh"


def command_hash(command: str) -> str:
    """What stands for the command in a run's identity, since the command may hold a key."""
    return digest(command.encode(errors="surrogateescape"))


def check_program(kind: str, command: str) -> None:
    """Raises `InputError` if the program can't be run. Other mistakes show on the first sample."""
    try:
        program = _program(command)
    except ValueError as error:
        raise InputError(f"The {kind}: model can't be read: {error}. Check its quotes.") from None
    if program and not re.search(r"\bPATH=", command) and shutil.which(program) is None:
        fix = (
            f"Make it executable and give its path, as in {kind}:./NAME, "
            "or name its interpreter first."
            if Path(program).is_file()
            else "Check its name and PATH."
        )
        raise InputError(
            f"The {kind}: model's program {program_name(command)!r} can't be run. {fix}"
        )


def named_files(command: str) -> list[Path]:
    """Each word, or value after `=`, that is the path of a file."""
    words = (word.rpartition("=")[2] for word in _words(command))
    with contextlib.suppress(ValueError):
        return [Path(word) for word in words if os.path.isfile(word)]  # noqa: PTH113
    return []


def private_parts(command: str) -> set[str]:
    """Each argument, each piece of one, and the value of each variable that the line names."""
    words = set(command.split())
    with contextlib.suppress(ValueError):
        words.update(_words(command))
    words |= {os.environ.get(name, "") for name in re.findall(r"\$\{?(\w+)", command)}
    words |= {word.partition("=")[2] for word in words}
    words |= {word[2:] for word in words if re.match(r"-\w", word)}  # as in -pPASSWORD
    words |= {piece for word in words for piece in re.split(r"""[\s=:;,&?@|"'`(){}<>\\]""", word)}
    options = {word for word in words if re.fullmatch(r"--[a-zA-Z-]+", word)}
    return words - options - {program_name(command)}


def _program(command: str) -> str | None:
    """The first word after any `VAR=value` words, if it is certain to be a program."""
    for word in _words(command):
        if re.search(r"`|\$[({]", word):
            return None  # the next word may still be part of this substitution
        if not re.match(r"\w+=", word):
            plain = re.fullmatch(r"[\w./+-][\w./ +-]{0,250}", word)
            return word if plain and not _SHELL_WORDS.fullmatch(word) else None
    return None


def _words(command: str) -> Iterator[str]:
    words = shlex.shlex(command, posix=True, punctuation_chars=True)
    words.whitespace_split, words.commenters = True, ""
    return words
