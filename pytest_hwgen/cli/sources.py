"""The options that name a user's own source, for hwgen synth and hwgen new --from."""

import argparse
from pathlib import Path
from typing import Any

from pytest_hwgen.verilog.project import Project

REPEATABLE: dict[str, Any] = {"action": "append", "default": []}


def configure(parser: argparse._ActionsContainer) -> None:
    """Adds all but the files themselves, which each command takes in its own way."""
    add, many = parser.add_argument, REPEATABLE
    add("-f", dest="lists", metavar="LIST", type=Path, help="a file list of any name", **many)
    add("--top", metavar="NAME", help="the top module (default: the outermost)")
    add("-I", dest="includes", metavar="DIR", type=Path, help="a folder of include files", **many)
    add("-D", dest="defines", metavar="NAME[=VALUE]", help="a macro", **many)
    add("-G", dest="parameters", metavar="NAME=VALUE", help="a top-level parameter", **many)


def project_of(arguments: argparse.Namespace) -> Project:
    """An option overrides what a file list says. Raises `InputError`."""
    project = Project(includes=[*arguments.includes])
    for path in arguments.lists:
        project.add_list(path)
    project.add(arguments.files or ())
    project.top = arguments.top or project.top
    project.defines += arguments.defines
    for setting in arguments.parameters:
        project.set_parameter(setting)
    return project
