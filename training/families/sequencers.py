"""Textbook exercises of a few flip-flops."""

import itertools
import operator

from training import blocks
from training.families import parts
from training.families.base import Architectures, family
from training.families.parts import Encoding, Flag, Move
from training.nets import Net, Register, case, cat, either, fit, mux


@family((1,), (3,))
def edge_detector(signals: Net) -> Architectures:
    def rose(now: Net, before: Net) -> Net:
        return either("rise", now & ~before, (now ^ before) & now, ~(~now | before))

    def lane(signal: Net) -> Architectures:
        def machine(encoding: Encoding) -> Net:
            return encoding(3).moves([(signal, 1, 0), (signal, 2, 0), (signal, 2, 0)])[1]

        sample = Flag().takes(signal)
        return {
            "two samples": rose(sample, Flag().takes(sample)),
            "registered pulse": parts.held(rose(signal, sample)),
            **parts.encodings(machine),
        }

    return parts.lanes(lane, signals)


@family((1, 1), (3, 1))
def serial_complementer(digit: Net, last: Net) -> Architectures:
    """Negates a word that comes low digit first."""

    def flipped(seen: Net) -> Net:
        flips = cat(*itertools.accumulate([seen, *list(digit)[:-1]], operator.or_))
        return either("flip", digit ^ flips, digit & ~flips | ~digit & flips)

    at = parts.OneHot(2).moves([(digit.any() & ~last, 1, 0), (last, 0, 1)])
    state = Register(1)
    step = cat(digit, state)
    size = 1 << digit.width
    state.takes(blocks.masked(~last, blocks.table(step, 1, lambda value: int(value > 0))))
    return {
        "flag": flipped(Flag().follows(digit.any(), last)),
        "one-hot": blocks.one_hot_mux(at, [flipped(fit(0, 1)), ~digit]),
        "table": parts.listed(step, digit.width, lambda v: (-v - v // size) % size),
    }


@family((2, 1), (2, 2))
def bump_walker(bumpers: Net, ticks: Net) -> Architectures:
    """Drives on until it hits something, backs off, then turns away from it."""
    steps, tick = 1 + ticks.width, ticks.any()
    left, right = bumpers

    def machine(encoding: Encoding) -> Net:
        moves: list[Move] = [(left, 1, (right, steps + 1, 0))]
        moves += [s + 1 if s % steps else 0 for s in range(1, 2 * steps + 1)]
        at = encoding(len(moves)).moves(moves, tick)
        backing = blocks.any_of(at[s] for s in range(len(at)) if s % steps)
        return cat(at[0], backing, at[steps], at[-1])

    phase, side = Register(2), Flag()
    driving, turning = ~phase.any(), parts.reached(phase, steps)
    onward = mux(driving, left | right, mux(turning, 0, phase + 1))
    phase.takes(either("phase", onward, mux(turning, 0, phase + (~driving | left | right))), tick)
    side.takes(left, tick & driving)
    return {
        **parts.encodings(machine),
        "count and side": cat(driving, ~driving & ~turning, turning & side, turning & ~side),
    }


@family((1,), (2,))
def electronic_die(buttons: Net) -> Architectures:
    """Lights the centre pip and each pair of pips, for six faces or eight."""
    pairs, roll = 2 + buttons.width, buttons.any()
    faces = range(1, 2 * pairs + 1)
    patterns = [face & 1 | (1 << face // 2) - 1 << 1 for face in faces]
    count, hot = parts.counter(len(faces), roll), parts.ring(len(faces), roll)
    lit = (
        either("side", hot[2 * pair + 1 :].any(), ~hot[: 2 * pair + 1].any())
        for pair in range(pairs)
    )
    centre, others = Flag(1), Register(pairs)
    centre.takes(~centre, roll)
    grown = mux(centre, cat(1, others[:-1]), others)
    others.takes(blocks.masked(~either("full", others[-1], others.all()), grown), roll)
    return {
        "counter and table": case(count, patterns),
        "ring": cat(blocks.any_of(list(hot)[::2]), *lit),
        "pips as state": cat(centre, others),
    }


@family((1, 1), (1, 2))
def stepper_driver(back: Net, steps: Net) -> Architectures:
    """In full steps or half steps."""
    patterns, step = ([3, 6, 12, 9], [1, 3, 2, 6, 4, 12, 8, 9])[steps.width - 1], steps.any()
    size = len(patterns)
    indices = []
    for start in (0, 1):
        index = Register(1 + steps.width, start)
        index.takes(mux(back, index - 1, index + 1), step)
        indices.append(case(index, [patterns[(n - start) % size] for n in range(size)]))
    hot = Register(size, 1)
    hot.takes(mux(back, blocks.rotated(hot, size - 1), blocks.rotated(hot)), step)
    driven = ([hot[n] for n in range(size) if patterns[n] >> coil & 1] for coil in range(4))
    coils = Register(4, patterns[0])
    arms: list[Net] = [fit(patterns[0], 4)] * 14
    for n, pattern in enumerate(patterns):
        arms[pattern] = mux(back, fit(patterns[n - 1], 4), patterns[(n + 1) % size])
    return {
        "counter and table": either("origin", *indices),
        "ring": cat(*map(blocks.any_of, driven)),
        "coils as state": coils.takes(case(coils, arms), step),
    }


@family((3, 2), (5, 2))
def quiz_buzzer(buttons: Net, clears: Net) -> Architectures:
    clear, size = clears.all(), buttons.width

    def lowest(pressed: Net) -> Net:
        alone = cat(pressed[0], *(pressed[n] & ~pressed[:n].any() for n in range(1, size)))
        return either("priority", alone, pressed & blocks.toggles(~pressed))

    def latch(value: Net) -> Net:
        kept = Register(value.width)
        locked = kept.any()
        taken = either("lock", mux(locked, kept, value), kept | blocks.masked(~locked, value))
        return kept.takes(mux(clear, 0, taken))

    number = fit(0, size.bit_length())
    for player in reversed(range(size)):
        number = mux(buttons[player], player + 1, number)
    return {
        "hold the lamps": latch(lowest(buttons)),
        "hold the buttons": lowest(latch(buttons)),
        "hold the number": blocks.decode(latch(number), size + 1)[1:],
    }


@family((1, 1), (2, 2))
def phase_detector(references: Net, feedbacks: Net) -> Architectures:
    def lane(reference: Net, feedback: Net) -> Architectures:
        early, late = reference & ~feedback, feedback & ~reference
        up, down = Flag(), Flag()
        up.follows(early & ~down, late)
        down.follows(late & ~up, early)
        moves: list[Move] = [(early, 1, (late, 2, 0)), (late, 0, 1), (early, 0, 2)]
        lead = Register(2, 1)
        ahead, behind = either("ahead", lead.equals(2), lead[1]), ~lead.any()
        lead.takes(mux(early & ~ahead, lead + 1, mux(late & ~behind, lead - 1, lead)))
        return {
            "two flags": cat(up, down),
            "table": cat(*parts.Numbered(3).moves(moves)[1:]),
            "counter": cat(ahead, behind),
        }

    return parts.lanes(lane, references, feedbacks)


@family((2, 1), (2, 2))
def turn_signal(lever: Net, ticks: Net) -> Architectures:
    """Lights one side's lamps from the inside out."""
    lamps, tick = 2 + ticks.width, ticks.any()
    left, right = lever

    def machine(encoding: Encoding) -> Net:
        moves: list[Move] = [(left, 1, (right, lamps + 1, 0))]
        moves += [s + 1 if s % lamps else 0 for s in range(1, 2 * lamps + 1)]
        at = encoding(len(moves)).moves(moves, tick)
        return cat(
            *(blocks.any_of(at[s + 1 : s - s % lamps + lamps + 1]) for s in range(2 * lamps))
        )

    rows = [Register(lamps), Register(lamps)]
    dark = either("dark", ~cat(*rows).any(), ~rows[0][0] & ~rows[1][0])
    for row, start in zip(rows, (left, right & ~left), strict=True):
        row.takes(blocks.masked(~row[-1], cat(row[0] | dark & start, row[:-1])), tick)
    count, side = Register(lamps.bit_length()), Flag()
    count.takes(blocks.wrapping(count, lamps), tick & (count.any() | left | right))
    side.takes(left, tick & ~count.any())
    bar = either(
        "bar", ~(fit(-1, lamps) << count), case(count, [(1 << n) - 1 for n in range(lamps + 1)])
    )
    return {
        **parts.encodings(machine),
        "shift registers": cat(*rows),
        "count and side": cat(blocks.masked(side, bar), blocks.masked(~side, bar)),
    }


@family((1,), (2,))
def bit_reversed_counter(enables: Net) -> Architectures:
    width, enable = 2 + enables.width, enables.any()
    order = [int(f"{n:0{width}b}"[::-1], 2) for n in range(1 << width)]
    successor = dict(zip(order, order[1:] + order[:1], strict=True))
    gated, free, looked_up = (Register(width) for _ in range(3))
    gated.takes(gated ^ parts.mirrored(blocks.toggles(parts.mirrored(gated))), enable)
    carries = itertools.accumulate([enable, *list(free)[:0:-1]], operator.and_)
    free.takes(free ^ parts.mirrored(cat(*carries)))
    return {
        "operator": parts.mirrored(parts.counter(1 << width, enable)),
        "toggle chain": either("hold", gated, free),
        "table": looked_up.takes(blocks.table(looked_up, width, successor.__getitem__), enable),
    }
