"""The golden model: a dictionary, and its keys in a sorted list."""

from bisect import bisect_left, insort
from enum import IntEnum
from typing import NamedTuple

TOP_KEY = 0xFFFF


class Op(IntEnum):
    GET = 0
    NEXT = 1
    PUT = 2
    DELETE = 3
    POP_MIN = 4
    POP_MAX = 5


class Status(IntEnum):
    HIT = 0
    MISS = 1
    FULL = 2


class Command(NamedTuple):
    op: Op
    key: int
    value: int

    def __str__(self):
        return f"{self.op.name} (key {self.key:#06x}, value {self.value:#06x})"


class Model:
    def __init__(self, capacity):
        self.capacity = capacity
        self.load({})

    def load(self, values):
        self.values, self.keys = dict(values), sorted(values)

    @property
    def room(self):
        return self.capacity - len(self.keys)

    def is_at_an_end(self, command):
        if command.op == Op.PUT:
            return not (self.keys and self.keys[0] <= command.key <= self.keys[-1])
        return command.op in (Op.POP_MIN, Op.POP_MAX)

    def apply(self, command):
        """Returns the status, and the entry if that is HIT."""
        op, key, value = command
        if op == Op.NEXT:
            rank = bisect_left(self.keys, key)
            key = self.keys[rank] if rank < len(self.keys) else None
        elif op in (Op.POP_MIN, Op.POP_MAX):
            key = self.keys[0 if op == Op.POP_MIN else -1] if self.keys else None
        if key not in self.values:
            if op == Op.PUT:
                if not self.room:
                    return Status.FULL, None
                insort(self.keys, key)
                self.values[key] = value
            return Status.MISS, None
        entry = key << 16 | self.values[key]
        if op == Op.PUT:
            self.values[key] = value
        elif op not in (Op.GET, Op.NEXT):
            self.keys.remove(key)
            del self.values[key]
        return Status.HIT, entry
