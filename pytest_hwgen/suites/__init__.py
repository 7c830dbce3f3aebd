"""Where problems come from: our own suites, and those that other packages add."""

import copy
from collections import Counter
from collections.abc import Callable, Iterable, Mapping

from pytest_hwgen.core.errors import HwgenError, InputError
from pytest_hwgen.problem.base import BaseProblem
from pytest_hwgen.system.registry import Registry

Suite = Callable[[str], Iterable[BaseProblem] | Mapping[str, BaseProblem]]
"""Takes the text after the colon of `NAME:ARGUMENT`, which may be empty.

A suite that makes its problems on demand gives a mapping by id.
"""

PACKAGED = ("builtin", "frontier", "generated")
"""The suites whose problems come with the package, so that a run's label finds them again."""

_SUITES = Registry[Suite](
    "pytest_hwgen.suites",
    {
        name: f"{__name__}.{name}:problems"
        for name in (
            *PACKAGED,
            "verilogeval",
            "rtllm",
            "creativeval",
            "chipbench",
            "rtlopt",
            "cvdp",
        )
    },
)


def load(spec: str) -> list[BaseProblem]:
    """The problems of `NAME` or `NAME:ARGUMENT`, in a fixed order."""
    return list(by_id(spec).values())


def by_id(spec: str) -> Mapping[str, BaseProblem]:
    package, (name, _, argument) = provider(spec), spec.partition(":")
    try:
        given = _SUITES.load(name)(argument)
        if isinstance(given, Mapping) and not package:
            return given
        found = list(given.values() if isinstance(given, Mapping) else given)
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
    return {problem.id: problem for problem in found}


def provider(spec: str) -> str:
    """The package and version that added the suite, or nothing for one of our own."""
    name = spec.partition(":")[0]
    if name not in _SUITES.names:
        raise InputError(f"There is no suite {spec!r}. Choose from {', '.join(_SUITES.names)}.")
    return _SUITES.provider(name)
