"""Accesses, and random lists of them."""

import random
from typing import NamedTuple


class Read(NamedTuple):
    word: int


class Write(NamedTuple):
    word: int
    data: int
    strobes: int = 15
    poison: int = 0

    @property
    def replaces(self):
        return self.poison or self.strobes == 15


def full(word):
    return Write(word, random.getrandbits(32))


def partial(word):
    return Write(word, random.getrandbits(32), random.randrange(15))


def poisoning(word):
    return Write(word, random.getrandbits(32), random.choice([15, random.randrange(16)]), 1)


def mixed(words, kinds=(Read, partial, full, poisoning), weights=(10, 8, 3, 1)):
    """One access to each of `words`."""
    return [random.choices(kinds, weights)[0](word) for word in words]


def neighbours():
    """A word, and all whose numbers differ from it in one bit."""
    centre = random.randrange(256)
    return [centre] + [centre ^ 1 << bit for bit in range(8)]


def runs(words, longest=6):
    """Goes through `words`, and often returns to one of the last few."""
    result = []
    for index, word in enumerate(words):
        recent = words[max(0, index - 2) : index + 1]
        result += [word, *random.choices(recent, k=random.randrange(longest))]
    return result


def decided(work, words, scrubbing=False):
    """Those of `words` for which timing can't decide whether `work` finds a fault there."""
    first = {a.word: a for a in reversed(work) if isinstance(a, Write)}
    examined = set(words) if scrubbing else {a.word for a in work if isinstance(a, Read)}
    return [w for w in words if not (w in first and first[w].replaces and w in examined)]
