"""Area, delay and power on a standard-cell library."""

from pytest_hwgen.core.design import Design
from pytest_hwgen.core.measurement import USUAL_CLOCK_NS, Measurement
from pytest_hwgen.core.trace import Recording, Trace
from pytest_hwgen.netlist.aig import Refused
from pytest_hwgen.netlist.lowering import lower
from pytest_hwgen.synthesis.library import LibertyPaths, Library, load_library

__all__ = [
    "LibertyPaths",
    "Library",
    "interval",
    "load_library",
    "measure",
    "period",
    "unreset_outputs",
]


def measure(
    design: Design,
    trace: Trace | Recording | None,
    library: Library,
    clock_ns: float = USUAL_CLOCK_NS,
) -> Measurement:
    """Synthesise a design, check its netlist against the trace, and measure it.

    Power is that at the period `clock_ns` and, without a trace, under random inputs. Where the
    design is the reason that a figure is missing, the measurement says why. Only a fault of the
    tools raises.
    """
    from pytest_hwgen.synthesis.flow import measure_circuit  # imports NumPy

    try:
        # With a trace, the replay shows whether an undriven signal matters.
        circuit = lower(design, undriven_is_free=trace is not None)
        return measure_circuit(circuit, trace, library, clock_ns)
    except Refused as refusal:
        return Measurement(reason=f"Not measured: {refusal}.")


def period(design: Design, library: Library) -> float | None:
    """The delay that `measure` gives with a trace, for a design that is known to be right."""
    from pytest_hwgen.synthesis.flow import measure_circuit  # imports NumPy

    try:
        return measure_circuit(lower(design, undriven_is_free=True), None, library).delay
    except Refused:
        return None


def interval(recording: Recording) -> float:
    """The workload's cycles for each result. 0 if it has none."""
    from pytest_hwgen.synthesis.timeline import Timeline  # imports NumPy

    return Timeline.of(recording).interval


def unreset_outputs(design: Design, recording: Recording) -> tuple[str, ...]:
    """The outputs that were read while they depended on the design's initial values."""
    from pytest_hwgen.synthesis import playback, timeline  # imports numba

    try:
        circuit = lower(design, undriven_is_free=True)
        return playback.unreset_outputs(circuit, timeline.Timeline.of(recording))
    except Refused:
        return ()
