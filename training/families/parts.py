"""Parts that hold state, and conditions and steps that authors write in several ways."""

import random
from collections.abc import Callable, Iterator, Sequence

from training import blocks
from training.families.base import Architectures
from training.nets import (
    Net,
    Operand,
    Register,
    alike,
    assign,
    case,
    cat,
    either,
    fit,
    mux,
)

Binary = Callable[[Net, Net], Net]
Timer = Callable[[int, Net, Net], Net]
"""From a period, an enable and a clear to a flag that is high in the period's last step."""
Move = int | tuple[Net, "Move", "Move"]
"""A state, or a condition with the move if it holds and the move if not."""


class Flag(Net):
    """A one-bit register, which some authors store inverted."""

    def __init__(self, start: int = 0) -> None:
        self._plain, self._inverted = Register(1, start), Register(1, 1 - start)
        super().__init__(1, "polarity", either("polarity", self._plain, ~self._inverted).forms)

    def takes(self, value: Net, enable: Net | None = None) -> Net:
        self._plain.takes(value, enable)
        self._inverted.takes(~value, enable)
        return self

    def follows(self, rise: Net, fall: Net) -> Net:
        """`fall` wins."""
        kept = mux(fall, 0, mux(rise, 1, self))
        return self.takes(either("set and clear", kept, (self | rise) & ~fall))


class Numbered:
    """A state machine in one binary register. `at` has a flag for each state; 0 is the first."""

    def __init__(self, count: int) -> None:
        size = (count - 1).bit_length()
        self._codes = [list(range(count))]
        self._codes += [random.Random(seed).sample(range(count), count) for seed in (1, 5)]
        self._codes.append(self._codes[0])
        self._states = [Register(size + (n == 3), codes[0]) for n, codes in enumerate(self._codes)]
        pairs = list(zip(self._states, self._codes, strict=True))
        self.at = [
            either("numbering", *(state.equals(codes[s]) for state, codes in pairs))
            for s in range(count)
        ]

    def moves(self, moves: Sequence[Move], enable: Net | None = None) -> list[Net]:
        def target(move: Move, codes: list[int]) -> Operand:
            if isinstance(move, int):
                return codes[move]
            return mux(move[0], target(move[1], codes), target(move[2], codes))

        for state, codes in zip(self._states, self._codes, strict=True):
            arms = [target(moves[codes.index(code)], codes) for code in range(len(codes))]
            recovery = [codes[0]] if len(codes) < 1 << state.width else []
            state.takes(case(state, [*arms, *recovery]), enable)
        return self.at


class OneHot:
    """The same machine with a flip-flop for each state."""

    def __init__(self, count: int) -> None:
        self._first, self._others = Flag(1), Register(count - 1)
        self.at = [self._first, *self._others]

    def moves(self, moves: Sequence[Move], enable: Net | None = None) -> list[Net]:
        def paths(taken: Net, move: Move) -> Iterator[tuple[int, Net]]:
            if isinstance(move, int):
                yield move, taken
            else:
                yield from paths(taken & move[0], move[1])
                yield from paths(taken & ~move[0], move[2])

        edges = [edge for pair in zip(self.at, moves, strict=True) for edge in paths(*pair)]
        first, *others = (
            blocks.any_of([taken for to, taken in edges if to == state] or [fit(0, 1)])
            for state in range(len(moves))
        )
        self._first.takes(first, enable)
        self._others.takes(cat(*others), enable)
        return self.at


Encoding = type[Numbered] | type[OneHot]


def encodings(build: Callable[[Encoding], Net]) -> Architectures:
    return {"binary": build(Numbered), "one-hot": build(OneHot)}


def lanes(build: Callable[..., Architectures], *inputs: Net) -> Architectures:
    """A copy of a circuit for each bit of the inputs."""
    copies = [build(*bits) for bits in zip(*inputs, strict=True)]
    return {name: cat(*(copy[name] for copy in copies)) for name in copies[0]}


def held(value: Net, enable: Net | None = None) -> Net:
    return Register(value.width).takes(value, enable)


def mirrored(value: Net) -> Net:
    return cat(*reversed(list(value)))


def quotient(a: Net, b: Operand) -> Net:
    operands = alike(a, b)
    return assign(operands[0].width, "/", operands, "{0} / {1}")


def below(a: Operand, b: Operand) -> Net:
    a, b = alike(a, b)
    return either("below", a < b, (a.wide(a.width + 1) - b)[-1])


def reached(count: Net, last: Operand) -> Net:
    """For a count that never passes `last`."""
    return either("reached", count.equals(last), ~(count < last))


def plus_if(enable: Net, value: Net, step: Operand = 1) -> Net:
    added = enable if isinstance(step, int) and step == 1 else mux(enable, step, 0)
    return either("hold", mux(enable, value + step, value), value + added)


def minus_if(enable: Net, value: Net, step: Operand = 1) -> Net:
    taken = enable if isinstance(step, int) and step == 1 else mux(enable, step, 0)
    return either("hold", mux(enable, value - step, value), value - taken)


def counter(period: int, enable: Net, clear: Net | None = None) -> Net:
    width = (period - 1).bit_length()
    counts = [Register(width + spare) for spare in (0, 0, 2)]
    for count in counts:
        if count.width == width and period == 1 << width:
            following = plus_if(enable, count)
        else:
            following = mux(enable, blocks.wrapping(count, period - 1), count)
        count.takes(following if clear is None else mux(clear, 0, following))
    return either("spare bits", *(count.wide(width) for count in counts))


def ring(period: int, enable: Net, clear: Net | None = None) -> Net:
    up, down = Register(period, 1), Register(period, 1 << period - 1)
    for hot, start, places in ((up, 1, 1), (down, 1 << period - 1, period - 1)):
        following = mux(enable, blocks.rotated(hot, places), hot)
        hot.takes(following if clear is None else mux(clear, start, following))
    return either("ring direction", up, mirrored(down))


def binary_timer(period: int, enable: Net, clear: Net) -> Net:
    return reached(counter(period, enable, clear), period - 1)


def ring_timer(period: int, enable: Net, clear: Net) -> Net:
    return ring(period, enable, clear)[-1]


def feedback_timer(period: int, enable: Net, clear: Net) -> Net:
    # x^n + x + 1 is primitive for these widths.
    width = next(n for n in (3, 4, 6, 7) if period < 1 << n)
    last = 1
    for _ in range(period - 1):
        last = last >> 1 | ((last ^ last >> 1) & 1) << width - 1
    state = Register(width, 1)
    done, shifted = state.equals(last), cat(state[1:], state[0] ^ state[1])
    nested = mux(clear, 1, mux(enable, mux(done, 1, shifted), state))
    state.takes(
        either("restart", nested, mux(clear | enable & done, 1, mux(enable, shifted, state)))
    )
    return done


TIMERS: dict[str, Timer] = {"binary": binary_timer, "ring": ring_timer, "LFSR": feedback_timer}


def listed(value: Net, width: int, function: Callable[[int], int]) -> Net:
    """A table, with a row for each input or with each output's list of cases."""
    points = range(1 << value.width)
    lists = (
        blocks.any_of([fit(0, 1), *(value.equals(v) for v in points if function(v) >> place & 1)])
        for place in range(width)
    )
    return either("list", blocks.table(value, width, function), cat(*lists))
