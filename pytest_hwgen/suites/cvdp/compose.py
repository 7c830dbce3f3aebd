"""What a harness's docker-compose.yml would run. Its images are never built or fetched."""

import io
import posixpath
import re
import shlex
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import dotenv
import msgspec
import yaml

from pytest_hwgen.core.errors import HarnessError

_FILE = "docker-compose.yml"
_MOUNT = re.compile(r"(?<![\w./*})-])/(?=(?:code|src|rundir)(?:/|(?![\w.-])))")
_INSTALL = re.compile(r"(?:python3? -m |uv )?pip3? install\b")
_PYTEST = re.compile(r"(?:python3? -m )?pytest\b(?P<arguments>[^|<>`$&]*)")


class Unusable(HarnessError):
    """The harness can't run here. The message follows "its harness"."""


@dataclass(frozen=True)
class Service:
    """One run of pytest, all of whose tests must pass."""

    arguments: tuple[str, ...]
    variables: Mapping[str, str]


@dataclass(frozen=True)
class _Entry:
    command: str | list[str]
    env_file: str | list[str] = field(default_factory=list)
    environment: dict[str, Any] | list[str] = field(default_factory=dict)


@dataclass(frozen=True)
class _Document:
    services: dict[str, _Entry]


def local(text: str) -> str:
    """With the container's /code, /src and /rundir moved into the working folder."""
    # A lint's waiver names "*/code/rtl/a.sv", and Verilator sees "code/rtl/a.sv".
    return _MOUNT.sub("./", text).replace('"*/code/', '"*code/')


def project_path(name: str) -> str:
    """Where a file of the project is in the working folder."""
    return posixpath.normpath(f"code/{name}")


def mounted(harness: Mapping[str, str], project: Mapping[str, str]) -> dict[str, str]:
    """Each file's text by its path in the working folder."""
    own = {posixpath.normpath(name): local(text) for name, text in harness.items()}
    return {
        **{project_path(name): text for name, text in project.items()},
        **{f"code/{name}": text for name, text in own.items()},
        **{name: text for name, text in own.items() if name.startswith("src/")},
    }


def write(folder: Path, files: Mapping[str, str]) -> None:
    try:
        for name in ("rundir", "code/rundir"):
            (folder / name).mkdir(parents=True)
        for name, text in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text, encoding="utf-8")
    except (FileExistsError, IsADirectoryError, NotADirectoryError):
        raise Unusable(f"uses one name for a file and a folder, in {name}.") from None


def services(files: Mapping[str, str]) -> list[Service]:
    """`files` are from `mounted`. Raises `Unusable`."""
    text = _text(files, _FILE)
    if "__VERIF_EDA_IMAGE__" in text:
        raise Unusable("needs a commercial simulator.")
    try:
        entries = msgspec.convert(yaml.safe_load(text), _Document).services.values()
    except (yaml.YAMLError, msgspec.ValidationError) as error:
        raise Unusable(f"has a {_FILE} that can't be read: {error}") from None
    return [Service(_arguments(entry.command), _variables(entry, files)) for entry in entries]


def _text(files: Mapping[str, str], name: str) -> str:
    if (path := project_path(name)) not in files:
        raise Unusable(f"lacks the file {name}.")
    return files[path]


def _variables(entry: _Entry, files: Mapping[str, str]) -> dict[str, str]:
    names = [entry.env_file] if isinstance(entry.env_file, str) else entry.env_file
    listed = entry.environment
    if isinstance(listed, dict):
        listed = [f"{name}={value}" for name, value in listed.items()]
    text = "\n".join([*(_text(files, name) for name in names), *listed])
    found = dotenv.dotenv_values(stream=io.StringIO(text), interpolate=False)
    return {name: value or "" for name, value in found.items()}


def _arguments(command: str | list[str]) -> tuple[str, ...]:
    """pytest's arguments. An installation is skipped: a missing package shows when it is needed."""
    try:
        words = shlex.split(command) if isinstance(command, str) else command
        in_shell = len(words) == 3 and words[0].endswith("sh") and words[1] == "-c"
        line = words[2] if in_shell else shlex.join(words)
        parts = [part.strip() for part in re.split(r"&&|;|\n", line) if part.strip()]
        rest = [part for part in parts if not _INSTALL.match(part)]
        if len(rest) == 1 and (found := _PYTEST.fullmatch(rest[0])):
            return tuple(shlex.split(found["arguments"]))
    except ValueError:  # an open quotation
        pass
    raise Unusable(f"runs something other than pytest: {str(command).strip():.100}")
