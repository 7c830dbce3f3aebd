"""Blocks of a memory system. The architectures of each differ in one part."""

import functools
import operator
from collections.abc import Callable, Sequence

from training import blocks
from training.families import idioms, parts
from training.families.base import Architectures, family
from training.families.idioms import Wire
from training.families.parts import Flag
from training.nets import Net, Register, case, cat, either, fit, mux


@family((2, 1, 3), (3, 2, 3))
def transaction_registers(data: Net, address: Net, command: Net) -> Architectures:
    """Command 7 commits the writes so far, 0 drops them, and the other odd ones write."""
    commit, abort = command.equals(7), command.equals(0)
    write = command[0] & ~either("guard", commit, command[1:].all())

    def bank(word: Callable[[Net], tuple[Net, Net]]) -> Net:
        latest, settled = zip(
            *(word(write & hit) for hit in blocks.decode(address, 1 << address.width)), strict=True
        )
        return cat(
            case(address, latest), case(address, settled), Flag().follows(write, commit | abort)
        )

    def copied(hit: Net) -> tuple[Net, Net]:
        working = Register(data.width)
        saved = parts.held(working, commit)
        return working.takes(
            either("source", mux(abort, saved, data), mux(write, data, saved)), hit | abort
        ), saved

    def overlaid(hit: Net) -> tuple[Net, Net]:
        dirty, pending = Flag().follows(hit, commit | abort), parts.held(data, hit)
        saved = parts.held(pending, commit & dirty)
        return mux(dirty, pending, saved), saved

    def swapped(hit: Net) -> tuple[Net, Net]:
        dirty, side = Flag().follows(hit, commit | abort), Flag()
        side.takes(either("toggle", side ^ commit & dirty, mux(commit, side ^ dirty, side)))
        first, second = parts.held(data, hit & side), parts.held(data, hit & ~side)
        return mux(side ^ dirty, second, first), mux(side, second, first)

    return {"copy both ways": bank(copied), "overlay": bank(overlaid), "swap roles": bank(swapped)}


@family((2, 2, 1, 1), (3, 3, 1, 1))
def miss_tracker(line: Net, filled: Net, miss: Net, reply: Net) -> Architectures:
    """Asks for a line that is not on its way already, while few enough are."""
    most, lines = line.width, 1 << line.width

    def tracker(record: Callable[[Net], tuple[Net, Net]]) -> Net:
        ask = Wire()
        waiting, full = record(ask)
        ask.carries(either("guard", miss & ~waiting & ~full, miss & ~(waiting | full)))
        return cat(parts.held(line, ask), Flag().takes(ask), miss & waiting, full)

    def entries(ask: Net) -> tuple[Net, Net]:
        valid = [Flag() for _ in range(most)]
        matches, unplaced = [], ask
        for used in valid:
            take = unplaced & ~used
            tag = parts.held(line, take)
            used.follows(take, reply & used & tag.equals(filled))
            matches.append(used & tag.equals(line))
            unplaced = unplaced & used
        return ~idioms.none(matches), cat(*valid).all()

    def bitmap(ask: Net) -> tuple[Net, Net]:
        pending, count = Register(lines), Register(2)
        done = reply & idioms.bit_at(pending, filled)
        rise, fall = (
            blocks.masked(on, blocks.decode(n, lines)) for on, n in ((ask, line), (done, filled))
        )
        pending.takes(either("set and clear", pending & ~fall | rise, (pending | rise) & ~fall))
        count.takes(parts.minus_if(done, parts.plus_if(ask, count)))
        return idioms.bit_at(pending, line), parts.reached(count, most)

    return {"tagged entries": tracker(entries), "a bit for each line": tracker(bitmap)}


@family((3, 2, 1), (4, 3, 1))
def victim_buffer(tag: Net, data: Net, evict: Net) -> Architectures:
    """Keeps the last few lines that a cache threw out, each of them once."""
    depth, entry = tag.width, cat(data, tag, 1)

    def buffer(store: Callable[[Net], list[Net]]) -> Net:
        found = Wire()
        slots = store(evict & ~found)
        hits = [
            either(
                "match", s[-1] & s[data.width : -1].equals(tag), s[data.width :].equals(cat(tag, 1))
            )
            for s in slots
        ]
        found.carries(~idioms.none(hits))
        word = blocks.any_of(
            blocks.masked(hit, slot[: data.width]) for hit, slot in zip(hits, slots, strict=True)
        )
        return parts.held(cat(word, found))

    def shifted(insert: Net) -> list[Net]:
        slots = [entry]
        for _ in range(depth):
            slots.append(parts.held(slots[-1], insert))
        return slots[1:]

    def overwritten(insert: Net) -> list[Net]:
        oldest = blocks.decode(parts.counter(depth, insert), depth)
        return [parts.held(entry, insert & hit) for hit in oldest]

    return {"shift along": buffer(shifted), "overwrite the oldest": buffer(overwritten)}


@family((3, 1), (4, 1))
def corner_turner(row: Net, step: Net) -> Architectures:
    """Takes the rows of a square of bits, then gives its columns."""
    size, giving = row.width, Flag()
    index = parts.counter(size, step)
    giving.takes(~giving, step & parts.reached(index, size - 1))
    take, give = step & ~giving, step & giving
    writes = blocks.masked(take, blocks.decode(index, size))
    addressed = [parts.held(row, write) for write in writes]
    draining, array = [Register(size) for _ in row], [Register(size) for _ in row]
    for kept, write in zip(draining, writes, strict=True):
        kept.takes(mux(giving, kept >> 1, row), write | give)
    for kept, above in zip(array, [*array[1:], row], strict=True):
        kept.takes(
            mux(giving, either("fill", kept >> 1, blocks.rotated(kept, size - 1)), above), step
        )
    columns = {
        "addressed": cat(*(idioms.bit_at(kept, index) for kept in addressed)),
        "shift out": cat(*(kept[0] for kept in draining)),
        "shift both ways": cat(*(kept[0] for kept in array)),
    }
    return {name: cat(blocks.masked(giving, column), giving) for name, column in columns.items()}


@family((2, 2, 1), (4, 2, 1))
def parity_stripe(data: Net, address: Net, write: Net) -> Architectures:
    """Four words, and the parity word from which any one of them could be rebuilt."""
    hits = blocks.masked(write, blocks.decode(address, 4))
    stored = [parts.held(data, hit) for hit in hits]
    old, running = case(address, stored), Register(data.width)
    running.takes(
        either("grouping", running ^ old ^ data, running ^ (old ^ data), running ^ data ^ old),
        write,
    )

    def parity(row: list[Net]) -> Net:
        columns = cat(*(cat(*bits).parity() for bits in zip(*row, strict=True)))
        return either("columns", functools.reduce(operator.xor, row), columns)

    fresh = [mux(hit, data, word) for hit, word in zip(hits, stored, strict=True)]
    parities = {
        "read, modify, write": running,
        "rebuild on a write": parts.held(parity(fresh), write),
        "on demand": parity(stored),
    }
    return {name: cat(parts.held(old, ~write), word) for name, word in parities.items()}


@family((4, 4, 2, 2), (8, 8, 3, 2))
def blitter(source: Net, screen: Net, offset: Net, mode: Net) -> Architectures:
    """Lines a stream of words up with the screen's, combines them, and notes any collision."""
    size = source.width
    pair = cat(parts.held(source), source)

    def unit(aligned: Net) -> Net:
        drawn = case(mode, [aligned, aligned | screen, screen & ~aligned, aligned ^ screen])
        touched = Flag().follows((aligned & screen).any(), ~mode.any())
        return cat(parts.held(drawn), touched)

    def staged(places: Sequence[int]) -> Net:
        word = pair
        for place in places:
            word = mux(offset[place], word[1 << place :], word[: -(1 << place)])
        return word[:size]

    places, leftward = range(offset.width), parts.mirrored(pair) << offset
    return {
        "operator": unit(
            either("direction", (pair >> offset)[:size], parts.mirrored(leftward[size:]))
        ),
        "stages": unit(either("direction", staged(places), staged(places[::-1]))),
        "a case for each offset": unit(case(offset, [pair[n : n + size] for n in range(size)])),
    }


@family((1, 1, 1, 1), (2, 2, 1, 1))
def latency_monitor(tag: Net, answered: Net, request: Net, reply: Net) -> Architectures:
    """The last and the worst time from a request to the reply with its tag."""
    tags, width = 1 << tag.width, 3 + tag.width
    pending = Register(tags)
    starts = blocks.masked(request, blocks.decode(tag, tags)) & ~pending
    ends = blocks.masked(reply, blocks.decode(answered, tags)) & pending
    pending.takes(either("set and clear", pending & ~ends | starts, pending ^ (starts | ends)))
    done = either("done", ends.any(), reply & idioms.bit_at(pending, answered))

    def monitor(latency: Net) -> Net:
        worst = Register(width)
        worst.takes(latency, done & either("tie", worst < latency, ~(latency < worst)))
        return cat(parts.held(latency, done), worst, pending)

    def age(start: Net, waiting: Net) -> Net:
        count = Register(width)
        return count.takes(mux(start, 1, either("idle", count + 1, parts.plus_if(waiting, count))))

    now = parts.counter(1 << width, fit(1, 1))
    return {
        "a counter each": monitor(case(answered, list(map(age, starts, pending)))),
        "time stamps": monitor(now - case(answered, [parts.held(now, start) for start in starts])),
    }
