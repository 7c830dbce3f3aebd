"""Where problems come from: our own suites, and those that other packages add."""

import copy
from collections import Counter
from collections.abc import Callable, Iterable

from pytest_hwgen.core.errors import HwgenError, InputError
from pytest_hwgen.problem.base import BaseProblem
from pytest_hwgen.system.registry import Registry

Suite = Callable[[str], Iterable[BaseProblem]]
"""Takes the text after the colon of `NAME:ARGUMENT`, which may be empty."""

_SUITES = Registry[Suite](
    "pytest_hwgen.suites",
    {
        name: f"{__name__}.{name}:problems"
        for name in ("builtin", "verilogeval", "rtllm", "creativeval")
    },
)


def load(spec: str) -> list[BaseProblem]:
    """The problems of `NAME` or `NAME:ARGUMENT`, in a fixed order."""
    package, (name, _, argument) = provider(spec), spec.partition(":")
    try:
        found = list(_SUITES.load(name)(argument))
    except Exception as error:
        if isinstance(error, HwgenError) or not package:
            raise
        raise InputError(f"The suite {spec!r} raised {error!r}. Fix {package}.") from error
    if not found or not all(isinstance(problem, BaseProblem) for problem in found):
        raise InputError(f"The suite {spec!r} must give one or more Problems. Fix {package}.")
    [(repeated, count)] = Counter(problem.id for problem in found).most_common(1)
    if count > 1:
        raise InputError(
            f"The suite {spec!r} has {count} problems named {repeated}. Each needs its own id."
        )
    if package:
        found = [copy.copy(problem) for problem in found]  # another suite may hold them too
        for problem in found:
            problem.provider = package
    return found


def provider(spec: str) -> str:
    """The package and version that added the suite, or nothing for one of our own."""
    name = spec.partition(":")[0]
    if name not in _SUITES.names:
        raise InputError(f"There is no suite {spec!r}. Choose from {', '.join(_SUITES.names)}.")
    return _SUITES.provider(name)
