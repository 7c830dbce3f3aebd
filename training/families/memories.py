"""Blocks of a bus or a memory system. The architectures of each differ in one part."""

from collections.abc import Callable

from training import blocks
from training.families import idioms, parts
from training.families.base import Architectures, family
from training.families.parts import Flag, Numbered, Timer
from training.nets import Net, Register, case, cat, either, mux


@family((4, 2, 1), (5, 2, 1))
def stride_prefetcher(address: Net, valids: Net, grant: Net) -> Architectures:
    """Asks for the next address once two steps in a row have been equal."""
    valid = valids.any()
    last = parts.held(address, valid)

    def unit(stride: Net, before: Net, ahead: Net) -> Net:
        repeated, asking = stride.equals(before), Flag()
        hit = valid & repeated
        asking.follows(hit, grant & ~hit)
        return cat(parts.held(ahead, hit), asking, Flag().takes(repeated, valid))

    def step(new: Net, old: Net) -> Net:
        return either("sign", new - old, old - new)

    stride, rippled = step(address, last), blocks.ripple(address, ~last, 1)[:-1]
    ahead = either("sign", address + stride, address - stride)
    return {
        "keep the stride": unit(stride, parts.held(stride, valid), ahead),
        "keep two addresses": unit(stride, step(last, parts.held(last, valid)), ahead),
        "ripple": unit(rippled, parts.held(rippled, valid), blocks.ripple(address, rippled)[:-1]),
    }


@family((4, 4, 2), (5, 5, 2))
def target_buffer(branch: Net, target: Net, outcome: Net) -> Architectures:
    """Outcome 3 records a taken branch and fetches from its target, and 2 forgets a branch."""
    bits, taken = branch.width - 2, outcome.all()
    writes = [outcome[1] & hit for hit in blocks.decode(branch[:bits], 1 << bits)]
    valids = [Flag().takes(outcome[0], write) for write in writes]
    tags = [parts.held(branch[bits:], write) for write in writes]
    targets = [parts.held(target, write) for write in writes]

    def unit(look_up: Callable[[Net, Net], Net]) -> Net:
        address = Register(branch.width)
        hit = look_up(address[:bits], address[bits:])
        guess = mux(hit, case(address[:bits], targets), address + 1)
        return cat(address.takes(mux(taken, target, guess)), hit)

    def read_first(index: Net, tag: Net) -> Net:
        valid, stored = case(index, valids), case(index, tags)
        return either("valid", valid & stored.equals(tag), cat(stored, valid).equals(cat(tag, 1)))

    def compare_first(index: Net, tag: Net) -> Net:
        return idioms.bit_at(cat(*valids) & cat(*map(tag.equals, tags)), index)

    return {"one comparator": unit(read_first), "a comparator each": unit(compare_first)}


@family((4, 1, 4, 2), (6, 2, 6, 2))
def segment_unit(offset: Net, segment: Net, data: Net, command: Net) -> Architectures:
    """Command 2 sets a segment's base and 3 its limit. The others translate an offset."""
    hits, access = blocks.decode(segment, 1 << segment.width), ~command[1]
    bases = [parts.held(data, command.equals(2) & hit) for hit in hits]
    limits = [parts.held(data, command.equals(3) & hit) for hit in hits]
    outside = parts.below(case(segment, limits), offset)
    fault = Flag().takes(access & outside)

    def unit(address: Net) -> Net:
        return cat(parts.held(address, access & ~outside), fault)

    def added(base: Net) -> Net:
        return idioms.roomy(lambda spare: base.wide(base.width + 1 + spare) + offset)

    return {
        "select, then add": unit(added(case(segment, bases))),
        "an adder each": unit(case(segment, [added(base) for base in bases])),
        "lookahead": unit(blocks.lookahead(case(segment, bases), offset)),
    }


@family((2, 3, 1, 1), (3, 5, 1, 1))
def line_refill(word: Net, line: Net, miss: Net, ready: Net) -> Architectures:
    """Fetches the word that missed first, and wraps round the line."""
    beats = 1 << word.width

    def unit(walk: Callable[[Net, Net], tuple[Net, Net]]) -> Net:
        control, present = Numbered(4), Register(beats)
        idle, asking, filling, done = control.at
        beat = filling & ready
        index, hot = walk(idle, beat)
        filled = present | hot
        present.takes(blocks.masked(~idle, filled), idle | beat)
        control.moves([(miss, 1, 0), (ready, 2, 1), (ready & filled.all(), 3, 2), 0])
        return cat(index, parts.held(line, idle), present, asking, done)

    def offset(load: Net, beat: Net) -> tuple[Net, Net]:
        index = parts.held(word, load) + parts.counter(beats, beat, load)
        return index, blocks.decode(index, beats)

    def loaded(load: Net, beat: Net) -> tuple[Net, Net]:
        def build(spare: int) -> Net:
            count = Register(word.width + spare)
            return count.takes(mux(load, word, parts.plus_if(beat, count)))

        index = idioms.roomy(build)
        return index, blocks.decode(index, beats)

    def rotating(load: Net, beat: Net) -> tuple[Net, Net]:
        hot = Register(beats, 1)
        hot.takes(mux(load, blocks.decode(word, beats), blocks.rotated(hot)), load | beat)
        return blocks.encode(hot), hot

    return {"start plus count": unit(offset), "counter": unit(loaded), "ring": unit(rotating)}


@family((3, 1, 2, 1), (5, 1, 4, 1))
def wake_up_timer(delay: Net, channel: Net, writes: Net, tick: Net) -> Architectures:
    """A running clock, and two channels that each interrupt some ticks after they are set."""
    now = parts.counter(1 << delay.width, tick)
    deadline = either("grouping", parts.plus_if(tick, now) + delay, now + delay + tick)

    def unit(due: Callable[[Net], Net]) -> Net:
        flags = []
        for own in blocks.decode(channel, 2):
            armed, write = Flag(), writes.all() & own
            fire = armed & due(write)
            armed.follows(write, fire & ~write)
            flags.append(Flag().follows(fire, write))
        return cat(now, *flags, blocks.any_of(flags))

    return {
        "a counter each": unit(lambda write: idioms.countdown(delay, write, tick)),
        "deadlines": unit(lambda write: now.equals(parts.held(deadline, write))),
    }


@family((2, 2, 1, 1), (4, 3, 1, 1))
def static_memory_port(address: Net, data: Net, request: Net, write: Net) -> Architectures:
    """Holds the strobe of a slow memory for a fixed number of wait states."""
    waits = 3 * address.width

    def unit(timer: Timer) -> Net:
        control = Numbered(4)
        idle, setting_up, strobing, holding = control.at
        writing, over = Flag().takes(write, idle), timer(waits, strobing, setting_up)
        control.moves([(request, 1, 0), 2, (over, 3, 2), 0])
        selected = either("select", ~idle, setting_up | strobing | holding)
        strobes = ~(strobing & writing), ~(strobing & ~writing), ~selected
        read = parts.held(data, strobing & over & ~writing)
        return cat(parts.held(address, idle & request), read, *strobes, holding)

    return {name: unit(timer) for name, timer in parts.TIMERS.items()}
