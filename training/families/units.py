"""Blocks of a processor or a memory system. The architectures of each differ in one part."""

from collections.abc import Callable

from training import blocks
from training.families import idioms, parts
from training.families.base import Architectures, family
from training.families.parts import Binary, Flag, Numbered
from training.nets import Net, Register, case, cat, either, mux

Levels = tuple[Net, Net]
"""Empty and full."""


@family((2, 1, 1), (3, 1, 1))
def word_queue(data: Net, push: Net, pop: Net) -> Architectures:
    bits = data.width
    depth = 1 << bits

    def queue(levels: Callable[[Net, Net, Net, Net], Levels], lap: int = 0) -> Net:
        empty, full = idioms.Wire(), idioms.Wire()
        put, get = push & ~full, pop & ~empty
        tail, head = (parts.counter(depth << lap, step) for step in (put, get))
        for wire, level in zip((empty, full), levels(put, get, tail, head), strict=True):
            wire.carries(level)
        slots = [parts.held(data, put & hit) for hit in blocks.decode(tail[:bits], depth)]
        return cat(parts.held(case(head[:bits], slots), get), empty, full)

    def counted(put: Net, get: Net, *_: Net) -> Levels:
        count = Register(bits + 1)
        guarded = mux(put & ~get, count + 1, mux(get & ~put, count - 1, count))
        count.takes(either("count", guarded, count + put - get))
        return ~count.any(), either("full", count.equals(depth), count[-1])

    def lapped(_put: Net, _get: Net, tail: Net, head: Net) -> Levels:
        level, ahead = tail[:-1].equals(head[:-1]), tail[-1] ^ head[-1]
        full = either("laps", level & ahead, tail.equals(head ^ depth))
        return either("laps", level & ~ahead, tail.equals(head)), full

    def filled(put: Net, get: Net, *_: Net) -> Levels:
        bar = Register(depth)
        bar.takes(mux(put, cat(1, bar[:-1]), bar >> 1), put ^ get)
        return ~either("ends", bar[0], bar.any()), either("ends", bar[-1], bar.all())

    return {"counter": queue(counted), "lap bits": queue(lapped, 1), "thermometer": queue(filled)}


@family((3, 4), (3, 8))
def accumulator_machine(opcode: Net, operand: Net) -> Architectures:
    """Load, add, subtract, and, exclusive or, store, jump and jump if zero."""
    size = operand.width

    def machine(arithmetic: Callable[[Net, Net, Net], Net]) -> Net:
        executing, total, address = Flag(), Register(size), Register(size)
        executing.takes(~executing)
        code, value = parts.held(opcode, ~executing), parts.held(operand, ~executing)
        result = arithmetic(total, value, either("minus", code.equals(2), code[1]))
        results = [value, result, result, total & value, total ^ value, total]
        total.takes(case(code, results), executing)
        jump = either(
            "jump",
            code.equals(6) | code.equals(7) & ~total.any(),
            code[1:].all() & ~(code[0] & total.any()),
        )
        address.takes(mux(jump, value, address + 1), executing)
        return cat(address, parts.held(total, executing & code.equals(5)), executing)

    def flipped(value: Net, minus: Net) -> Net:
        return either("flip", value ^ minus.repeat(size), mux(minus, ~value, value))

    return {
        "two operators": machine(lambda a, b, minus: mux(minus, a - b, a + b)),
        "shared operator": machine(lambda a, b, minus: blocks.add3(a, flipped(b, minus), minus)),
        "lookahead": machine(
            lambda a, b, minus: blocks.lookahead(a, flipped(b, minus), minus)[:-1]
        ),
    }


@family((6, 4, 2, 1), (12, 6, 2, 1))
def fetch_unit(target: Net, word: Net, kind: Net, stall: Net) -> Architectures:
    """Kind 2 branches by the last word fetched, and kind 3 jumps."""
    size, branch, jump = target.width, kind.equals(2), kind.equals(3)
    fetched = parts.held(word, ~stall)
    offset = cat(fetched, fetched[-1].repeat(size - word.width))
    valid = Flag().takes(~either("flush", kind[1], branch | jump), ~stall)

    def unit(onward: Callable[[Net], Net]) -> Net:
        address = Register(size)
        following = mux(jump, target, onward(address))
        address.takes(following, ~stall)
        return cat(address, parts.held(address, ~stall), fetched, valid)

    taken = either("taken", branch, kind[1])
    step = mux(taken, offset, 1)
    return {
        "two adders": unit(lambda address: mux(taken, address + offset, address + 1)),
        "shared adder": unit(lambda address: address + step),
        "ripple": unit(lambda address: blocks.ripple(address, step)[:-1]),
    }


@family((2, 2, 1, 1), (3, 3, 1, 1))
def ping_pong_buffer(data: Net, address: Net, write: Net, read: Net) -> Architectures:
    """One frame is read while the next is filled."""
    depth = 1 << address.width
    index = parts.counter(depth, write)
    swap = write & parts.reached(index, depth - 1)
    hits = list(blocks.decode(index, depth))
    side = Flag()
    side.takes(either("toggle", side ^ swap, mux(swap, ~side, side)))
    first, second = (
        case(address, [parts.held(data, write & hit & own) for hit in hits])
        for own in (~side, side)
    )
    addressed, shifted = [parts.held(data, write & hit) for hit in hits[:-1]], [data]
    for _ in range(depth - 1):
        shifted.insert(0, parts.held(shifted[0], write))
    frames = {
        "swap the banks": mux(side, first, second),
        "copy the bank": case(address, [parts.held(word, swap) for word in [*addressed, data]]),
        "shift, then copy": case(address, [parts.held(word, swap) for word in shifted]),
    }
    ready = Flag().follows(swap, read & address.all() & ~swap)
    return {name: cat(parts.held(word, read), ready) for name, word in frames.items()}


@family((2, 1), (4, 1))
def memory_tester(data: Net, start: Net) -> Architectures:
    """Writes zeros upward, reads them and writes ones upward, then reads those downward."""
    bits = 1 + data.width

    def tester(sweep: Callable[[Net, Net], tuple[Net, Net]]) -> Net:
        control = Numbered(6)
        idle, clearing, reading, setting, checking, done = control.at
        address, last = sweep(clearing | setting, checking)
        control.moves([(start, 1, 0), (last, 2, 1), 3, (last, 4, 2), (last, 5, 4), 0])
        wrong = reading & data.any() | checking & ~data.all()
        failed = Flag().follows(wrong, idle)
        first_fault = parts.held(address, wrong & ~failed)
        return cat(
            blocks.masked(~done & ~idle, address),
            clearing | setting,
            setting,
            done,
            failed,
            first_fault,
        )

    def both_ways(up: Net, down: Net) -> tuple[Net, Net]:
        address, second = Register(bits), Flag()
        last = mux(down, ~address.any(), address.all())
        second.takes(~second, up & last)
        rising = up & ~(second & last)
        address.takes(mux(down, address - 1, address + 1), rising | down & ~last)
        return address, last

    def inverted(up: Net, down: Net) -> tuple[Net, Net]:
        count = parts.counter(1 << bits, up | down)
        address = either("flip", count ^ down.repeat(bits), mux(down, ~count, count))
        return address, parts.reached(count, (1 << bits) - 1)

    return {"up-down counter": tester(both_ways), "inverted count": tester(inverted)}


@family((4, 4, 2, 2, 1), (6, 6, 3, 3, 1))
def pi_controller(goal: Net, measured: Net, kp: Net, ki: Net, start: Net) -> Architectures:
    width = goal.width + kp.width + 3
    idle, integrating, summing, done = Numbered(4).moves([(start, 1, 0), 2, 3, 0])
    narrow = parts.held(goal.wide(goal.width + 1) - measured, idle & start)
    error = either(
        "extend",
        cat(narrow, narrow[-1].repeat(width - narrow.width)),
        parts.held(goal.wide(width) - measured, idle & start),
    )

    def loop(integral_term: Net, proportional_term: Net) -> Net:
        integral = Register(width)
        integral.takes(parts.plus_if(integrating, integral, integral_term))
        drive = integral + proportional_term
        return cat(parts.held(blocks.masked(~drive[-1], drive[:-1]), summing), done)

    def shifted(value: Net, gain: Net) -> Net:
        return blocks.shift_and_add(value, gain, width)

    gain = either("select", mux(integrating, ki, kp), mux(summing, kp, ki))
    multipliers: dict[str, Binary] = {"shared multiplier": Net.__mul__, "shift and add": shifted}
    shared = {name: multiply(error, gain) for name, multiply in multipliers.items()}
    return {
        "two multipliers": loop(error * ki, error * kp),
        **{name: loop(product, product) for name, product in shared.items()},
    }
