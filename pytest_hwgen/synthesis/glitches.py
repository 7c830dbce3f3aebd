"""Counts each net's toggles, glitches included, by a replay with the cells' delays.

A step is the change from one sample of the delay-free replay to the next: some inputs and clocks
change at time zero, and the netlist settles. Delays are inertial, as a Verilog gate's are: a change
of a cell's output is cancelled if its inputs undo it before it is due.

The delay-free replay says what each flop and latch holds after each step. So no queue of events is
needed: for a block of steps, each cell's list of toggles is made from those of its inputs.
"""

import numpy as np
from numpy.typing import NDArray

from pytest_hwgen.netlist.aig import Refused
from pytest_hwgen.synthesis.cells import MOST_PINS
from pytest_hwgen.synthesis.delays import DelayedNetlist, Integers
from pytest_hwgen.system.jit import compiled

MOST_TOGGLES = 1 << 22
"""After this many, the rest of the workload is estimated from the steps that were replayed."""

_BLOCKS = (64, 8, 1)  # in steps: the first whose toggles fit in `_ROOM`
_ROOM = 1 << 23
_MOST_ROUNDS = 16  # of latches in a row that are open at once
# A toggle is the step in its block, then the time in fs, then three bits for the causing pin.
_STEP, _PIN = 48, 7
_NEVER = 1 << 62

Waves = NDArray[np.uint8]
"""Each net's settled value in each sample, by row, eight samples to a byte."""


def count_toggles(
    netlist: DelayedNetlist, waves: Waves, steps: list[range]
) -> tuple[Integers, int]:
    """The toggles by row and by the pin that caused them, and a mask of the steps replayed.

    Raises `Refused` if the toggles of a single step are too many to hold.
    """
    times = np.empty(2 * _ROOM, np.int64)  # only the pages that get used take memory
    rounds = _MOST_ROUNDS if netlist.passes_data else 1
    tables = netlist.pins, netlist.delays_fs << 3, netlist.launches_fs << 3, netlist.functions
    for size in _BLOCKS:
        causes = np.zeros(netlist.pins.shape, np.int64)
        replayed = total = 0
        blocks = [part[n : n + size] for part in steps for n in range(0, len(part), size)]
        # By the golden ratio, so that the blocks so far are always spread over the workload.
        for number in sorted(range(len(blocks)), key=lambda n: n * 40_503 % 65_536):
            block = blocks[number]
            count = _replay_block(
                *tables, netlist.first_logic, rounds, waves, block.start, len(block), times, causes
            )
            if count < 0:
                break
            replayed |= (1 << block.stop) - (1 << block.start)
            total += count
            if total > MOST_TOGGLES:
                return causes, replayed
        else:
            return causes, replayed
    raise Refused(f"its nets toggle more than {_ROOM:,} times after one clock edge")


@compiled
def _replay_block(
    pins: Integers,
    delays: Integers,
    launches: Integers,
    functions: NDArray[np.uint64],
    first_logic: int,
    rounds: int,
    waves: Waves,
    first: int,
    length: int,
    times: Integers,
    causes: Integers,
) -> int:
    """Adds the block's toggles to `causes` and returns their number, or -1 if they don't fit."""
    room = len(times) // 2
    # A row's toggles are times[start:end], between a -1 and a `_NEVER`.
    start, end = np.zeros(len(pins), np.int64), np.zeros(len(pins), np.int64)
    times[0] = _NEVER
    places, heads = np.empty(MOST_PINS, np.int64), np.empty(MOST_PINS, np.int64)
    # Data goes through one more latch in each round, which reads the half that the last one wrote.
    for turn in range(rounds):
        free, changed = 1 + turn % 2 * room, turn == 0
        limit = free + room - 3 - length
        for row in range(len(pins)):
            if row == first_logic and not changed:
                break
            count = events = 0
            while count < MOST_PINS and pins[row, count] >= 0:
                places[count] = start[pins[row, count]]
                events += end[pins[row, count]] - places[count]
                count += 1
            if free + events >= limit:
                return -1
            times[free] = -1
            free += 1
            if row < first_logic:
                driver = pins[row, :count], delays[row], launches[row], functions[row]
                last = _launch(*driver, waves, row, first, length, times, places, free)
                changed |= last - free != end[row] - start[row]
                for n in range(0 if changed else last - free):
                    changed |= times[free + n] != times[start[row] + n]
            else:
                state = 0
                for pin in range(count):
                    state |= _settled(waves, pins[row, pin], first - 1) << pin
                    heads[pin] = times[places[pin]] & ~_PIN | pin
                function, last = np.int64(functions[row]), free
                value = function >> state & 1
                for _ in range(events):  # without a branch, as none here could be predicted
                    now = heads[0]
                    for pin in range(1, count):
                        now = min(now, heads[np.uintp(pin)])
                    cause = np.uintp(now & _PIN)
                    places[cause] += 1
                    heads[cause] = times[np.uintp(places[cause])] & ~_PIN | now & _PIN
                    falls = state >> (now & _PIN) & 1
                    state ^= 1 << (now & _PIN)
                    times[np.uintp(last)] = now + delays[row, cause, falls, value]
                    differs = (function >> state ^ value) & 1
                    pending = times[np.uintp(last - 1)] > now | _PIN
                    last += differs - 2 * (differs & pending)
                    value ^= differs
            times[last] = _NEVER
            start[row], end[row], free = free, last, last + 1
        if not changed:
            break
    for row in range(len(pins)):
        for n in range(start[row], end[row]):
            causes[row, np.uintp(times[np.uintp(n)] & _PIN)] += 1
    return int((end - start).sum())


@compiled
def _settled(waves: Waves, row: int, sample: int) -> int:
    return int(waves[np.uintp(row), np.uintp(sample >> 3)]) >> (sample & 7) & 1


@compiled
def _launch(
    pins: Integers,
    delays: Integers,
    launches: Integers,
    latch: np.uint64,
    waves: Waves,
    row: int,
    first: int,
    length: int,
    times: Integers,
    places: Integers,
    last: int,
) -> int:
    """Writes the toggles of a net that no logic cell drives from `last` on, and returns their end.

    A latch that is open after a step passes its data on. Anything else toggles once at most, after
    the first edge at a pin that can cause it. So hold times are taken to be met.
    """
    value = _settled(waves, row, first - 1)
    for step in range(length):
        sample, now = first + step, step << _STEP
        target = _settled(waves, row, sample)
        is_open = latch > 0 and _settled(waves, pins[0], sample) + 1 == latch
        if value == target and not is_open:
            continue
        state = final = 0
        for pin in range(len(pins)):
            state |= _settled(waves, pins[pin], sample - 1) << pin
            final |= _settled(waves, pins[pin], sample) << pin
            while times[places[pin]] < now:
                places[pin] += 1
        while True:
            event = _NEVER
            for pin in range(len(pins)):
                event = min(event, times[places[pin]] & ~_PIN | pin)
            if event >> _STEP != step:
                break
            now, pin = event, event & _PIN
            places[pin] += 1
            delay = delays[pin, state >> pin & 1, value]
            state ^= 1 << pin
            if not is_open:
                wanted = target if delay >= 0 else value
            else:
                wanted = value if (state ^ final) & 1 else target ^ (state ^ final) >> 1
            if wanted != value:
                times[last] = now + (delay if delay >= 0 else launches[value])
                last += -1 if times[last - 1] > now | _PIN else 1
                value = wanted
        if value != target:
            times[last] = (now & ~_PIN) + launches[value]
            last += -1 if times[last - 1] > now | _PIN else 1
            value = target
    return last
