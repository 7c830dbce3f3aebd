"""Compares our power with OpenSTA's, on the same netlists and with the same activity on every pin.

Debian's OpenSTA of 2019 gives no internal power on sky130, so this takes a current one:

python benchmarks/synthesis_power.py PATH_TO_STA
"""

import argparse
import re
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

import opensta
from small_designs import CLOCKED, COMBINATIONAL

from pytest_hwgen.core.measurement import USUAL_CLOCK_NS
from pytest_hwgen.synthesis import load_library
from pytest_hwgen.synthesis.power import average_power, power_model, toggles, waveforms
from pytest_hwgen.synthesis.timing import signals


def activities(netlist, activity, counts):
    waves, window = waveforms(netlist, activity), activity.window
    pins = {}
    for instance in netlist.instances:
        names = (*instance.cell.inputs, instance.cell.output)
        for name, net in zip(names, (*instance.inputs, instance.output), strict=True):
            pins.setdefault(net, []).append(f"u{instance.output}/{name}")
    for net, names in pins.items():
        duty = (waves[net] & window).bit_count() / window.bit_count()
        per_ns = counts[net] / activity.cycles / USUAL_CLOCK_NS
        if netlist.ideal.get(net) != 0 or any(net == gate.output for gate in netlist.tree):
            found = f"[get_pins {{{' '.join(names)}}}]"
            yield f"set_power_activity -pins {found} -density {per_ns} -duty {duty}\n"


def input_switching(netlist, library, activity, counts):
    """OpenSTA leaves the nets from ports, the clock among them, to whatever drives them."""
    pins, total = signals(netlist, library).pins_pf, 0.0
    for net in (net for nets in netlist.inputs.values() for net in nets):
        total += counts[net] * (pins[2 * net] + pins[2 * net + 1]) / 4 * library.voltage**2
    return total * 1000 / USUAL_CLOCK_NS / activity.cycles


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sta")
    program = parser.parse_args().sta
    library, ours, script = load_library(), {}, ""
    with tempfile.TemporaryDirectory() as folder:
        for number, (name, source) in enumerate((COMBINATIONAL | CLOCKED).items()):
            mapped = opensta.mapped(source, library)
            netlist, activity = mapped.netlists(library)[0], mapped.activity
            model = power_model(netlist, library, signals(netlist, library), activity)
            counts = dict(zip(model.netlist.nets, toggles(model).sum(axis=1), strict=True))
            at_inputs = input_switching(netlist, library, activity, counts)
            ours[name] = average_power(model).total, at_inputs
            script += opensta.load(netlist, library, f"top{number}", USUAL_CLOCK_NS, Path(folder))
            script += "".join(activities(netlist, activity, counts)) + "report_power -digits 6\n"
        output = opensta.run(script, Path(folder), program)
    totals = [float(row.split()[3]) * 1e6 for row in re.findall(r"(?m)^Total +(.*%)", output)]
    print(f"{'µW':20}{'ours':>9}{'at inputs':>11}{'OpenSTA':>9}{'whole':>8}{'without inputs':>16}")
    for (name, (total, inputs)), theirs in zip(ours.items(), totals, strict=True):
        ratios = f"{total / theirs - 1:+8.1%}{(total - inputs) / theirs - 1:+16.1%}"
        print(f"{name:20}{total:9.2f}{inputs:11.2f}{theirs:9.2f}{ratios}")


if __name__ == "__main__":
    main()
