"""What a family is."""

from collections.abc import Callable
from dataclasses import dataclass
from types import ModuleType

from training.nets import Net

Architectures = dict[str, Net]
Build = Callable[..., Architectures]


@dataclass(frozen=True)
class Family:
    name: str
    build: Build
    """From the inputs to the output of each architecture."""
    sizes: tuple[tuple[int, ...], ...]
    """For each size, the widths of the inputs."""


def family(*sizes: tuple[int, ...]) -> Callable[[Build], Family]:
    return lambda build: Family(build.__name__, build, sizes)


def families_of(*modules: ModuleType) -> list[Family]:
    return [value for m in modules for value in vars(m).values() if isinstance(value, Family)]
