"""Textbook exercises of a few gates or flip-flops."""

from collections.abc import Callable

from training import blocks
from training.families import parts
from training.families.base import Architectures, family
from training.families.parts import Encoding, Flag, Move, Numbered
from training.nets import Net, Register, case, cat, either, fit, mux


@family((1, 1, 1), (2, 2, 1))
def serial_adder(a: Net, b: Net, last: Net) -> Architectures:
    size = a.width

    def total(value: int) -> int:
        return (value & 1) + (value >> 1) % (1 << size) + (value >> size + 1)

    carry, state, machine = Flag(), Register(1), parts.OneHot(2)
    rippled = blocks.ripple(a, b, carry)
    carry.takes(blocks.masked(~last, rippled[-1]))
    row = parts.listed(cat(state, a, b), size + 1, total)
    state.takes(blocks.masked(~last, row[-1]))
    sums = [blocks.ripple(a, b, known) for known in (0, 1)]
    at = machine.moves([(s[-1] & ~last, 1, 0) for s in sums])
    return {
        "gates": rippled[:-1],
        "table": row[:-1],
        "one-hot": blocks.one_hot_mux(at, [s[:-1] for s in sums]),
    }


@family((1, 1), (4, 4))
def jk_flip_flop(sets: Net, clears: Net) -> Architectures:
    def lane(j: Net, k: Net) -> Architectures:
        def following(q: Net, j: Net, k: Net) -> Net:
            return either("equation", j & ~q | ~k & q, (j | q) & ~(k & q), mux(q, ~k, j))

        plain, tabled, before = Flag(), Register(1), Register(1)
        orders = case(cat(k, j), [tabled, 0, 1, ~tabled]), case(cat(j, k), [tabled, 1, 0, ~tabled])
        late = following(before, parts.held(j), parts.held(k))
        before.takes(late)
        return {
            "equation": plain.takes(following(plain, j, k)),
            "table": tabled.takes(either("order", *orders)),
            "registered inputs": late,
        }

    return parts.lanes(lane, sets, clears)


@family((1,), (2,))
def push_button_toggle(buttons: Net) -> Architectures:
    def lane(button: Net) -> Architectures:
        def machine(encoding: Encoding) -> Net:
            at = encoding(4).moves([(button, 1, 0), (button, 1, 2), (button, 3, 2), (button, 3, 0)])
            return either("lit", at[1] | at[2], ~(at[0] | at[3]))

        lamp, changes = Flag(), Register(2)
        press = button & ~Flag().takes(button)
        lamp.takes(either("toggle", mux(press, ~lamp, lamp), lamp ^ press))
        changes.takes(parts.plus_if(button ^ changes[0], changes))
        return {**parts.encodings(machine), "edge and toggle": lamp, "counter": changes.parity()}

    return parts.lanes(lane, buttons)


@family((1, 1, 2), (2, 2, 2))
def serial_comparator(a: Net, b: Net, clears: Net) -> Architectures:
    """The high digit comes first."""
    clear = clears.all()

    def less(x: Net, y: Net) -> Net:
        return either("less", x < y, ~x & y) if a.width == 1 else x < y

    under, over = Flag(), Flag()
    under.follows(less(a, b) & ~over, clear)
    over.follows(less(b, a) & ~under, clear)
    moves: list[Move] = [
        (clear, 0, (less(a, b), 1, (less(b, a), 2, 0))),
        (clear, 0, 1),
        (clear, 0, 2),
    ]
    x, y = Register(a.width), Register(a.width)
    for kept, digit in ((x, a), (y, b)):
        kept.takes(blocks.masked(~clear, digit), clear | x.equals(y))
    return {
        "two flags": cat(under, over),
        "table": cat(*Numbered(3).moves(moves)[1:]),
        "hold the digits": cat(less(x, y), less(y, x)),
    }


@family((1, 1), (2, 1))
def four_phase_handshake(starts: Net, acknowledge: Net) -> Architectures:
    """The larger size lets the data settle for a cycle before the request."""
    waits = [starts.any(), *[fit(1, 1)] * (starts.width - 1), acknowledge, ~acknowledge, fit(1, 1)]
    count = len(waits)

    def shown(at: list[Net]) -> Net:
        return cat(at[-3], at[-1], either("busy", ~at[0], blocks.any_of(at[1:])))

    def machine(encoding: Encoding) -> Net:
        moves: list[Move] = [(wait, (s + 1) % count, s) for s, wait in enumerate(waits)]
        return shown(encoding(count).moves(moves))

    step = Register((count - 1).bit_length())
    step.takes(blocks.wrapping(step, count - 1), case(step, waits))
    return {**parts.encodings(machine), "step counter": shown(list(blocks.decode(step, count)))}


@family((2, 1), (2, 2))
def pump_controller(floats: Net, ticks: Net) -> Architectures:
    """Pumps take turns to empty a sump, from the high float down to the low one."""
    pumps, tick = 1 + ticks.width, ticks.any()
    wet, full = floats

    def machine(encoding: Encoding) -> Net:
        moves: list[Move] = []
        for s in range(0, 2 * pumps, 2):
            moves += [(full & wet, s + 1, s), (wet, s + 1, (s + 2) % (2 * pumps))]
        return cat(*encoding(2 * pumps).moves(moves, tick)[1::2])

    running = Flag().follows(tick & full, tick & ~wet)
    turn = parts.counter(pumps, running & tick & ~wet)
    return {
        **parts.encodings(machine),
        "flag and turn": blocks.masked(running, blocks.decode(turn, pumps)),
    }


@family((1, 3), (4, 3))
def demultiplexer(data: Net, select: Net) -> Architectures:
    def split(value: Net, bit: Net) -> tuple[Net, Net]:
        return blocks.masked(~bit, value), blocks.masked(bit, value)

    high_first, low_first = [data], [data]
    for high, low in zip(reversed(list(select)), select, strict=True):
        high_first = [half for value in high_first for half in split(value, high)]
        halves = [split(value, low) for value in low_first]
        low_first = [pair[side] for side in (0, 1) for pair in halves]
    hits = blocks.decode(select, 1 << select.width)
    return {
        "decoder": cat(*(blocks.masked(hit, data) for hit in hits)),
        "tree": either("direction", cat(*high_first), cat(*low_first)),
    }


@family((1,), (2,))
def bouncing_light(ticks: Net) -> Architectures:
    size, tick = 4 * ticks.width, ticks.any()
    period = 2 * size - 2

    def heading(at_bottom: Net, at_top: Net) -> Net:
        down = Flag()
        turned = either("turn", mux(at_top, 1, mux(at_bottom, 0, down)), at_top | down & ~at_bottom)
        down.takes(turned, tick)
        return turned

    lamps, place = Register(size, 1), Register(1 + ticks.width)
    lamps.takes(mux(heading(lamps[0], lamps[-1]), lamps >> 1, lamps << 1), tick)
    place.takes(mux(heading(~place.any(), place.all()), place - 1, place + 1), tick)
    hot = parts.ring(period, tick)
    return {
        "shift both ways": lamps,
        "up-down counter": blocks.decode(place, size),
        "counter and table": case(
            parts.counter(period, tick), [1 << min(n, period - n) for n in range(period)]
        ),
        "folded ring": cat(hot[0], *(hot[n] | hot[-n] for n in range(1, size - 1)), hot[size - 1]),
    }


@family((2,), (3,))
def startup_sequencer(supplies: Net) -> Architectures:
    """Releases resets two cycles apart, for as long as there is power."""
    good, last = supplies.any(), 2 * supplies.width
    stages = range(2, last + 1, 2)
    counts = [Register(3), Register(5)]
    for count in counts:
        count.takes(mux(good, parts.plus_if(~parts.reached(count, last), count), 0))
    up, down = Register(last), Register(last, -1)
    up.takes(blocks.masked(good, cat(1, up[:-1])))
    down.takes(mux(good, down >> 1, -1))
    filled = either("fill", up, ~parts.mirrored(down))
    at = Numbered(last + 1).moves([(good, min(s + 1, last), 0) for s in range(last + 1)])
    return {
        "counter": either("spare bits", *(cat(*(~(c < n) for n in stages)) for c in counts)),
        "shift register": cat(*(filled[n - 1] for n in stages)),
        "table": cat(*(blocks.any_of(at[n:]) for n in stages)),
    }


@family((4, 2), (8, 2))
def cellular_automaton(seed: Net, loads: Net) -> Architectures:
    """Rule 54, on a ring."""

    def automaton(rule: Callable[[Net, Net, Net], Net]) -> Net:
        cells = Register(seed.width)
        left, right = blocks.rotated(cells, seed.width - 1), blocks.rotated(cells)
        return cells.takes(mux(loads.all(), seed, rule(left, cells, right)))

    def formula(left: Net, own: Net, right: Net) -> Net:
        spelt_out = own & ~left & ~right | ~own & left | ~own & right
        return either("formula", own ^ (left | right), spelt_out, ~(own ^ ~left & ~right))

    def table(left: Net, own: Net, right: Net) -> Net:
        windows = map(cat, right, own, left)
        return cat(*(parts.listed(window, 1, lambda value: 54 >> value & 1) for window in windows))

    return {"formula": automaton(formula), "table": automaton(table)}
