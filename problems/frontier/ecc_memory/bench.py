"""Plays both bus masters and the RAM. It never interprets a RAM word, so any code can pass."""

import itertools
import random

import cocotb
import faults
import traffic
from domain import fail
from faults import ALL_ONES, WORDS
from master import OKAY
from registers import CONTROL, CORRECTED, LOG_STATUS, LOG_WORD, POISONED
from streams import bursts, steady
from system import started
from traffic import Read, decided, full, mixed, partial, poisoning, runs

from pytest_hwgen import workload

EVERY_WORD = range(WORDS)
MOST_SILENT = {"pairs": (faults.PAIRS, 148), "bursts": (faults.BURSTS, 144)}


def shuffled(items):
    return random.sample(items, len(items))


def reads(words):
    return [Read(word) for word in words]


def pause(cycles):
    return itertools.chain([False] * cycles, itertools.repeat(True))


def random_data():
    return [random.getrandbits(32) for _ in EVERY_WORD]


@cocotb.test()
async def one_access_at_a_time(dut):
    system = await started(dut)
    await system.registers.check()
    words = traffic.neighbours()
    await system.fill(words)
    for access in mixed(random.choices(words, k=40)):
        await system.stream([access])
    await system.check()


@cocotb.test()
async def log_and_interrupt(dut):
    system = await started(dut)
    registers, words = system.registers, random.sample(EVERY_WORD, 24)
    await system.fill(words)
    for kinds in ((0, 0, 1, 0, 1), (1, 1, 0), (0, 1), (1,), (0,)):
        for uncorrectable in kinds:
            word = words.pop()
            system.strike([word], uncorrectable)
            await system.run([random.choice([Read, partial])(word)])
            await system.check()
        for address in (LOG_WORD, 5, 6, 7):
            await registers.write(address, random.getrandbits(8))
            if address != LOG_WORD and await registers.read(address):
                fail(f"the register address {address} is not listed, so it must read as zero")
        for enables in range(4):
            await registers.write(CONTROL, random.getrandbits(2) << 6 | enables << 4)
            await registers.check()
        for counter in (CORRECTED, POISONED):
            await registers.write(counter, registers.counts[counter])
        await registers.write(LOG_STATUS, random.getrandbits(8))
        await registers.check()
    for kind in (full, poisoning):
        for uncorrectable in (0, 1):
            word = words.pop()
            system.strike([word], uncorrectable)
            await system.run([kind(word)])
            await system.run([Read(word)])
            await system.check()


@cocotb.test()
async def hazards_at_full_rate(dut):
    system = await started(dut)
    for kinds in ((1, 0, 0, 0), (0, 1, 0, 0), (0, 8, 3, 1), (10, 8, 3, 1), (1, 1, 0, 0)):
        words = shuffled(traffic.neighbours()) + random.sample(EVERY_WORD, 16)
        await system.fill(words)
        work = mixed(runs(words) + random.choices(words[:9], k=50), weights=kinds)
        system.strike(decided(work, words))
        await system.stream(work)
        await system.check()
        await system.stream(reads(words))
        await system.check()


@cocotb.test()
async def stalls(dut):
    system = await started(dut)
    for options in (
        {channel: steady(0.6) for channel in ("ar", "aw", "w", "r", "b")},
        {"r": bursts(12, 40), "aw": bursts(6, 12)},
        {"b": bursts(12, 40), "w": bursts(6, 12)},
        {"waits": True, "ar": bursts(8, 8)},
    ):
        await system.reset(**options)
        words = random.sample(EVERY_WORD, 24)
        await system.fill(words)
        work = mixed(runs(words, 8))
        system.strike(decided(work, words))
        await system.run(work)
        await system.run(reads(words))
        await system.check()


@cocotb.test()
async def resets_in_mid_work(dut):
    system = await started(dut)
    await system.fill(EVERY_WORD)
    for turn in range(12):
        words = random.sample(EVERY_WORD, 6)
        await system.reset(**{"rb"[turn % 2]: steady((0.3, 1, 1)[turn % 3])})
        system.strike(words, 0.4)
        await system.registers.write(
            CONTROL, random.getrandbits(2) << 4 | random.choice([0, 3, 12])
        )
        system.start(mixed(words + random.choices(words, k=50), weights=(8, 8, 2, 0)))
        await system.wait(random.randint(6, 24))
        await system.reset()
        await system.check()
        await system.run(reads(words))
        await system.fill(words)


@cocotb.test()
async def listed_faults(dut):
    system = await started(dut)
    sparse = [random.choice([0, 0xFFFFFFFF]) for _ in EVERY_WORD]
    images = [await system.fill_with(values) for values in (sparse, random_data())]

    async def read_all(again):
        await system.stream(reads(shuffled(EVERY_WORD)))
        await system.check()
        some_bits = random.getrandbits(8)
        for mask in (some_bits, ~some_bits):
            for counter, count in system.registers.counts.items():
                await system.registers.write(counter, count & mask)
            await system.registers.check()
        await system.reset()
        await system.stream(reads(random.sample(EVERY_WORD, again)))
        await system.check()

    for word, (stored, data) in itertools.chain(*map(enumerate, images)):
        if {stored, stored ^ ALL_ONES} & {0, *faults.CORRECTABLE}:
            fail(
                f"word {word} stores {data:#x} as {stored:#012x}. A failed word line can't be told "
                "from that word, either without a fault or with a correctable fault"
            )

    await system.restore(images)
    for word, mask in zip(shuffled(EVERY_WORD), faults.CORRECTABLE * 3, strict=False):
        system.flip(word, mask)
    await read_all(again=WORDS)

    await system.restore(images)
    words = shuffled(EVERY_WORD)
    await system.run([poisoning(word) for word in words[:80]])
    await system.settle()
    await system.reset()
    for word, mask in zip(words, faults.SINGLES * 2 + faults.COLUMN_GROUPS * 2, strict=False):
        system.flip(word, mask)
    await read_all(again=64)

    await system.restore(images)
    sound = list(system.ram.words)
    for word, mask in zip(shuffled(EVERY_WORD), faults.WRONG_ADDRESSES * 8, strict=False):
        system.overwrite(word, sound[word ^ mask], f"a copy of word {word ^ mask}")
    await read_all(again=16)

    for stored, note in ((0, "all bits 0"), (ALL_ONES, "all bits 1")):
        await system.restore(images)
        for word in EVERY_WORD:
            system.overwrite(word, stored, note)
        await read_all(again=16)


@cocotb.test()
async def worse_faults(dut):
    system = await started(dut)
    images = [await system.fill_with(random_data()) for _ in range(2)]
    results, missed = [], False
    for name, (masks, limit) in MOST_SILENT.items():
        silent = 0
        for start in range(0, len(masks), WORDS):
            await system.restore(images)
            batch = dict(zip(shuffled(EVERY_WORD), masks[start:], strict=False))
            for word, mask in batch.items():
                system.ram.words[word] ^= mask
                system.master.unchecked[word] = None
            await system.run(reads(batch))
            for word, (resp, data) in system.master.unchecked.items():
                silent += resp == OKAY and data != system.content(word)
        results.append(f"{silent} of the {len(masks)} {name} are silent, and the limit is {limit}")
        missed |= silent > limit
    if missed:
        fail("; ".join(results))


@cocotb.test()
async def counters_polled_under_load(dut):
    system = await started(dut)
    words = random.sample(EVERY_WORD, 150)
    await system.fill(words)
    system.strike(words, 0.5)
    system.start(mixed(words, weights=(1, 1, 0, 0)))
    while system.master.unfinished:
        counter = random.choice([CORRECTED, POISONED])
        await system.registers.write(counter, await system.registers.read(counter))
    await system.check()


@cocotb.test()
async def scrubber_beside_the_master(dut):
    system = await started(dut)
    for period in (2, random.choice([3, 4, 5])):
        await system.reset()
        await system.fill(EVERY_WORD)
        if period == 2:  # at the scrubber's own pace, so that the two meet often
            work = mixed([(n + random.randint(-3, 3)) % WORDS for n in EVERY_WORD])
        else:
            work = mixed(random.choices(random.sample(EVERY_WORD, 40), k=WORDS * (period - 1) - 8))
        system.strike(decided(work, EVERY_WORD, scrubbing=True))
        await system.registers.write(CONTROL, period)
        end = system.domain.now + WORDS * period + 16
        await system.stream(work)
        await system.wait(end - system.domain.now)
        await system.end_scrub()
        await system.stream(reads(EVERY_WORD))
        await system.check()


@cocotb.test()
async def scrubber_alone(dut):
    system = await started(dut)
    await system.fill(EVERY_WORD)
    for period in (6, 7, 12, 15):
        await system.registers.write(CONTROL, period)
        before, edges = system.ram.reads, 150
        await system.wait(edges)
        if (count := system.ram.reads - before) > (limit := edges // period + 4):
            fail(f"{count} RAM reads in {edges} edges with P = {period}, but the limit is {limit}")
        await system.stream(reads(random.sample(EVERY_WORD, 60)))
        await system.registers.write(CONTROL, 0)
    await system.check()
    # The master takes no response for the whole pass.
    period = random.choice([8, 9])
    edges = WORDS * period + 16
    await system.reset(r=pause(edges + 20), b=pause(edges + 20))
    words = shuffled(EVERY_WORD)
    system.strike(words[20:])
    await system.registers.write(CONTROL, period)
    system.start(mixed(words[:20], weights=(1, 1, 0, 0)))
    await system.wait(edges)
    await system.registers.write(CONTROL, 0)
    await system.run([])
    await system.end_scrub()


@cocotb.test()
async def stalls_beside_the_scrubber(dut):
    """Neither the scrubber nor half of a write may hold up the other accesses."""
    system = await started(dut)
    await system.fill(EVERY_WORD)
    for period, options in (
        (2, {channel: steady(0.6) for channel in ("ar", "aw", "w", "r", "b")}),
        (3, {"r": bursts(6, 8), "b": bursts(6, 8), "w": steady(0.7)}),
        (4, {"waits": True}),
        (3, {"w": pause(80)}),
        (0, {"aw": pause(80)}),
    ):
        await system.reset(**options)
        await system.registers.write(CONTROL, period)
        await system.run(mixed(runs(random.sample(EVERY_WORD, 16))))
        await system.registers.write(CONTROL, 0)
        await system.check()


@cocotb.test()
async def speed(dut):
    system = await started(dut)
    streams = [[kind(word) for word in shuffled(EVERY_WORD)] for kind in (full, Read, partial)]
    streams.append(mixed(random.choices(EVERY_WORD, k=WORDS), weights=(2, 1, 1, 0)))
    for work in streams:
        if work is not streams[0]:
            system.strike(decided(work, random.sample(EVERY_WORD, WORDS // 16)), 0)
        with workload(results=len(work)):
            await system.stream(work)
        await system.check()
