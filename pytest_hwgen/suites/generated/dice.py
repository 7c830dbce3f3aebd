"""Random draws that are the same on every machine and in every version of Python."""

import hashlib
import re
from collections.abc import Iterable, Sequence
from random import Random
from typing import TypeVar

T = TypeVar("T")


class Dice:
    """Python promises only the stream of `Random.random`, so every draw is built on that."""

    def __init__(self, name: str) -> None:
        self._next = Random(int.from_bytes(hashlib.sha256(name.encode()).digest())).random

    def chance(self, probability: float = 0.5) -> bool:
        return self._next() < probability

    def between(self, least: int, most: int) -> int:
        return least + int(self._next() * (most - least + 1))

    def bits(self, width: int) -> int:
        return self.between(0, 2**width - 1)

    def pick(self, choices: Sequence[T]) -> T:
        return choices[self.between(0, len(choices) - 1)]

    def shuffled(self, items: Iterable[T]) -> list[T]:
        return sorted(items, key=lambda _: self._next())

    def some(self, items: Iterable[T], count: int) -> list[T]:
        return self.shuffled(items)[:count]

    def worded(self, text: str) -> str:
        """The text with one choice in place of each `<<this|that>>`."""
        return re.sub(r"<<(.*?)>>", lambda found: self.pick(found[1].split("|")), text)
