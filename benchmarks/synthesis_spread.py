"""How far the order of the logic moves each figure, on a seeded sample of the built-in designs.

python benchmarks/synthesis_spread.py
"""

import random
from pathlib import Path
from statistics import fmean, stdev

from pytest_hwgen.netlist.lowering import lower
from pytest_hwgen.synthesis import load_library
from pytest_hwgen.synthesis.flow import map_circuit
from pytest_hwgen.synthesis.power import average_power, power_model
from pytest_hwgen.synthesis.timing import signals, static_timing
from pytest_hwgen.verilog import read_design

DESIGNS = 24


def spreads(path, library):
    circuit = lower(read_design(path.read_text(), path.parent.name), undriven_is_free=True)
    mapped, figures = map_circuit(circuit, None, library), []
    for netlist in mapped.netlists(library):
        loads = signals(netlist, library)
        power = average_power(power_model(netlist, library, loads, mapped.activity)).total
        figures.append((netlist.area, static_timing(netlist, library, loads).period_ns, power))
    return [stdev(values) / fmean(values) for values in zip(*figures, strict=True)]


def main():
    library, problems = load_library(), Path(__file__).parents[1] / "problems"
    paths = sorted(problems.glob("*/*/baseline.sv"))
    paths = [path for path in paths if path.parts[-3] not in ("composed", "frontier")]
    rows = [spreads(path, library) for path in random.Random(0).sample(paths, DESIGNS)]
    for name, values in zip(("area", "delay", "power"), zip(*rows, strict=True), strict=True):
        print(
            f"{name}: standard deviation {fmean(values):.1%} on average, {max(values):.1%} at most"
        )


if __name__ == "__main__":
    main()
