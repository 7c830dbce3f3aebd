"""Seeded input values."""

import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from random import Random

from pytest_hwgen.benches.bus import Bus, as_declared
from pytest_hwgen.core.errors import HarnessError

Values = Mapping[str, int]
Stimulus = Callable[[Random], Iterable[Values]]

_MAX_REJECTIONS = 10_000


@dataclass(frozen=True)
class Source:
    """Draws values for a design's data inputs."""

    bus: Bus
    rng: Random
    assumptions: tuple[Callable[..., object], ...]
    given: set[str] = field(default_factory=set)
    """The ports that `complete` was last given. It drew the others."""

    def uniform(self) -> Values:
        return {port.name: self.rng.getrandbits(port.width) for port in self.bus.ports}

    def awkward(self) -> Values:
        """Values that uniform draws almost never hit: long carries, extremes, near-equal pairs."""
        values: dict[str, int] = {}
        for port in self.bus.ports:
            if values and port.width > 2 and self.rng.random() < 0.1:
                other = self.rng.choice(list(values.values()))
                flipped = other ^ 1 << self.rng.randrange(port.width)
                values[port.name] = self.rng.choice(
                    [other, other + 1, other - 1, -other, ~other, flipped]
                )
            else:
                values[port.name] = _awkward_value(self.rng, port.width)
        return values

    def leaning(self) -> Iterator[Values]:
        """Awkward values, in which a one-bit input is often mostly 0 or mostly 1 for a while."""
        while True:
            odds = {
                p.name: self.rng.choice([0.02, 0.5, 0.98]) for p in self.bus.ports if p.width == 1
            }
            for _ in range(self.rng.randint(4, 64)):
                yield {
                    **self.awkward(),
                    **{name: int(self.rng.random() < p) for name, p in odds.items()},
                }

    def every(self) -> list[Values]:
        """All allowed combinations, shuffled."""
        combinations = itertools.product(*(range(1 << port.width) for port in self.bus.ports))
        declared = (self._declared(dict(zip(self.bus.names, c, strict=True))) for c in combinations)
        allowed = list(filter(self.allows, declared))
        self.rng.shuffle(allowed)
        return allowed

    def complete(self, given: Values, fill: Callable[[], Values]) -> Values:
        """`given`, with the other inputs drawn so that the assumption holds."""
        if strangers := given.keys() - set(self.bus.names):
            raise HarnessError(
                f"The stimulus sets {', '.join(sorted(strangers))}, "
                f"but the data inputs are {', '.join(self.bus.names) or 'none'}."
            )
        self.given.clear()
        self.given.update(given)
        for _ in range(_MAX_REJECTIONS):
            values = self._declared({**fill(), **given})
            if self.allows(values):
                return values
        raise HarnessError(
            f"`assume` rejects every draw{f' with {dict(given)}' if given else ''}. "
            "Give a `stimulus` that yields only allowed inputs."
        )

    def redraw(self, values: Values, allows: Callable[..., object]) -> Values:
        """Inputs that `allows` accepts. As few ports change as a few tries can manage."""
        ports = self.bus.ports
        for number in range(_MAX_REJECTIONS):
            drawn = dict(values)
            for port in self.rng.sample(
                ports, min(1 + number // (4 * len(ports) or 1), len(ports))
            ):
                flips = port.width == 1 and number < 8 * len(ports)
                value = values[port.name] ^ 1 if flips else _awkward_value(self.rng, port.width)
                drawn[port.name] = as_declared(port, value)
            if self.allows(drawn) and allows(**drawn):
                return drawn
        raise HarnessError("The bench came to a state in which `assume` rejects every draw.")

    def draw(self, stimulus: Stimulus | None, fill: Callable[[], Values]) -> Iterator[Values]:
        """Endless inputs. A stimulus that runs out starts again."""
        while True:
            given = None
            for given in stimulus(self.rng) if stimulus else [{}]:
                yield self.complete(given, fill)
            if given is None:
                raise HarnessError("The stimulus yields nothing.")

    def bus_values(self, inputs: Bus, word: int) -> Values:
        """The data inputs in a word of `inputs`."""
        return {p.name: as_declared(p, inputs.field(word, p.name)) for p in self.bus.ports}

    def _declared(self, values: Values) -> Values:
        return {port.name: as_declared(port, values[port.name]) for port in self.bus.ports}

    def allows(self, values: Values) -> bool:
        return not self.assumptions or all(rule(**values) for rule in self.assumptions)


def _awkward_value(rng: Random, width: int) -> int:
    value, place, top = rng.getrandbits(width), rng.randrange(width), 1 << width - 1
    if width <= 4 or rng.random() < 0.35:
        return value
    shape = rng.choice(
        [
            rng.choice([0, 0, 1, top]),
            1 << place,
            (1 << place) - 1,
            value >> place,
            (value | 1) << place,
            value & rng.getrandbits(width) & rng.getrandbits(width),
        ]
    )
    return ~shape if rng.random() < 0.4 else shape
