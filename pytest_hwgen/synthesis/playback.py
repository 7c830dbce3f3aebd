"""Runs a circuit through a `Recording`: checks its outputs, and notes what each signal did.

Each value is a word with one bit for each of 64 power-up states. A waveform has one sample for
each moment of the workload at which an input changed.
"""

import contextlib

import numpy as np
from numpy.typing import NDArray

from pytest_hwgen.netlist.aig import Aig, Refused
from pytest_hwgen.netlist.stepping import OSCILLATES
from pytest_hwgen.synthesis.replay import Activity, differing
from pytest_hwgen.synthesis.stimulus import power_up_states
from pytest_hwgen.synthesis.timeline import UNKNOWN, Steps, Timeline
from pytest_hwgen.system.jit import compiled

MOST_SAMPLES = 1 << 14
"""Of a longer workload, so many are taken, in stretches that are spread evenly over it."""

_STRETCH = 64
_ALL = np.uint64(2**64 - 1)

Table = NDArray[np.uint32]
Words = NDArray[np.uint64]
Waves = NDArray[np.uint8]


def play(circuit: Aig, timeline: Timeline) -> Activity:
    """Raises `Refused` unless each output that the tests read comes out from every power-up."""
    samples, stretches, share = _samples(timeline)
    if not (share and timeline.cycles):
        raise Refused("the testbench's workload holds no clock edge or change of an input")
    waves, differences = _played(circuit, timeline, samples)
    for name, difference in differences.items():
        if name not in timeline.recording.excused:
            raise differing(difference, as_declared=False)
    rows = zip(_sources(circuit), waves, strict=True)
    sources = {node: int.from_bytes(row.tobytes(), "little") for node, row in rows}
    return Activity(circuit, sources, (1 << len(samples)) - 1, stretches, timeline.cycles * share)


def unreset_outputs(circuit: Aig, timeline: Timeline) -> tuple[str, ...]:
    """Those that were read while they depended on the power-up state. Raises `Refused`."""
    return tuple(_played(circuit, timeline, np.zeros(0, np.int64))[1])


def _samples(timeline: Timeline) -> tuple[Steps, list[range], float]:
    """The steps to sample, the samples whose changes count, and their share of the workload."""
    settled = timeline.settled
    moments = whole = np.flatnonzero(timeline.in_workload[settled][1:]) + 1
    if len(whole) > MOST_SAMPLES:
        starts = np.linspace(0, len(whole) - _STRETCH, MOST_SAMPLES // _STRETCH).astype(np.int64)
        moments = whole[np.unique(starts[:, None] + np.arange(_STRETCH))]
    kept = np.union1d(moments, moments - 1)
    bounds = np.flatnonzero(np.diff(np.isin(kept, moments), prepend=False, append=False))
    stretches = [range(start, end) for start, end in bounds.reshape(-1, 2).tolist()]
    return settled[kept], stretches, len(moments) / max(len(whole), 1)


def _sources(circuit: Aig) -> list[int]:
    return [*(node for nodes in circuit.inputs.values() for node in nodes), *circuit.storage]


def _played(circuit: Aig, timeline: Timeline, samples: Steps) -> tuple[Waves, dict[str, str]]:
    """The waveform of each input and storage node, and how outputs differ from other power-ups."""
    try:
        return _played_in_order(circuit, timeline, samples, clocks_first=False)
    except Refused as refusal:
        # An input that changes together with a clock races with it, and either may have won.
        with contextlib.suppress(Refused):
            return _played_in_order(circuit, timeline, samples, clocks_first=True)
        raise refusal from None


def _played_in_order(
    circuit: Aig, timeline: Timeline, samples: Steps, *, clocks_first: bool
) -> tuple[Waves, dict[str, str]]:
    """Each step is played in two halves."""
    recording, settled = timeline.recording, timeline.settled
    outputs = list(recording.reads)
    literals: list[int] = []  # of each bit of each port
    events, spans = [], []
    for name in recording.ports:
        steps, bits = timeline.changes[name]
        first = len(literals)
        if name in outputs:
            literals += circuit.outputs[name]
            spans.append((first, len(literals)))
        else:
            literals += (2 * node for node in circuit.inputs[name])
        late = name in outputs or (clocks_first and name not in recording.clocks)
        rows, columns = np.nonzero(np.diff(bits, axis=0, prepend=np.uint8(UNKNOWN)))
        events.append((2 * steps[rows] + late) << 32 | first + columns << 2 | bits[rows, columns])
    is_input = np.ones(len(literals), np.bool_)
    read = np.zeros((len(timeline.times_ps), len(outputs)), np.bool_)
    for column, (counts, span) in enumerate(zip(recording.reads.values(), spans, strict=True)):
        is_input[slice(*span)] = False
        after = settled if counts is None else np.array([n - 1 for n in counts if n], np.int64)
        read[settled[np.searchsorted(settled, after)], column] = True
    read[: timeline.out_of_reset] = False

    values = np.zeros(2 * circuit.size, np.uint64)
    for node, states in zip(circuit.storage, power_up_states(circuit, 64), strict=True):
        values[2 * node] = states
    values[1::2] = ~values[::2]
    sources = np.array(_sources(circuit), np.uint32)
    waves = np.zeros((len(sources), (len(samples) + 7) // 8), np.uint8)
    levels = np.full(len(literals), UNKNOWN, np.uint8)
    ports = np.array(literals, np.uint32), is_input, np.array(spans, np.int64).reshape(-1, 2)
    stimulus = np.sort(np.concatenate(events)), read, levels
    firsts = np.full((len(outputs), 3), -1, np.int64)
    if not _run(*_tables(circuit), *ports, *stimulus, values, samples, sources, waves, firsts):
        raise Refused(OSCILLATES)
    differences = {}
    for (step, bit, declared), name in sorted(zip(firsts.tolist(), outputs, strict=True)):
        if step >= 0:
            signal = f"{name}[{bit}]" if len(circuit.outputs[name]) > 1 else name
            differences[name] = f"{signal} is wrong at {timeline.times_ps[step] / 1000:.12g} ns"
        if declared > 0:
            raise differing(differences[name], as_declared=True)
    return waves, differences


def _tables(circuit: Aig) -> tuple[Table, Table, NDArray[np.bool_], Table, Table]:
    """The gates that control storage, the rest, what the rest reads, and the storage by control."""
    members: dict[tuple[int, ...], list[tuple[int, int]]] = {}
    controls: list[int] = []
    data = [literal for bits in circuit.outputs.values() for literal in bits]
    for node, s in circuit.storage.items():
        members.setdefault((s.latch, s.clock, s.clear, s.preset), []).append((2 * node, s.data))
        controls += s.clock, s.clear, s.preset
        (controls if s.latch else data).append(s.data)
    groups, stored = [], list[tuple[int, int]]()
    for control, bits in members.items():
        groups.append((*control, len(stored), len(stored) + len(bits)))
        stored += bits
    early, late = circuit.cone(controls), circuit.cone(data)
    matters = np.zeros(circuit.size, np.bool_)
    matters[late] = True

    def gates(nodes: list[int]) -> Table:
        rows = [(2 * node, *circuit.gates[node]) for node in nodes if node in circuit.gates]
        return np.array(rows, np.uint32).reshape(-1, 3)

    return (
        gates(early),
        gates(sorted(set(late) - set(early))),
        matters,
        np.array(groups, np.uint32).reshape(-1, 6),
        np.array(stored, np.uint32).reshape(-1, 2),
    )


@compiled
def _run(
    controls: Table,
    logic: Table,
    matters: NDArray[np.bool_],
    groups: Table,
    stored: Table,
    literals: Table,
    is_input: NDArray[np.bool_],
    spans: Steps,
    events: Steps,
    read: NDArray[np.bool_],
    levels: NDArray[np.uint8],
    values: Words,
    samples: Steps,
    sources: Table,
    waves: Waves,
    firsts: Steps,
) -> bool:
    """Plays until an output differs from the declared power-up state. False if nothing settles.

    `firsts` gets each output's first difference: the step, the bit, and whether from that state.

    An event is a half step, then 30 bits for a bit of a port, and two for its new level.
    """
    _evaluate(controls, values)
    clocks, after = values[groups[:, 1]], values[stored[:, 0]]
    stale, event, sample = True, 0, 0
    for half in range(2 * len(read)):
        step, unsettled = half >> 1, half == 0
        while event < len(events) and events[event] >> 32 == half:
            bit, level = events[event] >> 2 & 0x3FFFFFFF, events[event] & 3
            levels[bit] = level
            if is_input[bit]:  # an unknown input is taken as 0
                _set(values, literals[bit], _ALL if level == 1 else ~_ALL)
                stale |= matters[literals[bit] >> 1]
                unsettled = True
            event += 1
        for _ in range(2 * len(stored) + 2):
            if unsettled:
                unsettled, stale = _react(
                    controls, logic, groups, stored, values, clocks, after, stale
                )
            if not unsettled:
                break
        if unsettled:
            return False
        if half % 2 == 0:
            continue
        for output in range(len(spans)):
            if read[step, output]:
                if stale:
                    _evaluate(logic, values)
                    stale = False
                for bit in range(spans[output, 0], spans[output, 1]):
                    wrong = values[literals[bit] ^ levels[bit] & 1]
                    if wrong and levels[bit] != UNKNOWN:
                        declared = np.int64(wrong & np.uint64(1))
                        if declared or firsts[output, 0] < 0:
                            firsts[output, 0], firsts[output, 1] = step, bit - spans[output, 0]
                            firsts[output, 2] = declared
                        if declared:
                            return True
        if sample < len(samples) and samples[sample] == step:
            for row in range(len(sources)):
                waves[row, sample >> 3] |= (np.uint8(values[2 * sources[row]]) & 1) << (sample & 7)
            sample += 1
    return True


@compiled
def _react(
    controls: Table,
    logic: Table,
    groups: Table,
    stored: Table,
    values: Words,
    clocks: Words,
    after: Words,
    stale: bool,
) -> tuple[bool, bool]:
    """Updates all storage at once. Says whether any changed, and whether `logic` is out of date."""
    _evaluate(controls, values)
    touched = False
    for number in range(len(groups)):
        latch, clock, clear, preset, first, end = groups[number]
        load = values[clock] if latch else values[clock] & ~clocks[number]
        clocks[number] = values[clock]
        if load and stale and not latch:
            _evaluate(logic, values)
            stale = False
        if load | values[clear] | values[preset]:
            for n in range(first, end):
                word = after[n] & ~load | values[stored[n, 1]] & load
                word = (word | values[preset]) & ~values[clear]
                touched |= word != after[n]
                after[n] = word
    for n in range(len(stored) if touched else 0):
        _set(values, stored[n, 0], after[n])
    return touched, stale or touched


@compiled
def _evaluate(gates: Table, values: Words) -> None:
    for n in range(len(gates)):
        _set(values, gates[n, 0], values[gates[n, 1]] & values[gates[n, 2]])


@compiled
def _set(values: Words, literal: np.uint32, word: np.uint64) -> None:
    values[literal] = word
    values[literal + np.uint32(1)] = ~word
