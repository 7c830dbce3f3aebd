"""Operations on the positions of bits."""

import itertools
import operator

from training import blocks
from training.families import parts
from training.families.base import Architectures, family
from training.nets import Net, case, cat, either, fit, mux


@family((4, 2), (8, 3))
def sign_extender(a: Net, top: Net) -> Architectures:
    """Bit `top` is the sign."""
    size = a.width
    options = [cat(a[:n], a[n - 1].repeat(size - n)) for n in range(1, size)]
    sign = fit(1, size) << top
    field = a & either("field", (sign << 1) - 1, ~(fit(-2, size) << top))
    bits = [a[0]]
    for n in range(1, size):
        beyond = either("test", top < n, ~(fit(n - 1, top.width) < top))
        bits.append(mux(beyond, bits[-1], a[n]))
    return {
        "cases": case(top, [*options, a]),
        "subtraction": either("identity", (field ^ sign) - sign, field - ((a & sign) << 1)),
        "chain": cat(*bits),
    }


@family((5,), (6,))
def next_power_of_two(a: Net) -> Architectures:
    """The least that is greater than the input."""
    width = a.width + 1

    def smeared(spans: tuple[int, ...]) -> Net:
        value = a.wide(width)
        for span in spans:
            value |= value >> span
        return value

    downward, upward = fit(1 << a.width, width), fit(1, width)
    for n in range(a.width):
        power = 1 << a.width - 1 - n
        downward = mux(a < power, power, downward)
        upward = mux(either("test", ~(a < 1 << n), a[n]), 2 << n, upward)
    return {
        "smear and add": either("order", smeared((1, 2, 4)), smeared((4, 2, 1))) + 1,
        "priority chain": either("direction", downward, upward),
        "table": blocks.table(a, width, lambda value: 1 << value.bit_length()),
    }


@family((8, 3), (16, 4))
def rook_moves(occupied: Net, square: Net) -> Architectures:
    """The squares of a rank that a rook reaches, the first piece on each side included."""

    def subtracted(pieces: Net, rook: Net) -> Net:
        others = pieces & ~rook
        return either(
            "own square",
            (others - (rook << 1)) ^ others,
            ((pieces | rook) - (rook << 1)) ^ (pieces | rook),
        )

    def walked(pieces: Net, rook: Net) -> Net:
        ray = [fit(0, 1)]
        for piece, own in zip(pieces[:-1], rook[:-1], strict=True):
            ray.append(either("step", own | ray[-1] & ~piece, mux(piece, own, own | ray[-1])))
        return cat(*ray)

    def doubled(pieces: Net, rook: Net) -> Net:
        free, reach = ~pieces, rook
        for stage in range(square.width):
            moved = reach << (1 << stage)
            reach = either("fill", reach | free & moved, (reach | free) & (reach | moved))
            free &= free << (1 << stage)
        return reach << 1

    hot, flip = blocks.decode(square, occupied.width), parts.mirrored
    rays: dict[str, parts.Binary] = {
        "subtraction": subtracted,
        "chain": walked,
        "doubling": doubled,
    }
    return {
        name: ray(occupied, hot) | flip(ray(flip(occupied), flip(hot)))
        for name, ray in rays.items()
    }


@family((5,), (6,))
def signed_digit_recoder(a: Net) -> Architectures:
    """The non-adjacent form: the digits that are 1, then those that are -1."""
    width = a.width + 1

    def recoded(value: int) -> int:
        return (3 * value & ~value) >> 1 | (~(3 * value) & value) >> 1 << width

    half = a.wide(width) >> 1
    total = either("triple", half + a, (a.wide(width + 1) + cat(0, a))[1:])
    changed = total ^ half
    carry, plus, minus = fit(0, 1), [], []
    for bit, above in itertools.pairwise([*a, fit(0, 1), fit(0, 1)]):
        odd = bit ^ carry
        plus.append(odd & ~above)
        minus.append(odd & above)
        carry = either("carry", blocks.majority(bit, above, carry), mux(odd, above, bit))
    return {
        "adder": either(
            "digits", cat(total & ~half, half & ~total), cat(total & changed, half & changed)
        ),
        "scan": cat(*plus, *minus),
        "table": blocks.table(a, 2 * width, recoded),
    }


@family((16, 4, 2), (24, 3, 3))
def lane_inserter(data: Net, word: Net, index: Net) -> Architectures:
    """The lanes from `index` up move along, and the last falls off."""
    lanes = blocks.words(data, 1 << index.width)
    chosen = [mux(index.equals(0), word, lanes[0])]
    for n, (lower, own) in enumerate(itertools.pairwise(lanes), 1):
        here, moved = index.equals(n), index < n
        orders = mux(here, word, mux(moved, lower, own)), mux(moved, lower, mux(here, word, own))
        chosen.append(either("order", *orders))
    offset = index.wide(5) * word.width
    upper = either("mask", fit(-1, data.width) << offset, ~((fit(1, data.width) << offset) - 1))
    pieces = [data & ~upper, word.wide(data.width) << offset, (data & upper) << word.width]
    return {
        "multiplexers by lane": cat(*chosen),
        "masks and shifts": either(
            "merge", blocks.any_of(pieces), blocks.tree(operator.or_, pieces)
        ),
        "cases": case(index, [cat(*lanes[:n], word, *lanes[n:-1]) for n in range(len(lanes))]),
    }
