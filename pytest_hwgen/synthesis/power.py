"""Average power, from the toggles of a simulation and the library's tables."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pytest_hwgen.core.errors import HarnessError
from pytest_hwgen.core.measurement import USUAL_CLOCK_NS
from pytest_hwgen.synthesis.cell_netlist import Instance, Netlist
from pytest_hwgen.synthesis.cells import MOST_PINS, Energy, evaluator
from pytest_hwgen.synthesis.delays import DelayedNetlist, timed_pins, with_delays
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


@dataclass(frozen=True)
class PowerModel:
    """A netlist, what it does in the workload, and the pJ of a toggle of each of its nets."""

    netlist: DelayedNetlist
    waves: NDArray[np.uint8]
    """Each net's settled value in each sample, eight samples to a byte."""
    steps: list[range]
    window: int
    """The steps as a mask."""
    cycles: float
    is_clock: NDArray[np.bool_]
    charge_pj: NDArray[np.float64]
    """To charge the pins on the net."""
    readers_pj: NDArray[np.float64]
    """Inside the cells that read the net."""
    driver_pj: NDArray[np.float64]
    """Inside the cell that drives the net, by the pin that caused the toggle."""
    leakage_uw: float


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


def power_model(
    netlist: Netlist, library: Library, signals: Signals, activity: Activity
) -> PowerModel:
    waves, delayed = waveforms(netlist, activity), with_delays(netlist, library, signals)
    nets, window = delayed.nets, activity.window
    readers, drivers = dict.fromkeys(nets, 0.0), dict.fromkeys(nets, [0.0] * MOST_PINS)
    for instance in netlist.instances:
        at_inputs, at_outputs = _inside(instance, signals, waves, window)
        for net, energy in zip(instance.inputs, at_inputs, strict=True):
            readers[net] += energy
        by_cause = [at_outputs[pin] for pin in timed_pins(instance, netlist)]
        drivers[instance.output] = by_cause + [0.0] * (MOST_PINS - len(by_cause))
    size = (activity.ones.bit_length() + 7) // 8
    packed = b"".join([waves[net].to_bytes(size, "little") for net in nets])
    capacitance = np.reshape(signals.pins_pf, (-1, 2))[nets].mean(axis=1)
    return PowerModel(
        netlist=delayed,
        waves=np.frombuffer(packed, np.uint8).reshape(len(nets), size).copy(),
        steps=activity.steps,
        window=window,
        cycles=activity.cycles,
        is_clock=np.array([netlist.ideal.get(net) is not None for net in nets]),
        charge_pj=capacitance * library.voltage**2 / 2,
        readers_pj=np.array(list(readers.values())),
        driver_pj=np.array(list(drivers.values())),
        leakage_uw=sum(instance.cell.leakage for instance in netlist.instances),
    )


def toggles(model: PowerModel) -> NDArray[np.float64]:
    """Each net's toggles in the workload, by the pin that caused them. Raises `Refused`."""
    from pytest_hwgen.synthesis.glitches import count_toggles  # imports numba

    causes, replayed = count_toggles(model.netlist, model.waves, model.steps)
    if replayed == model.window:
        return causes.astype(np.float64)
    # The steps that were left out are taken to have as many glitches for each settled toggle.
    waves = [int.from_bytes(row.tobytes(), "little") for row in model.waves]
    whole, part = (
        np.array([((wave ^ wave << 1) & mask).bit_count() for wave in waves])
        for mask in (model.window, replayed)
    )
    scale = whole[~model.is_clock].sum() / max(part[~model.is_clock].sum(), 1)
    counts = whole + (causes.sum(axis=1) - part) * scale
    causes[causes.sum(axis=1) == 0, 0] = 1
    estimate: NDArray[np.float64] = causes * (counts / causes.sum(axis=1))[:, None]
    return estimate


def average_power(model: PowerModel, clock_ns: float = USUAL_CLOCK_NS) -> Power:
    """With glitches. Raises `Refused`."""
    by_cause = toggles(model)
    counts, clock = by_cause.sum(axis=1), model.is_clock
    switching = counts * model.charge_pj
    internal = counts * model.readers_pj + (by_cause * model.driver_pj).sum(axis=1)
    parts = switching[~clock], internal[~clock], (switching + internal)[clock]
    data_uw, inside_uw, clock_uw = (math.fsum(pj) * 1000 / clock_ns / model.cycles for pj in parts)
    return Power(data_uw, inside_uw, clock_uw, model.leakage_uw)


def _inside(
    instance: Instance, signals: Signals, waves: list[int], window: int
) -> tuple[list[float], list[float]]:
    """For each pin, the cell's internal pJ when it toggles, and the pJ more if the output follows.

    A table with a condition is weighed by how often that held as the pin's settled value changed.
    """
    nets, output, slew = instance.inputs, instance.output, signals.slew_ns
    load = (signals.load_pf[2 * output] + signals.load_pf[2 * output + 1]) / 2

    def per_toggle(energy: Energy) -> float:
        event = 2 * nets[energy.pin]
        at = (slew[event] + slew[event + 1]) / 2, load if energy.at == "output" else 0.0
        return sum([table.at(*at) for table in energy.tables]) / 2

    def changes(net: int) -> int:
        return (waves[net] ^ waves[net] << 1) & window

    def mean(energies: list[Energy]) -> float:
        first = energies[0]  # those with a condition come first
        if first.when is None:
            return per_toggle(first)
        at_input, samples = first.at == "input", changes(nets[first.pin])
        samples = (samples if at_input else samples & changes(output)) or window
        count, total = samples.bit_count(), 0.0
        for energy in energies:
            holds = evaluator(energy.when or "~0")([waves[net] for net in (*nets, output)])
            total += (samples & holds).bit_count() * per_toggle(energy)
            samples &= ~holds
        if not at_input:  # no toggle of an output is free
            total += samples.bit_count() * sum(map(per_toggle, energies)) / len(energies)
        return total / max(count, 1)

    groups: dict[str, dict[int, list[Energy]]] = {}
    for energy in instance.cell.energies:
        groups.setdefault(energy.at, {}).setdefault(energy.pin, []).append(energy)
    at_inputs, at_outputs = [0.0] * len(nets), [0.0] * len(nets)
    for at, by_pin in groups.items():
        means = {pin: mean(energies) for pin, energies in by_pin.items()}
        found = at_inputs if at == "input" else at_outputs
        default = 0.0 if at == "input" else sum(means.values()) / len(means)
        for pin in range(len(nets)):
            found[pin] += means.get(pin, default)
    return at_inputs, at_outputs
