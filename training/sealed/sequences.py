"""Textbook exercises of a few flip-flops."""

from training import blocks
from training.families import idioms, parts
from training.families.base import Architectures, family
from training.families.parts import Encoding, Flag, Move, Numbered, OneHot
from training.nets import Net, Register, cat, either, fit, mux


@family((1,), (2,))
def dual_modulus_prescaler(controls: Net) -> Architectures:
    """Divides by 4 or 8, or by one more."""
    period, swallow = 4 * controls.width, controls.any()

    def counted(spare: int) -> Net:
        count = Register(period.bit_length() + spare)
        short = count.equals(period - 1) & ~swallow
        last = either(
            "last",
            parts.reached(count, period) | short,
            ~(count < mux(swallow, period, period - 1)),
        )
        count.takes(mux(last, 0, count + 1))
        return ~count.any()

    moves: list[Move] = [*range(1, period), (swallow, period, 0), 0]
    twisted, extra = Register(period // 2), Flag()
    twisted.takes(cat(~twisted[-1], twisted[:-1]), ~extra)
    extra.takes(swallow & twisted[-1] & ~twisted[-2])
    return {
        "counter": idioms.roomy(counted),
        "one-hot": OneHot(period + 1).moves(moves)[0],
        "Johnson": ~extra & either("decode ends", ~twisted[0] & ~twisted[-1], ~twisted.any()),
    }


@family((2,), (3,))
def auto_repeat(contacts: Net) -> Architectures:
    """A key that is held types once, waits, and then types at a steady rate."""
    down, period = contacts.any(), contacts.width
    delay = 2 * period
    last = delay + period - 1

    def counted(spare: int) -> Net:
        count = Register(last.bit_length() + spare)
        count.takes(blocks.masked(down, mux(parts.reached(count, last), delay, count + 1)))
        return down & (~count.any() | count.equals(delay))

    def reloaded(spare: int) -> Net:
        left = Register((delay - 1).bit_length() + spare)
        due, again = either("over", ~left.any(), left < 1), Flag().takes(down)
        left.takes(blocks.masked(down, mux(due, mux(again, period - 1, delay - 1), left - 1)))
        return down & due

    at = OneHot(last + 1).moves([(down, s + 1 if s < last else delay, 0) for s in range(last + 1)])
    return {
        "count and jump back": idioms.roomy(counted),
        "flag and reloaded timer": idioms.roomy(reloaded),
        "one-hot": either("factor", down & (at[0] | at[delay]), down & at[0] | down & at[delay]),
    }


@family((1, 1), (1, 2))
def serial_palindrome(bit: Net, valids: Net) -> Architectures:
    """Whether the last four or six bits read the same both ways."""
    half, valid = 1 + valids.width, valids.any()
    seen, shorter = (idioms.history(bit, 2 * half - n, valid) for n in (0, 1))
    grown = fit(1, 1)
    for inner in range(0, 2 * half, 2):
        grown = Flag(1).takes(grown & bit.equals(shorter[inner]), valid)
    ends = [seen[n] ^ seen[-1 - n] for n in range(half)]
    halves = seen[:half].equals(parts.mirrored(seen[half:]))
    return {
        "compare the halves": either("compare", halves, idioms.none(ends)),
        "grow from the centre": grown,
        "list": parts.listed(seen, 1, lambda v: (text := f"{v:0{2 * half}b}") == text[::-1]),
    }


@family((2,), (3,))
def two_hand_control(buttons: Net) -> Architectures:
    """A press runs if its buttons go down nearly together. All must come up before the next."""
    every, some, late = buttons.all(), buttons.any(), buttons.width

    def machine(encoding: Encoding) -> Net:
        moves: list[Move] = [(every, late + 1, (some, s + 1, 0)) for s in range(late)]
        moves += [(some, late, 0), (every, late + 1, (some, late, 0))]
        return cat(*encoding(late + 2).moves(moves)[-2:])

    def timed(spare: int) -> Net:
        waited, running = Register(2 + spare), Flag()
        spent = parts.reached(waited, late)
        waited.takes(blocks.masked(some, mux(every, late, parts.plus_if(~spent, waited))))
        running.takes(
            either("hold on", every & (running | ~spent), mux(spent, running & every, every))
        )
        return cat(spent & ~running, running)

    return {**parts.encodings(machine), "timer and flag": idioms.roomy(timed)}


@family((1,), (2,))
def marble_divider(marbles: Net) -> Architectures:
    """Each rocker sends marbles left and right in turn. Shows where this one comes out."""
    levels, marble = 1 + marbles.width, marbles.any()
    paths = [marble]
    for _ in range(levels):
        rockers = [Flag() for _ in paths]
        for rocker, path in zip(rockers, paths, strict=True):
            rocker.takes(either("toggle", rocker ^ path, mux(path, ~rocker, rocker)))
        rights = [path & rocker for rocker, path in zip(rockers, paths, strict=True)]
        lefts = [either("left", p & ~r, p ^ p & r) for r, p in zip(rockers, paths, strict=True)]
        paths = lefts + rights
    exits = 1 << levels
    return {
        "tree of toggles": cat(*paths),
        "counter": blocks.masked(marble, blocks.decode(parts.counter(exits, marble), exits)),
        "ring": blocks.masked(marble, parts.ring(exits, marble)),
    }


@family((1, 1), (1, 2))
def parity_appender(bit: Net, valids: Net) -> Architectures:
    """Passes three or four bits, and sends their parity in the place of the next."""
    size, valid = 2 + valids.width, valids.any()
    slot, odd = parts.reached(parts.counter(size + 1, valid), size), Flag()
    odd.takes(blocks.masked(~slot, either("toggle", odd ^ bit, mux(bit, ~odd, odd))), valid)
    # States 2n - 1 and 2n have seen n bits, with even and odd parity.
    moves: list[Move] = [(bit, 2, 1)]
    for n in range(1, size):
        moves += [(bit, 2 * n + 2, 2 * n + 1), (bit, 2 * n + 1, 2 * n + 2)]
    at = Numbered(2 * size + 1).moves([*moves, 0, 0], valid)
    ending = at[-1] | at[-2]
    return {
        "running parity": cat(mux(slot, odd, bit), slot),
        "keep the bits": cat(mux(slot, idioms.history(bit, size, valid).parity(), bit), slot),
        "table": cat(either("output", mux(ending, at[-1], bit), at[-1] | bit & ~at[-2]), ending),
    }


@family((2,), (3,))
def backlash(lever: Net) -> Architectures:
    """Follows a lever with one step of slack."""
    size = lever.width
    place, tabled, bar = Register(size), Register(size), Register((1 << size) - 2)
    pushed = either("slack", place + 1 < lever, lever.any() & (place < lever - 1))
    pulled = either("tie", lever < place, ~(place < lever))
    place.takes(
        either(
            "order",
            mux(pushed, lever - 1, mux(pulled, lever, place)),
            mux(pulled, lever, mux(pushed, lever - 1, place)),
        )
    )

    def following(value: int) -> int:
        goal, old = divmod(value, 1 << size)
        return max(goal - 1, min(old, goal))

    tabled.takes(parts.listed(cat(tabled, lever), size, following))
    level = cat(*(fit(n, size) < lever for n in range(bar.width + 1)))
    bar.takes(either("clamp", bar & level[:-1] | level[1:], (bar | level[1:]) & level[:-1]))
    return {
        "comparators": place,
        "table": tabled,
        "thermometer": blocks.encode(cat(1, bar) & ~cat(bar, 0)),
    }


@family((1, 1), (3, 1))
def pair_swapper(data: Net, valid: Net) -> Architectures:
    """Sends the two words of each pair in the other order."""
    second = Flag()
    second.takes(either("toggle", second ^ valid, mux(valid, ~second, second)))
    earlier = {
        "delay line": parts.held(parts.held(data, valid), valid),
        "holding register": parts.held(data, either("guard", valid & ~second, ~(~valid | second))),
    }
    return {name: cat(mux(second, data, word), second) for name, word in earlier.items()}


@family((2,), (3,))
def quoted_text(char: Net) -> Architectures:
    """Whether a character is within quotes, and whether it is escaped."""
    quote, backslash = char.equals((1 << char.width) - 1), char.equals(0)

    def machine(encoding: Encoding) -> Net:
        at = encoding(4).moves([(quote, 1, (backslash, 2, 0)), (quote, 0, (backslash, 3, 1)), 0, 1])
        return either(
            "outputs", cat(at[1] | at[3], at[2] | at[3]), ~cat(at[0] | at[2], at[0] | at[1])
        )

    inside, escaped = Flag(), Flag()
    escaped.takes(blocks.masked(~escaped, backslash))
    turn = quote & ~escaped
    inside.takes(
        either(
            "toggle",
            inside ^ turn,
            mux(turn, ~inside, inside),
            mux(escaped, inside, inside ^ quote),
        )
    )
    return {**parts.encodings(machine), "two flags": cat(inside, escaped)}
