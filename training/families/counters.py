"""Counters, timers and accumulators."""

from training import blocks
from training.families.base import Architectures, family
from training.nets import Net, Register, case, cat, either, fit, mux


def _binary(last: int, enable: Net | None = None) -> Net:
    counts = [Register(last.bit_length() + spare) for spare in (0, 0, 2)]
    for count in counts:
        count.takes(blocks.wrapping(count, last), enable)
    return either("spare bits", *(count.wide(last.bit_length()) for count in counts))


def _ring(size: int, enable: Net | None = None) -> Net:
    ring = Register(size, 1)
    return ring.takes(blocks.rotated(ring), enable)


@family((1,), (2,))
def tick_generator(enables: Net) -> Architectures:
    period, enable = 2 + 4 * enables.width, enables.any()
    johnson = Register(period // 2)
    johnson.takes(cat(~johnson[-1], johnson[:-1]), enable)
    return {
        "binary": _binary(period - 1, enable).equals(0),
        "ring": _ring(period, enable)[0],
        "Johnson": ~johnson[0] & ~johnson[-1],
    }


@family((1, 5), (1, 10))
def loadable_counter(load: Net, start: Net) -> Architectures:
    plain, chained, coded = (Register(start.width) for _ in range(3))
    value = blocks.gray_to_binary(coded)
    following = mux(load, start, value + 1)
    coded.takes(following ^ (following >> 1))
    return {
        "operator": plain.takes(mux(load, start, plain + 1)),
        "toggle chain": chained.takes(mux(load, start, chained ^ blocks.toggles(chained))),
        "Gray state": value,
    }


@family((1, 1), (1, 2))
def up_down_counter(down: Net, enables: Net) -> Architectures:
    width, enable = 5 * enables.width, enables.any()
    two, one, chained = (Register(width) for _ in range(3))
    return {
        "two operators": two.takes(mux(down, two - 1, two + 1), enable),
        "signed step": one.takes(one + mux(down, fit(-1, width), 1), enable),
        "toggle chain": chained.takes(
            chained ^ blocks.toggles(chained ^ down.repeat(width)), enable
        ),
    }


@family((1,), (2,))
def gray_counter(enables: Net) -> Architectures:
    width, enable = 3 + enables.width, enables.any()
    codes = [n ^ n >> 1 for n in range(1 << width)]
    successor = dict(zip(codes, codes[1:] + codes[:1], strict=True))
    binary, coded, listed = (Register(width) for _ in range(3))
    binary.takes(binary + 1, enable)
    following = blocks.gray_to_binary(coded) + 1
    return {
        "binary state": binary ^ (binary >> 1),
        "convert and back": coded.takes(following ^ (following >> 1), enable),
        "table": listed.takes(blocks.table(listed, width, successor.__getitem__), enable),
    }


@family((1,), (2,))
def decade_counter(enables: Net) -> Architectures:
    last, enable = 7 + 2 * enables.width, enables.any()
    listed = Register(4)
    return {
        "operator": _binary(last, enable),
        "ring": blocks.encode(_ring(last + 1, enable)),
        "table": listed.takes(case(listed, [*range(1, last + 1), 0]), enable),
    }


@family((5, 1), (10, 1))
def accumulator(value: Net, enable: Net) -> Architectures:
    plain, masked, rippled, sums, carries = (Register(value.width) for _ in range(5))
    plain.takes(plain + value, enable)
    masked.takes(masked + blocks.masked(enable, value))
    sums.takes(sums ^ carries ^ value, enable)
    carries.takes(blocks.majority(sums, carries, value) << 1, enable)
    return {
        "operator": either("hold", plain, masked),
        "ripple": rippled.takes(blocks.ripple(rippled, value), enable),
        "carry save": sums + carries,
    }


@family((3, 3), (5, 5))
def multiply_accumulate(a: Net, b: Net) -> Architectures:
    width = 2 * a.width + 2
    plain, stepped, merged = (Register(width) for _ in range(3))
    return {
        "operator": plain.takes(plain + a.wide(width) * b),
        "shift and add": stepped.takes(stepped + blocks.shift_and_add(a, b, width)),
        "carry save": merged.takes(
            blocks.carry_save([merged, *blocks.partial_products(a, b, width)])
        ),
    }


@family((3,), (4,))
def pulse_stretcher(trigger: Net) -> Architectures:
    length, fire = 2 * trigger.width, trigger.all()
    left, history = Register(length.bit_length()), Register(length)
    running = either("hold", mux(left.any(), left - 1, 0), mux(left.any(), left - 1, left))
    left.takes(mux(fire, length, running))
    history.takes(cat(fire, history[:-1]))
    return {"countdown": left.any(), "history": history.any()}


@family((3,), (5,))
def pulse_width_modulator(duty: Net) -> Architectures:
    count, held, left = (Register(duty.width) for _ in range(3))
    count.takes(count + 1)
    held.takes(duty, count.all())
    left.takes(mux(count.all(), duty, mux(left.any(), left - 1, left)))
    flag = Register(1)
    flag.takes(mux(count.all(), duty.any(), flag & ~(count + 1).equals(held)))
    return {"comparator": count < held, "countdown": left.any(), "set and clear": flag}


@family((1,), (2,))
def square_numbers(enables: Net) -> Architectures:
    width, enable = 3 + 2 * enables.width, enables.any()
    count, total = Register(width), Register(width)
    count.takes(count + 1, enable)
    step = either("odd", total + cat(1, count), blocks.add3(total, count << 1, 1))
    return {"multiplier": count * count, "differences": total.takes(step, enable)}


@family((1,), (2,))
def noise_source(enables: Net) -> Architectures:
    width, enable = 2 + enables.width, enables.any()
    values = [1]
    while len(values) < (1 << width) - 1:
        last = values[-1]
        values.append(last >> 1 | ((last ^ last >> 1) & 1) << width - 1)
    shifting = Register(width, 1)
    return {
        "feedback": shifting.takes(cat(shifting[1:], shifting[0] ^ shifting[1]), enable),
        "counter and table": case(_binary(len(values) - 1, enable), values),
    }
