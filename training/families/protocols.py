"""Controllers of appliances and protocols. The architectures of each differ in one part."""

from collections.abc import Callable

from training import blocks
from training.families import idioms, parts
from training.families.base import Architectures, family
from training.families.parts import Binary, Encoding, Flag, Move, Numbered
from training.nets import Net, Register, cat, either, fit, mux


@family((3, 2, 1, 2, 1), (5, 3, 1, 2, 1))
def microwave_oven(time: Net, power: Net, start: Net, latches: Net, tick: Net) -> Architectures:
    """The magnetron is on for `power` ticks of each period."""
    period, ajar = 1 << power.width, latches.all()
    control = Numbered(4)
    idle, cooking, paused, done = control.at
    step = cooking & tick
    over = idioms.countdown(time, idle, step)
    go = start & ~ajar
    control.moves([(go, 1, 0), (ajar, 2, (over, 3, 1)), (go, 1, 2), (ajar, 0, 3)])
    phase, level = parts.counter(period, step, idle), parts.held(power, idle)
    pattern = Register(period)
    turned = blocks.rotated(pattern, period - 1)
    pattern.takes(mux(idle, idioms.ones_below(power, period), turned), idle | step)
    duties = {
        "counter and comparator": parts.below(phase, level),
        "circulating pattern": pattern[0],
        "ring and mask": (parts.ring(period, step, idle) & idioms.ones_below(level, period)).any(),
    }
    lamp = either("lamp", cooking | paused | ajar, ~(idle | done) | ajar)
    return {name: cat(cooking & on & ~ajar, cooking, lamp, done) for name, on in duties.items()}


@family((1, 2, 2), (1, 2, 3))
def garage_door(button: Net, limits: Net, beams: Net) -> Architectures:
    """A press starts, stops or reverses it. It reopens if blocked, and closes after a while."""
    press, blocked = button & ~Flag().takes(button), beams.all()
    bottom, top = limits

    def machine(encoding: Encoding) -> Net:
        control = encoding(6)
        shut, rising, stopped_rising, raised, falling, stopped_falling = control.at
        waited = parts.binary_timer(2 * beams.width - 1, raised, ~raised | blocked)
        moves: list[Move] = [
            (press, 1, 0),
            (top, 3, (press, 2, 1)),
            (press, 4, 2),
            ((press | waited) & ~blocked, 4, 3),
            (blocked, 1, (bottom, 0, (press, 5, 4))),
            (press, 1, 5),
        ]
        control.moves(moves)
        halted = stopped_rising | stopped_falling
        lit = either("lamp", ~shut, rising | falling | raised | halted)
        return cat(rising, falling, halted, lit)

    return parts.encodings(machine)


@family((1, 1, 1, 1), (1, 1, 1, 2))
def coffee_maker(start: Net, large: Net, hot: Net, ticks: Net) -> Architectures:
    """Grinds, heats, wets the grounds and brews, the last for longer if the cup is large."""
    tick = ticks.any()
    grind, wet, brew, long_brew = ((3, 2, 4, 6), (6, 3, 9, 13))[ticks.width - 1]

    def machine(timers: Callable[[list[Net], Net, Net], list[Net]]) -> Net:
        control, advance = Numbered(6), idioms.Wire()
        idle, grinding, heating, wetting, brewing, done = control.at
        timed = [grinding, wetting, brewing]
        ends = [tick & end for end in timers(timed, Flag().takes(large, idle), advance)]
        advance.carries(idle | heating | blocks.one_hot_mux(timed, ends))
        ground, soaked, brewed = ends
        control.moves(
            [(start, 1, 0), (ground, 2, 1), (hot, 3, 2), (soaked, 4, 3), (brewed, 5, 4), 0]
        )
        return cat(grinding, (heating | brewing) & ~hot, wetting | brewing, done)

    def shared(timed: list[Net], big: Net, clear: Net) -> list[Net]:
        count = parts.counter(1 << long_brew.bit_length(), tick, clear)
        pour = mux(big, long_brew - 1, brew - 1)
        limit = either(
            "order",
            mux(timed[0], grind - 1, mux(timed[1], wet - 1, pour)),
            mux(timed[2], pour, mux(timed[1], wet - 1, grind - 1)),
        )
        return [parts.reached(count, limit)] * 3

    def separate(timed: list[Net], big: Net, _: Net) -> list[Net]:
        spans = [fit(n - 1, (n - 1).bit_length()) for n in (grind, wet)]
        spans.append(mux(big, long_brew - 1, brew - 1))
        return [idioms.countdown(n, ~own, tick) for n, own in zip(spans, timed, strict=True)]

    def tapped(_: list[Net], big: Net, clear: Net) -> list[Net]:
        bar = idioms.history(fit(1, 1), long_brew - 1, tick, clear)
        return [bar[grind - 2], bar[wet - 2], mux(big, bar[long_brew - 2], bar[brew - 2])]

    return {
        "one timer": machine(shared),
        "a timer each": machine(separate),
        "shift register": machine(tapped),
    }


@family((4, 4, 4, 3), (7, 7, 7, 3))
def battery_charger(voltage: Net, current: Net, setting: Net, contacts: Net) -> Architectures:
    """Trickles to half of the set voltage, charges to all of it, and holds until little flows."""
    present, size = contacts.any(), voltage.width

    def charger(judge: Callable[[list[Net], list[tuple[Net, Net]]], list[Net]]) -> Net:
        control = Numbered(5)
        idle, trickling, charging, holding, full = control.at
        goal = parts.held(setting, idle)
        tests = [(voltage, goal >> 1), (voltage, goal), (current, fit(3 << size - 3, size))]
        flat, low, tapered = judge([trickling, charging, holding], tests)
        moves: list[Move] = [1, (flat, 1, 2), (low, 2, 3), (tapered, 4, 3), 4]
        control.moves([(present, move, 0) for move in moves])
        on = either("on", trickling | charging | holding, ~(idle | full))
        return cat(on, charging, holding, full)

    def shared(less: Binary) -> Net:
        def judge(at: list[Net], tests: list[tuple[Net, Net]]) -> list[Net]:
            half, whole, floor = (limit for _, limit in tests)
            limit = either(
                "order",
                mux(at[0], half, mux(at[1], whole, floor)),
                mux(at[2], floor, mux(at[1], whole, half)),
            )
            return [less(mux(at[2], current, voltage), limit)] * 3

        return charger(judge)

    return {
        "a comparator each": charger(lambda _, tests: [parts.below(*test) for test in tests]),
        "shared comparator": shared(parts.below),
        "shared chain of gates": shared(blocks.less_by_chain),
    }


@family((3, 1, 1, 3), (5, 1, 1, 4))
def taxi_meter(tariff: Net, hire: Net, wheel: Net, stops: Net) -> Architectures:
    """A fixed charge, and the tariff for each unit of distance up to a most."""
    bits = stops.width
    width, charge = tariff.width + bits + 1, 5
    vacant, hired, paying = Numbered(3).moves([(hire, 1, 0), (stops.all(), 2, 1), (hire, 0, 2)])
    turn, units = hired & wheel, Register(bits)
    step = turn & parts.binary_timer(2, turn, vacant) & ~units.all()
    units.takes(blocks.masked(~vacant, parts.plus_if(step, units)))
    rate = parts.held(tariff, vacant).wide(width)

    def running(spare: int) -> Net:
        fare = Register(width + spare, charge)
        return fare.takes(mux(vacant, charge, parts.plus_if(step, fare, rate)))

    fares = {
        "multiplier": idioms.roomy(lambda spare: rate.wide(width + spare) * units + charge),
        "shift and add": blocks.shift_and_add(rate, units, width) + charge,
        "running total": idioms.roomy(running),
    }
    return {name: cat(blocks.masked(~vacant, f), vacant, paying) for name, f in fares.items()}


@family((2, 1, 1, 3), (3, 1, 1, 4))
def window_sender(number: Net, acknowledge: Net, offer: Net, timeouts: Net) -> Architectures:
    """Go-back-N: an acknowledgement covers all before it, and a timeout resends the rest."""
    size, rewind = number.width, timeouts.all()
    window = (3 << size) // 4

    def sender(track: Callable[[Net, Net, Net, Net], tuple[Net, Net]]) -> Net:
        oldest, send, accept = Register(size), idioms.Wire(), idioms.Wire()
        covered = number - oldest
        following, flying = track(oldest, send, accept, covered)
        send.carries(offer & ~rewind & ~parts.reached(flying, window))
        accept.carries(acknowledge & ~rewind & parts.below(covered, flying))
        oldest.takes(number + 1, accept)
        return cat(parts.held(following, send), Flag().takes(send), accept, flying.any())

    def pointers(oldest: Net, send: Net, *_: Net) -> tuple[Net, Net]:
        following = Register(size)
        following.takes(mux(rewind, oldest, parts.plus_if(send, following)))
        return following, following - oldest

    def counted(oldest: Net, send: Net, accept: Net, covered: Net) -> tuple[Net, Net]:
        flying = Register(size)
        kept = mux(accept, either("less one", flying - covered - 1, flying + ~covered), flying)
        flying.takes(blocks.masked(~rewind, parts.plus_if(send, kept)))
        return oldest + flying, flying

    return {"two pointers": sender(pointers), "pointer and count": sender(counted)}


@family((2, 1), (3, 2))
def infrared_receiver(sensors: Net, ticks: Net) -> Architectures:
    """A long mark opens a frame. In it, a short mark is a zero and a middling one a one."""
    mark, tick, bits = sensors.any(), ticks.any(), sensors.width + 1
    one, header = ((3, 6), (5, 11))[ticks.width - 1]
    ended = tick & ~mark & Flag().takes(mark, tick)

    def receiver(middling: Net, long: Net) -> Net:
        framing = Flag()
        opens, take = ended & long, ended & framing & ~long
        last = take & parts.binary_timer(bits, take, opens)
        framing.follows(opens, last)
        return cat(idioms.history(middling, bits, take), Flag().takes(last), framing)

    def counted(spare: int) -> Net:
        length = Register(header.bit_length() + spare)
        long = parts.reached(length, header)
        length.takes(blocks.masked(mark, parts.plus_if(~long, length)), tick)
        return cat(idioms.at_most(one, length), long)

    bar = idioms.history(mark, header, tick, tick & ~mark)
    moves: list[Move] = [(mark, min(s + 1, header), 0) for s in range(header + 1)]
    at = Numbered(header + 1).moves(moves, tick)
    return {
        "counter": receiver(*idioms.roomy(counted)),
        "shift register": receiver(bar[one - 1], bar[-1]),
        "table": receiver(either("side", blocks.any_of(at[one:]), idioms.none(at[:one])), at[-1]),
    }


@family((1, 1, 2, 2), (1, 1, 3, 3))
def connection_manager(call: Net, hang_up: Net, segment: Net, resets: Net) -> Architectures:
    """Opens and closes a link by handshakes. Segment 1 opens, 2 acknowledges and 3 finishes."""
    opens, confirms, finishes = (segment.equals(kind) for kind in (1, 2, 3))

    def machine(encoding: Encoding) -> Net:
        control = encoding(7)
        closed, calling, answering, linked, leaving, left, lingering = control.at
        waiting = calling | answering | lingering
        expired = parts.binary_timer(2 * segment.width - 1, waiting, ~waiting)
        reset = resets.all() & ~segment.any()
        moves: list[Move] = [
            (opens, 2, (call, 1, 0)),
            (confirms, 3, (expired, 0, 1)),
            (confirms, 3, (expired, 0, 2)),
            (finishes, 5, (hang_up, 4, 3)),
            (finishes, 6, 4),
            (confirms, 0, 5),
            (expired, 0, 6),
        ]
        control.moves([(reset, 0, move) for move in moves])
        sent = cat(calling | answering, answering | left | lingering, leaving | left)
        return cat(parts.held(sent), linked, closed)

    return parts.encodings(machine)
