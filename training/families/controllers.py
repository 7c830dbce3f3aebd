"""Controllers of appliances and games. The architectures of each differ in one part."""

from collections.abc import Callable

from training import blocks
from training.families import idioms, parts
from training.families.base import Architectures, family
from training.families.parts import Encoding, Flag, Numbered
from training.nets import Net, Register, case, cat, either, fit, mux


@family((1,), (2,))
def video_timing(ticks: Net) -> Architectures:
    tick = ticks.any()
    columns, rows = ((12, 7), (25, 12))[ticks.width - 1]
    x = parts.counter(columns, tick)
    line = tick & parts.reached(x, columns - 1)
    y = parts.counter(rows, line)

    def timing(window: Callable[[Net, Net, int, int, int], Net]) -> Net:
        visible = window(x, tick, columns, 0, 2 * columns // 3) & window(y, line, rows, 0, rows - 4)
        across = window(x, tick, columns, columns * 3 // 4, columns - 1)
        down = window(y, line, rows, rows - 3, rows - 1)
        return cat(x, y, visible, ~across, ~down)

    def compared(count: Net, _step: Net, _period: int, start: int, end: int) -> Net:
        before = either("bound", count < end, ~(fit(end - 1, count.width) < count))
        return before & ~(count < start) if start else before

    def flagged(count: Net, step: Net, period: int, start: int, end: int) -> Net:
        rise, fall = (step & count.equals((edge - 1) % period) for edge in (start, end))
        return Flag(int(start == 0)).follows(rise, fall)

    def tabled(count: Net, _step: Net, period: int, start: int, end: int) -> Net:
        every = case(count, [int(start <= n < end) for n in range(period)])
        return either("list", every, blocks.any_of(map(count.equals, range(start, end))))

    return {
        "comparators": timing(compared),
        "set and clear": timing(flagged),
        "table": timing(tabled),
    }


@family((2, 1, 1, 1), (4, 1, 1, 1))
def washing_machine(length: Net, start: Net, full: Net, tick: Net) -> Architectures:
    """Fills, washes and drains twice, then spins."""

    def machine(encoding: Encoding) -> Net:
        control, left, rinsing = encoding(6), Register(length.width), Flag()
        idle, filling, washing, draining, spinning, done = control.at
        timed, over = washing | spinning, either("over", ~left.any(), left < 1)
        left.takes(mux(timed, parts.minus_if(tick & ~over, left), parts.held(length, idle)))
        rinsing.follows(filling & Flag().takes(draining), idle)
        control.moves(
            [(start, 1, 0), (full, 2, 1), (over, 3, 2), (full, 3, (rinsing, 4, 1)), (over, 5, 4), 0]
        )
        locked = either("lock", ~(idle | done), filling | timed | draining)
        return cat(filling, washing & ~rinsing, timed, draining | spinning, locked, done)

    return parts.encodings(machine)


@family((1, 1), (1, 2))
def tennis_score(receiver: Net, rallies: Net) -> Architectures:
    """Points run 0 to 3, and 4 is the advantage. The server changes with each game."""
    scored, games = rallies.any(), 3 * rallies.width
    wins = [scored & ~receiver, scored & receiver]

    def match(points: list[Net], won: list[Net]) -> Net:
        server, sets = Flag(), idioms.Wire()
        server.takes(~server, won[0] | won[1])
        tallies = [parts.counter(games, game, sets) for game in won]
        ends = [game & parts.reached(t, games - 1) for game, t in zip(won, tallies, strict=True)]
        sets.carries(blocks.any_of(ends))
        return cat(*points, *tallies, server, parts.held(cat(*ends)))

    counts, bars = [Register(3), Register(3)], [Register(4), Register(4)]
    by_count = [
        win & (parts.reached(own, 4) | own.equals(3) & (other < 3))
        for win, own, other in zip(wins, counts, counts[::-1], strict=True)
    ]
    by_bar = [
        win & either("game", own[3] | own[2] & ~other[2], own[2] & (own[3] | ~other[2]))
        for win, own, other in zip(wins, bars, bars[::-1], strict=True)
    ]
    for side in (0, 1):
        win, loss, count, bar = wins[side], wins[1 - side], counts[side], bars[side]
        raised = parts.plus_if(win & ~parts.reached(counts[1 - side], 4), count)
        count.takes(mux(blocks.any_of(by_count), 0, mux(loss & parts.reached(count, 4), 3, raised)))
        grown = mux(win & ~bars[1 - side][3], cat(1, bar[:-1]), bar)
        bar.takes(blocks.masked(~blocks.any_of(by_bar), mux(loss, bar[:3], grown)))
    shown = [cat(b[0] & ~b[1] | b[2] & ~b[3], b[1] & ~b[3], b[3]) for b in bars]
    return {"counters": match([*counts], by_count), "thermometers": match(shown, by_bar)}


@family((3, 3, 2, 3), (4, 4, 4, 4))
def envelope_generator(attack: Net, decay: Net, sustain: Net, keys: Net) -> Architectures:
    gate, size = keys.any(), attack.width + 2

    def envelope(change: Callable[[Net, Net, Net], Net]) -> Net:
        control, level = Numbered(5), Register(size)
        idle, rising, falling, _, fading = control.at
        floor = cat(fit(0, size - sustain.width), sustain)
        moved = change(level.wide(size + 1), rising, falling)
        past, settled = moved[-1], moved[-1] | ~(floor < moved[:-1])
        limit = mux(rising, -1, blocks.masked(falling, floor))
        stop = either("stop", mux(falling, settled, past), past | falling & settled)
        level.takes(mux(stop, limit, moved[:-1]), rising | falling | fading)
        control.moves(
            [
                (gate, 1, 0),
                (gate, (past, 2, 1), 4),
                (gate, (settled, 3, 2), 4),
                (gate, 3, 4),
                (gate, 1, (past, 0, 4)),
            ]
        )
        return cat(level, ~idle)

    def separate(level: Net, rising: Net, falling: Net) -> Net:
        up, down, away = level + attack, level - decay, level - 3
        return either(
            "order",
            mux(rising, up, mux(falling, down, away)),
            mux(falling, down, mux(rising, up, away)),
        )

    def step(rising: Net, falling: Net) -> Net:
        rate = mux(rising, attack, mux(falling, decay, 3)).wide(size + 1)
        return either("flip", mux(rising, rate, ~rate), rate ^ (~rising).repeat(size + 1))

    return {
        "an operator each": envelope(separate),
        "shared operator": envelope(lambda v, up, down: blocks.add3(v, step(up, down), ~up)),
        "ripple": envelope(lambda v, up, down: blocks.ripple(v, step(up, down), ~up)[:-1]),
    }


@family((1, 1), (2, 1))
def code_lock(key: Net, press: Net) -> Architectures:
    """Opens for a while after the right code, and is deaf for as long after a wrong one."""
    code = ([1, 0, 1], [3, 0, 3, 0])[key.width - 1]

    def lock(judge: Callable[[Net, Net, Net], Net]) -> Net:
        control = Numbered(4)
        entering, checking, opened, barred = control.at
        taken = entering & press
        index = parts.counter(len(code), taken)
        right, waiting = judge(taken, index, checking), opened | barred
        over = parts.binary_timer(5, waiting, ~waiting)
        complete = press & parts.reached(index, len(code) - 1)
        control.moves([(complete, 1, 0), (right, 2, 3), (over, 0, 2), (over, 0, 3)])
        return cat(opened, barred, index)

    def matches(digits: list[Net]) -> Net:
        whole = sum(digit << key.width * n for n, digit in enumerate(code))
        each = cat(*(held.equals(digit) for held, digit in zip(digits, code, strict=True)))
        return either("compare", cat(*digits).equals(whole), each.all())

    def shifted(taken: Net, *_: Net) -> Net:
        digits = [key]
        while len(digits) <= len(code):
            digits.insert(0, parts.held(digits[0], taken))
        return matches(digits[:-1])

    def addressed(taken: Net, index: Net, _: Net) -> Net:
        return matches([parts.held(key, taken & hit) for hit in blocks.decode(index, len(code))])

    def as_typed(taken: Net, index: Net, checking: Net) -> Net:
        return ~Flag().follows(taken & ~key.equals(case(index, code)), checking)

    return {
        "shift register": lock(shifted),
        "addressed": lock(addressed),
        "error flag": lock(as_typed),
    }


@family((4, 2, 1), (7, 2, 1))
def chess_clock(allowance: Net, buttons: Net, tick: Net) -> Architectures:
    size = allowance.width

    def clock(times: Callable[[Net, Net, Net, Net], list[Net]]) -> Net:
        control, black = Numbered(3), Flag()
        idle, running, flagged = control.at
        switch = running & mux(black, buttons[1], buttons[0])
        black.takes(blocks.masked(~idle, black ^ switch))
        spent = Net(1, "wire", [])
        first, second = times(idle, running & tick & ~spent, black, switch)
        spent.forms = either(
            "spent", ~first.any() | ~second.any(), ~(first.any() & second.any())
        ).forms
        control.moves([(buttons.any(), 1, 0), (spent, 2, 1), (buttons.all(), 0, 2)])
        return cat(first, second, black, flagged)

    def separate(load: Net, count: Net, black: Net, _: Net) -> list[Net]:
        times = [Register(size), Register(size)]
        return [
            time.takes(mux(load, allowance, parts.minus_if(count & own, time)))
            for time, own in zip(times, (~black, black), strict=True)
        ]

    def shared(load: Net, count: Net, black: Net, _: Net) -> list[Net]:
        times = [Register(size), Register(size)]
        following = mux(load, allowance, mux(black, times[1], times[0]) - 1)
        return [
            time.takes(following, load | count & own)
            for time, own in zip(times, (~black, black), strict=True)
        ]

    def swapped(load: Net, count: Net, black: Net, switch: Net) -> list[Net]:
        mover, waiter = Register(size), Register(size)
        left = parts.minus_if(count, mover)
        mover.takes(mux(load, allowance, mux(switch, waiter, left)))
        waiter.takes(mux(load, allowance, left), load | switch)
        return [mux(black, waiter, mover), mux(black, mover, waiter)]

    return {
        "two counters": clock(separate),
        "shared decrement": clock(shared),
        "swap registers": clock(swapped),
    }
