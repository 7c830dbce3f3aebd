"""Small steps that several families share, each in the ways that authors write it."""

import functools
import operator
from collections.abc import Callable, Iterable

from training import blocks
from training.families import parts
from training.nets import (
    Net,
    Operand,
    Register,
    case,
    cat,
    either,
    fit,
    mux,
)


class Wire(Net):
    """A net that is used before the logic that drives it is built."""

    def __init__(self, width: int = 1) -> None:
        super().__init__(width, "wire", [])

    def carries(self, value: Net) -> None:
        self.forms = either("wire", value).forms


def roomy(build: Callable[[int], Net]) -> Net:
    """`build` takes a number of spare bits, which do not reach the result."""
    tight = build(0)
    return either("room", tight, build(2).wide(tight.width))


def at_most(a: Operand, b: Operand) -> Net:
    return ~parts.below(b, a)


def none(flags: Iterable[Net]) -> Net:
    row = list(flags)
    return either("none", ~blocks.any_of(row), cat(*(~flag for flag in row)).all())


def total(terms: Iterable[Net]) -> Net:
    row = list(terms)
    return either("direction", *(functools.reduce(operator.add, r) for r in (row, row[::-1])))


def flipped(flip: Net, value: Net) -> Net:
    return either("flip", value ^ flip.repeat(value.width), mux(flip, ~value, value))


def bit_at(word: Net, index: Net) -> Net:
    return either("index", (word >> index)[0], case(index, list(word)))


def ones_below(count: Net, width: int) -> Net:
    return either("low mask", (fit(1, width) << count) - 1, ~(fit(-1, width) << count))


def countdown(value: Net, load: Net, step: Net) -> Net:
    """Whether a count, which stops at zero, is there."""

    def build(spare: int) -> Net:
        left = Register(value.width + spare)
        over = either("over", ~left.any(), left < 1)
        left.takes(mux(load, value, parts.minus_if(step & ~over, left)))
        return over

    return roomy(build)


def history(bit: Net, length: int, enable: Net | None = None, clear: Net | None = None) -> Net:
    """The last values of a bit, with the newest lowest."""
    up, down = Register(length), Register(length)
    for kept, shifted in ((up, cat(bit, up[:-1])), (down, cat(down[1:], bit))):
        following = shifted if enable is None else mux(enable, shifted, kept)
        kept.takes(following if clear is None else blocks.masked(~clear, following))
    return either("shift direction", up, parts.mirrored(down))
