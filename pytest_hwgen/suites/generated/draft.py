"""What a family draws: a problem in fixed names, which `finishing` then varies."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from random import Random

from pytest_hwgen.benches.base import ModelBench
from pytest_hwgen.benches.stimulus import Stimulus
from pytest_hwgen.core.ports import Port
from pytest_hwgen.suites.generated.rtl import Lines


class Level(IntEnum):
    EASY = 0
    MEDIUM = 1
    HARD = 2


@dataclass(frozen=True)
class Pin:
    port: Port
    """Under the name that the draft uses."""
    choices: tuple[str, ...]
    """The names that it may get."""


def pin_in(names: str, width: int = 1, signed: bool = False) -> Pin:
    """`names` is the draft's name for the port, and then any others that it may get."""
    choices = tuple(names.split())
    return Pin(Port(choices[0], "input", width, signed), choices)


def pin_out(names: str, width: int = 1, signed: bool = False) -> Pin:
    choices = tuple(names.split())
    return Pin(Port(choices[0], "output", width, signed), choices)


@dataclass(frozen=True)
class Draft:
    titles: str
    """Names that the module may get."""
    topic: str
    pins: Sequence[Pin]
    """Without clock, reset and handshake."""
    spec: Sequence[str]
    """Paragraphs, with ports in backticks, and other wordings as `<<this|that>>`."""
    bench: ModelBench
    """Its model is a `partial` of a function or a class, and it allows every input."""
    body: Lines
    """The baseline between its header and `endmodule`, with the benches' default port names."""


def drifting(
    odds: Mapping[str, Sequence[float]],
    others: Callable[[Random], Mapping[str, int]] = lambda rng: {},
) -> Stimulus:
    """Stimulus in which each one-bit input keeps one of its chances of being 1 for a while."""

    def stimulus(rng: Random) -> Iterator[dict[str, int]]:
        now = {name: rng.choice(chances) for name, chances in odds.items()}
        for _ in range(rng.randint(8, 48)):
            yield {name: int(rng.random() < p) for name, p in now.items()} | {**others(rng)}

    return stimulus
