"""Blocks of a processor or a bus. The architectures of each differ in one part."""

import functools
import itertools
import operator
import random
from collections.abc import Callable

from training import blocks
from training.families import idioms, parts
from training.families.base import Architectures, family
from training.families.idioms import Wire
from training.families.parts import Flag, Move, OneHot
from training.nets import Net, Register, case, cat, either, fit, mux


@family((1, 1), (2, 1))
def ticket_lock(takes: Net, release: Net) -> Architectures:
    """Hands out tickets, and serves them in order. One number always stays unused."""
    bits = 1 + takes.width
    size = 1 << bits

    def lock(numbers: Callable[[Net, Net], tuple[Net, Net, Net, Net]]) -> Net:
        free, full = Wire(), Wire()
        take, leave = takes.any() & ~full, release & ~free
        ticket, serving, nobody, crowded = numbers(take, leave)
        free.carries(nobody)
        full.carries(crowded)
        return cat(parts.held(ticket, take), Flag().takes(take), serving, free)

    def counters(take: Net, leave: Net) -> tuple[Net, Net, Net, Net]:
        ticket, serving = parts.counter(size, take), parts.counter(size, leave)
        full = either("full", (ticket + 1).equals(serving), ticket.equals(serving - 1))
        return ticket, serving, ticket.equals(serving), full

    def queued(take: Net, leave: Net) -> tuple[Net, Net, Net, Net]:
        waiting, serving = Register(bits), parts.counter(size, leave)
        guarded = mux(take ^ leave, mux(take, waiting + 1, waiting - 1), waiting)
        waiting.takes(either("count", guarded, waiting + take - leave))
        return serving + waiting, serving, ~waiting.any(), parts.reached(waiting, size - 1)

    def rings(take: Net, leave: Net) -> tuple[Net, Net, Net, Net]:
        ticket, serving = parts.ring(size, take), parts.ring(size, leave)
        free, full = (
            either("meet", (hot & serving).any(), hot.equals(serving))
            for hot in (ticket, blocks.rotated(ticket))
        )
        return blocks.encode(ticket), blocks.encode(serving), free, full

    return {"two counters": lock(counters), "queue length": lock(queued), "rings": lock(rings)}


@family((4, 2, 2), (4, 2, 3))
def slot_arbiter(requests: Net, owner: Net, writes: Net) -> Architectures:
    """Each time slot has an owner. A slot that its owner leaves goes to the lowest requester."""
    slots, write, always = 2 * writes.width - 1, writes.all(), fit(1, 1)
    lowest = either("lowest", requests & -requests, requests & ~(requests - 1))

    def arbiter(current: Net) -> Net:
        claimed = requests & blocks.decode(current, 4)
        return cat(parts.held(mux(claimed.any(), claimed, lowest)), Flag().takes(~requests.any()))

    def table(hits: Net) -> list[Net]:
        return [Register(2, n % 4).takes(owner, write & hit) for n, hit in enumerate(hits)]

    index, hot = parts.counter(slots, always), parts.ring(slots, always)
    wheel = [Register(2, n % 4) for n in range(slots)]
    for entry, following in zip(wheel, [*wheel[1:], mux(write, owner, wheel[0])], strict=True):
        entry.takes(following)
    return {
        "indexed table": arbiter(case(index, table(blocks.decode(index, slots)))),
        "one-hot slot": arbiter(blocks.one_hot_mux(hot, table(hot))),
        "rotating table": arbiter(wheel[0]),
    }


@family((2, 1), (2, 2))
def microsequencer(opcode: Net, readies: Net) -> Architectures:
    """Fetches, decodes, and steps through the control words of one of four routines."""
    bits, ready = 2 + readies.width, readies.any()
    lengths = ([1, 2, 1, 2], [2, 4, 3, 5])[readies.width - 1]
    *entries, steps = itertools.accumulate(lengths, initial=2)
    ends = [entry + length - 1 for entry, length in zip(entries, lengths, strict=True)]
    signals = random.Random(bits).sample(range(1, 32), steps)

    def counted(store: Callable[[Net, int, Callable[[int], int]], Net]) -> Net:
        step = Register(bits)
        word = store(step, 7, lambda n: signals[n] | (n == 1) << 5 | (n in ends) << 6)
        entry, dispatch, last = case(opcode, entries), word[5], word[6]
        orders = (
            mux(last, 0, mux(dispatch, entry, step + 1)),
            mux(dispatch, entry, blocks.masked(~last, step + 1)),
        )
        step.takes(either("order", *orders), ready)
        return word[:5]

    moves: list[Move] = [0 if n in ends else n + 1 for n in range(steps)]
    moves[1] = (opcode[1], (opcode[0], entries[3], entries[2]), (opcode[0], entries[1], entries[0]))
    at = OneHot(steps).moves(moves, ready)
    lines = (~idioms.none(at[n] for n in range(steps) if signals[n] >> bit & 1) for bit in range(5))
    return {
        "control store": counted(parts.listed),
        "hardwired": counted(blocks.equations),
        "one-hot": cat(*lines),
    }


@family((4, 2, 3), (7, 3, 3))
def modulo_addresser(base: Net, stride: Net, command: Net) -> Architectures:
    """Steps round a circular buffer. Command 7 places it, and the other odd ones step."""
    length, load, step = 3 << stride.width - 1, command.all(), command[0]
    size = base.width

    def corrected(moved: Net, limit: Net | int) -> tuple[Net, Net]:
        past = ~parts.below(moved, limit)
        return parts.minus_if(past, moved, length), past

    def indexed(wrap: Callable[[Net], tuple[Net, Net]]) -> Net:
        def build(spare: int) -> Net:
            index = Register(stride.width + 1 + spare)
            following, past = wrap(index.wide(index.width + 1) + stride)
            index.takes(blocks.masked(~load, following), step)
            return cat(parts.held(base, load) + index.wide(size), Flag().follows(step & past, load))

        return idioms.roomy(build)

    pointer, limit = Register(size + 1), Register(size + 1, length)
    limit.takes(base.wide(size + 1) + length, load)
    following, past = corrected(pointer + stride, limit)
    pointer.takes(mux(load, base, following), step)
    return {
        "index, then correct": indexed(lambda moved: corrected(moved, length)),
        "remainder operator": indexed(lambda moved: (moved % length, ~parts.below(moved, length))),
        "pointer and limit": cat(pointer[:-1], Flag().follows(step & past, load)),
    }


@family((4, 4, 1, 1), (6, 6, 1, 2))
def strip_miner(base: Net, length: Net, start: Net, readies: Net) -> Architectures:
    """Cuts a vector into strips of two or four lanes, and masks the lanes past its end."""
    lanes, size = 2 * readies.width, base.width

    def unit(track: Callable[[Net, Net], tuple[Net, Net]]) -> Net:
        busy = Flag()
        load, step = start & ~busy, busy & readies.any()
        address, left = track(load, step)
        last = either("bound", left < lanes + 1, ~(fit(lanes, size) < left))
        busy.follows(load, step & last)
        mask = cat(*(fit(n, size) < left for n in range(lanes)))
        return cat(blocks.masked(busy, cat(address, mask, last)), busy)

    def advancing(first: Net | int, load: Net, step: Net) -> Net:
        count = Register(size)
        return count.takes(mux(load, first, parts.plus_if(step, count, lanes)))

    def remaining(load: Net, step: Net) -> tuple[Net, Net]:
        left = Register(size)
        left.takes(mux(load, length, parts.minus_if(step, left, lanes)))
        return advancing(base, load, step), left

    def indexed(load: Net, step: Net) -> tuple[Net, Net]:
        index = advancing(0, load, step)
        return parts.held(base, load) + index, parts.held(length, load) - index

    def bounded(load: Net, step: Net) -> tuple[Net, Net]:
        address = advancing(base, load, step)
        return address, parts.held(base + length, load) - address

    return {
        "two counters": unit(remaining),
        "one index": unit(indexed),
        "end address": unit(bounded),
    }


@family((2, 2, 1), (3, 2, 1))
def writeback_slots(latency: Net, tag: Net, issue: Net) -> Architectures:
    """Books the result bus for the cycle in which an instruction ends, or stalls it."""
    depth, entry = 1 << latency.width, cat(tag, 1)
    queue = [Register(entry.width) for _ in range(depth)]
    behind = [*queue[1:], fit(0, entry.width)]
    taken = idioms.bit_at(cat(*(slot[-1] for slot in behind)), latency)
    booked = blocks.masked(issue & ~taken, blocks.decode(latency, depth))
    for slot, following, hit in zip(queue, behind, booked, strict=True):
        slot.takes(
            either("merge", mux(hit, entry, following), following | blocks.masked(hit, entry))
        )

    wheel, now = [Register(entry.width) for _ in range(depth)], parts.counter(depth, fit(1, 1))
    place = either("place", blocks.add3(now, latency, 1), now - ~latency)
    clash = idioms.bit_at(cat(*(slot[-1] for slot in wheel)), place) & ~latency.all()
    hits = blocks.masked(issue & ~clash, blocks.decode(place, depth))
    for slot, hit, due in zip(wheel, hits, blocks.decode(now, depth), strict=True):
        slot.takes(mux(hit, entry, blocks.masked(~due, slot)))
    return {
        "shift register": cat(queue[0], issue & taken),
        "wheel": cat(case(now, wheel), issue & clash),
    }


@family((3, 1, 1), (5, 1, 1))
def folded_history(address: Net, taken: Net, branch: Net) -> Architectures:
    """A predictor's index and tag: the address, hashed with a history that is longer than both."""
    size = address.width
    length = 3 * size + 1
    outcomes = idioms.history(taken, length, branch)

    def hashes(fold: Callable[[int], Net]) -> Net:
        return parts.held(cat(address ^ fold(size), address[1:] ^ fold(size - 1)))

    def on_demand(width: int) -> Net:
        pieces = [outcomes[n : n + width].wide(width) for n in range(0, length, width)]
        return either(
            "direction", *(functools.reduce(operator.xor, p) for p in (pieces, pieces[::-1]))
        )

    def running(oldest: Net) -> Callable[[int], Net]:
        def fold(width: int) -> Net:
            kept, leaving = Register(width), oldest.wide(width) << length % width
            moved = either("insert", blocks.rotated(kept) ^ taken, cat(kept[-1] ^ taken, kept[:-1]))
            return kept.takes(moved ^ leaving, branch)

        return fold

    pointer = parts.counter(length, branch)
    circle = cat(*(parts.held(taken, branch & hit) for hit in blocks.decode(pointer, length)))
    return {
        "fold on demand": hashes(on_demand),
        "running fold": hashes(running(outcomes[-1])),
        "circular history": hashes(running(idioms.bit_at(circle, pointer))),
    }


@family((5, 2, 3), (8, 3, 3))
def stack_pointer(value: Net, frame: Net, command: Net) -> Architectures:
    """Command 7 loads it and 6 its limit. Other odd ones push a frame, and even ones pop."""
    size, push = value.width, command[0]
    setting = command[1:].all()
    load, limit = (
        either("command", command.equals(7), setting & push),
        parts.held(value, setting & ~push),
    )

    def unit(move: Callable[[Net], Net]) -> Net:
        pointer = Register(size, -1)
        moved = move(pointer)
        pointer.takes(mux(setting, value, moved), load | ~setting)
        overflow = Flag().follows(~setting & push & parts.below(moved, limit), load)
        return cat(parts.held(mux(push, moved, pointer), ~setting), overflow)

    step = idioms.flipped(push, frame.wide(size))
    return {
        "two operators": unit(lambda pointer: mux(push, pointer - frame, pointer + frame)),
        "shared operator": unit(lambda pointer: blocks.add3(pointer, step, push)),
        "ripple": unit(lambda pointer: blocks.ripple(pointer, step, push)[:-1]),
    }


@family((3, 3, 3, 1), (4, 5, 5, 1))
def trap_pipeline(address: Net, faults: Net, enables: Net, stall: Net) -> Architectures:
    """Each stage may raise a fault. The earliest is taken when its instruction retires."""
    stages, raised, step = faults.width, faults & enables, ~stall

    def unit(cause_of: Callable[[Net], Net], retiring: Net) -> Net:
        trap = Wire()
        cause = cause_of(trap)
        trap.carries(cause.any())
        return cat(parts.held(cause, trap & step), parts.held(retiring, trap & step), trap)

    def coded(flush: Net) -> Net:
        cause = raised[0]
        for n in range(1, stages):
            cause = parts.held(blocks.masked(~flush, cause), step)
            cause = either(
                "first",
                mux(cause.any(), cause, blocks.masked(raised[n], fit(n + 1, (n + 1).bit_length()))),
                mux(~cause.any() & raised[n], n + 1, cause),
            )
        return cause

    def flagged(flush: Net) -> Net:
        flags, cause = raised[0], fit(0, stages.bit_length())
        for n in range(1, stages):
            flags = cat(parts.held(blocks.masked(~flush, flags), step), raised[n])
        for n in reversed(range(stages)):
            cause = mux(flags[n], n + 1, cause)
        return cause

    carried, pointer = address, parts.counter(stages - 1, step)
    for _ in range(stages - 1):
        carried = parts.held(carried, step)
    slots = [parts.held(address, step & hit) for hit in blocks.decode(pointer, stages - 1)]
    return {
        "carry the cause": unit(coded, carried),
        "encode at the end": unit(flagged, carried),
        "queue of addresses": unit(coded, case(pointer, slots)),
    }
