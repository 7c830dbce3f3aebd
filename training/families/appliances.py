"""Controllers of machines, keys and displays. The architectures of each differ in one part."""

from collections.abc import Callable

from training import blocks
from training.families import parts
from training.families.base import Architectures, family
from training.families.parts import Flag, Numbered, Timer
from training.nets import Net, Register, case, cat, either, fit, mux


@family((2, 2), (3, 2))
def elevator(button: Net, presses: Net) -> Architectures:
    floors = 1 << button.width

    def numbered(up: Net, down: Net) -> tuple[Net, Net]:
        floor = Register(button.width)
        floor.takes(
            either("step", mux(up, floor + 1, mux(down, floor - 1, floor)), floor + up - down)
        )
        return blocks.decode(floor, floors), floor

    def shifted(up: Net, down: Net) -> tuple[Net, Net]:
        here = Register(floors, 1)
        here.takes(mux(up, here << 1, here >> 1), up | down)
        return here, blocks.encode(here)

    def car(position: Callable[[Net, Net], tuple[Net, Net]]) -> Net:
        control, calls, rising = Numbered(4), Register(floors), Flag(1)
        _, up, down, door = control.at
        here, floor = position(up, down)
        pressed = blocks.masked(presses.all(), blocks.decode(button, floors))
        calls.takes((calls | pressed) & ~blocks.masked(door, here))
        lower = here - 1
        above, beneath = (calls & ~lower).any(), (calls & lower).any()
        onward: parts.Move = (above & (rising | ~beneath), 1, (beneath, 2, 0))
        shut = parts.binary_timer(3, door, ~door)
        control.moves([((calls & here).any(), 3, onward), 0, 0, (shut, 0, 3)])
        rising.follows(up, down)
        return cat(floor, calls, up, down, door)

    return {"floor number": car(numbered), "one-hot floor": car(shifted)}


@family((2, 1), (4, 2))
def keypad_scanner(rows: Net, ticks: Net) -> Architectures:
    """Stops at a column with a key down, reports the key, and waits for its release."""
    columns, tick = 2 + ticks.width, ticks.any()
    down, width = rows.any(), (rows.width - 1).bit_length()
    control = Numbered(4)
    scanning, _, reporting, _ = control.at
    control.moves([(down, 1, 0), (down, 2, 0), 3, (down, 3, 0)], tick)
    step, report = scanning & tick & ~down, reporting & tick
    row = fit(rows.width - 1, width)
    for index in reversed(range(rows.width - 1)):
        row = mux(rows[index], index, row)
    count, hot = parts.counter(columns, step), parts.ring(columns, step)
    scans = {"counter": (blocks.decode(count, columns), count), "ring": (hot, blocks.encode(hot))}
    return {
        name: cat(~drive, parts.held(cat(row, column), report), parts.held(report))
        for name, (drive, column) in scans.items()
    }


@family((4, 2, 1, 1), (5, 3, 1, 1))
def matrix_scanner(pixels: Net, address: Net, write: Net, tick: Net) -> Architectures:
    """Shows a frame of lamps a row at a time, and is dark as it changes rows."""
    rows = 1 << address.width
    frame = [parts.held(pixels, write & hit) for hit in blocks.decode(address, rows)]
    blank = parts.binary_timer(3, tick, fit(0, 1))
    count, hot = parts.counter(rows, tick & blank), parts.ring(rows, tick & blank)
    scans = {
        "counter": (blocks.decode(count, rows), case(count, frame)),
        "ring": (hot, blocks.one_hot_mux(hot, frame)),
    }
    return {
        name: parts.held(cat(select, blocks.masked(~blank, shown)))
        for name, (select, shown) in scans.items()
    }


@family((3, 1), (4, 1))
def pong_ball(paddle: Net, frame: Net) -> Architectures:
    """Bounces off three walls and a paddle, and counts the misses."""
    size = paddle.width

    def game(move: Callable[[Net, Net], Net]) -> Net:
        def axis(start: int, last: int) -> tuple[Net, Net]:
            place, back = Register(size, start), Flag()
            low, high = ~place.any(), parts.reached(place, last)
            turned = either("turn", mux(high, 1, mux(low, 0, back)), high | back & ~low)
            back.takes(turned, frame)
            return place.takes(move(place, turned), frame), low

        (x, at_paddle), (y, _) = axis(2, (1 << size) - 1), axis(1, (1 << size) - 3)
        covered = ~(y < paddle) & parts.below(y, paddle.wide(size + 1) + 3)
        return cat(x, y, parts.counter(10, frame & at_paddle & ~covered))

    def signed_step(place: Net, back: Net) -> Net:
        return place + either("step", mux(back, fit(-1, size), 1), cat(1, back.repeat(size - 1)))

    return {
        "two operators": game(lambda place, back: mux(back, place - 1, place + 1)),
        "signed step": game(signed_step),
        "toggle chain": game(lambda place, back: place ^ blocks.toggles(place ^ back.repeat(size))),
    }


@family((3, 2, 1), (4, 2, 1))
def morse_keyer(dashes: Net, last: Net, send: Net) -> Architectures:
    """Sends up to four dots and dashes, low bit first."""

    def keyer(timer: Timer) -> Net:
        control, pattern, left = Numbered(4), Register(dashes.width), Register(last.width)
        idle, mark, gap, _ = control.at
        unit = timer(3 * dashes.width - 4, ~idle, idle)
        units = parts.counter(3, unit & ~gap, idle | gap)
        long, load, step = parts.reached(units, 2), idle & send, gap & unit
        pattern.takes(mux(load, dashes, pattern >> 1), load | step)
        left.takes(mux(load, last, parts.minus_if(step, left)))
        ended = either("ended", unit & (long | ~pattern[0]), unit & mux(pattern[0], long, 1))
        control.moves(
            [(send, 1, 0), (ended, 2, 1), (unit, (left.any(), 1, 3), 2), (unit & long, 0, 3)]
        )
        return cat(mark, idle)

    return {name: keyer(timer) for name, timer in parts.TIMERS.items()}
