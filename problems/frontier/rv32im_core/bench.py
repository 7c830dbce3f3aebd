"""Runs programs on the core, and checks each report against the golden model."""

import random
from collections import defaultdict, deque
from typing import NamedTuple

import cocotb
import programs
from domain import Domain, byte_mask, fail
from hart import INTERRUPT, Hart, Report
from streams import Sink, Source, always, bursts, steady

from pytest_hwgen import workload

REGISTERED = ("imem_valid", "imem_addr", "dmem_valid", "retire_valid")
MOST_INTERRUPTS = 50  # in one program, so that a core with a slow handler still gets to its end


class Access(NamedTuple):
    addr: int
    write: int
    strobe: int
    wdata: int

    def __str__(self):
        kind = f"a store of {self.wdata:#010x} to" if self.write else "a load from"
        return f"{kind} {self.addr:#x} with strobe {self.strobe:04b}"


class Memory(dict):
    """Words by address. None is a word at which every access fails."""

    def __missing__(self, address):
        return address * 0x9E3779B1 >> 7 & 0xFFFFFFFF

    def access(self, request):
        old = self[request.addr]
        if request.write and old is not None:
            self[request.addr] = old & ~byte_mask(request.strobe) | request.wdata
        return old


class Bus:
    """Takes requests, and answers them in order, each after a latency drawn from a range."""

    def __init__(self, domain, name, payload, pace, latency, waits):
        self.requests = Sink(domain, f"{name}_valid", f"{name}_ready", payload, pace, waits)
        fields = [f"{name}_rdata", f"{name}_rerror"]
        self._responses = Source(domain, f"{name}_rvalid", None, fields, always())
        self._domain, self._latency, self._open = domain, latency, deque()

    def step(self, accept, answer):
        """`accept(request)` runs when it is taken, and `answer` on its result when that is due."""
        now = self._domain.now
        if (request := self.requests.step(len(self._open) < 10)) is not None:
            self._open.append((now + random.randint(*self._latency) - 1, accept(request)))
        if self._open and self._open[0][0] <= now:
            word = answer(self._open.popleft()[1])
            self._responses.queue.append((random.getrandbits(32), 1) if word is None else (word, 0))
        self._responses.step()


class System:
    def __init__(self, dut, program, fetch, data, irq_rate=0.0, waits=False):
        """`fetch` and `data` are each a pace and a range of latencies."""
        self.domain = domain = Domain(dut, registered=REGISTERED)
        self.program, self.irq_rate = program, irq_rate
        self.memory, self.golden_memory = Memory(program.words), Memory(program.words)
        self.hart = Hart(self.golden_memory.__getitem__, self._golden_access)
        self.imem = Bus(domain, "imem", lambda: self._address("imem_addr"), *fetch, waits)
        self.dmem = Bus(domain, "dmem", self._data_request, *data, waits)
        self.effects = deque()
        """The stores and I/O loads that have been answered, and not yet reported."""
        self.reported = defaultdict(list)
        """For each address, the cycles in which it was reported."""
        self.irq, self.ignored, self.interrupts = False, 0, 0
        domain.drive("irq", 0)

    async def run(self):
        domain, last = self.domain, 0
        while self.program.end not in self.reported:
            await domain.cycle()
            if domain.read("retire_valid"):
                self._check_report()
                last = domain.now
            elif domain.now - last >= 400:
                fail(f"nothing was reported for 400 cycles; next is the one at {self.hart.pc:#x}")
            elif self.interrupts < MOST_INTERRUPTS and random.random() < self.irq_rate:
                self.irq = True
            domain.drive("irq", self.irq)
            self.imem.step(self.memory.__getitem__, lambda word: word)
            self.dmem.step(lambda request: request, self._answer)
        if self.effects:
            fail(f"the bus showed {self.effects[0][0]}, which the program never executes")

    def _address(self, name):
        if (address := self.domain.read(name)) & 3:
            fail(f"`{name}` is {address:#x}, but it must be a multiple of 4")
        return address

    def _data_request(self):
        read = self.domain.read
        write, strobe = read("dmem_write"), read("dmem_strobe")
        wdata = read("dmem_wdata", byte_mask(strobe)) if write else 0
        return Access(self._address("dmem_addr"), write, strobe, wdata)

    def _answer(self, request):
        if request.addr >> 31:
            word = None if random.random() < 0.12 else random.getrandbits(32)
        else:
            word = self.memory.access(request)
        if request.write or request.addr >> 31:
            self.effects.append((request, word))
        unused = -1 if request.write else ~byte_mask(request.strobe)
        return None if word is None else word ^ random.getrandbits(32) & unused

    def _golden_access(self, address, strobe, data):
        wanted = Access(address, int(data is not None), strobe, (data or 0) & byte_mask(strobe))
        word = None if address >> 31 else self.golden_memory.access(wanted)
        if not (wanted.write or address >> 31):
            return word
        which = f"the instruction at {self.hart.pc:#x} makes {wanted}"
        if not self.effects:
            fail(f"{which}, but it was reported before any such access had been answered")
        seen, word = self.effects.popleft()
        if seen != wanted:
            fail(
                f"{which}, but the next on the bus was {seen}. Stores and I/O loads must be "
                "exactly the program's, and never speculative"
            )
        return word

    def _check_report(self):
        read, hart = self.domain.read, self.hart
        trap, rd = read("retire_trap"), read("retire_rd")
        seen = Report(read("retire_pc"), trap, rd, read("retire_value") if trap or rd else 0)
        if seen.pc != hart.pc:
            fail(f"`retire_pc` is {seen.pc:#x}, but the program goes on at {hart.pc:#x}")
        allowed = self.irq and hart.interruptible
        if trap and seen.value == INTERRUPT:
            if not allowed:
                cause = "MIE or MEIE is 0" if self.irq else "`irq` is low"
                fail(f"an interrupt was reported at {seen.pc:#x}, where {cause}")
            wanted, self.irq, self.ignored = hart.trap(INTERRUPT, 0), False, 0
            self.interrupts += 1
        else:
            self.ignored = self.ignored + 1 if allowed else 0
            if self.ignored > 16:
                fail("17 instructions in a row were reported while an interrupt was allowed")
            wanted = hart.step()
            self.reported[seen.pc].append(self.domain.now)
        if seen != wanted:
            word = "unreadable" if hart.instruction is None else f"{hart.instruction:#010x}"
            fail(
                f"the instruction at {seen.pc:#x} ({word}) was reported with {_describe(seen)}, "
                f"but executing the program gives {_describe(wanted)}"
            )


def _describe(report):
    if report.trap:
        return f"a trap with mcause {report.value:#x} and rd {report.rd}"
    return f"x{report.rd} = {report.value:#x}" if report.rd else "no trap and no register"


async def execute(dut, program, fetch, data, **options):
    system = System(dut, program, fetch, data, **options)
    await system.domain.reset()
    await system.run()


@cocotb.test()
async def quick_fetches_and_slow_data(dut):
    fetch, data = (always(), (1, 1)), (steady(0.7), (1, 9))
    await execute(dut, programs.mixed(160), fetch, data, irq_rate=0.01)


@cocotb.test()
async def speed(dut):
    program, floors = programs.timed()
    system = System(dut, program, (always(), (3, 3)), (always(), (3, 3)))
    await system.domain.reset()
    with workload():
        await system.run()
    for name, first, visit, last, cycles in floors:
        end = system.reported[last][-2 if first == last else 0]  # a loop's last pass is not hot
        took = end - system.reported[first][visit - 1]
        if took > cycles + 12:
            fail(f"{name} took {took} cycles, but the table of costs allows {cycles} + 12")


@cocotb.test()
async def corner_cases(dut):
    await execute(dut, programs.corners(), (always(), (1, 1)), (always(), (1, 1)))


@cocotb.test()
async def quick_buses_and_many_interrupts(dut):
    await execute(dut, programs.mixed(140), (always(), (1, 2)), (always(), (1, 1)), irq_rate=0.05)


@cocotb.test()
async def stalling_buses(dut):
    fetch, data = (bursts(12, 5), (1, 4)), (bursts(4, 12), (1, 3))
    await execute(dut, programs.mixed(100), fetch, data, irq_rate=0.01)


@cocotb.test()
async def distant_buses(dut):
    await execute(
        dut, programs.mixed(40), (always(), (9, 14)), (always(), (12, 20)), irq_rate=0.004
    )


@cocotb.test()
async def buses_that_wait_for_valid(dut):
    fetch, data = (always(), (1, 2)), (steady(0.5), (1, 2))
    await execute(dut, programs.mixed(40), fetch, data, irq_rate=0.01, waits=True)


@cocotb.test()
async def operands_that_wait_for_loads(dut):
    await execute(dut, programs.behind_loads(), (always(), (1, 1)), (always(), (3, 3)))
