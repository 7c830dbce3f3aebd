"""Races first, then latency, then the floors on throughput."""

import itertools
import random

import cocotb
from core import ADD, ATOMICS, IDS, LOAD, LR, SC, SC_WINDOW, STORE, Request
from domain import fail
from floors import WORKLOADS, fill, new_lines
from home import HomePolicy
from lines import B, N, T
from programs import (
    EVERYTHING,
    PLAIN,
    access,
    anything,
    conflicts,
    crowd,
    forwarding,
    mixed,
    racing_probes,
)
from streams import bursts, steady
from system import REPLY_EDGES, System

from pytest_hwgen import workload


def erratic(**changes):
    return HomePolicy(
        **{"pace": lambda: steady(0.7), "latency": (1, 6), "erratic": True, **changes}
    )


# The home's policy, the sets and the tags in use, and the chance of a probe at each edge.
RACES = {
    "stalls": (erratic(), 2, 3, 0.15),
    "quick": (HomePolicy(latency=(1, 2), erratic=True), 1, 3, 0.2),
    "d_before_c": (erratic(grants_first=True, c_pace=lambda: bursts(6, 12)), 3, 4, 0.05),
    "c_before_a": (erratic(probes_first=True, waits=True), 2, 3, 0.2),
    "slow": (erratic(pace=lambda: bursts(12, 12), latency=(1, 25)), 4, 3, 0.05),
    "hits": (HomePolicy(latency=(1, 1), erratic=True), 2, 2, 0.3),
    "ideal": (None, 2, 3, 0.1),
}


async def start(dut, policy=None):
    system = System(dut, policy)
    await system.domain.reset()
    return system


def check_edges(what, took, most):
    if took > most:
        fail(f"{what} took {took} edges, but at most {most} are allowed")


@cocotb.test()
@cocotb.parametrize(home=list(RACES))
async def races(dut, home):
    """Ends with work in progress, which the next test's reset must clear."""
    policy, sets, tags, rate = RACES[home]
    system = await start(dut, policy)
    core = system.core
    for phase in range(3):
        lines = crowd(system, sets, tags)
        system.home.prober = racing_probes(system, lines, rate)
        core.pace = steady(random.choice((0.4, 1, 1)))
        core.program.extend(mixed(lines, 70, EVERYTHING))
        while core.program:
            await system.cycle()
        if phase == 1:
            system.home.prober = None
            await system.drain()
            system.invert_bits()


@cocotb.test()
async def one_at_a_time(dut):
    system = await start(dut)
    home, lines, last_use = system.home, crowd(system, 2, 3), {}
    for _ in range(60):
        op, line = random.choice((LOAD, LOAD, STORE, LR, *ATOMICS)), random.choice(lines)
        for request in [access(op, line)] + [access(SC, line)] * (op == LR):
            await check_lone_request(system, request, lines, last_use)
        if random.random() < 0.3:
            choices = [(random.choice(lines), random.choice((N, B, T)))]
            home.prober = lambda choices=choices: choices and choices.pop()
            await system.cycle()
            [probe] = home.probes
            await system.settle()
            check_edges(f"in a settled cache, the reply to {probe}", probe.replied - probe.since, 3)
        system.invert_bits()
    for line in lines:
        request = access(SC, line)
        check_edges(f"in a settled cache, {request}", await system.run([request]), 2)
        await system.settle()


async def check_lone_request(system, request, lines, last_use):
    line, released = request.line, system.home.released
    held = [x for x in lines if x.permission != N and (x.number - line.number) % system.sets == 0]
    victims = [min(held, key=last_use.get)] if len(held) == 2 and line not in held else []
    most = 12 + request.word if request.op in (LOAD, STORE) else 16
    if line.permission >= request.needs:
        most = 2
    released.clear()
    check_edges(f"in a settled cache, {request}", await system.run([request]), most)
    await system.settle()
    last_use[line] = request.taken
    if released != victims:
        seen, wanted = (", ".join(map(str, some)) or "nothing" for some in (released, victims))
        fail(f"{request} released {seen}. By the rule on replacement, it must release {wanted}")


@cocotb.test()
async def withheld_grants(dut):
    system = await start(dut)
    for permission, program in itertools.product((N, B), (forwarding, conflicts, anything)):
        lines = crowd(system, 2, 3)
        await system.run([access(LOAD, line) for line in lines])
        await system.settle()
        late = next((line for line in lines if line.permission == permission), lines[0])
        system.home.withheld = [late]
        for request in program(late, lines):
            if len(system.core.waiting) < IDS:
                await check_hit_under_miss(system, request, late)
        system.home.withheld = ()
        await system.drain()


async def check_hit_under_miss(system, request, late):
    system.core.program.append(request)
    while request.taken is None:
        await system.cycle()
    is_allowed = not system.core.obstacle(request)
    await system.settle()
    if is_allowed and (request.answered or system.domain.now) > request.taken + 2:
        fail(
            f"{request} took over 2 edges, though the cache had settled and the rules "
            f"allowed an answer at once. The home was withholding any Grant of {late}"
        )


@cocotb.test()
async def lines_that_differ_in_one_bit(dut):
    system = await start(dut)
    for bit in range(12):
        one = system.lines[random.getrandbits(12)]
        other = system.lines[one.number ^ 1 << bit]
        await system.run([Request(STORE, one, 3), Request(LOAD, other, 3), Request(LR, one, 3)])
        await system.run([Request(SC, other, 3), Request(SC, one, 3), Request(LOAD, one, 3)])


@cocotb.test()
async def reservation_under_evictions(dut):
    system = await start(dut)
    for loads in (2, 3, 4, 4):
        line, *others = crowd(system, 1, 5)
        await system.run([access(STORE, line), access(LOAD, others[0])])
        lr = access(LR, line)
        between = [access(LOAD, other) for other in others[:loads]]
        await system.run([lr, *between, Request(SC, line, 0, follows=(lr, SC_WINDOW))])


@cocotb.test()
@cocotb.parametrize(edges=range(3, 17))
async def reset_during_evictions(dut, edges):
    """Leaves a reservation and two misses at each stage, and uses the same lines after reset."""
    system = await start(dut)
    line, *dirty = system.line(0, 0), system.line(1, 0), system.line(1, 1)
    await system.run([*(access(STORE, other) for other in (line, *dirty)), access(SC, line)])
    system.core.program += [access(LR, line), *(access(LOAD, system.line(1, t)) for t in (2, 3))]
    for _ in range(edges):
        await system.cycle()


@cocotb.test()
async def contended_line(dut):
    system = await start(dut)
    [line] = crowd(system, 1, 1)
    system.home.prober = lambda: line.permission != N and (line, N)
    requests = [Request(ADD, line, 1) for _ in range(64)]
    check_edges("the workload Contention", await system.run(requests), 264)
    for edges in (0, 0, 0, 0, 0, 0, SC_WINDOW, SC_WINDOW, SC_WINDOW):
        lr = Request(LR, line, 0)
        system.core.program += [lr, Request(SC, line, 0, follows=(lr, edges) if edges else None)]
    for op in (LR, STORE, LOAD):
        await system.run([Request(op, line, 0) for _ in range(REPLY_EDGES + 30)])


@cocotb.test()
async def eviction_in_a_flood_of_probes(dut):
    system = await start(dut, HomePolicy(c_pace=lambda: itertools.cycle((True, False, False))))
    system.home.prober = lambda: (system.line(0, *system.tags(1)), N)
    await system.run([access(STORE, system.line(1, tag)) for tag in system.tags(5)])


@cocotb.test()
async def hits(dut):
    system = await start(dut)
    home, lines = system.home, await fill(system, STORE, random.sample(range(system.sets), 8))
    for name, probed in (("Hits", False), ("Hits under probes", True)):
        await system.settle()
        requests = mixed(lines, 160, PLAIN if probed else EVERYTHING)
        for request in requests:
            request.follows = None
        if probed:
            home.prober = lambda: system.domain.now % 6 == 0 and (random.choice(lines), T)
        with workload(results=len(requests)):
            took = await system.run(requests)
        cost = sum(1 + (request.op in ATOMICS) for request in requests)
        cost += 12 + 4 * home.lines_written_back if probed else 4
        check_edges(f"the workload {name}", took, cost)


@cocotb.test()
async def upgrades(dut):
    system = await start(dut)
    requests = []
    for line in await fill(system, LOAD, random.sample(range(system.sets), 8)):
        requests.append(Request(STORE, line, 0, random.randint(1, 14)))
        requests += [Request(LOAD, line, word) for word in range(4)]
    with workload(results=len(requests)):
        check_edges("the workload Upgrades", await system.run(requests), 96)


@cocotb.test()
@cocotb.parametrize(row=range(len(WORKLOADS)))
async def misses(dut, row):
    system, load = await start(dut), WORKLOADS[row]
    sets = random.sample(range(system.sets), 8)
    hot, cold = await fill(system, STORE, sets[:2]), sets[2:]
    await fill(system, load.fill, cold)
    requests = [request for line in new_lines(system, cold) for request in load.group(line, hot)]
    with workload(results=len(requests)):
        check_edges(f"the workload {load.name}", await system.run(requests), load.edges)
