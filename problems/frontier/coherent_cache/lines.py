"""What the core's side and the home's side of the bench both know: each line's value and state."""

import random
from dataclasses import dataclass, field

N, B, T = range(3)


def random_words():
    return [random.getrandbits(32) for _ in range(4)]


@dataclass(eq=False)
class Line:
    number: int
    words: list = field(default_factory=random_words)
    permission: int = N
    dirty: bool = False
    reserved: bool = False
    may_ask: int = N
    """The most that the requests so far entitle an Acquire to ask for."""
    owed: object = None
    """The request that must be answered before the cache gives up what it was granted."""
    acquire: object = None
    release: object = None
    probe: object = None

    def __str__(self):
        return f"line {self.number:#05x}"

    @property
    def held(self):
        return "NBT"[self.permission]


class Lines(dict):
    def __missing__(self, number):
        self[number] = Line(number)
        return self[number]
