"""Plays a recorded episode into the design, and compares the design's outputs with the model's."""

from bisect import bisect_right
from dataclasses import asdict
from typing import NamedTuple

import cocotb
from cocotb.simtime import get_sim_time
from cocotb.triggers import Timer
from domain import Domain, fail
from network import AT_RESET, OUTPUTS
from streams import Sink

PERIOD_PS = 10_000
STATUS_LAG = 2
DELIVERY_CYCLES = 200
RULES = {
    "can_tx": "the rules of bit timing and of that field",
    "s_axis_tready": '"Sending"',
    "tx_result": '"Sending"',
    "last_error": '"Errors"',
}


class Beat(NamedTuple):
    data: int
    last: int
    discard: int


def _at(changes, cycle):
    return changes[bisect_right(changes, max(cycle, 0), key=lambda change: change[0]) - 1][1]


class Player:
    def __init__(self, dut):
        self._dut, self._start_ps = dut, 0
        self._domain = Domain(dut, period_ps=PERIOD_PS, registered=["m_axis_tvalid"])

    async def reset(self, network):
        if not self._start_ps:
            await self._domain.clock.after_edge()
        for name, value in {**asdict(network.settings), **AT_RESET, "m_axis_tready": 0}.items():
            self._dut[name].set(value)
        self._dut.rst.set(1)
        for _ in range(2):
            await self._dut.clk.rising_edge
        self._start_ps = round(get_sim_time("ps"))
        await self._domain.clock.after_edge()
        self._dut.rst.set(0)

    async def play(self, network, pace, waits):
        """Starts and ends just after a rising edge of the clock."""
        seen, packets = {name: {} for name in OUTPUTS}, []
        tasks = [cocotb.start_soon(self._watch(name, seen[name])) for name in OUTPUTS]
        tasks.append(cocotb.start_soon(self._receive(packets, pace, waits)))
        now, pins = 1, self._dut
        for cycle, changes in (*network.inputs.items(), (network.cycles + 1, {})):
            if cycle > now:
                await Timer((cycle - now) * PERIOD_PS, "ps")
                now = cycle
            for name, value in changes.items():
                pins[name].set(value)
        for task in tasks:
            task.cancel()
        faults = [fault for name in OUTPUTS if (fault := _compare(network, name, seen[name]))]
        if faults:
            fail(f"{min(faults)[1]}. {network.settings}")
        _check_packets(network, packets)

    @property
    def _moment(self):
        """Twice the number of the cycle, and one more between its edges."""
        cycle, past_ps = divmod(round(get_sim_time("ps")) - self._start_ps, PERIOD_PS)
        return 2 * cycle + bool(past_ps)

    async def _watch(self, name, seen):
        pin = self._dut[name]
        await Timer(1, "ps")
        seen[0] = str(pin.get())
        while True:
            await pin.value_change
            seen[self._moment] = str(pin.get())

    def _beat(self):
        last = self._domain.read("m_axis_tlast")
        discard = last and self._domain.read("m_axis_tuser")
        return Beat(0 if discard else self._domain.read("m_axis_tdata"), last, discard)

    async def _receive(self, packets, pace, waits):
        """Sleeps while nothing is offered."""
        domain, valid = self._domain, self._dut.m_axis_tvalid
        sink = Sink(domain, "m_axis_tvalid", "m_axis_tready", self._beat, pace, waits)
        words, offered = [], 0
        await Timer(1, "ps")
        while True:
            if sink.offered is None and str(valid.get()) == "0":
                await valid.value_change
            await domain.cycle()
            beat, now = sink.step(), self._moment // 2
            offered = now if sink.fresh else offered
            if beat:
                words.append(beat.data)
                if beat.last:
                    if not beat.discard:
                        packets.append((offered, now, words))
                    words = []


def _compare(network, name, seen):
    """Returns the cycle and the text of the first difference, if any."""
    changes, wanted = [], network.outputs[name]
    for moment, text in seen.items():
        if changes and changes[-1][1] == text:
            continue
        if moment % 2:
            return (
                moment // 2,
                f"`{name}` changed with an input, but must be registered",
            )
        changes.append((moment // 2, text))
    lag = 0 if name in OUTPUTS[:2] else STATUS_LAG
    for cycle in sorted({c for c, _ in changes} | {c + lag for c, _ in wanted}):
        text = _at(changes, cycle)
        found = int(text, 2) if set(text) <= {"0", "1"} else text
        if cycle <= network.cycles and all(found != _at(wanted, cycle - n) for n in range(lag + 1)):
            rule = RULES.get(name, '"Fault confinement"')
            index = bisect_right(network.places, cycle, key=lambda place: place[0])
            route = "; ".join(f"{p} from cycle {c}" for c, p in network.places[:index][-3:])
            return cycle, (
                f"`{name}` is {found} after cycle {cycle}, but must be {_at(wanted, cycle)} by "
                f"{rule}. Expected states: {route}"
            )
    return None


def _check_packets(network, packets):
    packets = iter(packets)
    for cycle, frame in network.valid:
        offered, taken, words = next(packets, (None, network.cycles, None))
        subject = f"the frame that became valid in cycle {cycle}"
        if taken > cycle + DELIVERY_CYCLES:
            fail(f"{subject} was not delivered within {DELIVERY_CYCLES} cycles")
        if words and words != frame.received_words():
            found, wanted = (
                " ".join(f"{w:08x}" for w in p) for p in (words, frame.received_words())
            )
            fail(f"`m_axis` delivered {found}, but {subject} is {wanted}")
        if words and offered <= cycle:
            fail(f"the last beat of {subject} was offered too early, in cycle {offered}")
    for _, taken, _ in packets:
        fail(f"`m_axis` delivered a packet in cycle {taken}, but no frame had become valid")
