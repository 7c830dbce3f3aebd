"""A controller with a datapath. The architectures of each differ in one part."""

import operator
from collections.abc import Callable

from training import blocks
from training.families import parts
from training.families.base import Architectures, family
from training.families.parts import Binary, Encoding, Flag, Numbered
from training.nets import Net, Register, case, cat, either, fit, mux


@family((4, 4, 1), (8, 8, 1))
def sequential_multiplier(a: Net, b: Net, start: Net) -> Architectures:
    size, control = a.width, Numbered(3)
    idle, busy, done = control.at
    load = idle & start
    control.moves([(start, 1, 0), (parts.binary_timer(size, busy, load), 2, 1), 0])

    def shifting_product(add: Binary) -> Net:
        product, factor = Register(2 * size), parts.held(a, load)
        high = product[size:].wide(size + 1)
        total = either(
            "skip",
            mux(product[0], add(high, factor), high),
            add(high, blocks.masked(product[0], factor)),
        )
        return product.takes(mux(load, b, cat(product[1:size], total)), load | busy)

    total, left, right = Register(2 * size), Register(2 * size), Register(size)
    left.takes(mux(load, a, left << 1), load | busy)
    right.takes(mux(load, b, right >> 1), load | busy)
    total.takes(mux(load, 0, parts.plus_if(busy & right[0], total, left)))
    products = {
        "shift the product": shifting_product(operator.add),
        "ripple adder": shifting_product(lambda x, y: blocks.ripple(x[:-1], y)),
        "shift the operands": total,
    }
    return {name: cat(blocks.masked(done, net), busy, done) for name, net in products.items()}


@family((5, 5, 2, 4, 1, 1), (10, 10, 3, 8, 1, 1))
def dma_engine(
    source: Net, target: Net, last: Net, data: Net, start: Net, ready: Net
) -> Architectures:
    control = Numbered(4)
    idle, reading, writing, done = control.at
    load, step = idle & start, writing & ready
    count = parts.counter(1 << last.width, step, load)
    final = parts.reached(count, parts.held(last, load))
    control.moves([(start, 1, 0), (ready, 2, 1), (ready, (final, 3, 1), 2), 0])

    def pointer(base: Net) -> Net:
        address = Register(base.width)
        return address.takes(mux(load, base, parts.plus_if(step, address)))

    origin, goal = parts.held(source, load), parts.held(target, load)
    addresses = {
        "two pointers": mux(writing, pointer(target), pointer(source)),
        "two adders": mux(writing, goal + count, origin + count),
        "shared adder": mux(writing, goal, origin) + count,
    }
    rest = cat(parts.held(data, reading & ready), reading, writing, done)
    return {
        name: cat(blocks.masked(reading | writing, net), rest) for name, net in addresses.items()
    }


@family((4, 1), (8, 1))
def successive_approximation(level: Net, start: Net) -> Architectures:
    """The converter's register, with a number in the place of the analogue input."""
    size = level.width

    def converter(position: Callable[[Net, Net], Net]) -> Net:
        busy, code = Flag(), Register(size)
        load = start & ~busy
        bit = parts.mirrored(position(busy, load))
        trial = either("trial", code | bit, code ^ bit)
        keep = ~parts.below(parts.held(level, load), trial)
        decided = either("keep", mux(keep, trial, code), code | blocks.masked(keep, bit))
        code.takes(mux(load, 0, decided), load | busy)
        finish = busy & bit[0]
        busy.follows(load, finish)
        return cat(blocks.masked(busy, trial), parts.held(decided, finish), parts.held(finish))

    return {
        "ring": converter(lambda busy, load: parts.ring(size, busy, load)),
        "counter": converter(
            lambda busy, load: blocks.decode(parts.counter(size, busy, load), size)
        ),
    }


@family((4, 2, 1, 1), (8, 3, 1, 1))
def cash_machine(amount: Net, pin: Net, deposit: Net, enter: Net) -> Architectures:
    """Three wrong codes in a row keep the card."""
    control = Numbered(5)
    idle, asking, serving, paying, keeping = control.at
    right = pin.equals(1)
    third = parts.binary_timer(3, asking & enter & ~right, idle)
    request = parts.held(amount, serving & enter)
    paid_in = Flag().takes(deposit, serving & enter)
    control.moves([(enter, 1, 0), (enter, (right, 2, (third, 4, 1)), 1), (enter, 3, 2), 0, 0])

    def account(update: Binary) -> Net:
        balance = Register(amount.width, 9)
        result = update(balance.wide(amount.width + 1), request.wide(amount.width + 1))
        allowed = paying & ~result[-1]
        balance.takes(result, allowed)
        return cat(
            balance, blocks.masked(allowed & ~paid_in, request), paying & result[-1], keeping
        )

    def flipped(value: Net) -> Net:
        return either("flip", value ^ (~paid_in).repeat(value.width), mux(paid_in, value, ~value))

    return {
        "two operators": account(lambda a, b: mux(paid_in, a + b, a - b)),
        "shared operator": account(lambda a, b: blocks.add3(a, flipped(b), ~paid_in)),
        "ripple": account(lambda a, b: blocks.ripple(a, flipped(b), ~paid_in)[:-1]),
    }


@family((1, 1, 1), (1, 1, 2))
def input_capture(pin: Net, falling: Net, reads: Net) -> Architectures:
    """Times the gap between edges, and flags a result that nobody read."""
    width, read = 2 + 3 * reads.width, reads.all()
    sample = parts.held(parts.held(pin))
    before = parts.held(sample)
    edge = either(
        "edge",
        mux(falling, before & ~sample, sample & ~before),
        (sample ^ before) & (sample ^ falling),
    )
    ready, lost = Flag(), Flag()
    ready.follows(edge, read & ~edge)
    lost.follows(edge & ready, read)
    plain, chained, clock = Register(width), Register(width), Register(width)
    plain.takes(either("restart", mux(edge, 1, plain + 1), blocks.masked(~edge, plain) + 1))
    chained.takes(mux(edge, 1, chained ^ blocks.toggles(chained)))
    stamp = parts.held(clock.takes(clock + 1), edge)
    gaps = {
        "restarted counter": parts.held(plain, edge),
        "toggle chain": parts.held(chained, edge),
        "subtract, then hold": parts.held(clock - stamp, edge),
        "hold two stamps": stamp - parts.held(stamp, edge),
    }
    return {name: cat(gap, ready, lost) for name, gap in gaps.items()}


@family((4, 1), (8, 1))
def packet_parser(word: Net, valid: Net) -> Architectures:
    """A marker, an address, a length, the payload and a check word."""

    def parser(encoding: Encoding) -> Net:
        control, left, check = encoding(5), Register(word.width // 4 + 1), Register(word.width)
        hunting, addressing, sizing, carrying, checking = (at & valid for at in control.at)
        length = word[: left.width]
        left.takes(mux(sizing, length, parts.minus_if(carrying, left)))
        last = either("last", left.equals(1), left < 2, ~(left - 1).any())
        control.moves([(word[-2:].all(), 1, 0), 2, (length.any(), 3, 4), (last, 4, 3), 0], valid)
        check.takes(mux(hunting, 0, check ^ word), valid)
        good = either("good", check.equals(word), ~(check ^ word).any())
        flags = cat(carrying, checking & good, checking & ~good)
        return cat(parts.held(word, addressing), parts.held(word, carrying), parts.held(flags))

    return parts.encodings(parser)


@family((1, 1, 1), (1, 1, 2))
def retry_backoff(request: Net, failed: Net, answers: Net) -> Architectures:
    """Waits twice as long after each failure, and gives up after a few."""
    tries, answered = 2 + answers.width, answers.any()

    def sender(window: Callable[[Net, Net], Net]) -> Net:
        control, left = Numbered(4), Register(tries)
        idle, sending, waiting, beaten = control.at
        refused = sending & answered & failed
        delay = window(refused, idle)
        left.takes(mux(refused, delay, parts.minus_if(waiting, left)))
        over = either("over", left.equals(1), left < 2)
        control.moves(
            [(request, 1, 0), (answered, (failed, (delay[-1], 3, 2), 0), 1), (over, 1, 2), 0]
        )
        return cat(sending, sending & answered & ~failed, beaten, left)

    def counted(step: Net, clear: Net) -> Net:
        count = parts.counter(tries, step, clear)
        return either("power", fit(1, tries) << count, case(count, [1 << n for n in range(tries)]))

    return {
        "count of failures": sender(counted),
        "shifted window": sender(lambda step, clear: parts.ring(tries, step, clear)),
    }
