"""Blocks of a processor. The architectures of each differ in one part."""

import itertools
import operator
from collections.abc import Callable

from training import blocks
from training.families import idioms, parts
from training.families.base import Architectures, family
from training.families.parts import Flag, Numbered
from training.nets import Net, Register, case, cat, either, fit, mux

Stages = list[tuple[Net, Net]]
"""For each stage of a pipeline, whether it is occupied and the register that it will write."""


@family((2, 2, 1), (3, 3, 1))
def scoreboard(source: Net, destination: Net, valid: Net) -> Architectures:
    """Holds back an instruction that names a register whose result is still on its way."""
    registers, latency = 1 << source.width, 3

    def unit(clash: Callable[[Net, Stages], Net]) -> Net:
        stall = idioms.Wire()
        issue = valid & ~stall
        stages = [(issue, destination)]
        for _ in range(latency):
            stages.append((Flag().takes(stages[-1][0]), parts.held(stages[-1][1])))
        stall.carries(clash(issue, stages[1:]))
        return cat(valid & stall, *stages[-1])

    def named(busy: Net) -> Net:
        return idioms.bit_at(busy, source) | idioms.bit_at(busy, destination)

    def compared(_: Net, stages: Stages) -> Net:
        reads, writes = ([tag.equals(own) for _, tag in stages] for own in (source, destination))
        live = cat(*(occupied for occupied, _ in stages))
        each = (live & cat(*reads)).any() | (live & cat(*writes)).any()
        return either("factor", (live & (cat(*reads) | cat(*writes))).any(), each)

    def marked(issue: Net, stages: Stages) -> Net:
        busy = Register(registers)
        taken, freed = (
            blocks.masked(now, blocks.decode(tag, registers))
            for now, tag in ((issue, destination), stages[-1])
        )
        return named(busy.takes(either("order", busy & ~freed | taken, (busy | taken) & ~freed)))

    def timed(issue: Net, _: Stages) -> Net:
        hits = blocks.decode(destination, registers)
        return named(~cat(*(idioms.countdown(fit(latency, 2), issue & h, fit(1, 1)) for h in hits)))

    return {"compare the tags": unit(compared), "busy bits": unit(marked), "timers": unit(timed)}


@family((2, 2, 1, 1), (3, 3, 1, 1))
def hardware_loop(length: Net, repeats: Net, setup: Net, run: Net) -> Architectures:
    """Runs the next `length` + 1 instructions `repeats` + 1 times, with no branch."""
    size = 2 * length.width + 1

    def unit(counter: Callable[[Net, Net, Net], tuple[Net, Net]]) -> Net:
        active, end = Flag(), idioms.Wire()
        enter = run & setup & ~active
        last = idioms.countdown(repeats, enter, run & end)
        active.follows(enter, run & end & last)
        address, closing = counter(enter, active, end & ~last)
        end.carries(active & closing)
        return cat(address, active)

    def bounds(enter: Net, _: Net, again: Net) -> tuple[Net, Net]:
        address = Register(size)
        following = address + 1
        final = either("grouping", following + length, address + length + 1)
        address.takes(mux(again, parts.held(following, enter), following), run)
        return address, address.equals(parts.held(final, enter))

    def based(enter: Net, active: Net, again: Net) -> tuple[Net, Net]:
        base, offset = Register(size), Register(length.width)
        closing = parts.reached(offset, parts.held(length, enter))
        offset.takes(blocks.masked(~closing, offset + 1), run & active)
        address = base + offset
        leave = either("leave", ~active | closing & ~again, ~(active & (again | ~closing)))
        base.takes(address + 1, run & leave)
        return address, closing

    return {"start and end addresses": unit(bounds), "base and offset": unit(based)}


@family((2, 4, 1, 2), (3, 7, 1, 2))
def thread_sequencer(kinds: Net, target: Net, run: Net, halts: Net) -> Architectures:
    """Three or four threads take turns to fetch. One that halts sleeps through its next turn."""
    threads, size, jump = kinds.width + 1, target.width, kinds.all()
    turn = parts.counter(threads, run)
    hits = list(blocks.decode(turn, threads))
    sleeping = [Flag() for _ in hits]
    awake = ~case(turn, sleeping)
    for flag, hit in zip(sleeping, hits, strict=True):
        flag.takes(awake & halts.all(), run & hit)

    def advanced(address: Net) -> Net:
        return mux(jump, target, address + 1)

    own, shared, queue = ([Register(size, 2 * n) for n in range(threads)] for _ in range(3))
    current = case(turn, shared)
    following = advanced(current)
    for separate, banked, hit in zip(own, shared, hits, strict=True):
        separate.takes(advanced(separate), run & awake & hit)
        banked.takes(following, run & awake & hit)
    for place, value in zip(
        queue, [*queue[1:], mux(awake, advanced(queue[0]), queue[0])], strict=True
    ):
        place.takes(value, run)
    addresses = {"a counter each": case(turn, own), "bank": current, "circulating": queue[0]}
    return {name: cat(parts.held(net, run), turn, awake) for name, net in addresses.items()}


@family((5, 4, 1, 1), (8, 6, 1, 1))
def multiple_loader(registers: Net, base: Net, start: Net, ready: Net) -> Architectures:
    """Loads each register of a list from consecutive addresses, the lowest first."""
    size = registers.width

    def unit(pick: Callable[[Net], tuple[Net, Net]]) -> Net:
        control, left, address = Numbered(3), Register(size), Register(base.width)
        idle, loading, done = control.at
        lowest, index = pick(left)
        rest = either("strike", left & ~lowest, left ^ lowest)
        step = loading & ready
        left.takes(mux(idle, registers, rest), idle | step)
        address.takes(mux(idle, base, parts.plus_if(step, address)))
        control.moves([(start & registers.any(), 1, 0), (ready & ~rest.any(), 2, 1), 0])
        return cat(address, blocks.masked(loading, index), step, done)

    def negated(left: Net) -> tuple[Net, Net]:
        lowest = either("lowest", left & -left, left & ~(left - 1))
        return lowest, blocks.encode(lowest)

    def chained(left: Net) -> tuple[Net, Net]:
        blocked = cat(0, *itertools.accumulate(left[:-1], operator.or_))
        lowest = left & either("polarity", ~blocked, blocks.toggles(~left))
        return lowest, blocks.encode(lowest)

    def halved(left: Net) -> tuple[Net, Net]:
        def join(low: tuple[Net, Net], high: tuple[Net, Net]) -> tuple[Net, Net]:
            return low[0] | high[0], mux(low[0], low[1], high[1])

        _, index = blocks.tree(join, [(bit, fit(n, 3)) for n, bit in enumerate(left)])
        return blocks.decode(index, size), index

    return {"negation": unit(negated), "priority chain": unit(chained), "tree": unit(halved)}


@family((4, 4, 2, 3), (8, 8, 2, 3))
def condition_unit(a: Net, b: Net, kind: Net, condition: Net) -> Architectures:
    """Kind 2 compares and kind 3 tests bits. A later instruction asks about the outcome."""
    write, size = kind[1], a.width

    def executed(x: Net, y: Net, test: Net) -> Net:
        gap = x.wide(size + 1) - y
        top, signs = gap[size - 1], x[-1] ^ y[-1]
        overflow = either("overflow", signs & (x[-1] ^ top), signs & ~(y[-1] ^ top))
        return mux(test, x & y, cat(gap, overflow))

    def flags(result: Net) -> list[Net]:
        """Not zero, negative, borrow and overflow."""
        return [result[:size].any(), *result[size - 1 :]]

    def verdict(differs: Net, negative: Net, borrow: Net, overflow: Net) -> Net:
        tests = [~differs, borrow, negative ^ overflow, negative]
        return parts.held(case(condition, [sense for test in tests for sense in (test, ~test)]))

    result = executed(a, b, kind[0])
    late = executed(*(parts.held(net, write) for net in (a, b, kind[0])))
    return {
        "keep the flags": verdict(*(Flag().takes(flag, write) for flag in flags(result))),
        "keep the result": verdict(*flags(parts.held(result, write))),
        "keep the operands": verdict(*flags(late)),
    }


@family((2, 2, 2, 2, 1), (3, 3, 3, 4, 1))
def issue_slots(left: Net, right: Net, finished: Net, opcode: Net, offer: Net) -> Architectures:
    """Two instructions each wait until both of their operands' tags have been announced."""
    tags = 1 << left.width

    def unit(operands_ready: Callable[[Net], Net]) -> Net:
        used = [Flag(), Flag()]
        fills = [offer & ~used[0], offer & used[0] & ~used[1]]
        first, second = (u & operands_ready(fill) for u, fill in zip(used, fills, strict=True))
        for flag, fill, leave in zip(used, fills, (first, second & ~first), strict=True):
            flag.follows(fill, leave)
        codes = [parts.held(opcode, fill) for fill in fills]
        return cat(mux(first, codes[0], codes[1]), first | second, used[0] & used[1])

    def compared(fill: Net) -> Net:
        come = [Flag().follows(parts.held(t, fill).equals(finished), fill) for t in (left, right)]
        return come[0] & come[1]

    wanted = blocks.decode(left, tags) | blocks.decode(right, tags)
    announced = blocks.decode(finished, tags)

    def matrix(fill: Net) -> Net:
        waits, clear = Register(tags), Register(tags, -1)
        waits.takes(mux(fill, wanted, waits & ~announced))
        clear.takes(mux(fill, ~wanted, clear | announced))
        return either("polarity", ~waits.any(), clear.all())

    return {"tag comparators": unit(compared), "dependence matrix": unit(matrix)}
