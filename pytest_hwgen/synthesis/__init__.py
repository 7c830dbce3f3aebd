"""Area, delay and power on a standard-cell library."""

from pytest_hwgen.core.design import Design
from pytest_hwgen.core.measurement import CLOCK_MHZ, Measurement
from pytest_hwgen.core.trace import Trace
from pytest_hwgen.netlist.aig import Refused
from pytest_hwgen.netlist.lowering import lower
from pytest_hwgen.synthesis.library import LibertyPaths, Library, load_library

__all__ = ["CLOCK_MHZ", "LibertyPaths", "Library", "Measurement", "load_library", "measure"]


def measure(design: Design, trace: Trace | None, library: Library) -> Measurement:
    """Synthesise a design, check its netlist against the trace, and measure it.

    Without a trace, power is that under random inputs. Where the design is the reason that a figure
    is missing, the measurement says why. Only a fault of the tools raises.
    """
    from pytest_hwgen.synthesis.flow import measure_circuit  # imports NumPy

    try:
        # With a trace, the replay shows whether an undriven signal matters.
        return measure_circuit(lower(design, undriven_is_free=trace is not None), trace, library)
    except Refused as refusal:
        return Measurement(reason=f"Not measured: {refusal}.")
