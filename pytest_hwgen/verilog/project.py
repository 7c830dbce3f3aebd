"""A user's own source files, and the file lists that name them."""

import os
import re
import shlex
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from pytest_hwgen.core.errors import InputError
from pytest_hwgen.system.files import read_text

_COMMENT = re.compile(r'("[^"\n]*")|(?<!\S)(?://|#).*|(?<!\S)/\*[\s\S]*?\*/')
# Simulators' options that take a value and say nothing about the design.
_IGNORED_WITH_VALUE = ("-timescale", "--timescale", "-work", "-l", "-o", "-access", "--Mdir")


@dataclass
class Project:
    top: str | None = None
    files: list[Path] = field(default_factory=list)
    text: str = ""
    """Verilog that is in no file."""
    includes: list[Path] = field(default_factory=list)
    libraries: list[Path] = field(default_factory=list)
    """Folders in which a module is looked for under its own name."""
    defines: list[str] = field(default_factory=list)
    """Each `NAME` or `NAME=value`. The last for a name counts."""
    parameters: dict[str, str] = field(default_factory=dict)
    """The top module's, with values in Verilog."""
    black_boxes: list[str] = field(default_factory=list)

    def add(self, paths: Iterable[Path]) -> None:
        """Adds Verilog files, and file lists, whose names end in `.f`. Raises `InputError`."""
        for path in paths:
            if path.suffix.lower() == ".f":
                self.add_list(path)
            else:
                self.files.append(path)

    def set_parameter(self, setting: str) -> None:
        name, _, value = setting.partition("=")
        if not value:
            raise InputError(f"-G {setting} has no value. Write -G NAME=VALUE.")
        self.parameters[name] = value

    def add_list(self, path: Path, *, local: bool = False, within: tuple[Path, ...] = ()) -> None:
        """A path in it starts at the current folder, else at the list's; with `local`, as `-F`."""
        if path.resolve() in within:
            raise InputError(f"{path} lists itself. Remove that line.")
        within = (*within, path.resolve())
        words = _words(path)

        def found(name: str) -> Path:
            places = [Path(name.replace("\\", "/")), path.parent / name.replace("\\", "/")]
            for place in reversed(places) if local else places:
                if place.exists():
                    return place
            fix = "Set that environment variable" if "$" in name else "Check the path"
            raise InputError(f"{path} names {name}, which does not exist. {fix}.")

        for word in words:
            key, *values = word[1:].split("+") if word[0] == "+" else [word]
            if word[:2] in ("-I", "-D", "-G"):
                key, values = word[:2], [word[2:] or next(words, "")]
            elif word in ("-f", "-F", "-v", "-y", "-incdir", "-define", "-top", "--top-module"):
                values = [next(words, "")]
            elif word in _IGNORED_WITH_VALUE:
                next(words, "")
            elif word[0] not in "+-":
                key, values = "-f" if word.lower().endswith(".f") else "-v", [word]
            for value in filter(None, values):
                match key:
                    case "incdir" | "-incdir" | "-I":
                        self.includes.append(found(value))
                    case "define" | "-define" | "-D":
                        self.defines.append(value)
                    case "-G":
                        self.set_parameter(value)
                    case "-f" | "-F":
                        self.add_list(found(value), local=key == "-F", within=within)
                    case "-v":
                        self.files.append(found(value))
                    case "-y":
                        self.libraries.append(found(value))
                    case "-top" | "--top-module":
                        self.top = value


def _words(path: Path) -> Iterator[str]:
    text = _COMMENT.sub(lambda found: found[1] or " ", read_text(path, errors="replace"))
    lexer = shlex.shlex(re.sub(r"\\[ \t]*\n", " ", text), posix=True)
    # A ' is part of a number such as 8'hff, and a \ of a Windows path.
    lexer.whitespace_split, lexer.commenters, lexer.quotes, lexer.escape = True, "", '"', ""
    try:
        words = [word for word in lexer if word]
    except ValueError as error:
        raise InputError(f'{path} has a " that is never closed. Close or remove it.') from error
    return (os.path.expandvars(re.sub(r"\$\((\w+)\)", r"${\1}", word)) or "+" for word in words)
