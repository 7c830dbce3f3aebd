"""State machines, in several encodings."""

import random
from collections.abc import Sequence

from training import blocks
from training.families.base import Architectures, family
from training.nets import Net, Register, case, cat, either, fit, mux

Table = Sequence[Sequence[int]]
"""For each state, an entry for each value of the input."""


def _numbered(x: Net, moves: Table, shown: Table, width: int, seed: int) -> Net:
    size = (len(moves) - 1).bit_length()
    codes = list(range(len(moves)))
    if seed:
        random.Random(seed).shuffle(codes)
    order = sorted(range(len(moves)), key=codes.__getitem__)
    state = Register(size + (seed == 2), codes[0])
    following = [case(x, [fit(codes[to], size) for to in moves[s]]) for s in order]
    state.takes(case(state, [*following, *[codes[0]] * (seed % 2)]))
    listed = case(state, [case(x, [fit(value, width) for value in shown[s]]) for s in order])
    return either("outputs", listed, _outputs(x, [state.equals(c) for c in codes], shown, width))


def _outputs(x: Net, states: Sequence[Net], shown: Table, width: int) -> Net:
    def bit(place: int) -> Net:
        return _when(x, states, [[value >> place & 1 for value in row] for row in shown])

    return cat(*map(bit, range(width)))


def _when(x: Net, states: Sequence[Net], marks: Table) -> Net:
    terms = [fit(0, 1)]
    for state, row in zip(states, marks, strict=True):
        terms += [state] if all(row) else [state & x.equals(v) for v, m in enumerate(row) if m]
    return blocks.any_of(terms)


def _encodings(x: Net, moves: Table, shown: Table, width: int) -> Architectures:
    hot = Register(len(moves), 1)
    states = list(hot)
    arrivals = ([[to == s for to in row] for row in moves] for s in range(len(moves)))
    hot.takes(cat(*(_when(x, states, marks) for marks in arrivals)))
    return {
        "binary": either("numbering", *(_numbered(x, moves, shown, width, s) for s in range(4))),
        "one-hot": _outputs(x, states, shown, width),
    }


def _random_moves(x: Net, count: int, chance: random.Random) -> Table:
    """Every state can be reached, since each leads to the next."""
    moves = [[chance.randrange(count) for _ in range(1 << x.width)] for _ in range(count)]
    for state, row in enumerate(moves):
        row[chance.randrange(len(row))] = (state + 1) % count
    return moves


@family((1,), (2,))
def moore_machine(x: Net) -> Architectures:
    moves = _random_moves(x, 2 + 2 * x.width, random.Random(x.width))
    return _encodings(x, moves, [[state % 3] * (1 << x.width) for state in range(len(moves))], 2)


@family((1,), (2,))
def mealy_machine(x: Net) -> Architectures:
    chance = random.Random(10 + x.width)
    moves = _random_moves(x, 7 - 2 * x.width, chance)
    return _encodings(x, moves, [[to % 2 for to in row] for row in moves], 1)


@family((1,), (2,))
def serial_remainder(digit: Net) -> Architectures:
    modulus, base = 3 + 2 * digit.width, 1 << digit.width
    moves = [[(state * base + d) % modulus for d in range(base)] for state in range(modulus)]
    rest = Register(3)
    rest.takes(cat(digit, rest) % modulus)
    shown = [[state == 0] * base for state in range(modulus)]
    return {**_encodings(digit, moves, shown, 1), "arithmetic": ~rest.any()}


@family((1, 1), (1, 2))
def branch_predictor(taken: Net, valids: Net) -> Architectures:
    width, valid = 1 + valids.width, valids.any()
    top = (1 << width) - 1
    count, level = Register(width), Register(top)
    up, down = mux(count.all(), count, count + 1), mux(count.any(), count - 1, count)
    guarded = mux(taken & (count < top), count + 1, mux(~taken & count.any(), count - 1, count))
    count.takes(either("guard", mux(taken, up, down), guarded), valid)
    level.takes(mux(taken, cat(1, level[:-1]), level >> 1), valid)
    moves = [[s, s, max(s - 1, 0), min(s + 1, top)] for s in range(top + 1)]
    shown = [[state > top // 2] * 4 for state in range(top + 1)]
    return {
        **_encodings(cat(taken, valid), moves, shown, 1),
        "counter": count[-1],
        "thermometer": level[top // 2],
    }


@family((1,), (2,))
def coin_box(coin: Net) -> Architectures:
    price, values = 3 + 2 * coin.width, range(1 << coin.width)
    moves = [[s + c if s + c < price else 0 for c in values] for s in range(price)]
    shown = [[s + c >= price for c in values] for s in range(price)]
    credit = Register(3)
    total = credit.wide(4) + coin
    credit.takes(mux(total < price, total, 0))
    return {**_encodings(coin, moves, shown, 1), "arithmetic": ~(total < price)}


@family((1,), (2,))
def traffic_light(enables: Net) -> Architectures:
    spell, enable = 1 + 2 * enables.width, enables.any()
    timer, phase, clock = Register(3), Register(2), Register(4)
    timer.takes(blocks.wrapping(timer, spell - 1), enable)
    phase.takes(case(phase, [1, 2, 0]), enable & timer.equals(spell - 1))
    clock.takes(blocks.wrapping(clock, 3 * spell - 1), enable)
    ring = Register(3 * spell, 1)
    ring.takes(blocks.rotated(ring), enable)
    return {
        "phases and timer": blocks.decode(phase, 3),
        "one counter": mux(clock < spell, 1, mux(clock < 2 * spell, 2, 4)),
        "ring": cat(*(part.any() for part in blocks.words(ring, 3))),
    }
