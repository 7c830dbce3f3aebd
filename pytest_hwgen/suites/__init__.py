"""Where problems come from."""

import importlib
from collections import Counter
from pathlib import Path

from pytest_hwgen.core.errors import InputError
from pytest_hwgen.problem.base import BaseProblem

_REPOSITORIES = {
    "verilogeval": "dataset_spec-to-rtl or dataset_code-complete-iccad2023 in NVlabs/verilog-eval",
    "rtllm": "a checkout of hkust-zhiyao/RTLLM",
    "creativeval": "a checkout of matthewdelorenzo/CreativEval",
}


def load(spec: str) -> list[BaseProblem]:
    """The problems of `builtin` or `KIND:DIR`, in a fixed order. No tool is run."""
    if spec == "builtin":
        from pytest_hwgen.suites import builtin

        return list(builtin.problems())
    kind, _, name = spec.partition(":")
    if kind not in _REPOSITORIES:
        choices = ", ".join(f"{known}:DIR" for known in _REPOSITORIES)
        raise InputError(f"There is no suite {spec!r}. Use builtin, or one of {choices}.")
    fix = f"Give {kind}:DIR, where DIR is {_REPOSITORIES[kind]}."
    folder = Path(name).expanduser()
    if not name or not folder.is_dir():
        raise InputError(f"The suite {spec!r} names no folder. {fix}")
    found: list[BaseProblem] = importlib.import_module(f"{__name__}.{kind}").problems(
        folder.absolute()
    )
    if not found:
        raise InputError(f"{name} holds no {kind} problems. {fix}")
    for repeated, count in Counter(problem.id for problem in found).most_common(1):
        if count > 1:
            raise InputError(f"{name} holds {count} problems named {repeated}. {fix}")
    return found
