"""Runs a problem's Python file outside pytest."""

import importlib.util
import sys
import traceback
from pathlib import Path

from pytest_hwgen.core.digest import digest
from pytest_hwgen.core.errors import HwgenError, InputError
from pytest_hwgen.problem.definition import Problem
from pytest_hwgen.problem.imports import PrivateImports, SourceLoader


def load_file(path: Path) -> list[Problem]:
    """The problems that a file assigns to `test_` names, as it and its helpers read now."""
    name = f"hwgen_problem_{digest(str(path))}"
    spec = importlib.util.spec_from_loader(name, loader := SourceLoader(name, str(path)))
    if spec is None or path.suffix != ".py":
        raise InputError(f"{path} is no Python file. Name a problem's folder or its test_*.py.")
    module = importlib.util.module_from_spec(spec)
    with PrivateImports([path.parent], reload=True).active():
        sys.modules[name] = module  # dataclasses look their module up
        try:
            loader.exec_module(module)
        except HwgenError:
            raise
        except Exception as error:
            raise InputError(_fault(path, error)) from error
        finally:
            sys.modules.pop(name, None)
    values = [value for name, value in vars(module).items() if name.startswith("test_")]
    if not (found := [value for value in values if isinstance(value, Problem)]):
        raise InputError(
            f"{path} defines no problem. Assign a Problem to a name that starts with test_."
        )
    return found


def _fault(path: Path, error: Exception) -> str:
    lines = [f.lineno for f in traceback.extract_tb(error.__traceback__) if f.filename == str(path)]
    cause = str(error)
    if isinstance(error, SyntaxError) and error.filename == str(path):
        lines, cause = [error.lineno], error.msg
    where = f"{path} line {lines[-1]}" if lines else path
    return f"{where}: {type(error).__name__}: {cause}"
