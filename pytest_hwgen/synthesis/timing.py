"""Static timing from the library's tables: the shortest clock period, or the longest path.

Time is counted in halves of a period, because a path may start and end on either edge. Inputs
change at the rising edge, and outputs are due by the next. So without a clock, the shortest period
is the longest path.
"""

import math
from collections import defaultdict
from dataclasses import dataclass, field, replace

from pytest_hwgen.netlist.aig import TRUE, Refused
from pytest_hwgen.synthesis.cell_netlist import Instance, Netlist
from pytest_hwgen.synthesis.cells import FALL, RISE
from pytest_hwgen.synthesis.library import Library

# A loop of latches can borrow time for ever. Following it this far leaves the period 0.25% short.
_MOST_HALVES = 400

Arrivals = dict[int, float]
"""Arrival times by event. An event is an edge on a net: twice the net's number plus the edge."""
Step = tuple[int, int, float]
"""An arc of one cell: the event that causes it, the event that it causes, and its delay in ns."""


@dataclass(frozen=True)
class Signals:
    """The load and slew of each net, indexed by event."""

    pins_pf: list[float]
    """The capacitance of the pins on the net."""
    load_pf: list[float]
    """The load on the net's driver. An ideal clock or reset network counts as one load."""
    slew_ns: list[float]
    arcs: dict[int, list[Step]] = field(default_factory=dict)
    """The arcs of the cell that drives each net."""


def signals(netlist: Netlist, library: Library) -> Signals:
    pins = [0.0] * (2 * netlist.size)
    for instance in netlist.instances:
        for net, (rise, fall) in zip(instance.inputs, instance.cell.capacitances, strict=True):
            pins[2 * net] += rise
            pins[2 * net + 1] += fall
    output_load, clock_slew = library.load_pf, library.clock_slew_ns
    for event in _events([net for nets in netlist.outputs.values() for net in nets]):
        pins[event] += output_load
    load, slew = pins.copy(), [0.0] * len(pins)
    for nets in netlist.inputs.values():
        for net in nets:
            for arc in library[library.driver].arcs:
                slew[2 * net + arc.edge] = arc.slew.at(0, load[2 * net + arc.edge])
    for event in _events(list(netlist.ideal)):
        load[event], slew[event] = output_load, clock_slew
    resets = {net for net, phase in netlist.ideal.items() if phase is None}
    # The slew out of a latch depends on that of its data, which may depend on it in turn.
    rounds = 1 + 2 * any(_passing_pins(instance, netlist) for instance in netlist.storage)
    for instance in [*netlist.storage, *netlist.logic] * rounds:
        worst, output = [0.0, 0.0], 2 * instance.output
        for arc in instance.cell.arcs:
            net = instance.inputs[arc.pin]
            if net > TRUE and (net not in resets or instance.cell.kind == "logic"):
                value = arc.slew.at(slew[2 * net + arc.pin_edge], load[output + arc.edge])
                worst[arc.edge] = max(worst[arc.edge], value)
        slew[output : output + 2] = worst
    found = Signals(pins, load, slew)
    for instance in netlist.instances:
        read, output = instance.inputs, 2 * instance.output
        steps = found.arcs[instance.output] = []
        for arc in instance.cell.arcs:
            source, event = 2 * read[arc.pin] + arc.pin_edge, output + arc.edge
            steps.append((source, event, arc.delay.at(slew[source], load[event])))
    return found


@dataclass(frozen=True)
class Timing:
    period_ns: float
    path: list[tuple[int, float]]
    """The nets of the critical path, each with its arrival time. Empty if nothing is timed."""
    end: int | None
    """The output of the flop, latch or clock gate at which it ends, or None for a port."""


def static_timing(netlist: Netlist, library: Library, signals: Signals) -> Timing:
    """The shortest period that every clock input can run at. A path between two is not timed.

    Raises `Refused` for a loop that no clock interrupts.
    """
    ports = (net for nets in netlist.inputs.values() for net in nets)
    roots = {net: net for net in ports if netlist.ideal.get(net) is not None}
    for instance in netlist.tree:
        if (clock := instance.inputs[instance.cell.clock_pin]) in roots:
            roots[instance.output] = roots[clock]
    others = [{net for net in roots if roots[net] != root} for root in sorted({*roots.values()})]
    timings = (_Timer(netlist, library, signals, nets).timing() for nets in others or [set()])
    return max(timings, key=lambda timing: timing.period_ns)


def input_delay(event: int, library: Library, signals: Signals) -> float:
    """The ns that an input port's load adds to the delay of the cell that drives it."""
    arcs = (arc for arc in library[library.driver].arcs if arc.edge == event & 1)
    return max(arc.delay.at(0, signals.load_pf[event]) - arc.delay.at(0, 0) for arc in arcs)


def _events(nets: list[int]) -> list[int]:
    return [2 * net + edge for net in nets for edge in (RISE, FALL)]


def _passing_pins(instance: Instance, netlist: Netlist) -> set[int]:
    """The pins of a flop or latch through which data can reach its output between clock edges."""
    nets = instance.inputs
    return {
        arc.pin
        for arc in instance.cell.arcs
        if nets[arc.pin] > TRUE and nets[arc.pin] not in netlist.ideal
    }


class _Timer:
    def __init__(
        self, netlist: Netlist, library: Library, signals: Signals, other_clocks: set[int]
    ) -> None:
        def own(instances: list[Instance]) -> list[Instance]:
            return [
                each for each in instances if each.inputs[each.cell.clock_pin] not in other_clocks
            ]

        ideal = {net: phase for net, phase in netlist.ideal.items() if net not in other_clocks}
        inputs = {
            name: [net for net in nets if net not in other_clocks]
            for name, nets in netlist.inputs.items()
        }
        storage, tree = own(netlist.storage), own(netlist.tree)
        netlist = replace(netlist, inputs=inputs, storage=storage, tree=tree, ideal=ideal)
        self._netlist = netlist
        self._signals = signals
        self._logic = [step for instance in netlist.logic for step in signals.arcs[instance.output]]
        self._launches: tuple[Arrivals, Arrivals] = ({}, {})
        """The events that the rising clock edge launches, and those of the falling edge."""
        self._through: list[tuple[int, int, float, int | None]] = []
        """Steps through storage, each with the phase at which it opens if a clock opens it."""
        self._deadlines: list[tuple[int, int, float, int | None]] = []
        """An event, the phase that captures it, how long before that it is due, and its end."""
        self._add_ports(library)
        for instance in netlist.storage:
            self._add_storage(instance)
        self._add_gates()

    def timing(self) -> Timing:
        period, worst = 0.0, None
        # Paths by the last clock edge that they passed, in ns from the edge that launched them.
        fronts = {phase: starts for phase, starts in enumerate(self._launches) if starts}
        for halves in range(_MOST_HALVES):
            following: dict[int, Arrivals] = defaultdict(dict)
            for phase, starts in fronts.items():
                arrivals = self._settle(starts, phase)
                for event, capture, margin, end in self._deadlines:
                    allowed = halves + (2 if capture == phase else 1)
                    if (needed := 2 * (arrivals[event] + margin) / allowed) > period:
                        period, worst = needed, (arrivals, event, end)
                for source, event, delay, opens in self._through:
                    if opens == 1 - phase:
                        time = arrivals[source] + delay
                        # Data that has to wait for the latch to open is covered by its launch.
                        if time > (halves + 1) * period / 2 + self._launches[opens][event]:
                            following[opens][event] = max(time, following[opens].get(event, time))
            fronts = following
        if worst is None:
            return Timing(period, [], None)
        return Timing(period, self._path(*worst[:2]), worst[2])

    def _path(self, arrivals: list[float], last: int) -> list[tuple[int, float]]:
        """Back to the launch or, if the path borrows time, to the last latch at which it does."""
        steps = (*self._logic, *(step[:3] for step in self._through))
        causes = {e: s for s, e, delay in steps if arrivals[s] + delay == arrivals[e]}
        events = [last]
        while events[-1] in causes:
            events.append(causes.pop(events[-1]))
        return [(event >> 1, arrivals[event]) for event in reversed(events)]

    def _settle(self, starts: Arrivals, phase: int) -> list[float]:
        arrivals = [-math.inf] * len(self._signals.slew_ns)
        for event, time in starts.items():
            arrivals[event] = time
        through = [step[:3] for step in self._through if step[3] in (None, phase)]
        for _ in range(min(len(through), _MOST_HALVES) + 1):
            for source, event, delay in self._logic:
                if arrivals[source] + delay > arrivals[event]:
                    arrivals[event] = arrivals[source] + delay
            later = [(e, arrivals[s] + d) for s, e, d in through if arrivals[s] + d > arrivals[e]]
            if not later:
                return arrivals
            for event, time in later:
                arrivals[event] = max(arrivals[event], time)
        raise Refused("a path loops through an open latch or an asynchronous reset")

    def _add_ports(self, library: Library) -> None:
        netlist = self._netlist
        for event in _events([net for nets in netlist.inputs.values() for net in nets]):
            if event >> 1 not in netlist.ideal:
                self._launches[0][event] = input_delay(event, library, self._signals)
        for net, phase in netlist.ideal.items():
            for edge in (RISE, FALL):
                self._launches[0 if phase is None else phase ^ edge][2 * net + edge] = 0.0
        outputs = [net for nets in netlist.outputs.values() for net in nets]
        self._deadlines += ((event, 0, 0.0, None) for event in _events(outputs))

    def _add_storage(self, instance: Instance) -> None:
        cell, passing = instance.cell, _passing_pins(instance, self._netlist)
        clock_pin, active_low = cell.roles["clock"]
        phase = self._netlist.ideal.get(instance.inputs[clock_pin])
        opens = None if phase is None else phase ^ active_low
        steps = self._signals.arcs[instance.output]
        for arc, (source, event, delay) in zip(cell.arcs, steps, strict=True):
            if arc.pin == clock_pin and opens is not None:
                self._launches[opens][event] = max(delay, self._launches[opens].get(event, delay))
            elif arc.pin in passing or arc.pin == cell.roles["data"][0]:
                gated = arc.pin == cell.roles["data"][0]
                self._through.append((source, event, delay, opens if gated else None))
        if phase is not None:
            self._add_checks(instance, phase, 0.0)

    def _add_gates(self) -> None:
        """The clock tree is balanced, so a gate's own clock is early by the delay behind it."""
        lead: defaultdict[int, float] = defaultdict(float)
        for instance in reversed(self._netlist.tree):
            roles, pin = instance.cell.roles, instance.cell.clock_pin
            clock, phase = instance.inputs[pin], self._netlist.ideal[instance.inputs[pin]]
            steps = self._signals.arcs[instance.output]
            delays = [d for source, _, d in steps if source == 2 * clock + RISE]
            early = lead[instance.output] + max(delays)
            lead[clock] = max(lead[clock], early)
            if phase is not None and roles:
                self._add_checks(instance, phase, early)
            elif phase is not None:  # an inverter, or an AND with the enable at its second pin
                enables = _events(list(instance.inputs[1:]))
                self._deadlines += ((e, phase, early, instance.output) for e in enables)

    def _add_checks(self, instance: Instance, phase: int, early: float) -> None:
        slew, clock = self._signals.slew_ns, instance.inputs[instance.cell.clock_pin]
        for check in instance.cell.checks:
            event = 2 * instance.inputs[check.pin] + check.edge
            margin = check.time.at(slew[2 * clock + check.clock_edge], slew[event])
            capture = phase ^ check.clock_edge
            self._deadlines.append((event, capture, margin + early, instance.output))
