"""Textbook exercises without a clock."""

import itertools

from training import blocks
from training.families import parts
from training.families.base import Architectures, family
from training.nets import Net, case, cat, either, fit, mux


@family((3,), (5,))
def full_adder(pins: Net) -> Architectures:
    """One cell or two. The pins are the carry, then each operand."""
    size = pins.width // 2

    def total(value: int) -> int:
        return (value & 1) + (value >> 1) % (1 << size) + (value >> size + 1)

    carry, sums = pins[0], []
    for a, b in zip(pins[1 : size + 1], pins[size + 1 :], strict=True):
        sums.append(either("sum", a ^ b ^ carry, a ^ (b ^ carry), mux(carry, ~(a ^ b), a ^ b)))
        carry = either("carry", blocks.majority(a, b, carry), mux(a ^ b, carry, a))
    return {"gates": cat(*sums, carry), "table": parts.listed(pins, size + 1, total)}


@family((4,), (6,))
def rock_paper_scissors(hands: Net) -> Architectures:
    """With three signs or five. The output names the winner, or is 0 for a draw or a foul."""
    signs = hands.width - 1
    a, b = blocks.words(hands, 2)

    def winner(value: int) -> int:
        second, first = divmod(value, 1 << a.width)
        if first == second or max(first, second) >= signs:
            return 0
        return 2 - (first - second) % signs % 2

    gap = (a.wide(a.width + 1) + signs - b) % signs
    fair = either("fair", (a < signs) & (b < signs), ~(~(a < signs) | ~(b < signs)))
    decided = fair & either("draw", gap.any(), ~a.equals(b))
    return {
        "table": parts.listed(hands, 2, winner),
        "equations": blocks.equations(hands, 2, winner),
        "difference": blocks.masked(decided, cat(gap[0], ~gap[0])),
    }


@family((3,), (4,))
def booth_recoder(window: Net) -> Architectures:
    """A digit of radix 4 or 8, as magnitude and sign."""
    size = window.width

    def digit(value: int) -> int:
        sign = value >> size - 1
        return abs((value + 1 >> 1) - (sign << size - 1)) | sign << size - 1

    low = either(
        "flip", window[:-1] ^ window[-1].repeat(size - 1), mux(window[-1], ~window, window)[:-1]
    )
    halved = either("round", (low.wide(size) + 1)[1:], low[1:].wide(size - 1) + low[0])
    return {
        "table": parts.listed(window, size, digit),
        "equations": blocks.equations(window, size, digit),
        "arithmetic": cat(halved, window[-1]),
    }


@family((3,), (4,))
def two_of_five_encoder(digit: Net) -> Architectures:
    codes = sorted(1 << a | 1 << b for a, b in itertools.combinations(range(5), 2))

    def code(value: int) -> int:
        return codes[value] if value < len(codes) else 0

    def pair(high: int) -> Net:
        return fit(1, 5) << digit - high * (high - 1) // 2 | 1 << high

    upward, downward = blocks.masked(digit < 10, pair(4)), pair(1)
    for high in (3, 2, 1):
        upward = mux(digit < high * (high + 1) // 2, pair(high), upward)
    for high in (2, 3, 4):
        downward = mux(~(digit < high * (high - 1) // 2), pair(high), downward)
    return {
        "table": parts.listed(digit, 5, code),
        "equations": blocks.equations(digit, 5, code),
        "ranges": either("order", upward, blocks.masked(digit < 10, downward)),
    }


@family((2, 2, 2), (4, 4, 3))
def gate_selector(a: Net, b: Net, choice: Net) -> Architectures:
    count = 1 << choice.width
    gates = [
        a & b,
        a | b,
        either("nand", ~(a & b), ~a | ~b),
        either("nor", ~(a | b), ~a & ~b),
        a ^ b,
        either("xnor", ~(a ^ b), a ^ ~b, a & b | ~a & ~b),
        a,
        ~a,
    ][:count]
    truth = case(choice, [0b1000, 0b1110, 0b0111, 0b0001, 0b0110, 0b1001, 0b1010, 0b0101][:count])
    looked_up = (
        either("index", (truth >> cat(x, y))[0], case(cat(x, y), list(truth)))
        for x, y in zip(a, b, strict=True)
    )
    return {"a gate each": case(choice, gates), "look-up table": cat(*looked_up)}
