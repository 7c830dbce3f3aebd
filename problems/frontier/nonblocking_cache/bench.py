"""Races under random timing, then the non-blocking rules, then the floors on speed."""

import random

import cocotb
from memory import Behaviour
from model import ADD, LOAD, STORE, violation
from streams import bursts, steady
from system import System
from traffic import ANY_OP, Plan, contention, flush, rivals

from pytest_hwgen import workload

HIT_CYCLES, MISS_CYCLES, BYPASS_CYCLES = 3, 16, 200


async def started(dut, *behaviour, **cpu):
    system = System(dut)
    await system.reset(*behaviour, **cpu)
    return system


async def race(system, lines, count):
    """Ends with a flush, and then leaves requests in flight for the next reset."""
    await system.run([*contention(system.shape, lines, count, flushes=2), flush(system.shape)])
    await system.offer(contention(system.shape, lines, 10))


async def warmed(dut, ops=ANY_OP, pattern=random):
    """A cache at rest, with every way in use, on the memory of the floors."""
    system = await started(dut)
    plan = Plan(system.scoreboard.directory, pattern)
    for index in [*range(system.shape.sets)] * system.shape.ways:
        plan.miss([index], ops)
    await system.run(plan.requests)
    await system.rest()
    return system


@cocotb.test()
async def one_request_at_a_time(dut):
    system = await started(dut, Behaviour(read_latency=(1, 4)))
    lines = rivals(system.shape, sets=1, spare=2)
    for request in [*contention(system.shape, lines, 20), flush(system.shape)]:
        await system.run([request])


@cocotb.test()
async def races_with_fast_memory(dut):
    system = await started(dut, Behaviour(read_latency=(1, 3), write_latency=(1, 3)))
    await race(system, rivals(system.shape, sets=2, spare=1), 250)


@cocotb.test()
async def races_with_slow_writes(dut):
    memory = Behaviour(
        write_pace=lambda: steady(0.7),
        read_latency=(1, 10),
        write_latency=(5, 35),
        reorders=True,
        write_waits_for="data",
        write_errors=0.2,
    )
    system = await started(dut, memory, taking=lambda: bursts(20, 5))
    await race(system, rivals(system.shape, sets=1, spare=2), 180)


@cocotb.test()
async def races_with_slow_reads(dut):
    memory = Behaviour(
        read_pace=lambda: bursts(12, 4),
        read_latency=(1, 30),
        reorders=True,
        write_waits_for="address",
        waits_for_arvalid=True,
        read_errors=0.1,
    )
    system = await started(dut, memory, taking=lambda: steady(0.8), waits=True)
    lines = rivals(system.shape, sets=2, spare=1)
    system.memory.broken_lines.add(lines[0])
    await race(system, lines, 200)


@cocotb.test()
async def races_with_errors(dut):
    memory = Behaviour(
        read_pace=lambda: steady(0.85),
        write_pace=lambda: steady(0.8),
        read_latency=(1, 8),
        write_latency=(1, 12),
        reorders=True,
        read_errors=0.3,
        write_errors=0.15,
    )
    system = await started(dut, memory, asking=lambda: bursts(12, 6), taking=lambda: steady(0.8))
    await race(system, rivals(system.shape, sets=1, spare=1), 500)


@cocotb.test()
async def races_in_every_set_with_a_slow_cpu(dut):
    memory = Behaviour(read_latency=(1, 12), write_latency=(1, 20), reorders=True, read_errors=0.05)
    system = await started(dut, memory, asking=lambda: steady(0.6), taking=lambda: bursts(20, 20))
    await race(system, rivals(system.shape, sets=system.shape.sets, spare=1), 200)


@cocotb.test()
async def every_tag_bit_counts(dut):
    system = await started(dut)
    shape, plan = system.shape, Plan(system.scoreboard.directory)
    line = random.randrange(shape.tags * shape.sets)
    for bit in range(shape.tags.bit_length() - 1):
        plan.add(line)
        plan.add(line ^ shape.sets << bit)
    await system.run([*plan.requests, flush(shape)])


@cocotb.test()
async def reset_empties_the_cache(dut):
    system = System(dut)
    lines = rivals(system.shape, sets=1, spare=1)
    for _ in range(3):
        await system.reset(taking=lambda: steady(0.6))
        await system.offer(contention(system.shape, lines, random.randint(12, 18)))


@cocotb.test()
async def tags_and_data_are_only_in_the_rams(dut):
    system = await warmed(dut)
    system.scramble()
    plan = Plan(system.scoreboard.directory)
    for line in plan.directory.lines():
        plan.add(line, (LOAD, LOAD, ADD))
    await system.run([*plan.requests, flush(system.shape)])


async def full_speed_hits(system, lines, count, pattern=random):
    plan = Plan(system.scoreboard.directory, pattern)
    plan.hits(count, lines, (LOAD, STORE))
    await system.run(plan.requests)
    for hit in plan.requests:
        if hit.accepted != hit.offered:
            violation(
                "Speed",
                f'{hit} was offered in cycle {hit.offered}, but the floor "hits" allows no wait',
            )
        check_time(f'{hit}, under the floor "hits",', [hit], HIT_CYCLES)


def check_time(what, requests, limit):
    took = max(request.answered for request in requests) - requests[0].offered
    if took > limit:
        violation("Speed", f"{what} took {took} cycles, but the limit is {limit}")


def miss_limit(cost):
    return cost + cost // 10 + 24


async def without_read_data(system, done, complaint):
    for _ in range(BYPASS_CYCLES):
        await system.cycle()
        if done():
            return
    violation("Non-blocking", f"while read data is held back, {complaint()}")


@cocotb.test()
async def reads_are_held_back(dut):
    system = await warmed(dut)
    scoreboard, memory = system.scoreboard, system.memory
    busy, *others = random.sample(range(system.shape.sets), system.shape.sets)

    async def hold(plan, misses):
        memory.withholds = True
        system.waiting.extend(plan.requests)
        await without_read_data(
            system,
            lambda: system.all_accepted and len(memory.reads) >= misses,
            lambda: (
                f"{sum(bool(r.accepted) for r in plan.requests)} of {len(plan.requests)} requests "
                f"are accepted, and {len(memory.reads)} of their {misses} reads are made, "
                f"in {BYPASS_CYCLES} cycles"
            ),
        )
        memory.withholds = False

    async def overtake(request):
        system.waiting.append(request)
        await without_read_data(
            system,
            lambda: request.answered,
            lambda: f"{request} needs none of it, but is not answered in {BYPASS_CYCLES} cycles",
        )

    async def release():
        memory.release()
        while scoreboard.unanswered:
            await system.cycle()
        await system.rest()

    for sets in ([busy], others):
        plan = Plan(scoreboard.directory)
        for _ in range(8):
            plan.miss(sets)
        await hold(plan, misses=8)
        await release()

    for misses, count in ((1, 1), (1, 7), (4, 7)):
        plan, arrived = Plan(scoreboard.directory), scoreboard.directory.lines()
        for n in range(count):
            if n < misses:
                plan.miss([busy, others[0]])
            else:
                plan.recent_hit()
        await hold(plan, misses)
        if count == 1:
            await system.rest()
            await full_speed_hits(system, arrived, 20)
        plan = Plan(scoreboard.directory, avoid=arrived + [r.line for r in plan.requests])
        plan.hits(4, arrived)
        plan.miss(others[1:], (LOAD, ADD))
        for request in plan.requests:
            await overtake(request)
        await release()

    # A hit on a line that is on its way does not wait for a later read in the same set.
    plan = Plan(scoreboard.directory)
    first, second = plan.miss([busy], [STORE]), plan.miss([busy])
    system.waiting.append(first)
    await without_read_data(system, lambda: memory.reads, lambda: f"no read is made for {first}")
    memory.withholds = True
    system.waiting.append(second)
    await overtake(plan.add(first.line))
    memory.withholds = False
    await release()


@cocotb.test()
async def speed(dut):
    pattern = random.Random(0)  # so only tags, data and IDs vary with the seed, and no time does
    system = await warmed(dut, [LOAD], pattern)
    shape, scoreboard = system.shape, system.scoreboard
    everywhere, one = range(shape.sets), [1]

    async def timed(name, requests, limit):
        """`limit` is a function of the cost, which is known once the requests are accepted."""
        with workload(results=len(requests)):
            await system.run(requests)
        cost = sum(request.cost for request in requests)
        check_time(f'the workload "{name}", whose cost is {cost},', requests, limit(cost))
        await system.rest()

    async def stream(name, count, sets, ops, hits=0.0):
        plan = Plan(scoreboard.directory, pattern)
        for _ in range(count):
            plan.miss(sets, ops)
            if pattern.random() < hits:
                plan.recent_hit()
        await timed(name, plan.requests, miss_limit)

    await stream("load misses", 24, everywhere, [LOAD])
    await stream("load misses in one set", 24, one, [LOAD])
    await stream("store misses in one set", 16, one, [STORE])
    await stream("mixed in one set", 16, one, ANY_OP, hits=0.7)
    await stream("mixed", 24, everywhere, ANY_OP, hits=0.7)

    with workload(results=60):
        await full_speed_hits(system, scoreboard.directory.lines(), 60, pattern)
    await system.rest()

    plan = Plan(scoreboard.directory, pattern)
    plan.hits(50, plan.directory.lines(), (LOAD, STORE, ADD, ADD))
    await timed("hits with adds", plan.requests, lambda cost: cost + 8)

    # With two ways, these hits make most misses evict the line of the miss before them.
    plan = Plan(scoreboard.directory, pattern)
    for n in range(16):
        plan.miss(one, [STORE])
        if n % 4:
            plan.add(plan.requests[-2].line, [LOAD])
    await system.run(plan.requests)
    cost = sum(request.cost for request in plan.requests)
    what = f'the workload "mixed in one set", whose cost is {cost},'
    check_time(what, plan.requests, miss_limit(cost))
    await system.rest()

    for word, hits in ((shape.words - 1, 0), (1, 0), (shape.words - 1, 20), (0, 20)):
        plan, lines = Plan(scoreboard.directory, pattern), scoreboard.directory.lines()
        miss = plan.miss(everywhere, [LOAD], word)
        plan.hits(hits, lines, (LOAD, STORE))
        await system.run(plan.requests)
        check_time(f'{miss}, under the floor "one miss",', [miss], MISS_CYCLES)
        await system.rest()

    plan = Plan(scoreboard.directory, pattern)
    for line in plan.directory.lines():
        plan.add(line, [STORE])
    await system.run(plan.requests)
    await system.rest()
    await system.run(requests := [flush(shape)])
    limit = shape.sets * shape.ways * (shape.words + 4) + 24
    check_time("the flush of a cache full of dirty lines", requests, limit)
