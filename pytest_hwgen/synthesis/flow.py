"""The whole measurement of one design."""

import gc
from dataclasses import dataclass, replace
from statistics import fmean

from pytest_hwgen.core.measurement import USUAL_CLOCK_NS, Measurement
from pytest_hwgen.core.trace import Recording, Trace
from pytest_hwgen.netlist.aig import Aig, Refused
from pytest_hwgen.synthesis import abc, clocks
from pytest_hwgen.synthesis.breakdown import area_by_kind, critical_path
from pytest_hwgen.synthesis.cell_netlist import Netlist
from pytest_hwgen.synthesis.library import Library
from pytest_hwgen.synthesis.mapping import Frame
from pytest_hwgen.synthesis.power import PowerModel, average_power, power_model
from pytest_hwgen.synthesis.replay import Activity, replay
from pytest_hwgen.synthesis.stimulus import random_trace
from pytest_hwgen.synthesis.storage import with_available_storage
from pytest_hwgen.synthesis.timeline import Timeline
from pytest_hwgen.synthesis.timing import signals, static_timing
from pytest_hwgen.system import process

_ORDERS = 3
_MOST_GATES_TO_AVERAGE = 10_000
"""A larger design is mapped in one order, since each takes ABC from seconds to a minute."""
_LIMITS = process.Limits(cpu_s=600)
_AND_GATE = Aig({"a": [1, 2]}, {"y": [6]}, {}, {3: (2, 4)})


@dataclass(frozen=True)
class Mapped:
    """A circuit that reproduces its trace, and each of ABC's mappings of its logic."""

    clocks: clocks.Clocks
    activity: Activity
    frame: Frame
    logic: list[str]

    def netlists(self, library: Library) -> list[Netlist]:
        return [self.frame.netlist(text, library) for text in self.logic or [""]]


def map_circuit(circuit: Aig, trace: Trace | Recording | None, library: Library) -> Mapped:
    """Replays the trace on the circuit, and has ABC map its logic in each order."""
    orders = _ORDERS if len(circuit.gates) <= _MOST_GATES_TO_AVERAGE else 1
    unmapped = process.call(_prepare, circuit, trace, library.only([]), orders, limits=_LIMITS)
    activity = unmapped.activity
    if isinstance(trace, Recording):  # in this process, which keeps the compiled code
        from pytest_hwgen.synthesis.playback import play  # imports numba

        activity = play(activity.circuit, Timeline.of(trace))
    logic = unmapped.logic and abc.map_logic(unmapped.logic, library.compiled)
    return Mapped(unmapped.clocks, activity, unmapped.frame, logic)


def measure_circuit(
    circuit: Aig,
    trace: Trace | Recording | None,
    library: Library,
    clock_ns: float = USUAL_CLOCK_NS,
) -> Measurement:
    """Raises `Refused` if the circuit is the cause, and `HarnessError` for a fault of the tools."""
    try:
        return process.confirmed(
            lambda: _measure(circuit, trace, library, clock_ns),
            lambda: _measure(_AND_GATE, None, library, clock_ns),
            (process.Crashed, process.LimitExceeded),
        )
    except process.Crashed as error:
        raise Refused("mapping it to cells crashes") from error
    except process.LimitExceeded as limit:
        raise Refused(f"it ran into the {limit}") from limit


def _measure(
    circuit: Aig, trace: Trace | Recording | None, library: Library, clock_ns: float
) -> Measurement:
    mapped = map_circuit(circuit, trace, library)
    used = library.only(word for text in mapped.logic for word in text.split())
    measurement, models = process.call(_analyse, mapped, used, limits=_LIMITS)
    if not models:
        return measurement
    try:  # in this process, which loads the compiled replay once for all designs
        powers = [average_power(model, clock_ns).total for model in models]
    except Refused as refusal:
        return replace(measurement, reason=f"{measurement.reason} No power: {refusal}.".lstrip())
    return replace(measurement, power=_mean(powers))


def _prepare(
    circuit: Aig, trace: Trace | Recording | None, library: Library, orders: int
) -> Mapped:
    if trace is None:
        roots = clocks.find_roots(circuit)
        trace = random_trace(circuit, roots)
    elif isinstance(trace, Recording):
        roots = [node for name in trace.clocks for node in circuit.inputs[name]]
    else:
        roots = circuit.inputs[trace.clock] if trace.clock else []
    network = written = clocks.analyse(circuit, roots)
    if (built := with_available_storage(circuit, library)) is not circuit:
        circuit, network = built, clocks.analyse(built, roots)
        network.untimed = written.untimed or network.untimed
    unplayed = Activity(circuit, {}, 0, [], 0)
    activity = unplayed if isinstance(trace, Recording) else replay(circuit, roots, trace)
    frame = Frame(circuit, network, library)
    return Mapped(network, activity, frame, frame.networks(orders))


def _analyse(mapped: Mapped, library: Library) -> tuple[Measurement, list[PowerModel]]:
    gc.disable()  # a netlist is many small objects, and this process is about to end
    netlists, timed, models = mapped.netlists(library), [], []
    untimed, glitchy = mapped.clocks.untimed, mapped.clocks.glitchy
    for netlist in netlists:
        loads = signals(netlist, library)
        if not glitchy:
            models.append(power_model(netlist, library, loads, mapped.activity))
        try:
            timed += [] if untimed else [(static_timing(netlist, library, loads), netlist)]
        except Refused as refusal:
            untimed = str(refusal)
    areas = _mean([netlist.area for netlist in netlists])
    measurement = Measurement(area=areas, area_by_kind=area_by_kind(netlists))
    if untimed:
        missing = "No delay or power" if glitchy else "No delay"
        return replace(measurement, reason=f"{missing}: {untimed}."), models
    middle = sorted(timed, key=lambda pair: pair[0].period_ns)[len(timed) // 2]
    delay = _mean([timing.period_ns for timing, _ in timed])
    path = critical_path(*middle, mapped.activity.circuit)
    return replace(measurement, delay=delay, critical_path=path), models


def _mean(values: list[float]) -> float:
    """Rounded, because the last bits of a sum differ between versions of Python."""
    return float(f"{fmean(values):.6g}")
