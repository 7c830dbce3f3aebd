"""Textbook exercises of a few gates or flip-flops."""

from training import blocks
from training.families import idioms, parts
from training.families.base import Architectures, family
from training.families.parts import Encoding, Flag, Move, Numbered
from training.nets import Net, Register, case, cat, either, fit, mux


@family((1, 2), (1, 3))
def serial_scaler(bit: Net, ends: Net) -> Architectures:
    """Three or five times a word whose low bit comes first."""
    lag, end = ends.width - 1, ends.all()
    factor = (1 << lag) + 1

    def machine(encoding: Encoding) -> Net:
        moves: list[Move] = [(end, 0, (bit, (s + factor) // 2, s // 2)) for s in range(factor)]
        at = encoding(factor).moves(moves)
        return idioms.flipped(bit, either("odd", blocks.any_of(at[1::2]), idioms.none(at[::2])))

    def accumulated(spare: int) -> Net:
        rest = Register(lag + 1 + spare)
        total = parts.plus_if(bit, rest.wide(rest.width + 1), factor)
        rest.takes(blocks.masked(~end, total[1:]))
        return total[0]

    late, carry = bit, Flag()
    for _ in range(lag):
        late = Flag().takes(blocks.masked(~end, late))
    carry.takes(blocks.masked(~end, blocks.majority(bit, late, carry)))
    return {
        **parts.encodings(machine),
        "delay and full adder": either("grouping", bit ^ late ^ carry, carry ^ late ^ bit),
        "accumulator": idioms.roomy(accumulated),
    }


@family((1, 1), (1, 2))
def steady_input(bit: Net, ticks: Net) -> Architectures:
    """Whether the last three or five samples were alike."""
    length, tick = 1 + 2 * ticks.width, ticks.any()
    seen = idioms.history(bit, length, tick)

    def counted(spare: int) -> Net:
        run = Register((length - 1).bit_length() + spare, length - 1)
        changed, full = bit ^ Flag().takes(bit, tick), parts.reached(run, length - 1)
        run.takes(mux(changed, 0, parts.plus_if(~full, run)), tick)
        return full

    # Each level has a state for each number of samples still to come.
    zeros: list[Move] = [(bit, 2 * length - 1, max(s - 1, 0)) for s in range(length)]
    ones: list[Move] = [(bit, length + max(s - 1, 0), length - 1) for s in range(length)]
    at = Numbered(2 * length).moves(zeros + ones, tick)
    return {
        "shift register": either(
            "alike", seen.all() | ~seen.any(), mux(seen[0], seen.all(), ~seen.any())
        ),
        "run counter": idioms.roomy(counted),
        "table": at[0] | at[length],
    }


@family((2, 2), (3, 2))
def rendezvous(events: Net, cancels: Net) -> Architectures:
    """Pulses once every event has come, in any order, and starts again."""
    cancel, every = cancels.all(), (1 << events.width) - 1

    def move(seen: int, index: int = 0) -> Move:
        if index == events.width:
            return seen % every
        without = move(seen, index + 1)
        if seen >> index & 1:
            return without
        return events[index], move(seen | 1 << index, index + 1), without

    def machine(encoding: Encoding) -> Net:
        at = encoding(every).moves([(cancel, 0, move(seen)) for seen in range(every)])
        awaited = ([e for n, e in enumerate(events) if not s >> n & 1] for s in range(every))
        return blocks.one_hot_mux(at, (cat(*rest).all() for rest in awaited))

    flags = [Flag() for _ in events]
    met = either("met", (cat(*flags) | events).all(), idioms.none(~cat(*flags) & ~events))
    for flag, event in zip(flags, events, strict=True):
        flag.follows(event, met | cancel)
    return {**parts.encodings(machine), "a flag each": met}


@family((1, 1), (1, 2))
def symbol_tally(bit: Net, valids: Net) -> Architectures:
    """Whether the zeros so far are even, and the ones a multiple of three or of four."""
    period, valid = 2 + valids.width, valids.any()

    def machine(encoding: Encoding) -> Net:
        moves: list[Move] = [(bit, (s + 2) % (2 * period), s ^ 1) for s in range(2 * period)]
        return encoding(2 * period).moves(moves, valid)[0]

    odd = Flag()
    odd.takes(idioms.flipped(valid & ~bit, odd))
    return {
        **parts.encodings(machine),
        "toggle and counter": ~odd & parts.counter(period, valid & bit).equals(0),
        "toggle and ring": ~odd & parts.ring(period, valid & bit)[0],
    }


@family((3, 1), (4, 1))
def rate_multiplier(rate: Net, enable: Net) -> Architectures:
    """Lets `rate` pulses through in each round of the count, evenly spread."""
    size, weights = rate.width, parts.mirrored(rate)
    count = parts.counter(1 << size, enable)

    def passed(slots: Net) -> Net:
        return either("gate", enable & (slots & weights).any(), (slots & gated).any())

    gated, ahead = blocks.masked(enable, weights), Register(size, 1)
    ahead.takes(parts.plus_if(enable, ahead))
    before = parts.held(ahead, enable)
    lowest_zeros = [(~n & n + 1).bit_length() - 1 for n in range((1 << size) - 1)]
    return {
        "gates": passed(blocks.toggles(count) & ~count),
        "table": enable & case(count, [*(weights[place] for place in lowest_zeros), 0]),
        "edge detectors": passed(either("rise", ahead & ~before, (ahead ^ before) & ahead)),
    }


@family((1, 1), (2, 2))
def miller_encoder(bits: Net, enables: Net) -> Architectures:
    """Both halves of a cell. The level flips amid a one, and between two zeros."""

    def lane(bit: Net, enable: Net) -> Architectures:
        def machine(encoding: Encoding) -> Net:
            at = encoding(4).moves([(bit, 3, 1), (bit, 2, 0), (bit, 3, 0), (bit, 2, 1)], enable)
            high = mux(bit, at[1] | at[3], at[0] | at[3])
            return cat(high, mux(bit, at[0] | at[2], at[0] | at[3]))

        level, last = Flag(), Flag().takes(bit, enable)
        first = either("boundary", level ^ ~(bit | last), mux(bit | last, level, ~level))
        second = idioms.flipped(bit, first)
        level.takes(second, enable)
        return {**parts.encodings(machine), "gates": cat(first, second)}

    return parts.lanes(lane, bits, enables)


@family((1, 1), (1, 2))
def serial_digit_checker(bit: Net, valids: Net) -> Architectures:
    """Flags the last bit of a word above 9, or above 19. The low bit comes first."""
    size, limit, valid = 3 + valids.width, 10 * valids.width - 1, valids.any()
    place = parts.counter(size, valid)
    last = parts.reached(place, size - 1)
    word = cat(parts.mirrored(idioms.history(bit, size - 1, valid)), bit)
    above, bound = Flag(), case(place, [limit >> n & 1 for n in range(size)])
    now = either("step", mux(bound, bit & above, bit | above), mux(bit ^ bound, bit, above))
    above.takes(blocks.masked(~last, now), valid)
    # After n bits, the state is 2n if they are above the limit's and 2n - 1 if not.
    moves: list[Move] = [1]
    for n in range(1, size - 1):
        either_way: Move = (bit, 2 * n + 2, 2 * n + 1)
        moves += [2 * n + 1, either_way] if limit >> n & 1 else [either_way, 2 * n + 2]
    at = Numbered(2 * size - 1).moves([*moves, 0, 0], valid)
    return {
        "shift and compare": last & either("bound", parts.below(limit, word), ~(word < limit + 1)),
        "running flag": last & now,
        "table": at[-1] & bit,
    }


@family((1,), (2,))
def barker_generator(enables: Net) -> Architectures:
    length, code = ((7, 0b0100111), (11, 0b01001000111))[enables.width - 1]
    enable = enables.any()
    count, hot = parts.counter(length, enable), parts.ring(length, enable)
    down, up = Register(length, code), Register(length, int(f"{code:0{length}b}"[::-1], 2))
    down.takes(blocks.rotated(down, length - 1), enable)
    up.takes(blocks.rotated(up), enable)
    lows, highs = ([hot[n] for n in range(length) if code >> n & 1 == side] for side in (0, 1))
    return {
        "counter and table": parts.listed(count, 1, lambda n: code >> n & 1),
        "ring and OR": either("polarity", blocks.any_of(highs), ~blocks.any_of(lows)),
        "circulating code": either("direction", down[0], up[-1]),
    }


@family((1, 1), (3, 1))
def annunciator(faults: Net, acknowledge: Net) -> Architectures:
    """A new fault blinks and sounds until it is acknowledged, then stays lit while it lasts."""
    blink = Flag()
    blink.takes(~blink)

    def lane(fault: Net) -> Architectures:
        def machine(encoding: Encoding) -> Net:
            quiet: Move = (fault, 2, 0)
            loud: Move = (acknowledge, quiet, (fault, 1, 3))
            at = encoding(4).moves([(fault, (acknowledge, 2, 1), 0), loud, quiet, loud])
            horn = either("horn", at[1] | at[3], ~(at[0] | at[2]))
            return cat(horn, at[2] | horn & blink)

        before = Flag().takes(fault)
        new = Flag().follows(fault & ~before, acknowledge)
        lamp = either("lamp", mux(new, blink, before), (blink | ~new) & (new | before))
        return {**parts.encodings(machine), "edge and flag": cat(new, lamp)}

    return parts.lanes(lane, faults)


@family((2, 1), (3, 1))
def pulse_burst(count: Net, trigger: Net) -> Architectures:
    """Sends `count` pulses, a cycle apart."""
    most = (1 << count.width) - 1

    def counted(spare: int) -> Net:
        left, high = Register(count.width + spare), Flag()
        busy = left.any()
        high.takes(busy & ~high)
        left.takes(mux(busy, parts.minus_if(high, left), blocks.masked(trigger, count)))
        return cat(high, busy)

    bar, high = Register(most), Flag()
    busy = either("ends", bar[0], bar.any())
    high.takes(busy & ~high)
    filled = idioms.ones_below(count, most)
    bar.takes(mux(busy, bar >> 1, filled), mux(busy, high, trigger))
    return {"counter": idioms.roomy(counted), "thermometer": cat(high, busy)}


@family((2, 2), (3, 3))
def blood_match(donor: Net, recipient: Net) -> Architectures:
    """A bit for each antigen. The donor may have none that the recipient lacks."""
    size = donor.width

    def safe(pair: int) -> bool:
        return not pair % (1 << size) & ~(pair >> size)

    return {
        "gates": either(
            "subset",
            idioms.none(donor & ~recipient),
            (~donor | recipient).all(),
            (donor & recipient).equals(donor),
            (donor | recipient).equals(recipient),
        ),
        "table": parts.listed(cat(donor, recipient), 1, safe),
    }


@family((4, 1), (8, 1))
def nines_complementer(number: Net, complement: Net) -> Architectures:
    def nines(value: int) -> int:
        return (9 - value) % 16

    def lane(digit: Net) -> Architectures:
        return {
            "operator": either("complement", fit(9, 4) - digit, ~digit + 10, ~(digit + 6)),
            "gates": blocks.equations(digit, 4, nines),
            "table": parts.listed(digit, 4, nines),
        }

    digits = [lane(digit) for digit in blocks.words(number, number.width // 4)]
    return {name: mux(complement, cat(*(d[name] for d in digits)), number) for name in digits[0]}
