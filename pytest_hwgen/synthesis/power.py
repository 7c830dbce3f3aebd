"""Average power, from the toggles of a simulation and the library's tables."""

from dataclasses import dataclass

from pytest_hwgen.core.errors import HarnessError
from pytest_hwgen.core.measurement import USUAL_CLOCK_NS
from pytest_hwgen.synthesis.cell_netlist import Instance, Netlist
from pytest_hwgen.synthesis.cells import Energy, evaluator
from pytest_hwgen.synthesis.library import Library
from pytest_hwgen.synthesis.replay import Activity
from pytest_hwgen.synthesis.timing import Signals


@dataclass(frozen=True)
class Power:
    """In µW."""

    switching: float
    """Charging the pins on each net but the clocks."""
    internal: float
    """Inside the cells, apart from what a clock edge at an input causes."""
    clock: float
    """Charging the clock pins, and what their edges cause inside the cells."""
    leakage: float

    @property
    def total(self) -> float:
        return self.switching + self.internal + self.clock + self.leakage


def waveforms(netlist: Netlist, activity: Activity) -> list[int]:
    """The value of each net in each sample. Raises if ABC changed the logic's function."""
    waves = activity.waves + [0] * (netlist.size - len(activity.waves))
    for instance in netlist.logic:
        pins = [waves[net] for net in instance.inputs]
        waves[instance.output] = evaluator(instance.cell.function)(pins) & activity.ones
    # If the cells give the circuit's outputs and next state in each cycle, they pass the bench too.
    if waves[: len(activity.waves)] != activity.waves:
        raise HarnessError("ABC's netlist differs from the logic that it was given.")
    return waves


def average_power(
    netlist: Netlist,
    library: Library,
    signals: Signals,
    activity: Activity,
    clock_ns: float = USUAL_CLOCK_NS,
) -> Power:
    waves = waveforms(netlist, activity)
    nets = {net for instance in netlist.instances for net in (*instance.inputs, instance.output)}
    nets.update(net for port in netlist.outputs.values() for net in port)
    toggles = {net: (waves[net] ^ waves[net] << 1) & activity.window for net in sorted(nets)}
    counts = {net: samples.bit_count() for net, samples in toggles.items()}
    clocks = {net for net, phase in netlist.ideal.items() if phase is not None}
    switching = internal = clock = 0.0  # pJ
    for net, count in counts.items():
        capacitance = (signals.pins_pf[2 * net] + signals.pins_pf[2 * net + 1]) / 2
        energy = count * capacitance * library.voltage**2 / 2
        if net in clocks:
            clock += energy
        else:
            switching += energy
    for instance in netlist.instances:
        for net, energy in _inside(instance, signals, waves, toggles, counts):
            if net in clocks:
                clock += energy
            else:
                internal += energy
    per_pj = 1000 / clock_ns / activity.cycles
    leakage = sum(instance.cell.leakage for instance in netlist.instances)
    return Power(switching * per_pj, internal * per_pj, clock * per_pj, leakage)


def _inside(
    instance: Instance,
    signals: Signals,
    waves: list[int],
    toggles: dict[int, int],
    counts: dict[int, int],
) -> list[tuple[int, float]]:
    """The cell's internal energy in pJ, by the net whose toggles it goes with."""
    nets, output, slew = instance.inputs, instance.output, signals.slew_ns
    load = (signals.load_pf[2 * output] + signals.load_pf[2 * output + 1]) / 2

    def per_toggle(energy: Energy) -> float:
        event = 2 * nets[energy.pin]
        at = (slew[event] + slew[event + 1]) / 2, load if energy.at == "output" else 0.0
        return sum([table.at(*at) for table in energy.tables]) / 2

    found = []
    causes: dict[str, list[tuple[int, Energy]]] = {}
    unclaimed: dict[tuple[str, int], int] = {}
    for energy in instance.cell.energies:  # those with a condition come first
        net = nets[energy.pin]
        samples = unclaimed.get((energy.at, energy.pin), toggles[net])
        if energy.when is not None:
            holds = evaluator(energy.when)([waves[n] for n in (*nets, output)])
            unclaimed[energy.at, energy.pin] = samples & ~holds
            samples &= holds
        if energy.at == "input":
            count = counts[net] if samples is toggles[net] else samples.bit_count()
            found.append((net, count * per_toggle(energy) if count else 0.0))
        elif counts[output]:
            weight = (samples & toggles[output]).bit_count()
            causes.setdefault(energy.at, []).append((weight, energy))
    # A toggle of the output is paid for once, shared among the inputs that toggled with it.
    for weighted in causes.values():
        shares = [pair for pair in weighted if pair[0]] or [(1, e) for _, e in weighted]
        total = sum(weight for weight, _ in shares)
        mean = sum(weight * per_toggle(energy) for weight, energy in shares) / total
        found.append((output, counts[output] * mean))
    return found
